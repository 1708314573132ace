"""Ten minutes of traffic on every flow, with a retention of 30 s. The peer is the same hub in its sixth minute.

The same houses, trips, loads and moves come again and again, changed, since a flow's current state is never removed.
"""
import os
import random
import time
from collections.abc import Iterator
from contextlib import closing
from statistics import mean

import air_check
import route_file
import trips_hub
from harness import Bench, Failure, Figure
from ocean.simulate import TYPICAL, Simulation
from traffic import EVERY_FLOW, Device, Hub, configure_every_flow, resident_megabytes

MINUTES = 10


def files(bench: Bench) -> Iterator[dict[str, bytes]]:
    """A second's files for each flow."""
    dice = random.Random(1)
    air_check.generate(bench.scratch / "air.txt", 300)
    Simulation(TYPICAL, 1, 1, 100).write(bench.scratch)
    manifest, moves, plans, schedules = ((bench.scratch / name).read_bytes()
                                         for name in ("air.txt", "moves.csv", "plans.csv", "schedules.csv"))
    orders = route_file.generate(bench.scratch / "orders.xml", 20).read_bytes()
    yield {"ocean": schedules}
    while True:
        number = dice.randrange(10**6)
        yield {
            "air": manifest.replace(b"cartons", b"%d cartons" % number),
            "route": orders,
            "relay": dice.randbytes(20_000),
            "trips": trips_hub.sheet(dice, 5).encode(),
            "ocean": dice.choice([moves, plans]),
            "epod": f"load_id,driver,job_id,type,name\nL1,ana,A,D,Shop {number}\n".encode()
        }


def sample(hub: Hub) -> tuple[float, float, float]:
    node = hub.nodes[0]
    return (resident_megabytes(node), len(os.listdir(f"/proc/{node.process.pid}/fd")),
            (hub.folder / "crossdock.db").stat().st_size / 1e6)


def measure(bench: Bench) -> list[Figure]:
    with closing(Hub(bench.scratch / "hub", program=bench.crossdock)) as hub:
        configure_every_flow(hub, "retention: 30s")
        phone, samples, start = Device(hub.serve(env={"G_SLICE": ""}), "ana",
                                       hub.token("ana", "driver")), [], time.monotonic()
        for second, batch in zip(range(60 * MINUTES), files(bench)):
            for flow, data in batch.items():
                hub.drop(f"in/{flow}/{second:03}", data)
            for _ in range(10):
                phone.update("L1")
            if second % 10 == 0:
                for flow in EVERY_FLOW:
                    hub("hospital", "discard", "--flow", flow, status=None)
            samples.append(sample(hub))
            time.sleep(max(0, start + second + 1 - time.monotonic()))
        if behind := [
                flow for flow in EVERY_FLOW
                if hub.counts(flow).get("waiting", 0) > 1000 or not hub.counts(flow).get("done")
        ]:
            raise Failure(f"{behind} did not keep up.")
    last, middle = (map(mean, zip(*samples[60 * minute:][:60])) for minute in (MINUTES - 1, MINUTES // 2))
    return [
        Figure(name, unit, its_last, its_middle, is_cost=True, most=1.15 * its_middle)
        for (name,
             unit), its_last, its_middle in zip([("memory", "MB"), ("open files", ""), ("store", "MB")], last, middle)
    ]

"""500 partners in one air flow, each with a folder: idle, and with small files beside one of 100 MB."""
import functools
import itertools
import threading
import time
from contextlib import closing
from statistics import median

from air_check import generate
from harness import Bench, Failure, Figure
from traffic import Hub, Node, Postgres, cpu_seconds, house, peak_megabytes, resident_megabytes, wait_for

N_PARTNERS = 500
IDLE_SECONDS = 50
BIG_RECORDS = 925_000
MASTER = "999-00000000"


def partners() -> str:
    """Each has a layout of its own, as agents do."""
    side = "from: {{url: in/{0}, settle: 0s}}, report_to: reports/{0}, layout: layouts/{0}.yaml, expect: {{every: 1d}}"
    return "partners:\n" + "".join(f"  p{n}: {{flows: {{air: {{{side.format(n)}}}}}}}\n" for n in range(N_PARTNERS))


def idle(hub: Hub, node: Node, title: str) -> list[Figure]:
    wait_for(lambda: len(list(hub.folder.glob("in/*"))) == N_PARTNERS, "all folders")
    time.sleep(5)
    before = cpu_seconds(node.process.pid)
    time.sleep(IDLE_SECONDS)
    share = 100 * (cpu_seconds(node.process.pid) - before) / IDLE_SECONDS
    return [Figure(f"{title}, idle: memory", "MB", resident_megabytes(node), most=200),
            Figure(f"{title}, idle: share of a core", "%", share, most=5)]


def seconds_until_shown(hub: Hub, node: Node, token: str, number: int) -> float:
    """From the moment at which the file is in its folder, so the wait for the next look counts."""
    began = time.perf_counter()
    hub.drop(f"in/{1 + number % (N_PARTNERS - 1)}/small{number}.txt", house(f"S{number}", master=MASTER))
    path = f"/api/v1/flows/air/masters/{MASTER}/houses/S{number}"
    while node.request("GET", path, headers={"Authorization": f"Bearer {token}"}).status != 200:
        if time.perf_counter() - began > 600:
            raise Failure("A small file never showed.")
        time.sleep(0.05)
    return time.perf_counter() - began


def is_loaded(hub: Hub) -> bool:
    has_report = any(hub.folder.glob("reports/0/*.txt"))
    return has_report and not hub.sql(f"SELECT 1 FROM marks WHERE patient = 0 AND key <> '{MASTER}' LIMIT 1")


def beside_the_big(hub: Hub, node: Node, big: bytes, title: str) -> list[Figure]:
    """A partner sends a small file every quarter of a second, from the moment that the big one is there until all
    its FHLs are queued. The peer is the same before it came."""
    timed = functools.partial(seconds_until_shown, hub, node, hub.token())
    before = [timed(number) for number in range(10)]
    beside: list[float] = []
    senders = []
    began = time.perf_counter()
    hub.drop("in/0/big.txt", big)
    for number in itertools.count(10):
        if is_loaded(hub):
            break
        if time.perf_counter() - began > 900:
            raise Failure("The big file never loaded.")
        senders.append(threading.Thread(target=lambda n=number: beside.append(timed(n))))
        senders[-1].start()
        time.sleep(0.25)
    loading = time.perf_counter() - began
    for sender in senders:
        sender.join()
    if len(beside) < len(senders):
        raise Failure("A small file never showed.")
    return [Figure(f"{title}: {len(big) / 1e6:.0f} MB load in", "s", loading),
            Figure(f"{title}: {len(beside)} small files beside it, median", "s", median(beside), median(before)),
            Figure(f"{title}: the slowest of them", "s", max(beside), max(before), most=2),
            Figure(f"{title}: peak memory", "MB", peak_megabytes(node))]


def measure(bench: Bench) -> list[Figure]:
    generate(bench.scratch / "big.txt", BIG_RECORDS)
    big = (bench.scratch / "big.txt").read_bytes()
    figures = []
    with closing(Postgres(parent="/var/tmp")) as postgres:
        for store, server in [("SQLite", None), ("PostgreSQL", postgres)]:
            with closing(Hub(bench.scratch / store, server, bench.crossdock)) as hub:
                for n in range(N_PARTNERS):
                    hub.drop(f"layouts/{n}.yaml", "extends: air\n")
                hub.configure("air: {kind: air, to: out, short_masters: send, house_reuse: allow}", top=partners())
                node = hub.serve(env={"G_SLICE": ""})
                figures += idle(hub, node, store) + beside_the_big(hub, node, big, store)
    return figures

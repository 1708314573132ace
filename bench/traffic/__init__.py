"""What the hub's benchmarks share: a serving hub, and load for it. The servers are those of the tests."""
import os
import re
import socket
import sys
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from harness import HERE, Bench, Failure, Program
from ocean.simulate import AS_OF
from route_file import SETTINGS
from trips_hub import CUSTOMER_SHEET

sys.path.append(str(HERE.parent / "tests"))
from devices import Device  # noqa: E402
from hubs import Hub, Node  # noqa: E402
from manifests import house  # noqa: E402
from servers import Postgres, free_port, wait_for  # noqa: E402

__all__ = ["Device", "Hub", "Node", "Postgres", "free_port", "house", "wait_for"]

SENDERS = 16
BYTES = 2048
EVERY_FLOW = {"air": ", short_masters: send, house_reuse: allow",
              "route": f", facilities: {SETTINGS[1]}", "trips": ", depot: D, customers: customers.csv",
              "epod": ", site: DEPOT1", "ocean": f", as_of: {AS_OF}", "relay": ""}


def accepts(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def cpu_seconds(pid: int) -> float:
    """Of all threads, even those that have ended."""
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def megabytes(node: Node, measure: str) -> float:
    status = Path(f"/proc/{node.process.pid}/status").read_text()
    return int(re.findall(rf"{measure}:\s*(\d+)", status)[0]) * 1024 / 1e6


def peak_megabytes(node: Node) -> float:
    return megabytes(node, "VmHWM")


def resident_megabytes(node: Node) -> float:
    return megabytes(node, "VmRSS")


def configure_every_flow(hub: Hub, top: str = "") -> None:
    hub.drop("customers.csv", CUSTOMER_SHEET)
    for kind in EVERY_FLOW:
        (hub.folder / "in" / kind).mkdir(parents=True)
    hub.configure("".join(f"{kind}: {{kind: {kind}, from: {{url: in/{kind}, after: delete}}, to: out/{kind}{more}}}\n"
                          for kind, more in EVERY_FLOW.items()), top=top)


def load(bench: Bench, count: int, *target: str | int, size: int = BYTES, senders: int = SENDERS) -> float:
    """Messages a second."""
    os.sync()
    return count / float(Program([bench.build / "load", count, size, senders, *target]).run().out)


class Relay:
    """A hub with two flows: `live` delivers to the load program's receiver, and `dead` to nobody."""

    def __init__(self, bench: Bench, hub: Hub, n_nodes: int) -> None:
        self.bench, self.hub, self.sink = bench, hub, free_port()
        hub.configure(f"""
            live: {{kind: relay, to: 'http://127.0.0.1:{self.sink}/'}}
            dead: {{kind: relay, to: 'http://127.0.0.1:{free_port()}/'}}
        """)
        self.token: str = hub.token()
        # The tests' checks on memory are no part of the product.
        self.nodes: list[Node] = [hub.serve(env={"G_SLICE": ""}) for _ in range(n_nodes)]
        self.ports = ",".join(str(node.port) for node in self.nodes)

    def rate(self, count: int) -> float:
        rate = load(self.bench, count, "http", self.ports, "live", self.token, self.sink)
        wait_for(lambda: set(self.hub.counts("live", "deliveries")) == {"delivered"})
        return rate

    def pile_up(self, count: int) -> None:
        expected = self.hub.counts("dead", "deliveries").get("waiting", 0) + count
        load(self.bench, count, "http", self.ports, "dead", self.token, 0, size=200, senders=64)
        while self.hub.counts("dead").get("waiting"):
            time.sleep(1)
        if (found := self.hub.counts("dead", "deliveries")) != {"waiting": expected}:
            raise Failure(f"{expected} deliveries should be waiting, but there are {found}.")


@contextmanager
def relay_hub(bench: Bench, name: str, postgres: Postgres | None = None, n_nodes: int = 1) -> Iterator[Relay]:
    with closing(Hub(bench.scratch / name, postgres, bench.crossdock)) as hub:
        yield Relay(bench, hub, n_nodes)

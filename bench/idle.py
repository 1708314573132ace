"""How soon a hub with every kind of flow is up, and what it costs while nothing comes."""
import os
import time
from contextlib import closing

from harness import Bench, Figure, Program, race
from traffic import EVERY_FLOW, Hub, Node, Postgres, configure_every_flow, cpu_seconds, resident_megabytes

SECONDS = 20


def start(hub: Hub) -> tuple[float, Node]:
    began, node = time.perf_counter(), hub.serve(wait=False, env={"G_SLICE": ""})
    while "serving" not in node.log.read_text():
        time.sleep(0.001)
    return time.perf_counter() - began, node


def on_store(hub: Hub, store: str) -> list[Figure]:
    configure_every_flow(hub)
    start(hub)[1].stop()
    os.sync()
    seconds, node = start(hub)
    time.sleep(2)
    before = cpu_seconds(node.process.pid)
    time.sleep(SECONDS)
    share = 100 * (cpu_seconds(node.process.pid) - before) / SECONDS
    return [Figure(f"{store}: start, with {len(EVERY_FLOW)} flows", "ms", 1000 * seconds),
            Figure(f"{store}: idle memory", "MB", resident_megabytes(node), most=50),
            Figure(f"{store}: idle share of a core", "%", share, most=1)]


def measure(bench: Bench) -> list[Figure]:
    figures = [Figure("start of any command", "ms", 1000 * race(Program([bench.crossdock, "--version"]))[0].wall)]
    with closing(Postgres(parent="/var/tmp")) as postgres:
        for store, server in [("SQLite", None), ("PostgreSQL", postgres)]:
            with closing(Hub(bench.scratch / store, server, bench.crossdock)) as hub:
                figures += on_store(hub, store)
    return figures

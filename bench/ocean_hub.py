"""A hub stores a million moves. How soon does a small batch then show, and does another flow wait meanwhile?"""
import csv
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager

from harness import Bench, Failure, Figure
from ocean.simulate import AS_OF
from ocean_accuracy import reconcile
from ocean_file import simulate
from traffic import Hub, Postgres, peak_megabytes

BATCHES, BOXES = 5, 20
FLOWS = f"""
    sea: {{kind: ocean, from: {{url: in, settle: 0s, poll: 50ms}}, to: out, as_of: {AS_OF}}}
    other: {{kind: relay, to: relayed}}"""


def seconds_until(condition: Callable[[], object], pause: float) -> float:
    start = time.perf_counter()
    while not condition():
        if time.perf_counter() - start > 900:
            raise Failure("The hub did not get there in a quarter of an hour.")
        time.sleep(pause)
    return time.perf_counter() - start


@contextmanager
def other_flow(hub: Hub, token: str) -> Iterator[list[float]]:
    """Gives the milliseconds that each of its messages takes from being posted to being a file."""
    waits, done = list[float](), threading.Event()

    def post() -> None:
        while not done.wait(0.05):
            start, name = time.perf_counter(), str(time.time_ns())
            hub.nodes[0].post("other", b"x", token, name)
            seconds_until(lambda: any((hub.folder / "relayed").glob(f"*{name}")), 0.002)
            waits.append(1000 * (time.perf_counter() - start))
            next((hub.folder / "relayed").glob(f"*{name}")).unlink()
    thread = threading.Thread(target=post)
    thread.start()
    try:
        yield waits
    finally:
        done.set()
        thread.join()


def total_loaded(hub: Hub) -> int:
    lines = {}
    for path in sorted((hub.folder / "out").glob("*_otts.csv")):
        for row in csv.DictReader(path.read_text().splitlines()):
            lines[row["ott_id"], row["equipment_type"]] = int(row["loaded"]) * (row["change"] != "removed")
    return sum(lines.values())


def on_store(bench: Bench, hub: Hub, store: str, right: int) -> list[Figure]:
    data = bench.scratch / "data"
    hub.configure(FLOWS)
    token, node = hub.token(), hub.serve(env={"G_SLICE": ""})
    for name in ("sites", "schedules", "plans", "moves"):
        hub.drop(f"in/{name}.csv", (data / f"{name}.csv").read_bytes())
    with other_flow(hub, token) as while_loading:
        loading = seconds_until(
            lambda: hub.sql(
                "SELECT 1 FROM ocean_flows WHERE reviewed = version "
                "AND EXISTS (SELECT 1 FROM ocean_facts WHERE kind = 0) AND NOT EXISTS "
                "(SELECT 1 FROM messages WHERE flow = 'sea' AND state = 'waiting')"), 1)
    seconds_until(lambda: total_loaded(hub) == right, 1)

    header, *moves = (data / "moves.csv").read_text().splitlines(keepends=True)
    load, waits = next(move for move in moves[len(moves) // 2:] if ",LOAD," in move).split(",", 1)[1], []
    with other_flow(hub, token) as meanwhile:
        for batch in range(BATCHES):
            known = len(list((hub.folder / "out").glob("*_otts.csv")))
            hub.drop(f"in/batch{batch}.csv", header + "".join(f"NEWU{batch}{box:06},{load}" for box in range(BOXES)))
            waits.append(seconds_until(lambda: len(list((hub.folder / "out").glob("*_otts.csv"))) > known, 0.02))
    if total_loaded(hub) != right + BATCHES * BOXES:
        raise Failure("The small batches did not count once each.")
    return [Figure(f"{store}: loading them", "s", loading),
            Figure(f"{store}: another flow's longest wait meanwhile", "ms", max(while_loading)),
            Figure(f"{store}: slowest of {BATCHES} small batches", "s", max(waits), most=5),
            Figure(f"{store}: another flow's longest wait meanwhile", "ms", max(meanwhile), most=1000),
            Figure(f"{store}: peak memory", "MB", peak_megabytes(node))]


def measure(bench: Bench) -> list[Figure]:
    right = int(reconcile(bench, simulate(bench.scratch / "data")).run().out.split()[0])
    with closing(Hub(bench.scratch / "sqlite", program=bench.crossdock)) as hub:
        figures = on_store(bench, hub, "SQLite", right)
    with closing(Postgres(parent="/var/tmp")) as postgres:
        with closing(Hub(bench.scratch / "postgres", postgres, bench.crossdock)) as hub:
            return figures + on_store(bench, hub, "PostgreSQL", right)

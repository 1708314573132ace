"""A million deliveries behind a dead endpoint. The peer is a hub with ten thousand."""
from contextlib import closing
from statistics import median

from harness import Bench, Figure, Program
from traffic import Postgres, peak_megabytes, relay_hub

FEW, MANY = 10_000, 1_000_000
MESSAGES = 20_000


def on_store(bench: Bench, store: str, postgres: Postgres | None = None) -> list[Figure]:
    with relay_hub(bench, f"{store}-few", postgres) as few, relay_hub(bench, f"{store}-many", postgres) as many:
        few.pile_up(FEW)
        many.pile_up(MANY)
        pace = map(median, zip(*[(many.rate(MESSAGES), few.rate(MESSAGES)) for _ in range(5)]))
        status = Program([bench.crossdock, "status", "-c", many.hub.folder / "crossdock.yaml"])
        return [
            Figure(f"{store}: another flow's pace", "/s", *pace, least_ratio=0.8, higher_is_better=True),
            Figure(f"{store}: status", "s", max(status.run().wall for _ in range(3)), most=1),
            Figure(f"{store}: peak memory", "MB", *(peak_megabytes(one.nodes[0]) for one in (many, few)),
                   least_ratio=0.67),
        ]


def measure(bench: Bench) -> list[Figure]:
    figures = on_store(bench, "SQLite")
    with closing(Postgres(parent="/var/tmp")) as postgres:
        return figures + on_store(bench, "PostgreSQL", postgres)

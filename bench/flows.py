"""Each flow's input through a hub, on both stores. The peer is its one-shot command, or for the store that input."""
import os
import random
import shutil
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import air_check
import ocean_file
import route_file
import trips_hub
from harness import Bench, Failure, Figure, Program, race
from ocean.simulate import AS_OF
from traffic import Hub, Postgres


class Job(NamedTuple):
    settings: str
    files: list[Path]
    command: list[str | Path]
    status: int = 0


def jobs(folder: Path) -> dict[str, Job]:
    manifest, trips, customers, out = (folder / name for name in ("air.txt", "trips.csv", "customers.csv", "made"))
    air_check.generate(manifest, air_check.RECORDS // 10)
    orders = route_file.generate(folder / "orders.xml", route_file.MESSAGES // 10)
    trips.write_text(trips_hub.sheet(random.Random(1), trips_hub.ORDERS // trips_hub.ORDERS_A_TRIP))
    customers.write_text(trips_hub.CUSTOMER_SHEET)
    sea = ocean_file.simulate(folder / "sea", 0.1)
    named = [sea / f"{name}.csv" for name in ("sites", "schedules", "plans")]
    return {
        "air":
        Job("kind: air, to: out, short_masters: send", [manifest], ["air", "fhl", manifest, "--out", out], 1),
        "route":
        Job(f"kind: route, to: 'out/{{topic}}', facilities: {route_file.SETTINGS[1]}", [orders],
            ["route", orders, "--out", out]),
        "trips":
        Job(f"kind: trips, to: out, depot: D, customers: {customers}", [trips], ["trips", "render", trips]),
        "ocean":
        Job(f"kind: ocean, to: out, as_of: {AS_OF}", [*named, sea / "moves.csv"],
            ["ocean", "reconcile", sea / "moves.csv", *(f"--{path.stem}={path}" for path in named), "--out", out]),
    }


def store_megabytes(hub: Hub) -> float:
    if hub.postgres:
        return int(hub.sql("SELECT SUM(pg_total_relation_size(relid)) FROM pg_stat_user_tables")[0][0]) / 1e6
    return sum(path.stat().st_size for path in hub.folder.glob("crossdock.db*")) / 1e6


def through(bench: Bench, hub: Hub, name: str, job: Job) -> list[Figure]:
    hub.configure(f"{name}: {{from: {{url: in, settle: 0s}}, {job.settings}}}")
    configuration, store = hub.folder / "crossdock.yaml", "PostgreSQL" if hub.postgres else "SQLite"
    command, = race(Program([bench.crossdock, *job.command, "-c", configuration], job.status))
    (hub.folder / "in").mkdir()
    hub.run()
    for file in job.files:
        shutil.copy(file, hub.folder / "in")
    os.sync()
    run = Program([bench.crossdock, "run", "-c", configuration], job.status).run()
    if set(hub.counts(name, "deliveries")) != {"delivered"}:
        raise Failure(f"The {name} flow did not deliver everything.")
    return [
        Figure(f"{name}, {store}: time", "s", run.wall, command.wall, is_cost=True),
        Figure(f"{name}, {store}: store", "MB", store_megabytes(hub),
               sum(file.stat().st_size for file in job.files) / 1e6, is_cost=True)
    ]


def measure(bench: Bench) -> list[Figure]:
    figures = []
    with closing(Postgres(parent="/var/tmp")) as postgres:
        for name, job in jobs(bench.scratch).items():
            for server in (None, postgres):
                with closing(Hub(bench.scratch / f"{name}-{bool(server)}", server, bench.crossdock)) as hub:
                    figures += through(bench, hub, name, job)
    return figures

"""A sheet of orders through a hub to the warehouse's file. The peer is a hub with a tenth of them."""
import random
from pathlib import Path

from harness import Bench, Failure, Figure, Program, Run

ORDERS, ORDERS_A_TRIP, CUSTOMERS = 100_000, 10, 200
HEADER = "schedule,trip_id,owning_depot,depart,stop,oms_ref,customer,external_ref\n"
CUSTOMER_SHEET = "customer_id,unison_if_value,location\n" + "".join(f"C{n},{n},D\n" for n in range(CUSTOMERS))
CONFIGURATION = """\
flows:
  wms: {kind: trips, depot: D, customers: customers.csv, from: {url: in, settle: 0s}, to: out}
"""


def trip_rows(rng: random.Random, trip: int) -> str:
    return "".join(f"270112,MAN-{trip:06},D,2027-01-12 {trip % 24:02}:30,{rng.randint(1, 20)},{order},"
                   f"C{rng.randrange(CUSTOMERS)},SO-{rng.randrange(10**12)}\n"
                   for order in range(trip * ORDERS_A_TRIP, (trip + 1) * ORDERS_A_TRIP))


def sheet(rng: random.Random, n_trips: int) -> str:
    return HEADER + "".join(trip_rows(rng, trip) for trip in range(n_trips))


class Depot:
    def __init__(self, bench: Bench, folder: Path) -> None:
        self.bench, self.folder, self.rng = bench, folder, random.Random(1)
        (folder / "in").mkdir(parents=True)
        (folder / "crossdock.yaml").write_text(CONFIGURATION)
        (folder / "customers.csv").write_text(CUSTOMER_SHEET)

    def send(self, n_trips: int) -> Run:
        """Times a sheet of the first trips, and holds its file to that of the command."""
        text = sheet(self.rng, n_trips)
        for path in ("in/trips.csv", "trips.csv"):
            (self.folder / path).write_text(text)
        configuration = self.folder / "crossdock.yaml"
        run = Program([self.bench.crossdock, "run", "-c", configuration]).run()
        right = Program([self.bench.crossdock, "trips", "render", self.folder / "trips.csv", "-c", configuration]).run()
        made, = (self.folder / "out").iterdir()
        if made.read_text() != right.out or right.out.count("\n") != n_trips * (1 + ORDERS_A_TRIP):
            raise Failure("The hub's file is not that of `trips render`, or lacks records.")
        made.unlink()
        return run


def fastest(runs: tuple[Run, ...]) -> Run:
    return min(runs, key=lambda run: run.wall)


def measure(bench: Bench) -> list[Figure]:
    n_trips = ORDERS // ORDERS_A_TRIP
    pairs = [(Depot(bench, bench.scratch / f"all{n}"), Depot(bench, bench.scratch / f"tenth{n}")) for n in range(3)]
    whole, tenth = map(fastest, zip(*[(big.send(n_trips), small.send(n_trips // 10)) for big, small in pairs]))
    big, small = pairs[0]
    among_all, among_tenth = map(fastest, zip(*[(big.send(1), small.send(1)) for _ in range(15)]))
    return [
        Figure("wall time", "s", whole.wall),
        Figure("peak memory", "MB", whole.megabytes),
        Figure("time for an order", "µs", whole.wall / ORDERS * 1e6, tenth.wall / ORDERS * 1e7, least_ratio=0.75),
        Figure("a run with one changed trip", "ms", among_all.wall * 1e3, among_tenth.wall * 1e3, least_ratio=0.75),
    ]

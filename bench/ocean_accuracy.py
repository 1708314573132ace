"""How many simulated legs get both of their calls right, beside an exact join and the nearest call in time."""
import csv
from collections.abc import Callable
from datetime import datetime
from pathlib import Path

from harness import Bench, Figure, Program
from ocean.simulate import AS_OF, HARSH, TYPICAL, Call, Leg, Report, Simulation, local

SEEDS = (1, 2, 3)
Answer = tuple[str, str]


def reconcile(bench: Bench, folder: Path) -> Program:
    return Program([
        bench.crossdock, "ocean", "reconcile", folder / "moves.csv", "--as-of", AS_OF, "--out", folder / "out",
        *(f"--{name}={folder / name}.csv" for name in ("schedules", "plans", "sites"))
    ])


def ours(bench: Bench, simulation: Simulation) -> Callable[[Leg], Answer]:
    simulation.write(bench.scratch)
    reconcile(bench, bench.scratch).run()
    with (bench.scratch / "out/legs.csv").open() as file:
        found = {id(simulation.leg_at(row["container"], int(datetime.fromisoformat(row["load_time"]).timestamp()))):
                 (row["origin_call"], row["destination_call"]) for row in csv.DictReader(file)}
    return lambda leg: found.get(id(leg), ("", ""))


def exact_join(report: Report, calls: list[Call]) -> str:
    """On vessel, site and voyage."""
    return next((call.id for call in calls
                 if call.site == report.site and call.voyages[report.move == "LOAD"] == report.voyage), "")


def nearest(report: Report, calls: list[Call]) -> str:
    """Of the vessel's calls in the pool that are not omitted, by their actual times where there are any."""
    def distance(call: Call) -> int:
        start = local(call.port.zone, call.arrival + call.delay * call.has_actuals)
        return max(0, start - report.time, report.time - start - call.length)
    return min((call for call in calls if not call.omitted), key=distance).id


def naive(simulation: Simulation, choose: Callable[[Report, list[Call]], str]) -> Callable[[Leg], Answer]:
    lanes: dict[tuple[str, str], list[Call]] = {}
    for calls in simulation.vessels:
        for call in calls:
            lanes.setdefault((call.vessel, call.port.pool), []).append(call)

    def answer(leg: Leg) -> Answer:
        origin, destination = (choose(one, lanes[one.vessel, one.site[:5]]) for one in leg.reports if one)
        return origin, destination
    return answer


def judge(leg: Leg, answer: Answer) -> str:
    if all(given == call.id for given, call in zip(answer, leg.calls)):
        return "right"
    return "wrong" if any(given not in ("", call.id) for given, call in zip(answer, leg.calls)) else "unmatched"


def measure(bench: Bench) -> list[Figure]:
    figures = []
    for name, noise, least_right, most_wrong in [("typical", TYPICAL, 99.5, 0.4), ("harsh", HARSH, 96.5, 3.3)]:
        verdicts: dict[str, list[str]] = {"Crossdock": [], "exact join": [], "nearest call": []}
        for seed in SEEDS:
            simulation = Simulation(noise, seed, services=12, legs=50_000)
            legs = [leg for legs in simulation.legs.values() for leg in legs if all(leg.reports)]
            methods = [ours(bench, simulation), naive(simulation, exact_join), naive(simulation, nearest)]
            for its, method in zip(verdicts.values(), methods):
                its += [judge(leg, method(leg)) for leg in legs]
        for method_name, its in verdicts.items():
            right, wrong = (100 * its.count(verdict) / len(its) for verdict in ("right", "wrong"))
            is_ours = method_name == "Crossdock"
            figures += [Figure(f"{name}: {method_name}, right", "%", right, least=least_right if is_ours else None),
                        Figure(f"{name}: {method_name}, wrong", "%", wrong, most=most_wrong if is_ours else None)]
    return figures

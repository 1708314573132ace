"""`ocean reconcile` on a million simulated moves, beside DuckDB."""
from pathlib import Path

from harness import HERE, Bench, Failure, Figure, Program, race
from ocean.simulate import TYPICAL, Simulation
from ocean_accuracy import reconcile

LEGS, SERVICES = 490_000, 30


def count_rows(path: Path) -> int:
    return path.read_bytes().count(b"\n") - 1


def simulate(folder: Path, share: float = 1) -> Path:
    folder.mkdir()
    Simulation(TYPICAL, 1, max(1, round(SERVICES * share)), round(LEGS * share)).write(folder)
    return folder


def measure(bench: Bench) -> list[Figure]:
    folder, tenth = simulate(bench.scratch / "whole"), simulate(bench.scratch / "tenth", 0.1)
    duckdb = bench.conda_program("duckdb", "duckdb-cli=1.5.1")
    ours, peer, small = race(reconcile(bench, folder),
                             Program(["env", "-C", folder, duckdb, "-f", HERE / "ocean/reconcile.sql"]),
                             reconcile(bench, tenth))
    our_legs, its_legs = count_rows(folder / "out/legs.csv"), count_rows(folder / "peer-legs.csv")
    if abs(our_legs - its_legs) > its_legs / 100:
        raise Failure(f"Crossdock found {our_legs} legs, and DuckDB {its_legs}.")
    return [
        Figure(f"wall time, {count_rows(folder / 'moves.csv'):,} moves", "s", ours.wall, peer.wall, least_ratio=1.5),
        Figure("CPU time", "s", ours.cpu, peer.cpu),
        Figure("peak memory", "MB", ours.megabytes, peer.megabytes, least_ratio=1),
        Figure("wall time, a tenth", "s", small.wall),
        Figure("peak memory, a tenth", "MB", small.megabytes),
    ]

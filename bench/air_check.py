"""`air check` on a million records, beside DuckDB."""
import json
import sys
from pathlib import Path

from harness import HERE, Bench, Failure, Figure, Program, Run, race

RECORDS = 1_000_000
Counts = dict[str, int]


def generate(path: Path, records: int, *options: str) -> Counts:
    """Writes a manifest, and gives the counts that a check of it must find."""
    return json.loads(Program([sys.executable, HERE / "air/generate.py", records, path, *options]).run().out)


def counts_of(run: Run) -> Counts:
    report = json.loads(run.out)
    errors = sum(problem["severity"] == "error" for problem in report["problems"])
    return {"records": report["records"], **report["houses"], "errors": errors}


def expect(who: str, found: Counts, right: Counts) -> None:
    if found != right:
        raise Failure(f"{who} found {found}, but the file holds {right}.")


def measure(bench: Bench) -> list[Figure]:
    duckdb = bench.conda_program("duckdb", "duckdb-cli=1.5.1")
    files = delimited, fixed, half = [bench.scratch / name for name in ("all.txt", "all.dat", "half.txt")]
    right = [generate(delimited, RECORDS), generate(fixed, RECORDS, "--fixed"), generate(half, RECORDS // 2)]

    peer, *runs = race(Program([duckdb, "-json", "-f", HERE / "air/check.sql"], env={"MANIFEST": str(delimited)}),
                       *(Program([bench.crossdock, "air", "check", file, "--json"], status=1) for file in files))
    expect("DuckDB", json.loads(peer.out)[0], right[0])
    for run, counts in zip(runs, right):
        expect("crossdock", counts_of(run), counts)

    ours, of_fixed, of_half = runs
    return [
        Figure("wall time", "s", ours.wall, peer.wall, least_ratio=2),
        Figure("CPU time", "s", ours.cpu, peer.cpu),
        Figure("peak memory", "MB", ours.megabytes, peer.megabytes, least_ratio=1),
        Figure("wall time, half of the records", "s", of_half.wall),
        Figure("wall time, fixed length", "s", of_fixed.wall),
    ]

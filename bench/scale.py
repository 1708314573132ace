"""The commands at a tenth of their benchmarks' sizes and at ten times. The peer is the size itself, in proportion."""
from pathlib import Path

import air_check
import ocean_file
import route_file
from harness import Bench, Figure, Program, race
from ocean_accuracy import reconcile
from traffic import relay_hub

UNLIMITED = ["--max-file", "2GB"]


def tenfold(source: Path, target: Path, head: int, tail: int, *renamed: tuple[str, str]) -> Path:
    """Repeats all but the first and last lines. Each copy gets names of its own."""
    lines = source.read_bytes().splitlines(keepends=True)
    with target.open("wb") as out:
        out.writelines(lines[:head])
        for copy in range(10):
            text = b"".join(lines[head:len(lines) - tail])
            for old, new in renamed:
                text = text.replace(old.encode(), new.format(copy).encode())
            out.write(text)
        out.writelines(lines[len(lines) - tail:])
    return target


def in_proportion(name: str, *programs: Program) -> list[Figure]:
    tenth, whole, tenfold_run = race(*programs)
    return [
        Figure(f"{name}: time, a tenth", "s", tenth.wall, whole.wall / 10, is_cost=True),
        Figure(f"{name}: time, ten times", "s", tenfold_run.wall, whole.wall * 10, is_cost=True, most=whole.wall * 15),
        *(Figure(f"{name}: memory, {size}", "MB", run.megabytes)
          for size, run in [("a tenth", tenth), ("the size itself", whole), ("ten times", tenfold_run)])
    ]


def of_air(bench: Bench) -> list[Figure]:
    tenth, whole = bench.scratch / "tenth.txt", bench.scratch / "whole.txt"
    air_check.generate(tenth, air_check.RECORDS // 10)
    air_check.generate(whole, air_check.RECORDS)
    files = tenth, whole, tenfold(whole, bench.scratch / "big", 0, 0, ("|NS0", "|NS{}"))
    return in_proportion("air check",
                         *(Program([bench.crossdock, "air", "check", file, "--json", *UNLIMITED], 1) for file in files))


def of_route(bench: Bench) -> list[Figure]:
    tenth, whole = (route_file.generate(bench.scratch / f"{share}.xml", route_file.MESSAGES // share)
                    for share in (10, 1))
    files = tenth, whole, tenfold(whole, bench.scratch / "big", 2, 1)
    return in_proportion("route", *(Program([bench.crossdock, "route", file, *route_file.SETTINGS, *UNLIMITED, "--out",
                                             bench.scratch / "routed"]) for file in files))


def of_ocean(bench: Bench) -> list[Figure]:
    tenth, whole, big = ocean_file.simulate(bench.scratch / "tenth",
                                            0.1), ocean_file.simulate(bench.scratch / "whole"), bench.scratch / "sea"
    big.mkdir()
    for sheet in whole.glob("*.csv"):
        tenfold(sheet, big / sheet.name, 1, 0, (",V", ",W{}"), ("\nV", "\nW{}"), ("SIMU", "SIM{}"), ("OTT-", "OTT{}-"))
    return in_proportion("ocean",
                         *(Program([*reconcile(bench, folder).command, *UNLIMITED]) for folder in (tenth, whole, big)))


def of_relay(bench: Bench) -> list[Figure]:
    with relay_hub(bench, "relay") as hub:
        hub.rate(2_000)
        tenth, whole, tenfold_rate = (hub.rate(count) for count in (2_000, 20_000, 200_000))
    return [Figure(f"durable messages, {size}", "/s", rate, whole, higher_is_better=True)
            for size, rate in [("a tenth", tenth), ("ten times", tenfold_rate)]]


def measure(bench: Bench) -> list[Figure]:
    return [figure for part in (of_air, of_route, of_ocean, of_relay) for figure in part(bench)]

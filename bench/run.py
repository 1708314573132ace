"""Runs the benchmarks. Exits 1 if a figure misses its target, and 2 if one could not be measured.

A benchmark is a module beside this one, with a one-line docstring and `measure(bench: Bench) -> list[Figure]`.
"""
import argparse
import importlib
import sys
import tempfile
from pathlib import Path

from harness import HERE, Bench, Failure, Figure

NAMES = sorted({path.stem for path in HERE.glob("*.py")} - {"run", "harness"})


def row(name: str, ours: str, peer: str, ratio: str, target: str) -> str:
    return f"  {name:<56}{ours:>14}{peer:>14}{ratio:>8}  {target}".rstrip()


def amount(value: float | None, unit: str) -> str:
    return "" if value is None else f"{value:,.{2 if value < 10 or unit == '%' else 0}f} {unit}"


def describe(figure: Figure) -> str:
    targets = [f"at least {figure.least_ratio:g}x"] if figure.least_ratio else []
    targets += [f"at most {amount(figure.most, figure.unit)}"] if figure.most else []
    targets += [f"at least {amount(figure.least, figure.unit)}"] if figure.least else []
    verdict = ": MISSED" if figure.misses_target else ": met" if targets else ""
    return row(figure.name, amount(figure.ours, figure.unit), amount(figure.peer, figure.unit),
               f"{figure.ratio:.{2 if figure.ratio < 2 else 1}f}x" if figure.ratio else "",
               " and ".join(targets) + verdict)


def run(name: str, build: Path) -> tuple[int, list[str]]:
    """Gives an exit status, and its rows of the table."""
    module = importlib.import_module(name)
    print(f"{name}: {module.__doc__}", file=sys.stderr, flush=True)
    # Not in /tmp, which may be memory, where a sync costs nothing.
    with tempfile.TemporaryDirectory(prefix="bench-", dir=build) as scratch:
        try:
            figures = module.measure(Bench(build, Path(scratch)))
        except Failure as failure:
            return 2, [name, f"  {failure}"]
    return int(any(figure.misses_target for figure in figures)), [name, *map(describe, figures)]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=HERE.parent / "build", metavar="DIR")
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(NAMES)}; by default all")
    args = parser.parse_args()
    if unknown := set(args.names) - set(NAMES):
        parser.error(f"there is no benchmark {unknown.pop()}; there are {', '.join(NAMES)}")
    if not (args.build / "crossdock").exists():
        parser.error(f"there is no {args.build / 'crossdock'}; run make first")
    results = [run(name, args.build.resolve()) for name in args.names or NAMES]
    print(row("", "crossdock", "peer", "ratio", "target"), *(line for _, rows in results for line in rows), sep="\n")
    return max(status for status, _ in results)


if __name__ == "__main__":
    sys.exit(main())

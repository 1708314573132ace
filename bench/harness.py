"""What benchmarks share: timing whole processes, finding peers, and the figures that they report."""
import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROUNDS = 3


class Failure(Exception):
    """The benchmark cannot run, or a program gave a wrong answer, so its figures would mean nothing."""


@dataclass(frozen=True)
class Bench:
    """What a benchmark is given. `scratch` is empty, and is removed afterwards."""
    build: Path
    scratch: Path

    @property
    def crossdock(self) -> Path:
        return self.build / "crossdock"

    def conda_program(self, name: str, package: str) -> Path:
        """A peer that Debian lacks: the one on PATH, or else conda-forge's, installed in the build folder."""
        if found := shutil.which(name):
            return Path(found)
        prefix = self.build / "peers" / name
        if not (prefix / "bin" / name).exists():
            if not shutil.which("micromamba"):
                raise Failure(f"Put {name} on PATH, or install micromamba so that it can be fetched.")
            Program(["micromamba", "create", "-q", "-y", "-p", prefix, "-c", "conda-forge", package]).run()
        return prefix / "bin" / name


@dataclass(frozen=True)
class Run:
    out: str
    wall: float
    cpu: float
    megabytes: float


@dataclass(frozen=True)
class Program:
    command: Sequence[str | int | Path]
    status: int = 0
    env: Mapping[str, str] = field(default_factory=dict)

    def run(self) -> Run:
        # A child of Python's own would start with Python's peak memory, so GNU time stands between.
        with tempfile.NamedTemporaryFile("r") as usage, tempfile.TemporaryFile("w+") as out:
            command = ["time", "-q", "-o", usage.name, "-f", "%U %S %M", *map(str, self.command)]
            start = time.perf_counter()
            done = subprocess.run(command, stdout=out, stderr=subprocess.PIPE, text=True,
                                  env={**os.environ, **self.env})
            wall = time.perf_counter() - start
            if done.returncode != self.status:
                raise Failure(f"{self.command[0]} exited {done.returncode}, not {self.status}.\n{done.stderr}")
            user, system, kibibytes = map(float, usage.read().split())
            out.seek(0)
            return Run(out.read(), wall, user + system, kibibytes * 1024 / 1e6)


def race(*programs: Program) -> list[Run]:
    """Each program's fastest run. They take turns, so that a busy spell slows them all alike."""
    rounds = [[program.run() for program in programs] for _ in range(ROUNDS)]
    return [min(runs, key=lambda run: run.wall) for runs in zip(*rounds)]


@dataclass(frozen=True)
class Figure:
    """One measurement. `ratio` says how many times better than the peer it is."""
    name: str
    unit: str
    ours: float
    peer: float | None = None
    least_ratio: float | None = None
    most: float | None = None
    higher_is_better: bool = False
    least: float | None = None
    is_cost: bool = False  # Then `ratio` says how many times the peer it is.

    @property
    def ratio(self) -> float | None:
        if self.peer is None:
            return None
        return self.ours / self.peer if self.higher_is_better or self.is_cost else self.peer / self.ours

    @property
    def misses_target(self) -> bool:
        too_slow = self.least_ratio is not None and (self.ratio or 0) < self.least_ratio
        too_low = self.least is not None and self.ours < self.least
        return too_slow or too_low or (self.most is not None and self.ours > self.most)

"""A seeded simulator of liner services, which knows each move's true call.

Half of the services cross oceans, a third are regional and the rest are feeders with rotations of two or three
weeks. Most call at some port twice a rotation, and some ports have two terminals. Times are in seconds.
"""
import bisect
import csv
import heapq
import random
import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from pathlib import Path
from statistics import NormalDist
from typing import NamedTuple
from zoneinfo import ZoneInfo

HOUR, DAY = 3600, 86400
START = 1767225600  # 2026-01-01
AS_OF = "2027-01-31"
MEAN_DELAY = 5 * DAY
REGIONS = {
    "NL": ["Europe/Amsterdam", "Europe/London", "Europe/Berlin"], "ES": ["Europe/Madrid", "Europe/Athens"],
    "AE": ["Asia/Dubai", "Asia/Kolkata"], "CN": ["Asia/Shanghai", "Asia/Singapore", "Asia/Tokyo"],
    "US": ["America/New_York", "America/Los_Angeles", "America/Panama"], "BR": ["America/Sao_Paulo"]}
TYPES, OPERATORS = ["40HIGH", "40HIGH", "20DRY", "40DRY", "45HIGH"], ["KEL", "KEL", "NOR", "SUD"]


@dataclass(frozen=True)
class Noise:
    """Shares of calls, and then of moves."""
    late: float
    no_actuals: float
    omitted: float
    wrong_voyage: float
    no_voyage: float
    wrong_terminal: float
    wrong_zone: float
    repeated: float
    lost: float


TYPICAL = Noise(0.48, 0.20, 0.03, 0.10, 0.05, 0.05, 0.05, 0.03, 0.01)
HARSH = Noise(0.64, 1.00, 0.10, 0.30, 0.15, 0.15, 0.15, 0.15, 0.05)


class Port(NamedTuple):
    pool: str
    zone: str
    terminals: int  # That ships call at. Every port has another, which only wrong reports name.


@dataclass
class Call:
    id: str
    vessel: str
    port: Port
    site: str
    arrival: int
    length: int
    voyages: tuple[str, str]  # In, and out.
    delay: int = 0
    omitted: bool = False
    has_actuals: bool = True


class Report(NamedTuple):
    """A move as it is told. `time` is local."""
    time: int
    container: str
    move: str
    site: str
    vessel: str
    voyage: str
    type: str
    operator: str


class Leg(NamedTuple):
    load_time: int
    calls: tuple[Call, Call]
    reports: tuple[Report | None, Report | None]


@cache
def offset_in_hour(zone: str, hour: int) -> int:
    offset = datetime.fromtimestamp(hour * HOUR, ZoneInfo(zone)).utcoffset()
    return int(offset.total_seconds()) if offset else 0


def local(zone: str, moment: int) -> int:
    return moment + offset_in_hour(zone, moment // HOUR)


def text(moment: int) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.gmtime(moment))


class Simulation:
    def __init__(self, noise: Noise, seed: int, services: int, legs: int, days: int = 365) -> None:
        self.noise, self.dice, self.days = noise, random.Random(seed), days
        self.ports = {region: [Port(f"{region}P{n:02}", self.dice.choice(zones), self.dice.choice([1, 1, 2]))
                               for n in range(12)] for region, zones in REGIONS.items()}
        self.vessels = [calls for number in range(services) for calls in self.service(number)]
        self.plans: list[list[object]] = []
        self.reports: list[Report] = []
        self.legs: dict[str, list[Leg]] = {}
        self.ship(legs)

    # Schedules

    def rotation(self, number: int) -> list[tuple[Port, float]]:
        """Its ports, each with the days to the next. The way back may call again where the way out did."""
        home, away = self.dice.sample(sorted(REGIONS), 2)
        kind = ["ocean", "regional", "ocean", "feeder", "ocean", "regional"][number % 6]
        near = self.dice.sample(self.ports[home], {"ocean": 4, "regional": 7, "feeder": 4}[kind])
        far = self.dice.sample(self.ports[away], 4) if kind == "ocean" else []
        out = near + far
        ports = out + [port for port in reversed(out[1:-1]) if self.dice.random() < 0.3]
        return [(port, self.dice.uniform(12, 22) if port.pool[:2] != after.pool[:2] else self.dice.uniform(2, 4.5))
                for port, after in zip(ports, ports[1:] + ports[:1])]

    def service(self, number: int) -> Iterator[list[Call]]:
        rotation = self.rotation(number)
        sites = [f"{port.pool}T{self.dice.randrange(port.terminals)}" for port, _ in rotation]
        for ship in range(3):
            vessel, calls, moment, voyage = f"V{number:02}{ship}", list[Call](), START + ship * 7 * DAY, "600W"
            while moment < START + self.days * DAY:
                lap, at = divmod(len(calls), len(rotation))
                port, days = rotation[at]
                sailing = f"{601 + lap}{'E' if at < len(rotation) // 2 else 'W'}"
                calls.append(Call(f"{vessel}-{len(calls):03}", vessel, port, sites[at], moment // HOUR * HOUR,
                                  self.dice.randint(12, 36) * HOUR, (voyage, sailing)))
                moment, voyage = moment + int(days * DAY), sailing
            self.disturb(calls)
            yield calls

    def disturb(self, calls: list[Call]) -> None:
        """A hidden level drifts from call to call, and a call is late by how far that stands above a threshold."""
        normal, level = NormalDist(), self.dice.gauss(0, 1)
        threshold = normal.inv_cdf(1 - self.noise.late)
        mean_excess = normal.pdf(threshold) / self.noise.late - threshold
        for before, call in zip([None, *calls], calls):
            level = 0.96 * level + self.dice.gauss(0, 0.28)
            call.delay = int(max(0, level - threshold) / mean_excess * MEAN_DELAY)
            if before:
                earliest = before.arrival + before.delay + before.length + 6 * HOUR
                call.delay = max(call.delay, earliest - call.arrival) // 60 * 60
            call.omitted = self.dice.random() < self.noise.omitted
            call.has_actuals = not call.omitted and self.dice.random() >= self.noise.no_actuals

    # Boxes

    def ship(self, wanted: int) -> None:
        """Empties move in lots, most of which were planned. A box is used again once it has been ashore a while."""
        made = [[call for call in calls if not call.omitted] for calls in self.vessels]
        lots = []
        while wanted > 0:
            calls = self.dice.choice(made)
            at = self.dice.randrange(len(calls) - 1)
            origin, destination = calls[at], self.dice.choice(calls[at + 1:at + 7])
            if origin.port != destination.port:
                lots.append((origin, destination, min(wanted, self.dice.randint(1, 40))))
                wanted -= lots[-1][2]
        free: list[tuple[int, str]] = []
        for origin, destination, size in sorted(lots, key=lambda lot: lot[0].arrival + lot[0].delay):
            goods = self.dice.choice(TYPES), self.dice.choice(OPERATORS)
            if self.dice.random() < 0.85:
                self.plans.append([f"OTT-{len(self.plans) + 1}", goods[1], origin.vessel, origin.site, destination.site,
                                   text(local(origin.port.zone, origin.arrival + origin.length))[:10],
                                   origin.voyages[1], goods[0], size + 2, max(1, size + self.dice.randint(-3, 1))])
            for _ in range(size):
                reused = free and free[0][0] < origin.arrival + origin.delay
                box = heapq.heappop(free)[1] if reused else f"SIMU{len(self.legs) * 7919 % 10**7:07}"
                load, discharge = (call.arrival + call.delay + self.dice.randrange(call.length // 60) * 60
                                   for call in (origin, destination))
                reports = self.tell(box, "LOAD", origin, load, goods), self.tell(box, "DISCHARGE", destination,
                                                                                 discharge, goods)
                self.legs.setdefault(box, []).append(Leg(load, (origin, destination), reports))
                heapq.heappush(free, (discharge + self.dice.randint(4, 30) * DAY, box))

    def wrong_voyage(self, voyage: str) -> str:
        """Mostly one that the vessel does sail, which misleads more than nonsense does."""
        number, other = int(voyage[:3]), "W" if voyage[3] == "E" else "E"
        return self.dice.choice([f"{number}{other}", f"{number + (1 if other == 'E' else -1)}{other}",
                                 f"{number - 1}{voyage[3]}", f"{number + 1}{voyage[3]}", f"{number + 300}{voyage[3]}"])

    def tell(self, box: str, move: str, call: Call, moment: int, goods: tuple[str, str]) -> Report | None:
        noise, roll = self.noise, self.dice.random
        if roll() < noise.lost:
            return None
        voyage, fate = call.voyages[move == "LOAD"], roll()
        if fate < noise.wrong_voyage + noise.no_voyage:
            voyage = self.wrong_voyage(voyage) if fate < noise.wrong_voyage else ""
        site = call.site if roll() >= noise.wrong_terminal else f"{call.site[:-1]}{1 - int(call.site[-1])}"
        zones = [zone for zone in ("UTC", "Europe/Amsterdam", "Asia/Singapore")
                 if local(zone, moment) != local(call.port.zone, moment)]
        zone = call.port.zone if roll() >= noise.wrong_zone else self.dice.choice(zones)
        report = Report(local(zone, moment), box, move, site, call.vessel, voyage, *goods)
        self.reports.append(report)
        if roll() < noise.repeated:
            self.reports.append(report._replace(time=report.time + self.dice.choice([0, 0, 5, 90, 300]) * 60))
        return report

    # Files

    def write(self, folder: Path) -> None:
        def sheet(name: str, header: str, rows: Iterable[Sequence[object]]) -> None:
            with (folder / name).open("w", newline="") as file:
                csv.writer(file, lineterminator="\n").writerows([header.split(","), *rows])

        def stay(call: Call, delay: int) -> list[str]:
            return [text(local(call.port.zone, call.arrival + delay + end)) for end in (0, call.length)]

        sheet("sites.csv", "site,pool,zone,kind", ([f"{port.pool}T{n}", port.pool, port.zone, "terminal"]
                                                   for ports in self.ports.values() for port in ports for n in (0, 1)))
        sheet("schedules.csv", "call_id,vessel,site,arrival,departure,actual_arrival,actual_departure,arrival_voyage,"
              "departure_voyage,omitted",
              ([call.id, call.vessel, call.site, *stay(call, 0), *(stay(call, call.delay) if call.has_actuals else
                                                                   ["", ""]), *call.voyages, "NY"[call.omitted]]
               for calls in self.vessels for call in calls))
        sheet("plans.csv", "ott_id,operator,vessel,origin_site,destination_site,load_date,voyage,equipment_type,"
              "suggested,approved", self.plans)
        sheet("moves.csv", "container,move,time,site,vessel,voyage,equipment_type,empty,operator",
              ([one.container, one.move, text(one.time), one.site, one.vessel, one.voyage, one.type, "Y", one.operator]
               for one in sorted(self.reports)))

    def leg_at(self, container: str, load_time: int) -> Leg | None:
        """The true leg that a reconciliation's is."""
        legs = self.legs[container]
        at = bisect.bisect_left(legs, load_time - DAY, key=lambda leg: leg.load_time)
        return legs[at] if at < len(legs) and legs[at].load_time <= load_time + DAY else None

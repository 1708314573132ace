"""Seeded weeks of air traffic, played to a hub and to a model that is written from docs/air.md."""
import random
from collections import Counter
from dataclasses import dataclass, field

from air_office import MASTERS, Office
from manifests import gds, man, prt, reply

FIELDS = {"MAN": ("arrival", "onward"), "GDS": ("pieces", "weight"), "CO": ("name",)}
WEEKS, STEPS_A_WEEK = 2, 40


@dataclass
class House:
    values: dict = field(default_factory=dict)
    filed: dict = field(default_factory=dict)
    ranks: dict = field(default_factory=dict)  # By record.
    hours_old: float = None                    # Of the file that last changed it.
    cancelled: int = 0
    decided: int = 0
    amended: bool = False
    renew: bool = False
    fhls: list = field(default_factory=list)   # Each is its MBI's figures, its HBS's, and the consignee.
    reply: str = None

    @property
    def counts(self):
        return {"MAN", "GDS"} <= set(self.ranks)

    def own(self):
        said = self.values
        return f"FRA{said['onward'] or said['arrival']}/{said['pieces']}/K{said['weight']}", said["name"]


@dataclass
class Case:
    key: tuple
    code: str
    rank: int
    order: int
    row: dict
    hours_old: float


class Model:
    """A key is a master and a house number. A row is what a file says of a house."""

    def __init__(self):
        self.houses, self.cases, self.routes, self.waived, self.reused, self.order = {}, [], {}, {}, set(), 0
        self.seen = Counter()

    def of(self, master):
        return {key[1]: house for key, house in self.houses.items() if key[0] == master}

    def live(self, master):
        return {number: house for number, house in self.of(master).items() if not house.cancelled}

    def missing(self, master):
        refused = {case.key[1] for case in self.cases if case.key[0] == master and case.key not in self.houses}
        return refused | {number for number, house in self.live(master).items() if not house.counts}

    def close_cases(self, key, rank, order):
        self.cases = [case for case in self.cases if case.key != key or case.rank > rank or case.order > order]

    def note_reuse(self, key):
        if sum(other[1] == key[1] and house.ranks != {} and not house.cancelled
               for other, house in self.houses.items()) > 1:
            self.reused.add(key[1])

    def file(self, rows, rank, hours_old):
        self.order += 1
        for key, row in rows.items():
            if row.get("weight") == "heavy":
                self.cases.append(Case(key, "not-a-number", rank, self.order, row, hours_old))
            else:
                self.load(key, row, rank, self.order, hours_old)

    def load(self, key, row, rank, order, hours_old, anyway=False):
        house = self.houses.get(key) or House()
        records = [name for name, names in FIELDS.items() if names[0] in row and house.ranks.get(name, 0) <= rank]
        said = {name: row[name] for record in records for name in FIELDS[record]}
        news = {name: value for name, value in said.items() if house.filed.get(name) != value}
        changes = any(house.values.get(name) != value for name, value in news.items())
        if changes and not anyway and house.hours_old is not None and hours_old > house.hours_old + 1:
            self.cases.append(Case(key, "older-file", rank, order, row, hours_old))
            self.seen["older file"] += 1
            return
        self.seen["outlasted edit"] += any(house.values.get(name) != said[name] for name in set(said) - set(news))
        house.values.update(news)
        house.filed.update(said)
        house.ranks.update(dict.fromkeys(records, rank))
        if changes:
            house.hours_old = hours_old
            house.amended |= 0 < house.cancelled < rank
        if key not in self.houses:
            self.houses[key] = house
            self.note_reuse(key)
        self.close_cases(key, rank, order)

    def enter(self, key, figures, rank):
        house = self.houses[key]
        if house.ranks.get("GDS", 0) < rank:
            house.values.update(figures)
            house.ranks["GDS"] = rank

    def set_cancelled(self, key, cancelled, rank):
        house = self.houses.setdefault(key, House())
        if bool(house.cancelled) == cancelled or max([house.decided, *house.ranks.values()]) > rank:
            return
        house.cancelled, house.decided, house.amended = rank if cancelled else 0, rank, False
        house.renew |= not cancelled
        self.reused.discard(key[1])
        self.note_reuse(key)
        if cancelled:
            self.close_cases(key, rank, self.order)

    def take_reply(self, key, kind, quoted):
        house = self.houses[key]
        answered = [fhl for fhl in house.fhls if fhl[:2] == quoted[:2]][-1]
        is_current = answered[:2] == house.fhls[-1][:2]
        self.seen["late reply"] += not is_current
        if is_current or (kind == "FNA" and answered[1:] == house.fhls[-1][1:] and house.reply != "FMA"):
            house.reply = kind

    def settle(self, master):
        """Gives the FHLs that go now, the houses' states, the cases' codes and the subjects of the alerts."""
        live = self.live(master)
        routes = {"FRA" + house.values["arrival"] for house in live.values() if "MAN" in house.ranks}
        route = self.routes.get(master) or (min(routes) if len(routes) == 1 else None)
        counted = {number: house for number, house in live.items() if house.counts}
        totals = "T{}K{}".format(*(sum(house.values[name] for house in counted.values()) for name in FIELDS["GDS"]))
        waits = bool(counted and self.missing(master) - self.waived.get(master, set()))

        sent, states = {}, {number: "incomplete" if number in live else "cancelled" for number in self.of(master)}
        for number, house in counted.items():
            fhl = (f"{route}/{totals}", *house.own())
            is_due = house.renew or house.fhls[-1:] != [fhl]
            if is_due and route and not waits:
                house.reply = "FNA" if house.reply == "FNA" and house.fhls[-1][1:] == fhl[1:] else None
                house.fhls.append(fhl)
                house.renew, sent[f"{master}_{number}"] = False, fhl
            states[number] = ("stopped" if not route else "rejected" if house.reply == "FNA"
                              else "held" if is_due and waits else "accepted" if house.reply else "sent")
        self.seen.update(states.values())

        cases = [case.code for case in self.cases if case.key[0] == master]
        cases += ["master-route-differs"] * bool(counted and not route)
        alerts = {f"{master} held"} if waits else set()
        alerts |= {f"{master}_{number} rejected" for number, house in live.items() if house.reply == "FNA"}
        alerts |= {f"{master}_{number} amended" for number, house in self.of(master).items() if house.amended}
        return sent, states, sorted(cases), alerts


def manifest(rows):
    text = ""
    for (master, number), row in rows.items():
        text += man(number, arrival=row["arrival"], onward=row["onward"], master=master)
        text += prt(number, "CO", row["name"], master=master)
        text += gds(number, row["pieces"], row["weight"], master=master) if "pieces" in row else ""
    return text


class Week:
    """Two masters, which have one house number in common. Each move is made on the hub and on the model."""

    def __init__(self, office, rng, number):
        self.office, self.rng, self.model = office, rng, Model()
        self.masters = [f"020-{serial}{serial % 7}" for serial in (1000000 + 2 * number, 1000001 + 2 * number)]
        self.keys = [(master, f"W{number}{house}") for master, houses in zip(self.masters, ("ABCD", "DEF"))
                     for house in houses]
        self.book, self.exports, self.replayable, self.cases = {}, [], [], []
        for key in self.keys[0], self.keys[-1]:
            self.book[key] = self.sound_row()
        self.export()

    def figures(self):
        return {"pieces": self.rng.randint(1, 3), "weight": self.rng.choice([10, 20, 30])}

    def sound_row(self):
        return {"arrival": "JFK", "onward": self.rng.choice(["", "BOS"]), "name": "BETA", **self.figures()}

    def pick(self, wanted=lambda house: True):
        keys = [key for key, house in self.model.houses.items() if wanted(house)]
        return self.rng.choice(keys) if keys else None

    def drop(self, rows, hours_old=0):
        arrival = self.office.drop(manifest(rows), hours_old)
        self.do(arrival, lambda: self.model.file(rows, arrival, hours_old))

    def do(self, arrival, effect):
        effect()
        self.replayable.append((arrival, effect))

    def act(self, key, name, body=None):
        return self.office.act(f"houses/{key[1]}/{name}", body, key[0])

    def export(self):
        self.exports.append(dict(self.book))
        self.drop(self.exports[-1])

    def correct(self):
        key, sound = self.rng.choice(self.keys), self.sound_row()
        lacking = {name: value for name, value in sound.items() if name not in FIELDS["GDS"]}
        self.book[key] = self.rng.choice([sound] * 4 + [lacking, {**sound, "weight": "heavy"},
                                         {**sound, "arrival": "EWR"}, {**self.book.get(key, sound), "name": "GAMMA"}])
        self.export()

    def drop_stale_file(self):
        self.drop(self.rng.choice(self.exports), hours_old=48)

    def replay(self):
        arrival, effect = self.rng.choice(self.replayable)
        self.office.replay(arrival)
        effect()

    def reweigh(self):
        if key := self.pick(lambda house: "MAN" in house.ranks):
            figures = self.figures()
            arrival = self.act(key, "goods", figures)
            self.do(arrival, lambda: self.model.enter(key, figures, arrival))

    def cancel_or_restore(self):
        key = self.pick(lambda house: house.cancelled and house.ranks)
        cancels = not key or self.rng.random() < 0.3
        if cancels:
            key = self.rng.choice([*self.model.houses, *(case.key for case in self.model.cases)])
        arrival = self.act(key, "cancel" if cancels else "restore")
        self.do(arrival, lambda: self.model.set_cancelled(key, cancels, arrival))

    def repair(self):
        if not self.model.cases:
            return
        case = self.model.cases.pop(0)
        found = min((one for one in self.cases if one["key"] == "_".join(case.key)), key=lambda one: one["id"])
        applies = case.code == "older-file" and self.rng.random() < 0.6
        self.office.repair("retry" if applies else "discard", found)
        if applies:
            self.model.load(case.key, case.row, case.rank, case.order, case.hours_old, anyway=True)

    def send_now(self):
        master = self.rng.choice(self.masters)
        self.office.act("send", master=master)
        self.model.waived[master] = self.model.missing(master)

    def choose_route(self):
        self.office.act("route", {"origin": "FRA", "destination": "JFK"}, self.masters[0])
        self.model.routes[self.masters[0]] = "FRAJFK"

    def answer(self):
        if key := self.pick(lambda house: house.fhls):
            kind, fhl = self.rng.choice(["FMA", "FNA"]), self.rng.choice(self.model.houses[key].fhls[-3:])
            self.office.send(reply(kind, f"FHL/4\nMBI/{key[0]}{fhl[0]}\nHBS/{key[1]}/{fhl[1]}//PUMPS\n"))
            self.model.take_reply(key, kind, fhl)

    def clear(self):
        if key := self.pick(lambda house: house.reply == "FNA"):
            self.act(key, "clear")
            self.model.houses[key].reply = None

    def compare(self):
        office, expected_fhls, expected_alerts, self.cases = self.office, {}, set(), []
        for master in self.masters:
            sent, states, cases, alerts = self.model.settle(master)
            found = office.master(master)
            self.cases += found["cases"]
            assert {one["house"]: one["state"] for one in office.api.items(f"{MASTERS}/{master}/houses")} == states
            assert {state: n for state, n in found["houses"].items() if n and state != "refused"} == Counter(
                states.values())
            assert sorted(case["code"] for case in found["cases"]) == cases
            assert found["state"] != "ready" or set(states.values()) <= {"sent", "accepted", "cancelled"}
            expected_fhls |= sent
            expected_alerts |= alerts

        lines = {key: fhl.split() for key, fhl in office.new_fhls().items()}
        assert {key: (mbi[16:], hbs.split("/", 2)[2].removesuffix("//PUMPS"), consignee[4:])
                for key, (_, mbi, hbs, consignee, *_) in lines.items()} == expected_fhls
        alerts = {subject for subject in office.alerts() if subject[:12] in self.masters}
        reused = {subject for subject in alerts if subject.endswith(" reused")}
        assert alerts - reused == expected_alerts
        assert sorted(subject[13:].split()[0] for subject in reused) == sorted(self.model.reused)


MOVES = {Week.correct: 8, Week.export: 2, Week.drop_stale_file: 2, Week.replay: 3, Week.reweigh: 3, Week.repair: 3,
         Week.cancel_or_restore: 3, Week.answer: 5, Week.clear: 1, Week.send_now: 1, Week.choose_route: 0.5}


def play(hub, seed):
    """Gives how often each kind of thing came up."""
    office, rng, seen = Office(hub, required_parties="CO"), random.Random(seed), Counter()
    for number in range(WEEKS):
        week = Week(office, rng, number)
        week.compare()
        for move in rng.choices(list(MOVES), list(MOVES.values()), k=STEPS_A_WEEK):
            print(number, move.__name__)
            move(week)
            week.compare()
        seen += week.model.seen
    return seen


def test_weeks_of_traffic_end_as_the_model_says(hub):
    seen = play(hub, seed=15 if hub.postgres else 7)
    assert set(seen) >= {"held", "stopped", "rejected", "accepted", "older file", "outlasted edit", "late reply"}

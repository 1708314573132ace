"""Two weeks at a depot. Each day has a schedule that uses the same trip ids. A planner exports whole schedules, again
or corrected; old files turn up, operators edit and replay, and days pass. After each step the hub's trips must be the
model's, and a model warehouse must have just what it may."""
import copy
import os
import random
from collections import Counter

from tripping import LiveDepot, deletion, hours_ago, parse, row

DAYS, STEPS_A_DAY, AHEAD = 14, 7, 3
TRIPS = ["VAN1", "VAN2", "VAN3"]
SEED = int(os.environ.get("SEED", 1))


class Day:
    """A schedule. `plan` is what the planner last exported, and `trips` and `orders` are what the hub should have."""

    def __init__(self, number):
        self.name, self.number = f"D{number:02}", number
        self.times = [hours_ago((DAYS + AHEAD - number) * 24 - hour) for hour in (1, 2, 3)]
        self.plan, self.exports = {"trips": {}, "orders": {}}, []
        self.trips, self.orders = {}, {}  # A trip's departure, and an order's trip, stop and reference.
        self.deleted, self.removed = set(), set()  # The trips and orders that an operator has taken away.

    def on(self, trip):
        orders = [(order, values) for order, values in self.orders.items() if values["trip"] == trip]
        return sorted(orders, key=lambda item: (item[1]["stop"], item[0]))

    def take_export(self, plan):
        """Applies how the plan differs from the last."""
        old, self.plan = self.plan, plan
        returned = {trip for trip in self.deleted if rows_of(self, plan, trip) != rows_of(self, old, trip)}
        self.deleted -= returned
        for trip, depart in plan["trips"].items():
            if depart != old["trips"].get(trip):
                self.trips[trip] = depart
        gone = {trip for trip, depart in plan["trips"].items() if not depart and old["trips"].get(trip)}
        for order, now in self.orders.items():
            before, after = old["orders"].get(order), plan["orders"].get(order)
            if not after and (before or now["trip"] in gone):
                now["trip"] = None
            elif after and before and after["trip"] == before["trip"]:
                self.take_fields(order, before, after, returned, gone)
        for order, after in plan["orders"].items():
            before = old["orders"].get(order)
            if not before or before["trip"] != after["trip"]:
                now = self.orders.setdefault(order, dict(after, filed=after["ref"]))
                now.update(trip=after["trip"], stop=after["stop"])
                self.removed.discard(order)
            now = self.orders[order]
            if now["filed"] != after["ref"]:
                now.update(ref=after["ref"], filed=after["ref"])

    def take_fields(self, order, before, after, returned, gone):
        now, trip = self.orders[order], after["trip"]
        if now["trip"] in gone:
            now.update(trip=None if trip in self.deleted else trip, stop=after["stop"])
        if not now["trip"] and (after != before or (trip in returned and order not in self.removed)):
            now["trip"] = trip
            self.removed.discard(order)
        if now["trip"] == trip and after["stop"] != before["stop"]:
            now["stop"] = after["stop"]

    def live_trips(self):
        return [trip for trip, depart in self.trips.items() if depart and trip not in self.deleted]


def rows_of(day, plan, trip):
    if not plan["trips"].get(trip):
        return [deletion(trip, day.name)]
    common = {"schedule": day.name, "depart": plan["trips"][trip]}
    return [row(trip, order, values["stop"], ref=values["ref"], **common)
            for order, values in sorted(plan["orders"].items()) if values["trip"] == trip] or [row(trip, **common)]


def number_of(reference):
    return f"AAA{reference[:17]}"


class Play:
    def __init__(self, hub):
        self.rng, self.days, self.today = random.Random(SEED), [Day(n) for n in range(DAYS + AHEAD)], 0
        self.depot = LiveDepot(hub, left_after=self.left_after())
        self.warehouse, self.read, self.arrivals, self.seen = {}, set(), [], Counter()

    def left_after(self):
        """The trips are all in the past, so that time passes as this shrinks."""
        return f"{(DAYS + AHEAD - self.today) * 24 + 12}h"

    def next_day(self):
        self.today += 1
        self.depot.configure(left_after=self.left_after())
        self.depot.node.reload()
        self.export(self.days[self.today + AHEAD - 1], 6)

    def reference(self, order):
        """A few are blank, and a few are cut to the same number as others."""
        return self.rng.choices([f"R{order}", f"S{order}", "", f"WEB-2027-01-00044{order}"], [8, 4, 1, 4])[0]

    def correct(self, day, plan):
        rng, choice, trip = self.rng, self.rng.random(), self.rng.choice(TRIPS)
        order = f"{day.number}{rng.randrange(7)}"
        if choice < 0.1:
            plan["trips"][trip] = None
            plan["orders"] = {name: values for name, values in plan["orders"].items() if values["trip"] != trip}
        elif choice < 0.2:
            plan["trips"][trip] = rng.choice(day.times)
        elif choice < 0.3:
            plan["orders"].pop(order, None)
        elif choice < 0.5 and order in plan["orders"]:
            plan["orders"][order].update(rng.choice([{"stop": rng.randint(1, 9)}, {"ref": self.reference(order)}]))
        else:
            plan["trips"][trip] = plan["trips"].get(trip) or rng.choice(day.times)
            plan["orders"].setdefault(order, {"stop": rng.randint(1, 9), "ref": self.reference(order)})["trip"] = trip

    def send(self, day, plan, **options):
        trips = self.rng.sample(sorted(plan["trips"]), len(plan["trips"]))
        return self.depot.send(*(line for trip in trips for line in rows_of(day, plan, trip)), **options)

    def export(self, day, corrections):
        plan = copy.deepcopy(day.plan)
        for _ in range(corrections):
            self.correct(day, plan)
        if plan["trips"]:
            sent = self.send(day, plan)
            assert corrections or not sent, "a repeat is not news"
            day.take_export(plan)
            day.exports.append(plan)
            self.arrivals.append(self.depot.arrival)

    def send_stale(self, day):
        plan = self.rng.choice(day.exports)
        assert self.send(day, plan, hours_old=30) == []
        differing = {f"{day.name}/{trip}" for trip in plan["trips"]
                     if rows_of(day, plan, trip) != rows_of(day, day.plan, trip)}
        assert {case["key"] for case in self.depot.cases()
                if (case["code"], case["file"]) == ("older-file", f"{self.depot.n_sheets:03}.csv")} == differing
        self.seen["older-file"] += len(differing)

    def edit(self, day):
        rng, choice, trip = self.rng, self.rng.random(), self.rng.choice(day.live_trips())
        order, path = rng.choice(sorted(day.orders)), f"{day.name}/{trip}"
        now = day.orders[order]
        if choice < 0.15:
            self.depot.change("DELETE", path)
            day.deleted.add(trip)
            for _, values in day.on(trip):
                values["trip"] = None
        elif choice < 0.3:
            day.trips[trip] = rng.choice(day.times)
            self.depot.change("PUT", path, {"owning_depot": "D", "depart": day.trips[trip]})
        elif choice < 0.5 and now["trip"]:
            self.depot.change("DELETE", f"{day.name}/{now['trip']}/orders/{order}")
            day.removed.add(order)
            now["trip"] = None
        else:
            typed = rng.choice([{"stop": rng.randint(1, 9)}, {"external_ref": f"E{order}"}])
            self.depot.change("PUT", f"{path}/orders/{order}", typed)
            now.update(trip=trip, stop=typed.get("stop", now["stop"]), ref=typed.get("external_ref", now["ref"]))
            day.removed.discard(order)
        self.arrivals.append(self.depot.arrival)

    def step(self):
        day = self.rng.choice(self.days[max(self.today - 1, 0):self.today + AHEAD])
        choice = self.rng.random()
        if choice < 0.3 or not day.orders or not day.live_trips():
            self.export(day, self.rng.randint(1, 4))
        elif choice < 0.45:
            self.export(day, 0)
        elif choice < 0.55:
            self.send_stale(day)
        elif choice < 0.65:
            assert self.depot.replay(self.rng.choice(self.arrivals[-8:])) == []
        else:
            self.edit(day)
        self.check_trips(day)

    def check_trips(self, day):
        for trip in day.trips:
            stored = self.depot.trip(f"{day.name}/{trip}")
            assert stored["deleted"] == (trip not in day.live_trips())
            assert stored["deleted"] or stored["depart"].replace("T", " ") == day.trips[trip]
            assert [(order["oms_ref"], order["stop"], order["external_ref"]) for order in stored["orders"]] == [
                (order, values["stop"], values["ref"]) for order, values in day.on(trip)]

    def read_files(self):
        for name, data in self.depot.hub.files("out").items():
            if name not in self.read:
                self.read.add(name)
                self.warehouse.update({trip: (depart, [number for number, _ in orders])
                                       for trip, depart, orders in parse(data)})

    def check_warehouse(self):
        self.read_files()
        codes = {case["key"]: case["code"] for case in self.depot.cases() if case["code"] != "older-file"}
        coming, references = self.days[self.today:], {}
        for trip in TRIPS:
            depart, numbers = self.warehouse.get(trip, ("", []))
            for day in coming:
                if depart in map(compact, day.times):
                    self.check_leftovers(day, trip, numbers)
            for place, day in enumerate(day for day in coming if day.on(trip)):
                code, wanted = codes.pop(f"{day.name}/{trip}", None), [values["ref"] for _, values in day.on(trip)]
                self.seen[code] += 1
                is_faulty = "" in wanted or len(set(map(number_of, wanted))) < len(wanted)
                if is_faulty:
                    assert code in ("blank-reference", "same-order-number")
                elif place > 0:
                    assert code == "same-trip-id"
                elif code:
                    taken = {number for other, (_, its) in self.warehouse.items() if other != trip for number in its}
                    assert code == "same-order-number" and taken & set(map(number_of, wanted))
                else:
                    assert (depart, numbers) == (compact(day.trips[trip]), list(map(number_of, wanted)))
                    assert all(references.setdefault(number_of(ref), ref) == ref for ref in wanted)
        assert all(key < coming[0].name for key in codes), "only trips that have left may have other cases"

    def check_leftovers(self, day, trip, numbers):
        """Even for a trip that fails, the warehouse has no order that is no longer on it."""
        orders = {order for order, _ in day.on(trip)}
        assert len(numbers) <= len(orders) and {number[4:] for number in numbers if "WEB" not in number} <= orders


def compact(depart):
    return "".join(filter(str.isdigit, depart))


def test_two_weeks_leave_the_hub_and_the_warehouse_as_the_model_has_them(hub):
    play = Play(hub)
    for day in play.days[:AHEAD]:
        play.export(day, 6)
    for _ in range(DAYS):
        for _ in range(STEPS_A_DAY):
            play.step()
            play.check_warehouse()
        play.next_day()
        play.check_warehouse()
    assert set(+play.seen) == {None, "older-file", "same-trip-id", "same-order-number", "blank-reference"}

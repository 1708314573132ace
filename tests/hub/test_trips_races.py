"""A partner's random changes, moves and deletes race with rendering and with kills. A model warehouse reads the files
in order, and must end equal to a model of the trips."""
import json
import random
import time

from servers import wait_for
from tripping import CUSTOMERS, deletion, parse, row, sheet

OWNERS = {"A": "AAA", "B": "BB"}
TRIPS, ORDERS = [f"T{n}" for n in range(8)], [str(n) for n in range(20)]


class Truth:
    def __init__(self):
        self.trips, self.orders = {}, {}

    def delete(self, trip):
        self.trips.pop(trip, None)
        self.orders = {order: placed for order, placed in self.orders.items() if placed[0] != trip}

    def put(self, trip, depot, hour, orders):
        self.delete(trip)
        self.trips[trip] = depot, hour
        self.orders.update({order: (trip, *rest) for order, *rest in orders})

    def for_warehouse(self):
        known = {}
        for order, (trip, stop, customer) in sorted(self.orders.items(), key=lambda item: (item[1][1], item[0])):
            depot, hour = self.trips[trip]
            if depot == "D" and customer in OWNERS:
                known.setdefault(trip, (f"20990112{hour}00", []))[1].append(f"{OWNERS[customer]}R{order}")
        return known


class Warehouse:
    """It takes each file away, as a real one does."""

    def __init__(self, hub):
        self.hub, self.trips, self.n_files = hub, {}, 0

    def read(self):
        while (path := self.hub.folder / f"out/CTMS_D_TRIP_DTL_{self.n_files + 1:08}.txt").exists():
            self.take(parse(path.read_bytes()))
            path.unlink()
            self.n_files += 1

    def take(self, trips):
        numbers = [number[number.index("R"):] for _, _, orders in trips for number, _ in orders]
        assert trips and len({trip for trip, _, _ in trips}) == len(trips) and len(set(numbers)) == len(numbers)
        had = {number: trip for trip, (_, orders) in self.trips.items() for number in orders}
        places = {trip: place for place, (trip, _, _) in enumerate(trips)}
        waits_for = {trip: {had[number] for number, _ in orders if had.get(number, trip) != trip}
                     for trip, _, orders in trips}
        for trip, depart, orders in trips:
            for loser in waits_for[trip]:
                assert places[loser] < places[trip] or trip in reached(loser, waits_for)
            assert orders or trip in self.trips, "it was emptied twice, or before it was known"
            self.trips.pop(trip, None)
            if orders:
                self.trips[trip] = depart, [number for number, _ in orders]


def reached(start, edges):
    seen, fringe = set(), {start}
    while fringe:
        seen |= fringe
        fringe = {far for near in fringe for far in edges[near]} - seen
    return seen


def random_order(rng, order):
    return order, rng.randint(1, 11), rng.choice(["A", "A", "B", "NONE"])


def random_sheet(rng, truth):
    rows = []
    for trip in rng.sample(TRIPS, rng.randint(1, 4)):
        if rng.random() < 0.15:
            truth.delete(trip)
            rows.append(deletion(trip))
            continue
        depot, hour = rng.choice("DDDDX"), rng.choice([10, 10, 11])
        orders = [random_order(rng, order) for order in rng.sample(ORDERS, rng.randint(0, 4))]
        truth.put(trip, depot, hour, orders)
        rows += [row(trip, *order, depot=depot, depart=f"2099-01-12 {hour}:00") for order in orders or [()]]
    return "POST", "arrivals", sheet(*rows)


def random_change(rng, truth):
    choice = rng.random()
    if choice < 0.4 or not truth.orders:
        return random_sheet(rng, truth)
    trip = rng.choice(sorted(truth.trips))
    if choice < 0.8:
        order, stop, customer = random_order(rng, rng.choice(ORDERS))
        truth.orders[order] = trip, stop, customer
        return "PUT", f"trips/S/{trip}/orders/{order}", json.dumps(
            {"stop": stop, "customer": customer, "external_ref": f"R{order}"})
    if choice < 0.95:
        order = rng.choice(sorted(truth.orders))
        return "DELETE", f"trips/S/{truth.orders.pop(order)[0]}/orders/{order}", None
    truth.delete(trip)
    return "DELETE", f"trips/S/{trip}", None


def test_the_warehouse_ends_equal_to_the_truth(hub):
    rng, truth, warehouse = random.Random(1), Truth(), Warehouse(hub)
    hub.drop("customers.csv", CUSTOMERS)
    hub.configure("wms: {kind: trips, depot: D, customers: customers.csv, interval: 5ms, to: out}")
    node, token = hub.serve(), hub.token("acme", "partner", "--flow", "wms")
    for step in range(1, 241):
        method, path, body = random_change(rng, truth)
        answer = node.request(method, f"/api/v1/flows/wms/{path}", body, {"Authorization": f"Bearer {token}"})
        assert answer.status in (200, 202), answer.json
        warehouse.read()
        if step % 12 == 0:
            time.sleep(rng.random() * 0.012)
            node.kill()
            warehouse.read()
            node = hub.serve()
        if step % 60 == 0:
            wait_for(lambda: warehouse.read() or warehouse.trips == truth.for_warehouse(), "the warehouse to agree")

    node.stop()
    hub.run()
    warehouse.read()
    assert warehouse.trips == truth.for_warehouse() and hub.files("out") == {}
    records = hub.json("trips", "log", "--limit", 100000)
    assert {record["status"] for record in records} == {"SUCCESS"}
    assert len({record["file"] for record in records} - {None}) == warehouse.n_files > 10

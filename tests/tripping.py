"""Writing trip sheets for tests, running a trips flow, and reading the warehouse's files."""
import json
import os
import time
from datetime import datetime, timedelta, timezone

from client import Client
from support import EXAMPLES

TRIPS = EXAMPLES / "trips"
HEADER = "schedule,trip_id,owning_depot,depart,stop,oms_ref,customer,external_ref,deleted\n"
CUSTOMERS = "customer_id,unison_if_value,location\nA,AAA,D\nB,BB,D\nNONE,,D\nFAR,FAR,X\n"


def row(trip, order="", stop=1, customer="A", ref=None, depart="2099-01-12 14:30", depot="D", schedule="S"):
    ordered = f"{stop},{order},{customer},{f'R{order}' if ref is None else ref}" if order != "" else ",,,"
    return f"{schedule},{trip},{depot},{depart},{ordered},\n"


def hours_ago(hours):
    return (datetime.now(timezone.utc) - timedelta(hours=hours)).strftime("%Y-%m-%d %H:%M")


def deletion(trip, schedule="S"):
    return f"{schedule},{trip},,,,,,,Y\n"


def sheet(*rows):
    return HEADER + "".join(rows)


def parse(data):
    """Each trip of a file as its id, its departure, and its orders' numbers and drop sequences."""
    trips = []
    for line in (data.decode() if isinstance(data, bytes) else data).splitlines():
        assert (line[:4], len(line)) in [("T001", 36), ("O001", 30)], line
        if line.startswith("T001"):
            trips.append((line[4:24].strip(), line[24:], []))
        else:
            trips[-1][2].append((line[7:27].strip(), line[27:]))
    return trips


def contents(data):
    """Each trip of a file as its id and then its orders' numbers."""
    return [(trip, *(number for number, _ in orders)) for trip, _, orders in parse(data)]


class Depot:
    def __init__(self, hub, **settings):
        self.hub, self.seen, self.n_sheets = hub, set(), 0
        hub.drop("customers.csv", CUSTOMERS)
        self.configure(**settings)

    def configure(self, **settings):
        flow = {"kind": "trips", "depot": "D", "customers": "customers.csv", "from": {"url": "in", "settle": "0s"},
                "to": "out", **settings}
        self.hub.configure(json.dumps({"wms": flow}))

    def news(self):
        files = {name: data for name, data in self.hub.files("out").items() if name not in self.seen}
        self.seen |= set(files)
        return [contents(data) for data in files.values()]

    def run(self, status=0):
        """The one new file, or None."""
        self.hub.run(status)
        files = self.news()
        assert len(files) <= 1
        return files[0] if files else None

    def drop(self, *rows):
        self.n_sheets += 1
        self.hub.drop(f"in/{self.n_sheets:03}.csv", sheet(*rows))

    def send(self, *rows, status=0):
        self.drop(*rows)
        return self.run(status)

    def log(self, *args):
        return [(record["trip_id"], record["status"]) for record in self.hub.json("trips", "log", *args)]

    def edit(self, case, old, new):
        body = self.hub("hospital", "show", case["id"], "--body").out
        assert old in body
        self.hub("hospital", "edit", case["id"], "--file", "-", stdin=body.replace(old, new).encode())


def soon(condition, what):
    """Looks more often than `wait_for`, since a test may take hundreds of steps."""
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.002)


class LiveDepot(Depot):
    """One that serves. Each step waits until its files have been delivered, and gives their trips."""

    def __init__(self, hub, **settings):
        super().__init__(hub, **settings)
        self.node = hub.serve()
        self.office = Client(self.node, hub.token("olga"))

    def configure(self, **settings):
        super().configure(**{"interval": "0s", "from": {"url": "in", "settle": "0s", "poll": "5ms"}, **settings})

    def peek(self, path):
        """A GET whose answer is not held to its schema, which takes longer than the hub does."""
        answer = self.node.request("GET", f"/api/v1/{path}", headers=self.office.headers)
        assert answer.status == 200, answer.json
        return answer.json

    def records(self, status):
        return self.office.get("flows/wms/trips/records", status=status)["items"]

    def is_idle(self):
        """A record is final once its round is over, and its file, if it has one, has left."""
        latest = self.peek("flows/wms/trips/records?limit=20")["items"]
        return all(one["status"] in ("SUCCESS", "FAILURE") and one["file_state"] != "waiting" for one in latest)

    def settle(self, arrival=None):
        if arrival:
            soon(lambda: not self.peek(f"arrivals/{arrival}")["counts"]["waiting"], "the arrival to run")
        soon(self.is_idle, "the file to be delivered")
        return [trip for file in self.news() for trip in file]

    def post(self, text, hours_old=0):
        """A file in the flow's folder. `arrival` is then its id."""
        self.n_sheets += 1
        made, path = self.hub.drop("made", text), self.hub.folder / f"in/{self.n_sheets:03}.csv"
        os.utime(made, (time.time() - hours_old * 3600,) * 2)
        path.parent.mkdir(exist_ok=True)
        made.rename(path)
        soon(lambda: not path.exists(), "the file to be taken")
        self.arrival = self.peek("arrivals?flow=wms&limit=1")["items"][0]["id"]
        return self.settle(self.arrival)

    def send(self, *rows, hours_old=0):
        return self.post(sheet(*rows), hours_old)

    def change(self, method, path, body=None, caller=None):
        answer = (caller or self.office).request(method, f"flows/wms/trips/{path}", body)
        assert answer.status in (200, 202), answer.json
        self.arrival = answer.json["id"]
        return self.settle(self.arrival)

    def replay(self, arrival):
        self.arrival = self.office("POST", f"arrivals/{arrival}/replay", status=202)["id"]
        return self.settle(self.arrival)

    def retry(self, case):
        self.office("POST", "cases/retry", {"ids": [case["id"]]})
        return self.settle_case(case)

    def settle_case(self, case):
        soon(lambda: self.office.get(f"cases/{case['id']}")["state"] != "waiting", "the case to run")
        return self.settle()

    def trip(self, key):
        return self.peek(f"flows/wms/trips/{key}")

    def cases(self):
        groups = [f"code={group['code']}&detail={group['detail']}" for group in self.peek("cases/groups")["items"]]
        return [case for group in groups for case in self.peek(f"cases?flow=wms&{group}&limit=200")["items"]]

    def codes(self):
        return {case["key"]: case["code"] for case in self.cases()}

    def messages(self, state="done"):
        """Those of the last arrival, by key."""
        found = self.office.items("messages", flow="wms", arrival=self.arrival, state=state)
        return {message["key"]: message for message in found}

    def alerts(self, kind):
        return [alert["text"] for alert in self.office.items("alerts", open="true") if alert["kind"] == kind]

    def warnings(self):
        return [(problem["code"], problem["field"]) for message in self.messages().values()
                for problem in message["problems"]]

"""Each kind of record, by each way in, tried by a second partner. Nothing changes, and nothing of the owner's shows."""
import json
import re
from collections import namedtuple

import pytest

from client import Client
from depots import MON, rows
from manifests import MASTER, house
from partner_imap import Imap
from partner_stomp import Queue
from sailings import CALLS, DELTAS, MOVES, STORY, move
from servers import wait_for
from tripping import CUSTOMERS, deletion, row, sheet

FLOWS = """
air: {kind: air, to: out/air, quiet: 0s}
wms: {kind: trips, depot: D, customers: customers.csv, interval: 0s, to: out/wms}
pod: {kind: epod, site: DEPOT1}
sea: {kind: ocean, quiet: 0s, as_of: 2026-04-15}
"""
Record = namedtuple("Record", "flow view first attempts")


def delta(booking, units):
    return DELTAS + f"7,NLRTMNOR,ALBA,?,?,?,{booking},Empty on Vessel Current,20DRY,2026-03-03,?,?,KEL,{units}\n"


def call(voyage, omitted=""):
    return CALLS + f"Z,ZEBU,NLRTMNOR,2026-03-01,2026-03-09,,,{voyage},{voyage},{omitted}\n"


def load(**more):
    return MOVES + move("BOX", "LOAD", "03-03 09:00", "NLRTMNOR", "610E", **more)


RECORDS = {
    "house": Record("air", f"masters/{MASTER}/houses/H1", house("H1", goods="Secret") + house("SECRET"),
                    [house("H1", pieces=9)]),
    "trip": Record("wms", "trips/S/T1", sheet(row("T1", "SECRET"), row("T1", "O2")),
                   [sheet(row("T1", "B1")), sheet(deletion("T1"))]),
    "order": Record("wms", "trips/S/SECRET", sheet(row("SECRET", "O1")), [sheet(row("TB", "O1"))]),
    "load": Record("pod", "loads/L1", rows(f"L1,secret,{MON},SECRET,Secret"), [rows(f"L1,bo,{MON},B1,Inn")]),
    "job": Record("pod", "loads/SECRET", rows(f"SECRET,secret,{MON},J1,Secret"), [rows(f"LB,bo,{MON},J1,Inn")]),
    "move": Record("sea", "ocean/containers/BOX", load(), [load(cancelled="Y")]),
    "delta": Record("sea", "ocean/deltas/7", delta("SECRET", 3), [delta("B", 5)]),
    "call": Record("sea", "ocean/vessels/ZEBU/calls", call("SECRET"), [call("1E"), call("", omitted="Y")]),
}
REQUESTS = [
    ("PUT", "wms/trips/S/T1", {"owning_depot": "D", "depart": "2099-01-12 14:30", "orders": []}),
    ("DELETE", "wms/trips/S/T1", None),
    ("PUT", "wms/trips/S/T1/orders/B2", {"stop": 1, "customer": "A", "external_ref": "RB2"}),
    ("DELETE", "wms/trips/S/T1/orders/O2", None),
    ("PUT", "pod/loads/L1", {"driver": "bo", "date": MON, "jobs": []}),
    ("PUT", "pod/loads/LB", {"driver": "bo", "date": MON, "jobs": [{"id": "J1", "type": "D", "name": "Inn"}]}),
    ("DELETE", "pod/loads/L1", None),
]
KINDS = ["air", "wms", "pod", "sea"]


class Folder:
    def __init__(self, hub, flow):
        self.hub, self.path = hub, f"in/{flow}"

    def endpoint(self):
        return {"url": self.path, "settle": "0s"}

    def offer(self, name, data):
        self.hub.drop(f"{self.path}/{name}", data)


class Scene:
    """Acme has sent every record, and Bolt has `sources` in each flow."""

    def __init__(self, hub, sources):
        def side(flow):
            endpoint = sources[flow].endpoint() if sources else None
            polled = {"poll": "50ms"} if endpoint and not endpoint["url"].startswith("stomp") else {}
            return {**({"from": {**endpoint, **polled}} if endpoint else {}),
                    **({"report_to": "reports", "to": "copies"} if flow == "air" else {})}

        partners = {"acme": {"flows": dict.fromkeys(KINDS, {})},
                    "bolt": {"flows": {flow: side(flow) for flow in KINDS}}}
        hub.drop("customers.csv", CUSTOMERS)
        hub.configure(FLOWS, top=f"partners: {json.dumps(partners, default=str)}")
        self.hub, node = hub, hub.serve()
        self.office = Client(node, hub.token())
        self.acme, self.bolt = (Client(node, hub.token(f"{name}-1", "partner", "--partner", name))
                                for name in ("acme", "bolt"))
        for name in ("sites.csv", "schedules.csv"):
            self.office.send("sea", (STORY / name).read_text())
        for record in RECORDS.values():
            self.acme.send(record.flow, record.first)
        self.views, self.sent = self.records()
        assert self.cases() == [] and all("acme" in json.dumps(view) for view in self.views.values())

    def settle(self):
        work = ["messages WHERE state = 'waiting'", "marks WHERE patient = 0", "reports",
                "deliveries WHERE state = 'waiting'"]
        wait_for(lambda: not self.hub.sql(" UNION ALL ".join(f"SELECT 1 FROM {rows}" for rows in work)))

    def records(self):
        self.settle()
        views = {kind: self.office.get(f"flows/{record.flow}/{record.view}") for kind, record in RECORDS.items()}
        views["move"].pop("left_out")  # It tells us of the refused row.
        return views, [self.hub.files(folder) for folder in ("out/air", "out/wms", "copies")]

    def cases(self):
        return self.hub.cases()

    def check(self, n_cases, answers=()):
        views, sent = self.records()
        for kind in RECORDS:
            assert views[kind] == self.views[kind], kind
        assert sent == self.sent
        assert [(case["code"], case["partner"]) for case in self.cases()] == [("not-yours", "bolt")] * n_cases
        arrivals = self.bolt.items("arrivals")
        told = [*answers, arrivals, self.hub.files("reports"),
                *(self.bolt.get(f"arrivals/{one['id']}{part}") for one in arrivals for part in ("", "/report"))]
        assert "not yours" in str(told) and not re.search("(?i)acme|secret|retry|discard this", str(told))
        for one in self.acme.items("arrivals"):
            for part in ("", "/report", "/body"):
                assert self.bolt.request("GET", f"arrivals/{one['id']}{part}").status == 404

    def repair(self, n_cases):
        """All that an operator may do, short of giving, keeps the sender's rights."""
        self.hub("hospital", "retry", *(case["id"] for case in self.cases()))
        self.check(n_cases)
        for case in self.cases():
            self.hub.drop("edit", self.office.get(f"messages/{case['id']}/body") + b"\n")
            self.hub("hospital", "edit", case["id"], "--file", "edit")
        self.check(n_cases)

    def replay(self, n_cases):
        self.hub("hospital", "discard", *(case["id"] for case in self.cases()))
        for arrival in self.bolt.items("arrivals"):
            self.office.submit("POST", f"arrivals/{arrival['id']}/replay")
        self.check(n_cases)


ATTEMPTS = [(record.flow, attempt.encode()) for record in RECORDS.values() for attempt in record.attempts]


@pytest.mark.parametrize("way", [Folder, pytest.param(Imap, marks=pytest.mark.thorough),
                                 pytest.param(Queue, marks=pytest.mark.thorough)])
def test_by_a_sides_own_source(hub, new_partner, way):
    sources = {flow: Folder(hub, flow) if way is Folder else new_partner(way, "from") for flow in KINDS}
    scene = Scene(hub, sources)
    for number, (flow, data) in enumerate(ATTEMPTS):
        sources[flow].offer(f"{number}.csv", data)
    wait_for(lambda: sum(one["name"].endswith(".csv") for one in scene.bolt.items("arrivals")) == len(ATTEMPTS))
    scene.check(len(ATTEMPTS))
    scene.repair(len(ATTEMPTS))
    scene.replay(len(ATTEMPTS))


@pytest.mark.parametrize("hub", ["sqlite", pytest.param("postgres", marks=pytest.mark.thorough)], indirect=True)
def test_by_the_api(hub):
    scene = Scene(hub, None)
    for flow, data in ATTEMPTS:
        scene.bolt.send(flow, data)

    def refusal(number, method, path, body):
        answer = scene.bolt.request(method, f"flows/{path}", body, {"Idempotency-Key": str(number)})
        assert answer.status in (202, 403), (path, answer.body)
        return answer.status == 403 and answer.body

    answers = [wait_for(lambda: refusal(number, *request)) for number, request in enumerate(REQUESTS)]
    n_cases = len(ATTEMPTS) + len(REQUESTS)
    scene.check(n_cases, answers)
    for record in RECORDS.values():
        scene.bolt("GET", f"flows/{record.flow}/{record.view}", status=403)
    scene.repair(n_cases)
    scene.replay(n_cases)

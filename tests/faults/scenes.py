"""Small runs for the sweeps. Each configures a hub, lays out its inputs, and gives a ledger of what must come of them.

No expectation here comes from a hub: it is written out, or is an example's, or is what a one-shot command makes."""
import functools
import tempfile
from collections import defaultdict
from pathlib import Path

from faults.ledger import Ledger, destination, fhls_of, manifest, source
from rib import TOPIC, copies, document, items, line, message, work_order
from sailings import KINDS, STORY, STORY_AS_OF, reconcile, rows
from tripping import CUSTOMERS, parse


def files(hub, sink):
    ledger = Ledger(hub, {"files": {"kind": "relay", "key": "flow", "from": source("in"),
                                    "to": [destination("out/files")]}})
    ledger.drop("files", "1.txt", b"small")
    ledger.drop("files", "2.bin", bytes(range(256)) * 4100)  # More than a chunk.
    return ledger


def posts(hub, sink):
    ledger = Ledger(hub, {"posts": {"kind": "relay", "key": "flow", "from": source("in", after="delete"),
                                    "to": [destination(sink.url)]}}, sink)
    sink.posts.clear()
    for name in ("1.txt", "2.txt"):
        ledger.drop("posts", name, f"the body of {name}".encode())
    return ledger


def air(hub, sink):
    ledger = Ledger(hub, {"air": {"kind": "air", "from": source("in", after="keep"),
                                  "to": [destination("out", temp_dir="staging")],
                                  "report_to": destination("reports")}})
    ledger.drop("air", "manifest.txt", manifest(0, houses=2))
    return ledger


def copies_by_work_order(documents):
    found = defaultdict(list)
    for _, body in documents:
        for copy in copies(body):
            found[copy.payload.findtext("wo_id")].append((copy.name, copy.warehouse, *items(copy)))
    return dict(found)


def route(hub, sink):
    """Work order 1 goes to two topics, and its change must wait for a bundle that has another key too."""
    ledger = Ledger(hub, {"rib": {"kind": "route", "facilities": {10: 1, 20: 2}, "from": source("in"),
                                  "to": [destination("out/{topic}")]}})
    ledger.drop("rib", "1.xml", document(
        message(2, [10], work_order(2, line(10, "bolts")), name="other"),
        message(1, [10, 20], work_order(1, line(10, "nuts"), line(20, "pins")), name="create"),
        message(3, [10], kind="InBdWOAck")), done=2, filtered=1)
    ledger.drop("rib", "2.xml", document(
        message(1, [10], work_order(1, line(10, "washers")), kind="InBdWOMod", name="change")), done=1)
    ledger.expect_meaning(f"out/{TOPIC}1", copies_by_work_order, {
        "1": [("create", "10", "nuts"), ("change", "10", "washers")], "2": [("other", "10", "bolts")]})
    ledger.expect_meaning(f"out/{TOPIC}2", copies_by_work_order, {"1": [("create", "20", "pins")]})
    return ledger


def chain(hub, sink):
    """A relay, an air flow and a route each feed another flow, and are written after it."""
    ledger = Ledger(hub, {"last": {"kind": "relay", "to": [destination("out/fhl")]},
                          "air": {"kind": "air", "to": ["flow:last"]},
                          "first": {"kind": "relay", "from": source("in"), "to": ["flow:air"]},
                          "copies": {"kind": "relay", "to": [destination("out/rib")]},
                          "rib": {"kind": "route", "facilities": {10: 1}, "from": source("rib"),
                                  "to": ["flow:copies"]}})
    body = manifest(0, houses=2)
    ledger.drop("first", "manifest.txt", body, done=1)
    ledger.note("air", "manifest.txt", None, done=2)
    for name, fhl in fhls_of(body).items():
        ledger.note("last", name, None, done=1)
        ledger.owed["out/fhl"][name].append((name, fhl))
    ledger.drop("rib", "1.xml", document(message(1, [10], work_order(1, line(10, "nuts")), name="create")), done=1)
    ledger.note("copies", "1.xml", None, done=1)
    ledger.expect_meaning("out/rib", copies_by_work_order, {"1": [("create", "10", "nuts")]})
    return ledger


def sheets_after_news(news):
    """What a receiver has that applies each change in turn. Each must fit what it has, and must change that."""
    sheets = {"otts": {}, "baseline": {}}
    for name, body in news:
        sheet = name.partition("_")[2].removesuffix(".csv")
        for row in rows(body):
            change = row.pop("change")
            key = row["OTTReconciliationID"] if sheet == "baseline" else (row["ott_id"], row["equipment_type"])
            before = sheets[sheet].pop(key, None)
            assert (before is None) == (change == "added"), f"{name} has {key} as {change}, after {before}"
            if change != "removed":
                assert row != before, f"{name} repeats {key}"
                sheets[sheet][key] = row
    return {sheet: in_order(held.values()) for sheet, held in sheets.items()}


def in_order(some_rows):
    return sorted(tuple(row.values()) for row in some_rows)


@functools.cache
def story_sheets():
    """The example has the OTTs. It has no baseline, so that is the command's."""
    with tempfile.TemporaryDirectory() as folder:
        baseline = reconcile(Path(folder), STORY / "moves.csv")["baseline"]
    return {"otts": in_order(rows((STORY / "expected/otts.csv").read_text())), "baseline": in_order(rows(baseline))}


def ocean(hub, sink):
    ledger = Ledger(hub, {"sea": {"kind": "ocean", "as_of": STORY_AS_OF, "from": source("in", after="delete"),
                                  "to": [destination("out")]}})
    for kind in (*KINDS, "moves"):
        ledger.drop("sea", f"{kind}.csv", (STORY / f"{kind}.csv").read_bytes(), done=1)
    ledger.expect_meaning("out", sheets_after_news, story_sheets())
    ledger.expect_facts("unsent news", "SELECT sheet FROM ocean_held_news", [])
    return ledger


def trips_at_warehouse(editions):
    """The last edition of each trip. Files must be numbered without a gap, and each edition must be news."""
    held = {}
    for number, (name, body) in enumerate(editions, 1):
        assert name == f"CTMS_D_TRIP_DTL_{number:08}.txt", f"{name} came as file {number}"
        for trip, *edition in parse(body):
            assert held.get(trip) != edition, f"{name} repeats trip {trip}"
            held[trip] = edition
    return held


def handover(hub, sink):
    """Two trips become loads, and then an order moves from the one to the other."""
    ledger = Ledger(hub, {"wms": {"kind": "trips", "depot": "D", "customers": "customers.csv", "loads_to": "pod",
                                  "from": source("in", after="delete"), "to": [destination("out")]},
                          "pod": {"kind": "epod", "site": "DEPOT"}})
    hub.drop("customers.csv", CUSTOMERS)
    head = "schedule,trip_id,owning_depot,depart,driver,stop,oms_ref,customer,external_ref\n"
    anas, bens = "S,T,D,2099-01-12 08:00,ana", "S,U,D,2099-01-12 09:30,ben"
    ledger.drop("wms", "1.csv", f"{head}{anas},1,O1,A,R1\n{anas},2,O2,A,R2\n{bens},1,O3,B,R3\n", done=2)
    ledger.drop("wms", "2.csv", f"{head}{bens},1,O3,B,R3\n{bens},2,O2,A,R2\n", done=1)
    ledger.expect_meaning("out", trips_at_warehouse, {"T": ["209901120800", [("AAAR1", "001")]],
                                                      "U": ["209901120930", [("BBR3", "001"), ("AAAR2", "002")]]})
    loads = ["S-T", "S-U"] * 2
    for _ in loads:
        ledger.note("pod", "load.json", None, done=1)
    ledger.expect_facts("handed over", "SELECT key FROM messages WHERE flow = 'pod'", loads)
    ledger.expect_facts("job", "SELECT l.id || ' ' || l.driver || ' ' || l.day || ' ' || j.id || ' ' || j.status "
                               "FROM epod_loads l JOIN epod_attempts j ON j.load_id = l.id WHERE l.deleted = 0",
                        ["S-T ana 2099-01-12 O1 P", "S-U ben 2099-01-12 O2 P", "S-U ben 2099-01-12 O3 P"])
    return ledger

"""What the warehouse has: one trip for an id, one reference for an order number, and only what was delivered."""

import pytest

from servers import wait_for
from tripping import CUSTOMERS, Depot, LiveDepot, deletion, hours_ago, parse, row

ON_SQLITE = pytest.mark.parametrize("new_hub", ["sqlite"], indirect=True)
CUT = "WEB-2027-01-00044"


def van(day, order, depart=None, **more):
    return row("VAN1", order, schedule=f"D{day}", depart=depart or f"2099-01-0{day} 08:00", **more)


@ON_SQLITE
def test_trips_with_one_id_go_in_turn(hub):
    depot = LiveDepot(hub)
    assert depot.send(van(2, 2), van(3, 3), van(1, "")) == [("VAN1", "AAAR2")]
    assert depot.send(van(1, 1)) == [("VAN1", "AAAR1")]
    assert depot.codes() == {"D2/VAN1": "same-trip-id", "D3/VAN1": "same-trip-id"}
    assert depot.send(van(1, 1), van(2, 2), van(3, 3)) == [] and len(depot.cases()) == 2
    assert depot.send(deletion("VAN1", "D2")) == [] and list(depot.codes()) == ["D3/VAN1"]
    depot.office("POST", "flows/wms/trips/resend")
    assert depot.settle() == [("VAN1", "AAAR1")]

    moved = row("OTHER", 1, schedule="D1")
    assert depot.send(moved, deletion("VAN1", "D1")) == [("VAN1", "AAAR3"), ("OTHER", "AAAR1")]
    assert depot.cases() == [] and "belongs to the trip of schedule D3" in depot.trip("D1/VAN1")["summary"]


@ON_SQLITE
def test_a_waiting_trip_goes_when_the_first_has_left_and_that_then_changes_nothing(hub):
    depot, first = LiveDepot(hub), hours_ago(3)
    assert depot.send(van(1, 1, first), van(2, 2)) == [("VAN1", "AAAR1")]
    (due,), = hub.sql("SELECT due FROM marks")
    assert depot.cases()[0]["code"] == "same-trip-id" and 3500 < int(due) / 1e6 - depot.node.log.stat().st_mtime < 3660
    depot.configure(left_after="2h")
    depot.node.reload()
    assert wait_for(depot.news) == [[("VAN1", "AAAR2")]] and depot.cases() == []
    assert depot.send(van(1, 5, first)) == [] and depot.send(deletion("VAN1", "D1")) == [] and depot.cases() == []


@ON_SQLITE
def test_an_order_number_stays_with_the_reference_that_was_sent(hub):
    depot, early, gone = LiveDepot(hub), "2099-01-12 06:00", hours_ago(5)
    assert depot.send(row("T2", 2, ref=CUT + "B"), row("T1", 1, ref=CUT + "A", depart=early)) == [("T1", f"AAA{CUT}")]
    assert depot.send(row("T0", 3, ref=CUT + "C", depart="2099-01-11 06:00")) == []
    assert depot.send(row("T3", 1, ref=CUT + "A")) == [("T1",), ("T3", f"AAA{CUT}")]
    assert depot.codes() == {"S/T0": "same-order-number", "S/T2": "same-order-number"}
    assert depot.send(row("T3", 1, ref=CUT + "A"), row("T3", 4, ref="")) == [], "a failed trip keeps its numbers"
    assert depot.send(row("T3", 1, ref=CUT + "A", depart=gone)) == [("T3", f"AAA{CUT}"), ("T0", f"AAA{CUT}")]
    assert depot.codes() == {"S/T2": "same-order-number"} and "of trip S/T0" in depot.cases()[0]["cause"]


@ON_SQLITE
def test_a_failed_trip_is_sent_again_without_the_orders_that_it_has_lost(hub):
    depot, later = LiveDepot(hub), "2099-01-12 18:00"
    depot.send(row("T1", 1), row("T1", 2, 2), row("T1", 3, 3))
    depot.send(row("T2", 1), row("T1", 2, 2, ref="SÖ-2", depart=later), row("T1", 3, 1, depart=later))
    assert parse(max(hub.files("out").items())[1]) == [
        ("T1", "209901121430", [("AAAR2", "001"), ("AAAR3", "002")]), ("T2", "209901121430", [("AAAR1", "001")])]
    record, = depot.records("FAILURE")
    assert record["file"].endswith("2.txt") and "only ASCII" in record["cause"]
    assert depot.change("PUT", "S/T2/orders/3", {}) == [("T1", "AAAR2"), ("T2", "AAAR1", "AAAR3")]
    assert depot.send(row("T1", 4, ref="")) == [("T1",)] and depot.codes() == {"S/T1": "blank-reference"}


@ON_SQLITE
def test_a_new_customer_sends_no_trip_that_has_left(hub):
    depot = Depot(hub)
    old = row("OLD", 1, customer="NEW", depart=hours_ago(5))
    depot.send(old, row("NEXT", 3, customer="NEW"))
    hub.drop("customers.csv", CUSTOMERS + "NEW,N,D\n")
    assert depot.run() == [("NEXT", "NR3")] and "It had left" in hub("find", "OLD").out
    assert depot.send(old) is None
    hub("trips", "resend", "OLD")
    assert depot.run() == [("OLD", "NR1")]


def test_a_record_is_a_success_only_once_its_file_is_delivered_everywhere(hub, sink):
    depot = LiveDepot(hub, to=["out", sink.url])
    office = depot.office

    def statuses():
        found = {status: [record["trip_id"] for record in depot.records(status)]
                 for status in ("PROCESSING", "SUCCESS", "FAILURE")}
        return {status: trips for status, trips in found.items() if trips}
    depot.send(row("T0", 0))
    sink.answer = lambda name, body: 422
    depot.send(row("T1", 1))
    depot.drop(row("T2", 2))
    wait_for(lambda: len(hub.files("out")) == 3)
    assert statuses() == {"PROCESSING": ["T2"], "SUCCESS": ["T0"], "FAILURE": ["T1"]}
    assert "Its file was refused" in depot.trip("S/T1")["summary"]
    assert depot.log() == [("T0", "SUCCESS"), ("T1", "FAILURE"), ("T2", "PROCESSING")]

    sink.answer = lambda name, body: 200
    office("POST", "cases/discard", {"ids": [depot.cases()[0]["id"]]})
    depot.settle()
    assert statuses() == {"SUCCESS": ["T2", "T0"], "FAILURE": ["T1"]}
    assert "was discarded" in depot.trip("S/T1")["summary"]
    office("POST", "flows/wms/trips/S/T1/resend")
    assert depot.settle() == [("T1", "AAAR1")] and depot.trip("S/T1")["records"][-1]["status"] == "SUCCESS"


def make_as_first_release(hub, sent):
    """Takes from the store what 0.1.0 did not keep. `sent` has each trip's orders at the warehouse."""
    hub.sql("UPDATE trip_flows SET inherited = 1")
    hub.sql("DELETE FROM trip_numbers")
    hub.sql("UPDATE trip_orders SET filed = NULL, filed_on = NULL, mark = 0")
    hub.sql("UPDATE trips SET filed = NULL, file_times = '', sent = ''")
    for key, orders in sent.items():
        names = "".join(f"{key.split('/')[0]}/{order}\nAAA{ref}\n" for order, ref in orders.items())
        hub.sql(f"UPDATE trips SET sent = '{names}' WHERE key = '{key}'")


def test_an_upgrade_sends_nothing_and_the_next_export_undoes_no_edit(hub):
    depot = LiveDepot(hub)
    export = row("T1", 1), row("T1", 2), row("T1", 3), row("T2", 4, ref=CUT + "A"), row("GONE", 5)
    depot.send(*export, row("BAD", 6), row("BAD", 7))
    depot.send(row("BAD", 6, ref="Ö"), row("BAD", 7))
    depot.change("PUT", "S/T1", {"owning_depot": "D", "depart": "2099-01-13 06:00"})
    depot.change("PUT", "S/T2/orders/2", {})
    depot.change("PUT", "S/T2/orders/8", {"stop": 1, "customer": "A", "external_ref": "R8"})
    depot.change("DELETE", "S/T1/orders/3")
    depot.change("DELETE", "S/GONE")
    depot.node.stop()
    make_as_first_release(hub, {"S/T1": {1: "R1"}, "S/T2": {2: "R2", 4: CUT, 8: "R8"}, "S/BAD": {6: "R6", 7: "R7"}})

    def run(*rows):
        return Depot.send(depot, *rows, status=1)
    depot.configure(**{"from": {"url": "in", "settle": "0s"}})
    assert depot.run(1) is None and run(*export) is None
    assert run(row("T3", 9, ref=CUT + "B"), row("T4", 7)) == [("BAD", "AAAR6"), ("T4", "AAAR7")]
    assert {case["key"]: case["code"] for case in hub.cases()} == {"S/BAD": "not-ascii", "S/T3": "same-order-number"}

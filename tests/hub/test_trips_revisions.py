"""Sheets that come again, late or changed, beside what operators have done. The model plays these on both stores."""
import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from client import Client
from tripping import HEADER, LiveDepot, deletion, row, sheet

ON_SQLITE = pytest.mark.parametrize("new_hub", ["sqlite"], indirect=True)
LATER = "2099-01-12 16:00"
EXPORT = row("T1", 1), row("T1", 2, 2), row("T2", 3)


@pytest.fixture
def depot(hub):
    depot = LiveDepot(hub)
    assert depot.send(*EXPORT) == [("T1", "AAAR1", "AAAR2"), ("T2", "AAAR3")]
    return depot


def heading(depart=LATER, **more):
    return {"owning_depot": "D", "depart": depart, **more}


@ON_SQLITE
def test_corrections_outlive_the_export_until_it_changes_their_field(depot):
    first = depot.arrival
    depot.change("PUT", "S/T1", heading(driver="ana"))
    depot.change("PUT", "S/T1/orders/1", {"external_ref": "FIXED", "phone": "0123"})
    assert depot.change("PUT", "S/T2/orders/2", {"stop": 9}) == [("T1", "AAAFIXED"), ("T2", "AAAR3", "AAAR2")]
    assert depot.send(*EXPORT) == [] and depot.warnings() == []
    assert depot.messages()["S/T1"]["note"] == "Nothing new; an operator has taken off 2"
    assert depot.replay(first) == []
    assert depot.messages("filtered")["S/T1"]["note"].endswith("Left alone, since later data stands: trip T1")

    assert depot.send(row("T1", 1, 3, "B"), row("T1", 2, 1)) == [("T1", "BBFIXED")] and depot.warnings() == []
    assert [order["stop"] for order in depot.trip("S/T2")["orders"]] == [1, 9], "a stop on T1 says nothing of T2"
    noon = "2099-01-12 12:00"
    assert depot.send(row("T1", 1, 3, "B", "NEW", noon), row("T3", 2)) == [
        ("T1", "BBNEW"), ("T2", "AAAR3"), ("T3", "AAAR2")]
    assert depot.warnings() == [("edit-replaced", field) for field in ("depart", "external_ref", "trip_id")]
    trip = depot.trip("S/T1")
    assert (trip["depart"], trip["driver"], trip["orders"][0]["phone"]) == ("2099-01-12T12:00", "ana", "0123")
    assert depot.send(*EXPORT) == [("T3",), ("T1", "AAAR1", "AAAR2")], "A, B, A ends on A"


@ON_SQLITE
def test_an_order_that_an_operator_moved_goes_when_no_sheet_has_it_anywhere(depot):
    depot.change("PUT", "S/T2/orders/2", {})
    depot.change("PUT", "S/T2/orders/4", {"stop": 4, "customer": "A", "external_ref": "R4"})
    assert depot.send(row("T1", 1)) == []
    assert depot.send(row("T2", 3)) == [("T2", "AAAR3", "AAAR4")]
    assert depot.warnings() == [("edit-replaced", "the trip of order 2")]
    depot.change("PUT", "S/T2/orders/1", {})
    assert depot.send(deletion("T2")) == [("T2",), ("T1", "AAAR1")], "it goes back to where sheets have it"


@ON_SQLITE
def test_a_sheet_with_an_order_on_two_trips_is_no_news_when_it_comes_again(depot):
    export = row("T1", 1), row("T2", 3), row("T2", "a: b", 2, ref="TWICE"), row("T1", "a: b", 5, ref="OTHER")
    assert depot.send(*export) == [("T1", "AAAR1"), ("T2", "AAAR3", "AAATWICE")]
    depot.change("PUT", "S/T1/orders/a%3A%20b", {"external_ref": "FIXED"})
    assert depot.send(*export) == [] and depot.warnings() == [("order-on-two-trips", "oms_ref")]
    depot.change("DELETE", "S/T1")
    assert depot.send(*export) == [] and depot.alerts("returned") == []
    assert depot.send(export[0], export[3]) == [("T1", "AAAR1", "AAAOTHER")]


@ON_SQLITE
def test_what_an_operator_removed_comes_back_only_changed_and_under_an_alert(depot):
    depot.change("DELETE", "S/T1/orders/2")
    assert depot.change("DELETE", "S/T1") == [("T1",)]
    assert depot.send(*EXPORT) == [] and depot.messages()["S/T1"]["note"] == "Nothing new, so it stays deleted"
    assert depot.alerts("returned") == []

    assert depot.send(row("T1", 1, depart=LATER), row("T1", 2, 2, depart=LATER)) == [("T1", "AAAR1")]
    assert depot.alerts("returned") == [
        "An operator had deleted trip S/T1. 003.csv has brought it back with changed data."]
    depot.change("PUT", "S/T1", heading())
    assert depot.alerts("returned") == []
    assert depot.send(row("T1", 1, depart=LATER), row("T1", 2, 5, depart=LATER)) == [("T1", "AAAR1", "AAAR2")]
    assert "removed order 2, now on trip S/T1" in depot.alerts("returned")[0]
    depot.hub.sql("UPDATE marks SET due = 1")
    depot.send(row("T9", 9))
    assert depot.alerts("returned") == [], "it ends once the trip has left"


@ON_SQLITE
def test_a_partner_sends_data_and_never_an_edit(depot):
    with (depot.hub.folder / "crossdock.yaml").open("a") as settings:
        settings.write("partners: {acme: {flows: {wms: {may_change: all}}}}")
    assert "reloaded" in depot.node.reload()
    partner = Client(depot.node, depot.hub.token("acme", "partner", "--flow", "wms"))
    order = {"stop": 1, "customer": "A", "external_ref": "R1"}
    depot.change("DELETE", "S/T1/orders/1")
    assert depot.change("PUT", "S/T1/orders/1", order, partner) == []
    assert depot.change("DELETE", "S/T1/orders/1", None, partner) == []
    assert depot.change("PUT", "S/T1/orders/1", order, partner) == [("T1", "AAAR1", "AAAR2")]
    assert depot.change("DELETE", "S/T2", None, partner) == [("T2",)]
    assert depot.send(*EXPORT) == [("T2", "AAAR3")]

    assert depot.post(json.dumps({"schedule": "S", "trip_id": "T1", "oms_ref": "3", "deleted": True})) == []
    assert depot.post(json.dumps({"schedule": "S", "trip_id": "T1", "oms_ref": "8", "stop": 1})) == []
    assert depot.codes() == {"S/T1/3": "no-such-order", "S/T1/8": "required"}


@ON_SQLITE
def test_an_older_file_is_a_case_that_only_a_retry_by_id_applies(depot):
    depot.send(deletion("T1"), row("T2", 3), row("T2", 1, 2))
    assert depot.send(row("T1", 1), row("T3", 3), row("T4", 4), hours_old=2) == [("T4", "AAAR4")]
    assert depot.codes() == {"S/T1": "older-file", "S/T3": "older-file"} and depot.trip("S/T1")["deleted"]
    depot.office("GET", "flows/wms/trips/S/T3", status=404)
    depot.hub("hospital", "retry", "--all")
    assert depot.settle(depot.arrival) == [] and len(depot.cases()) == 2
    case, = [case for case in depot.cases() if case["key"] == "S/T1"]
    assert depot.retry(case) == [("T2", "AAAR3"), ("T1", "AAAR1")]
    assert depot.send(row("T4", 5), hours_old=2.5) == [("T4", "AAAR5")], "within an hour of the last is in time"


@ON_SQLITE
def test_a_mended_failure_outlives_the_export_and_a_plain_retry_speaks_for_no_file(depot):
    export = row("T1", 1, ref="Größe"), row("T1", 2, 2)
    depot.send(*export)
    depot.change("PUT", "S/T1", heading())
    assert depot.retry(depot.cases()[0]) == [] and depot.codes() == {"S/T1": "not-ascii"}
    case, = depot.cases()
    depot.edit(case, "Größe", "Groesse")
    assert depot.settle_case(case) == [("T1", "AAAGroesse", "AAAR2")]
    assert depot.send(*export) == [] and depot.cases() == [] and depot.trip("S/T1")["depart"] == "2099-01-12T16:00"


@ON_SQLITE
def test_a_correction_of_other_data_leaves_a_refused_file_in_the_hospital(depot):
    depot.send(row("T1", 1), row("T1", 9, stop="x"))
    depot.post(json.dumps({"schedule": "S", "trip_id": "T1", "oms_ref": "2", "stop": "x", "phone": "0123"}))
    refused = depot.codes()
    assert set(refused) == {"S/T1", "S/T1/2"}
    depot.change("PUT", "S/T1", heading())
    depot.change("PUT", "S/T1/orders/2", {"external_ref": "Größe"})
    case, = [case for case in depot.cases() if case["code"] == "not-ascii"]
    depot.edit(case, "Größe", "Groesse")
    assert depot.settle_case(case) == [("T1", "AAAR1", "AAAGroesse")] and depot.codes() == refused


def test_a_put_of_an_order_keeps_what_it_omits_and_may_ask_that_it_be_new(depot):
    details = {"name": "Mill", "address": "4 Mill Lane", "phone": "0123", "instructions": "Ring"}
    depot.post(HEADER.strip() + ",name,address,phone,instructions\n"
               + row("T1", 1).strip() + ',Mill,"4 Mill\nLane",0123,Ring\n')
    target, new = "flows/wms/trips/S/T2/orders/1", {"If-None-Match": "*"}
    assert depot.office("PUT", target, {"stop": 2}, 412, headers=new)["error"] == "Order 1 is on trip T1 already."
    depot.change("PUT", "S/T2/orders/1", {"stop": 2, "phone": None})
    del details["phone"]
    assert depot.trip("S/T2")["orders"][1] == {
        "oms_ref": "1", "stop": 2, "customer": "A", "external_ref": "R1", "left_out": None, "owner": None, **details}
    refusal = depot.office("PUT", "flows/wms/trips/S/T2/orders/7", {"stop": 2}, 422, headers=new)
    assert [problem["field"] for problem in refusal["problems"]] == ["customer"]
    depot.office("PUT", "flows/wms/trips/S/T2", heading(), 412, headers=new)


def test_of_changes_to_one_version_only_one_is_made(depot):
    office, target = depot.office, "flows/wms/trips/S/T1"

    def seen():
        return {"If-Match": office.request("GET", target).getheader("ETag")}
    first = seen()
    depot.send(*EXPORT)
    assert seen() == first, "a repeat spoils no edit"
    with ThreadPoolExecutor(6) as pool:
        answers = list(pool.map(lambda n: office.request("PUT", target, heading(driver=f"d{n}"), first), range(6)))
    for answer in answers:
        assert answer.status in (200, 202, 412)
        if answer.status == 202:
            office.settle(answer.json["id"])
    refused = [answer for answer in answers if answer.status == 412] + depot.cases()
    assert len(refused) == 5 and depot.trip("S/T1")["driver"].startswith("d")

    second = seen()
    office("PUT", "flows/wms/trips/S/T2/orders/1", {}, 412, headers=first)
    office.settle(office.request("PUT", "flows/wms/trips/S/T2/orders/1", {}, second).json["id"])
    third = seen()
    depot.change("DELETE", "S/T1")
    assert "deleted the trip T1" in office("PUT", target, heading(), 412, headers=third)["error"]
    assert depot.trip("S/T1")["deleted"]


@ON_SQLITE
def test_a_condition_is_checked_when_the_change_runs_behind_a_sheet(depot):
    office, target = depot.office, "flows/wms/trips/S/T1"
    seen = {"If-Match": office.request("GET", target).getheader("ETag")}
    office("POST", "flows/wms/arrivals", sheet(*(row(f"F{n}", f"F{n}") for n in range(600)), deletion("T1")), 202)
    answer = office.request("PUT", target, heading(), seen)
    depot.settle(answer.json.get("id"))
    assert (answer.status, depot.codes()) in [(412, {}), (202, {"S/T1/": "changed-meanwhile"})]
    assert depot.trip("S/T1")["deleted"]

"""The trips flow in a hub."""
import json
import os
from urllib.parse import quote

import pytest

from servers import wait_for
from tripping import CUSTOMERS, TRIPS, Depot, contents, deletion, parse, row, sheet


@pytest.fixture
def depot(hub):
    return Depot(hub)


def test_the_samples_give_their_files(hub):
    hub.configure(f"unison: {{kind: trips, depot: EXELBAWT, customers: {TRIPS}/customers.csv, zone: Europe/London,"
                  " from: {url: in, settle: 0s}, to: [out, copy]}")
    for n in (1, 2, 3):
        hub.drop(f"in/{n}.csv", (TRIPS / f"trips-{n}.csv").read_bytes())
        hub.run()
    right = {path.name: path.read_bytes() for path in sorted(TRIPS.glob("expected/*"))}
    made = hub.files("out")
    assert list(made) == list(right) and made == hub.files("copy")
    assert list(made.values())[:2] == list(right.values())[:2]
    assert contents(list(made.values())[2]) == contents(list(right.values())[2])
    for reference in ("MAN-00412", "5003", "000918", "KF000918"):
        assert "delivered to out as CTMS_EXELBAWT_TRIP_DTL_00000002.txt" in hub("find", reference).out
    assert "5004 is left out, since MOSSPAPER has no unison_if_value" in hub("find", "5004").out


def test_only_what_alters_the_file_sends_one(depot):
    first = row("T", 1), row("T", 2, 2)
    assert depot.send(row("EMPTY"), row("OTHER", 9, depot="X"), row("UNOWNED", 8, customer="NONE")) is None
    assert depot.send(*first) == [("T", "AAAR1", "AAAR2")]
    assert depot.send(row("T", 1), row("T", 2, 5), row("T", 3, customer="FAR")) is None
    assert depot.send(row("T", 1, 6), row("T", 2, 5)) == [("T", "AAAR2", "AAAR1")]
    assert depot.send(row("T", 1, 6, depart="2099-01-12 15:00"), row("T", 2, depart="2099-01-12 15:00"))
    assert depot.send(row("T", 1, depot="X")) == [("T",)]
    assert depot.send(row("T")) is None and depot.send(deletion("T")) is None
    assert depot.send(*first) == [("T", "AAAR1", "AAAR2")]
    assert depot.log() == [("T", "SUCCESS")] * 5


def test_a_run_makes_one_file_and_none_for_a_trip_that_came_and_went(hub):
    depot = Depot(hub, interval="0s")
    depot.drop(row("GONE", 1), row("T1", 2))
    depot.drop(row("T2", 3), row("T1", 4), deletion("GONE"))
    assert depot.run() == [("T1", "AAAR4"), ("T2", "AAAR3")]
    gone, = hub.json("trips", "log", "GONE")
    assert (gone["status"], gone["file"]) == ("SUCCESS", None) and "no eligible order" in gone["cause"]


def test_a_trip_that_lost_an_order_comes_first_unless_moves_form_a_circle(depot):
    depot.send(*(row(f"T{n}", n) for n in range(1, 7)))
    chain = depot.send(row("T6", 7), row("T1", 2), row("T2", 3), row("T3", 8))
    assert [trip for trip, *_ in chain] == ["T6", "T3", "T2", "T1"]
    circle = depot.send(row("T6", 2), row("T4", 5), row("T5", 4), row("T5", 7))
    assert [trip for trip, *_ in circle] == ["T1", "T6", "T4", "T5"]


def test_an_order_that_changes_schedule_leaves_before_it_comes(depot):
    depot.send(row("OLD", 1))
    assert depot.send(row("NEW", 1, schedule="S2"), deletion("OLD")) == [("OLD",), ("NEW", "AAAR1")]


def test_a_long_chain_of_moves_crosses_batches_and_pages(depot):
    trips = range(2500)
    depot.send(*(row(f"T{n}", n) for n in trips))
    assert depot.send(*(row(f"T{n}", n + 1) for n in trips)) == [(f"T{n}", f"AAAR{n + 1}") for n in reversed(trips)]


def test_records_follow_the_rows_even_where_a_move_came_first(depot):
    depot.drop(row("LOSER", 1, customer="A"), row("LOSER", 2))
    depot.run()
    fillers = [f"F{n}" for n in range(300)]
    sent = depot.send(row("GAINER", 1, customer="NONE"), *(row(name, name) for name in fillers), row("LOSER", 2))
    assert [trip for trip, *_ in sent] == [*fillers, "LOSER"]


def test_a_refused_trip_waits_until_a_good_version_replaces_it(depot):
    assert depot.send(row("T1", 1), row("T2", 2), row("T1", 3, stop="x"), status=1) == [("T2", "AAAR2")]
    case, = depot.hub.cases()
    assert case["key"] == "S/T1" and case["cause"].startswith('Line 4, stop "x"')
    assert "in the hospital" in depot.hub("find", "R3").out
    assert depot.send(row("T1", 1)) == [("T1", "AAAR1")]


def test_promise_7_a_repair_takes_no_order_back_from_a_later_sheet(depot):
    depot.send(row("FROM", 1), row("FROM", 2))
    depot.send(row("TO", 1), row("TO", 2), row("TO", 3, stop="x"), status=1)
    depot.send(row("FROM"), row("THIRD", 2), status=1)
    depot.edit(depot.hub.cases()[0], ",x,", ",3,")
    assert depot.run() == [("TO", "AAAR1", "AAAR3")]


def test_a_row_that_named_no_trip_joins_its_sheet_when_it_is_mended(depot):
    assert depot.send(row("T", 1), row("", 2), status=1) == [("T", "AAAR1")]
    case, = depot.hub.cases()
    assert case["key"] == "001.csv:3"
    depot.edit(case, "S,,", "S,T,")
    assert depot.run() == [("T", "AAAR1", "AAAR2")]


def test_a_mended_row_closes_no_case_of_the_rest_of_its_trip(depot):
    depot.send(row("T", 1, stop="x"), row("", 2), status=1)
    depot.edit(depot.hub.cases()[1], "S,,", "S,T,")
    depot.run(1)
    depot.edit(depot.hub.cases()[0], ",x,", ",1,")
    assert depot.run() == [("T", "AAAR1", "AAAR2")]


def test_a_new_heading_closes_no_case_of_its_trip_and_outlasts_its_repair(depot):
    depot.send(row("T", 1))
    depot.send(row("T", 2, stop="x"), status=1)
    later = {"schedule": "S", "trip_id": "T", **HEADING, "depart": "2099-01-13 08:00"}
    depot.hub.drop("in/later.json", json.dumps(later))
    assert depot.run(1) == [("T", "AAAR1")]
    depot.edit(depot.hub.cases()[0], ",x,", ",1,")
    assert depot.run() == [("T", "AAAR2")]
    assert parse(list(depot.hub.files("out").values())[-1])[0][1] == "209901130800"


def test_a_repaired_deletion_spares_a_trip_that_got_an_order_since(depot):
    depot.send(row("T", 1))
    depot.hub.drop("in/later.json", json.dumps({"schedule": "S", "trip_id": "T", **order(oms_ref=2)}))
    os.utime(depot.hub.drop("in/first.csv", sheet(deletion("T").replace("Y", "X"))), (0, 0))
    assert depot.run(1) == [("T", "AAAR1", "AAAR")]
    depot.edit(depot.hub.cases()[0], ",X", ",Y")
    assert depot.run() is None


def test_a_failed_trip_is_left_out_and_can_be_edited(depot):
    clash = row("T", 1, ref="12345678901234567A"), row("T", 2, ref="12345678901234567B")
    assert depot.send(*clash, status=1) is None
    assert depot.send(*clash, row("FINE", 3), status=1) == [("FINE", "AAAR3")]
    assert depot.log("--status", "FAILURE") == [("T", "FAILURE")] * 2
    assert "would both be AAA12345678901234567" in depot.hub("trips", "log", "S/T").out
    case, = depot.hub.cases()
    depot.edit(case, "12345678901234567B", "B")
    assert depot.run() == [("T", "AAA12345678901234567", "AAAB")]
    assert [name[-12:] for name in depot.hub.files("out")] == ["00000001.txt", "00000002.txt"]


def test_a_failure_ends_when_its_cause_moves_away(depot):
    depot.send(row("T", 1), row("T", 2, ref=""), status=1)
    assert sorted(depot.send(row("U", 2))) == [("T", "AAAR1"), ("U", "AAAR2")]


def test_a_change_to_customers_or_the_depot_changes_the_trips_it_affects(depot):
    depot.send(row("T1", 1), row("T2", 2, customer="NEW"), row("T3", 3, customer="B"),
               row("T4", 4, 1, "FAR", depot="X"))
    depot.hub.drop("customers.csv", CUSTOMERS.replace("B,BB,D\n", "") + "NEW,N,d\n")
    assert depot.run() == [("T2", "NR2"), ("T3",)] and depot.run() is None
    depot.configure(depot="X", filename="CTMS_D_TRIP_DTL")
    assert depot.run() == [("T1",), ("T2",), ("T4", "FARR4")]


def test_serve_sees_changed_customers_and_keeps_the_old_ones_while_the_sheet_is_bad(hub):
    depot = Depot(hub, interval="50ms")
    hub.serve()
    depot.drop(row("T", 1))
    assert wait_for(depot.news) == [[("T", "AAAR1")]]
    hub.drop("customers.csv", CUSTOMERS + "C,LONG,D\n")
    wait_for(lambda: "customers.csv:6" in "".join(hub.alerts()))
    hub.drop("customers.csv", CUSTOMERS.replace("AAA", "Z"))
    assert wait_for(depot.news) == [[("T", "ZR1")]] and hub.alerts() == []


def test_a_bad_customer_sheet_stops_only_a_hub_that_has_never_had_a_good_one(depot):
    hub, bad = depot.hub, CUSTOMERS + "C,LONG,D\n"
    hub.drop("customers.csv", bad)
    assert "customers.csv:6" in hub.run(2).err
    hub.drop("customers.csv", CUSTOMERS)
    depot.run()
    hub.drop("customers.csv", bad)
    assert "customers.csv:6" in hub("check", status=2).err
    assert depot.send(row("T", 1), status=1) == [("T", "AAAR1")] and "customers.csv:6" in hub.alerts()[0]
    hub.configure("other: {kind: relay, to: out}")
    hub.run()
    assert hub.alerts() == []


def test_changes_made_while_it_is_off_go_when_it_is_on(hub):
    depot = Depot(hub, enabled=False)
    assert depot.send(row("T", 1)) is None and depot.send(row("T", 2)) is None
    assert depot.log("--status", "NEW") == [("T", "NEW")] and "`enabled` again" in hub("find", "T").out
    depot.configure(filename="{depot}-x", first_sequence=99, sequence_width=2)
    assert depot.run() == [("T", "AAAR2")] and depot.send(row("T", 3))
    assert set(hub.files("out")) == {"D-x_99.txt", "D-x_100.txt"}


def test_resend_renders_the_present_state(depot):
    hub = depot.hub
    depot.send(row("LEFT", 1, depart="2020-01-01 10:00"), row("T", 2), row("GONE", 3), row("EMPTY"),
               row("T", 4, schedule="S2", depart="2020-01-01 10:00"))
    depot.send(deletion("GONE"))
    hub("trips", "resend", "--all")
    assert depot.run() == [("GONE",), ("T", "AAAR2")]
    hub("trips", "resend", "LEFT", "S/T", "S2/T")
    assert depot.run() == [("LEFT", "AAAR1"), ("T", "AAAR2")]
    for args, says in [(["T"], "2 schedules"), (["WHAT"], "no trip WHAT"), ([], "--all")]:
        assert says in hub("trips", "resend", *args, status=2).err


def test_promise_5_a_refused_file_holds_all_later_ones(hub, sink):
    depot = Depot(hub, to=sink.url)
    sink.answer = lambda name, body: 422
    depot.send(row("T1", 1), status=1)
    sink.answer = lambda name, body: 200
    depot.send(row("T2", 2), status=1)
    hub("hospital", "retry", "--all")
    hub.run()
    assert [contents(post.body) for post in sink.taken()] == [[("T1", "AAAR1")], [("T2", "AAAR2")]]


def test_promise_4_a_restore_reuses_no_sequence_number(depot):
    hub = depot.hub
    depot.send(row("T", 1))
    hub("backup", "backup.db")
    depot.send(row("T", 2))
    hub("restore", "backup.db")
    assert depot.send(row("T", 3)) is None and "restored flow is resumed" in hub("find", "T").out
    for flags in ([], ["--next-sequence", 1]):
        assert "up to number 1" in hub("resume", "wms", *flags, status=2).err
    hub("resume", "wms", "--next-sequence", 3)
    assert depot.run() == [("T", "AAAR3")] and list(hub.files("out"))[-1].endswith("_00000003.txt")


def test_after_a_restore_a_resend_empties_a_trip_that_a_lost_file_brought(depot):
    hub = depot.hub
    depot.run()
    hub("backup", "backup.db")
    assert depot.send(row("T", 1)) == [("T", "AAAR1")]
    hub("restore", "backup.db")
    depot.drop(row("T", 1), row("EMPTY"))
    depot.send(deletion("T"))
    hub("resume", "wms", "--next-sequence", 2)
    hub("trips", "resend", "--all")
    assert depot.run() == [("T",)]


class Api:
    def __init__(self, hub, *role):
        self.node, self.token = hub.nodes[0] if hub.nodes else hub.serve(), hub.token(*role)

    def __call__(self, method, path, body=None, **headers):
        body = body if body is None or isinstance(body, bytes) else json.dumps(body)
        return self.node.request(method, f"/api/v1/flows/wms/trips/{path}", body,
                                 {"Authorization": f"Bearer {self.token}", **headers})


HEADING = {"owning_depot": "D", "depart": "2099-01-12T14:30"}


def order(stop=1, ref="R", **more):
    return {"stop": stop, "customer": "A", "external_ref": ref, **more}


def test_the_api_shares_the_write_path(depot):
    api = Api(depot.hub)
    depot.send(row("T1", 1), row("T1", 2))
    path = f"S/{quote('T/2 %', safe='')}"
    assert api("PUT", path, {**HEADING, "orders": [order(oms_ref=3, ref="R3")]}).status in (200, 202)
    assert api("PUT", f"{path}/orders/1", order(2, "R1")).status in (200, 202)
    assert api("PUT", path, {**HEADING, "depart": "2099-01-13 08:00"}).status in (200, 202)
    assert depot.run() == [("T1", "AAAR2"), ("T/2 %", "AAAR3", "AAAR1")]
    trip = api("GET", path).json
    assert (trip["depart"], [each["oms_ref"] for each in trip["orders"]]) == ("2099-01-13T08:00", ["3", "1"])
    assert api("DELETE", f"{path}/orders/3").status in (200, 202) and api("DELETE", "S/T1").status in (200, 202)
    assert depot.run() == [("T/2 %", "AAAR1"), ("T1",)]


def test_the_api_refuses_what_is_wrong_and_stores_none_of_it(depot):
    hub = depot.hub
    depot.send(row("T", 1))
    api = Api(hub)
    for method, path, body, status, says in [
        ("PUT", "S/T", b"{", 400, "not JSON"), ("PUT", "S/T", [], 400, "object"),
        ("PUT", "S/T", {**HEADING, "driver": "A\0"}, 400, "invisible character"),
        ("PUT", "S/T", "{}".encode("utf-16"), 400, "saved as UTF-8"),
        ("PUT", "S/T", {**HEADING, "trip_id": "U"}, 400, "another trip_id"),
        ("PUT", "S/T", {**HEADING, **order(oms_ref=1)}, 400, "`orders`"),
        ("PUT", "S/T", {**HEADING, "order": []}, 422, "no such member"),
        ("PUT", "S/T", {**HEADING, "orders": {}}, 422, "must be a list"),
        ("PUT", "S/T", {**HEADING, "orders": [{"oms_ref": ""}]}, 422, "orders[0]"),
        ("PUT", "S/T", {**HEADING, "orders": [order(oms_ref=1), order(1.5, oms_ref=2)]}, 422, "orders[1].stop"),
        ("PUT", "S/T", {**HEADING, "depart": "03/04/2099 10:00"}, 422, "date_order"),
        ("PUT", "S/" + "T" * 21, HEADING, 422, "trip_id"), ("PUT", "S/%FF", HEADING, 400, "UTF-8"),
        ("PUT", "S/T/orders/2", {}, 422, "stop"), ("PUT", "S/U/orders/2", order(), 404, "no trip U"),
        ("DELETE", "S/T/orders/2", None, 404, "no order 2"), ("DELETE", "S/U", None, 404, "no trip U"),
        ("GET", "S/U", None, 404, "no trip U"), ("POST", "S/T", None, 405, "GET, PUT, DELETE"),
        ("PUT", "S/T", b" " * 2_000_000, 413, "at most"),
    ]:
        answer = api(method, path, body)
        assert (answer.status, says in answer.json["error"]) == (status, True), (path, body, answer.json)
    assert Api(hub, "v", "viewer")("DELETE", "S/T").status == 403
    once = {"Idempotency-Key": "k"}
    assert api("PUT", "S/U/orders/2", order(), **once).status == 404
    assert hub.counts("wms") == {"done": 1}
    first = api("DELETE", "S/T/orders/1", **once)
    wait_for(lambda: hub.counts("wms") == {"done": 2})
    assert api("DELETE", "S/T/orders/1", **once).json["id"] == first.json["id"]


def test_a_change_to_one_order_closes_no_case_of_its_trip_and_outlasts_its_repair(depot):
    depot.send(row("T", 1), row("T", 2))
    depot.send(row("T", 1), row("T", 2), row("T", 3, stop="x"), status=1)
    api = Api(depot.hub)
    api("DELETE", "S/T/orders/1")
    api("PUT", "S/T/orders/4", order(9, "R4"))
    assert depot.run(1) == [("T", "AAAR2", "AAAR4")]
    depot.edit(depot.hub.cases()[0], ",x,", ",3,")
    assert depot.run() == [("T", "AAAR2", "AAAR3", "AAAR4")]


def test_a_row_that_was_cut_short_refuses_its_trip(depot):
    depot.send(row("T1", 1), row("T2", 2))
    assert depot.send(row("T2", 3), "S,T1,D,2099-01-12 14:30", status=1) == [("T2", "AAAR3")]
    [case] = depot.hub.cases()
    assert (case["key"], case["code"]) == ("S/T1", "short-row")


def test_a_sheet_that_is_all_for_other_depots_says_so(depot):
    depot.send(row("T1", 1), row("T2", 2, depot="X"))
    assert depot.send(row("T1", 1, depot="X")) == [("T1",)] and not depot.hub.alerts()
    assert depot.send(row("T3", 3, depot="DD")) is None
    assert depot.hub.alerts() == ["No trip in 003.csv belongs to D. Check the sheet, and the setting `depot`."]
    rendered = depot.hub("trips", "render", "-", "--customers", "customers.csv", "--depot", "D",
                         stdin=sheet(row("T3", 3, depot="DD")).encode())
    assert 'owning_depot "DD": No trip in this sheet belongs to D.' in rendered.err
    depot.send(row("T3", 3))
    assert not depot.hub.alerts()

"""Partners in a trips flow: whose trips and orders are, and each side's sheets and files."""
import json

import pytest

from client import Client
from servers import wait_for
from tripping import CUSTOMERS, Depot, LiveDepot, contents, deletion, row, sheet

ON_SQLITE = pytest.mark.parametrize("new_hub", ["sqlite"], indirect=True)
SOON = "2099-01-12 06:00"
HEADING = {"owning_depot": "D", "depart": "2099-01-12 14:30"}
LAYOUT = """
common: [{name: Type, width: 4}]
records:
  T001: [{name: TripId, width: %d}]
  O001: [{name: OrderNumber, width: %d}, {name: %s, width: 3}]
"""


def configure(hub, sides, more=None, **settings):
    flow = {"kind": "trips", "depot": "D", "customers": "customers.csv", "interval": "0s", "to": "out",
            "from": {"url": "in", "settle": "0s", "poll": "5ms"}, **settings}
    partners = {name: {"flows": {"wms": side}} for name, side in sides.items()}
    hub.drop("customers.csv", CUSTOMERS)
    hub.configure(json.dumps({"wms": {key: value for key, value in flow.items() if value}, **(more or {})}),
                  top=f"partners: {json.dumps(partners)}")


def order(oms_ref, ref=None, customer="A"):
    return {"stop": 1, "oms_ref": oms_ref, "customer": customer, "external_ref": ref or f"R{oms_ref}"}


def trip(*orders, **heading):
    return {**HEADING, **heading, "orders": [order(one) if isinstance(one, str) else one for one in orders]}


class SharedDepot(LiveDepot):
    """Ann and Bob may change their own records, and Wes all."""

    def __init__(self, hub, **settings):
        super().__init__(hub, **settings)
        self.ann, self.bob, self.wes = (Client(self.node, hub.token(name, "partner", "--flow", "wms"))
                                        for name in ("ann", "bob", "wes"))

    def configure(self, **settings):
        configure(self.hub, {"ann": {}, "wes": {"may_change": "all"}}, **settings)

    def ask(self, caller, method, path, body=None, headers=None):
        """Gives the status, and all that the caller is told once the change has run."""
        key = {"Idempotency-Key": str(id(self) + self.n_sheets), **(headers or {})}
        self.n_sheets += 1

        def answered():
            answer = caller.request(method, f"flows/wms/trips/{path}", body, key)
            return answer.status != 202 and answer
        answer = wait_for(answered)
        self.sent = self.settle()
        return answer.status, answer.body.decode()

    def put(self, caller, path, body):
        status, told = self.ask(caller, "PUT", path, body)
        assert status == 200, told
        return told

    def owners(self, key):
        found = self.trip(key)
        return found["owner"], {one["oms_ref"]: one["owner"] for one in found["orders"]}

    def give(self):
        case = max(self.cases(), key=lambda case: case["id"])
        self.hub("hospital", "give", case["id"])
        return self.settle_case(case)


def test_nothing_of_anothers_is_changed_or_shown_by_any_route(hub):
    depot = SharedDepot(hub)
    ann, bob = depot.ann, depot.bob
    depot.put(ann, "S/VAN7", trip("O1", "SECRET", "DROPPED"))
    depot.put(ann, "S/VAN7", trip("O1", "SECRET"))
    depot.put(ann, "S/GONE", trip())
    assert depot.ask(ann, "DELETE", "S/GONE")[0] == 200
    depot.send(row("OURS", "O9"))
    depot.put(bob, "S/B", trip("B1"))
    before = [depot.trip(f"S/{name}") for name in ("VAN7", "GONE", "OURS", "B")]

    version = {"If-Match": f'"{before[0]["version"]}"'}
    attempts = [
        ("PUT", "S/VAN7", trip("B2")), ("PUT", "S/VAN7", HEADING), ("DELETE", "S/VAN7"), ("PUT", "S/GONE", trip()),
        ("DELETE", "S/GONE"), ("PUT", "S/OURS", trip("O9")), ("PUT", "S/B", trip("B1", "B2", "O1")),
        ("PUT", "S/NEW", trip("DROPPED")), ("PUT", "S/B/orders/O1", {}), ("PUT", "S/VAN7/orders/B1", {}),
        ("PUT", "S/GONE/orders/B3", {}), ("DELETE", "S/VAN7/orders/O1"), ("DELETE", "S/VAN7/orders/NONE"),
        ("DELETE", "S/B/orders/DROPPED"), ("PUT", "S/VAN7", trip(), version), ("PUT", "S/B/orders/O1", {}, version),
        ("PUT", "S/VAN7", trip(), {"If-Match": '"old"'}), ("PUT", "S/B/orders/O1", {}, {"If-None-Match": "*"})]
    for attempt in attempts:
        status, told = depot.ask(bob, *attempt)
        assert (status, depot.sent) == (403, []), attempt
        hidden = ["ann", "SECRET", "etry", *(["VAN7"] if "VAN7" not in attempt[1] else [])]
        assert [word for word in hidden if word in told] == [], told
    assert [depot.trip(f"S/{name}") for name in ("VAN7", "GONE", "OURS", "B")] == before
    assert set(depot.codes().values()) == {"not-yours"}

    assert "SECRET" not in depot.put(depot.wes, "S/VAN7", trip("O1", "W1"))
    depot.change("PUT", "S/VAN7/orders/O2", order("O2"))
    assert depot.owners("S/VAN7") == ("ann", {"O1": "ann", "O2": "ann", "W1": "ann"})
    assert "no longer has W1" in depot.put(ann, "S/VAN7", trip("O1", "O2"))
    assert [one["owner"] for one in depot.office.items("flows/wms/trips", schedule="S")] == ["bob", "ann", None, "ann"]
    found = hub.json("find", "SECRET")["subjects"][0]
    assert found["owner"] == "ann" and found["summary"].startswith("It belongs to ann.")


@ON_SQLITE
def test_each_owner_can_correct_its_own_after_an_operator_has_mixed_them(hub):
    depot = SharedDepot(hub)
    ann, bob = depot.ann, depot.bob

    def mix():
        depot.put(ann, "S/ANNS", trip("A1", "MOVED"))
        depot.put(bob, "S/BOBS", trip("B1"))
        assert depot.change("PUT", "S/BOBS/orders/MOVED", {}) == [("ANNS", "AAARA1"), ("BOBS", "AAARB1", "AAARMOVED")]
    mix()
    assert "MOVED" not in depot.put(bob, "S/BOBS", trip("B2")) and depot.sent == [("BOBS", "AAARB2", "AAARMOVED")]
    told = depot.put(ann, "S/ANNS", trip("A1", order("MOVED", "NEW")))
    assert depot.sent == [("BOBS", "AAARB2", "AAANEW")]
    status, unmet = depot.ask(ann, "PUT", "S/ANNS/orders/MOVED", {}, {"If-None-Match": "*"})
    assert status == 412
    told += unmet + depot.put(ann, "S/ANNS", trip("A1"))
    assert depot.sent == [("BOBS", "AAARB2")] and "edit-replaced" in told and "BOBS" not in told
    mix()
    assert "BOBS" not in depot.put(ann, "S/OTHER", trip("MOVED"))
    assert depot.sent == [("BOBS", "AAARB1"), ("OTHER", "AAARMOVED")]
    mix()
    status, told = depot.ask(bob, "DELETE", "S/BOBS")
    assert status == 200 and "MOVED" not in told and "ANNS" not in told
    assert depot.sent == [("BOBS",), ("ANNS", "AAARA1", "AAARMOVED")]

    depot.put(bob, "S/BOBS", trip("B1"))
    depot.send(row("BOBS", "B1"), row("BOBS", "A1"))
    depot.put(bob, "S/BOBS", trip("B3"))
    assert depot.owners("S/BOBS") == ("bob", {"A1": "ann", "B3": "bob"}) and depot.codes() == {}


@ON_SQLITE
def test_a_trip_keeps_its_id_and_its_numbers_at_the_warehouse_against_anothers(hub):
    depot = SharedDepot(hub)
    ann, bob = depot.ann, depot.bob
    depot.put(ann, "TUE/VAN", trip("1"))
    for path, body in [("MON/VAN", trip("2", depart=SOON)), ("MON/COPY", trip(order("3", "R1"), depart=SOON))]:
        told = depot.put(bob, path, body)
        assert depot.sent == [] and "held back" in told and "TUE" not in told and "ann" not in told
    assert "held back" not in depot.put(ann, "TUE/VAN", trip("1", "4"))
    assert depot.sent == [("VAN", "AAAR1", "AAAR4")]
    assert depot.codes() == {"MON/VAN": "same-trip-id", "MON/COPY": "same-order-number"}

    assert depot.send(row("OURS", "5", ref="R4", depart=SOON)) == [("OURS", "AAAR4")]
    depot.put(ann, "TUE/VAN", trip("1", "4", "6"))
    assert depot.sent == [("VAN", "AAAR1", "AAAR4", "AAAR6")]
    depot.ask(ann, "DELETE", "TUE/VAN")
    assert sorted(depot.sent) == [("COPY", "AAAR1"), ("VAN", "AAAR2")] and depot.codes() == {}


def test_of_two_owners_in_one_file_the_later_waits_and_is_told(hub):
    def configure_sides(**settings):
        configure(hub, {name: {"from": {"url": name, "settle": "0s"}} for name in ("ann", "bob")}, **settings)

    def send(partner, *rows):
        hub.drop(f"{partner}/trips.csv", sheet(*rows).replace("\nS,", f"\n{partner},"))
        hub.run()
    configure_sides(enabled="false")
    send("bob", row("OLD", "5", depart=SOON))
    send("ann", row("VAN", "1"), row("A", "2", ref="WEB-2027-01-0004417"))
    send("bob", row("VAN", "3", depart=SOON), row("OLD", "5", ref="WEB-2027-01-0004499", depart=SOON))
    send("ann", row("VAN", "1"), row("VAN", "4"), row("A", "2", ref="WEB-2027-01-0004417"))
    configure_sides()
    hub.run(1)
    assert [sorted(contents(file)) for file in hub.files("out").values()] == [
        [("A", "AAAWEB-2027-01-00044"), ("VAN", "AAAR1", "AAAR4")]]
    assert {case["key"]: case["code"] for case in hub.cases()} == {
        "bob/VAN": "same-trip-id", "bob/OLD": "same-order-number"}

    node, told = hub.serve(), {}
    for name in "ann", "bob":
        client = Client(node, hub.token(name, "partner", "--flow", "wms"))
        told[name] = "".join(client.get(f"arrivals/{one['id']}/report").decode() for one in client.items("arrivals"))
    assert "[same-trip-id]" in told["bob"] and "[same-order-number]" in told["bob"] and "held back" not in told["ann"]
    assert "ann" not in told["bob"] and "4417" not in told["bob"]


def loads_of(depot):
    """Each load's owner and its jobs', once all have run. None may be a case."""
    wait_for(lambda: not depot.office.items("messages", flow="pod", state="waiting"))
    assert depot.office.items("messages", flow="pod", state="hospital") == []
    return {load["id"]: (load["owner"], {job["id"]: job.get("owner") for job in load["load"]["jobs"]})
            for load in depot.office.items("flows/pod/loads", date="2099-01-12")}


def test_a_job_stays_its_orders_owners_on_anothers_load(hub):
    depot = SharedDepot(hub, loads_to="pod", more={"pod": {"kind": "epod", "site": "S"}})
    ann, bob = depot.ann, depot.bob
    depot.put(ann, "S/A", trip("A1", "A2", "A3", driver="dan"))
    depot.put(bob, "S/B", trip("B1", driver="eve"))
    depot.change("PUT", "S/OURS", trip("O1", driver="fay"))
    for path in "B/orders/A1", "B/orders/A2", "OURS/orders/A3", "A/orders/O1":
        depot.change("PUT", f"S/{path}", {})
    depot.put(bob, "S/B", trip("B2", driver="eve"))
    assert loads_of(depot) == {"S-A": ("ann", {"O1": None}), "S-OURS": (None, {"A3": "ann"}),
                               "S-B": ("bob", {"A1": "ann", "A2": "ann", "B2": "bob"})}

    reader = Client(depot.node, hub.token("bob-pod", "partner", "--partner", "bob", "--flow", "pod"))
    for arrival in depot.office.items("arrivals", flow="pod"):
        for part in "", "/body", "/report":
            assert b"A1" not in reader.request("GET", f"arrivals/{arrival['id']}{part}").body

    # Ann takes one order back and drops another, and we take ours back.
    depot.put(ann, "S/A/orders/A1", {})
    depot.put(ann, "S/NEW", trip("A1", driver="dan"))
    depot.put(ann, "S/A", trip("A3", driver="dan"))
    depot.change("PUT", "S/OURS/orders/O1", {})
    assert loads_of(depot) == {"S-A": ("ann", {}), "S-NEW": ("ann", {"A1": "ann"}), "S-B": ("bob", {"B2": "bob"}),
                               "S-OURS": (None, {"A3": "ann", "O1": None})}

    # Her trip goes to Bob, and with it the order that is on ours.
    assert depot.ask(bob, "PUT", "S/A", trip("A3", driver="dan"))[0] == 403
    depot.give()
    assert loads_of(depot)["S-OURS"] == (None, {"A3": "bob", "O1": None})
    depot.put(bob, "S/B", trip("B2", "A3", driver="eve"))
    assert loads_of(depot)["S-B"] == ("bob", {"A3": "bob", "B2": "bob"})

    # A partner cannot say whose a job is.
    job = {"id": "A1", "type": "D", "name": "N", "address": "A", "owner": "ann"}
    assert reader.request("PUT", "flows/pod/loads/MINE", {"jobs": [job]}).status == 403


def test_a_load_is_its_trips_owners_through_gives_and_moves(hub):
    depot = SharedDepot(hub, loads_to="pod", more={"pod": {"kind": "epod", "site": "S"}})
    ann, bob = depot.ann, depot.bob

    def loads():
        return loads_of(depot)
    depot.put(ann, "S/A", trip("1", "2", "3", driver="dan"))
    depot.put(bob, "S/B", trip("4", driver="dan"))
    depot.change("PUT", "S/OURS", trip("5", driver="dan"))
    depot.put(depot.wes, "S/OURS", trip("5", "6", driver="dan"))
    depot.put(depot.wes, "S/B/orders/7", order("7"))
    assert loads() == {"S-A": ("ann", dict.fromkeys("123", "ann")), "S-B": ("bob", dict.fromkeys("47", "bob")),
                       "S-OURS": (None, dict.fromkeys("56"))}

    assert depot.ask(bob, "PUT", "S/B", trip("4", "1", driver="dan"))[0] == 403
    assert depot.give() == [("A", "AAAR2", "AAAR3"), ("B", "AAAR1", "AAAR4")]
    depot.change("PUT", "S/B/orders/2", {})
    depot.put(bob, "S/B", trip("4", "1", driver="eve"))
    assert loads()["S-A"] == ("ann", {"3": "ann"})
    assert loads()["S-B"] == ("bob", {"1": "bob", "2": "ann", "4": "bob"})

    # Ann's later sheet stands, and yet the trip becomes Bob's.
    assert depot.ask(bob, "PUT", "S/A", trip("8", driver="dan"))[0] == 403
    depot.put(ann, "S/A", trip("2", "3", driver="dan"))
    assert depot.give() == [] and depot.owners("S/A") == ("bob", {"3": "bob"})
    assert loads()["S-A"] == ("bob", {"3": "bob"}) and depot.ask(ann, "DELETE", "S/A")[0] == 403
    depot.put(bob, "S/A", trip("8", driver="dan"))
    assert loads()["S-A"] == ("bob", {"8": "bob"})
    assert depot.ask(bob, "DELETE", "S/A")[0] == 200 and "S-A" not in loads()
    assert [alert for alert in depot.office.items("alerts") if alert["kind"] not in ("disk", "hospital")] == []


def test_each_side_reads_its_own_sheets_and_is_told_only_what_it_can_act_on(hub):
    hub.drop("german.yaml", "extends: trip-sheet\nheaders: {trip_id: Tour, oms_ref: Aufträge}\n")
    configure(hub, {name: {"from": {"url": name, "settle": "0s"}, **side} for name, side in {
        "ann": {"sheet_layout": "german.yaml", "encoding": "windows-1252", "date_order": "dmy"},
        "bob": {"date_order": "mdy"}}.items()})
    german = sheet(row("A", "1", depart="03/04/2099 08:00")).replace("trip_id", "Tour").replace("oms_ref", "Aufträge")
    hub.drop("ann/trips.csv", german.encode("cp1252"))
    hub.drop("bob/trips.csv", sheet(row("B", "2", depart="03/04/2099 08:00")))
    hub.run()
    lines = b"".join(hub.files("out").values()).decode().splitlines()
    assert sorted(line.split() for line in lines if line.startswith("T")) == [
        ["T001A", "209904030800"], ["T001B", "209903040800"]]

    hub.drop("bob/more.csv", sheet(row("A", "1", depart="04/03/2099 08:00"), row("C", "3", customer="WHO"),
                                   row("E", "1"), row("F", "4")))
    hub.drop("bob/other.csv", sheet(row("G", "5", depot="X")))
    hub.run(1)
    assert [(case["key"], case["code"]) for case in hub.cases()] == [("S/A", "not-yours"), ("S/E", "not-yours")]
    assert contents(max(hub.files("out").items())[1]) == [("F", "AAAR4")]
    hub.drop("ann/trips.csv", german.encode("cp1252"))
    hub.drop("bob/gone.csv", sheet(deletion("A")))
    hub.run(1)
    assert hub.alerts("depot") == [
        "No trip in other.csv from bob belongs to D. Check the sheet, and the setting `depot`."]
    assert ("S/A", "not-yours") in [(case["key"], case["code"]) for case in hub.cases()]

    bob = Client(hub.serve(), hub.token("bob", "partner", "--flow", "wms"))
    told = "".join(bob.get(f"arrivals/{arrival['id']}/report").decode() for arrival in bob.items("arrivals"))
    assert all(f"[{code}]" in told for code in ("not-yours", "unknown-customer", "other-depot"))
    assert "`" not in told and "ann" not in told


@ON_SQLITE
def test_what_must_be_one_for_the_flow_is_refused_on_a_side(hub):
    for side, words in [({"to": "x"}, "takes"), ({"depot": "X"}, "one for the whole flow"),
                        ({"first_sequence": 5}, "one for the whole flow"), ({"zone": "UTC"}, "one for the whole flow"),
                        ({"filename": "a/b"}, "cannot start a file's name")]:
        configure(hub, {"ann": side})
        assert words in hub("check", status=2).err


class Copies(Depot):
    """`thin` has room for ids of 4 characters and numbers of 8, and `full` shows each order's `oms_ref`."""

    def configure(self, thin_id=4):
        self.hub.drop("thin.yaml", LAYOUT % (thin_id, 8, "DropSequence"))
        self.hub.drop("full.yaml", LAYOUT % (8, 20, "OmsRef"))
        configure(self.hub, {name: {"to": name, "takes": "all", **side} for name, side in {
            "dos": {"line_end": "crlf", "filename": "{depot}", "sequence_width": 3},
            "thin": {"layout": "thin.yaml"}, "full": {"layout": "full.yaml"}}.items()})

    def last(self, side):
        assert len(self.hub.files(side)) == len(self.hub.files("out"))
        return [" ".join(line[4:].split()) for line in max(self.hub.files(side).items())[1].decode().splitlines()]

    def codes(self):
        return {case["key"]: case["code"] for case in self.hub.cases()}


def test_each_side_gets_every_number_in_its_own_form_and_its_faults_stop_no_other(hub):
    depot = Copies(hub)
    assert depot.send(row("T", "1", ref="LONG-1"), row("T", "2"), row("LONGER", "3"), status=1) == [
        ("T", "AAALONG-1", "AAAR2"), ("LONGER", "AAAR3")]
    (name, own), = hub.files("out").items()
    assert hub.files("dos") == {"D_001.txt": own.replace(b"\n", b"\r\n")} and list(hub.files("thin")) == [name]
    assert depot.last("thin") == ["T", "AAALONG-001", "AAAR2 002"]
    assert depot.last("full") == ["T", "AAALONG-1 1", "AAAR2 2", "LONGER", "AAAR3 3"]
    assert list(depot.codes()) == ["S/LONGER//copy for thin"]
    failed, = hub.json("trips", "log", "--status", "FAILURE")
    assert (failed["trip_id"], failed["file"], failed["trip_failed"]) == ("LONGER", name, False)
    assert "The copy for thin lacks this trip" in failed["cause"]
    assert depot.send(row("LONGER", "3"), status=1) is None

    # Only the full copy shows this change.
    assert depot.send(row("LONGER", "4", ref="R3"), status=1) == [("LONGER", "AAAR3")]
    assert (depot.last("full"), depot.last("thin")) == (["LONGER", "AAAR3 4"], [])

    # Two references are one number in the thin copy, whose trip U must still give up order 6.
    depot.send(row("U", "5"), row("U", "6"), status=1)
    depot.send(row("U", "5"), row("U", "7", ref="LONG-2"), row("V", "6"), status=1)
    assert depot.last("thin") == ["U", "AAAR5 001", "V", "AAAR6 001"]
    assert depot.codes()["S/U//copy for thin"] == "same-order-number"
    depot.send(row("U", "5"), row("U", "7"), status=1)
    assert depot.last("thin") == ["U", "AAAR5 001", "AAAR7 002"] and len(depot.codes()) == 1

    hub("hospital", "retry", hub.cases()[0]["id"])
    assert depot.run(1) == [("LONGER", "AAAR3")] and len(depot.codes()) == 1
    depot.configure(thin_id=6)
    hub("hospital", "retry", hub.cases()[0]["id"])
    depot.run()
    assert depot.last("thin") == ["LONGER", "AAAR3 001"] and depot.log("LONGER")[-1] == ("LONGER", "SUCCESS")
    hub("trips", "resend", "V")
    depot.run()
    assert depot.last("thin") == ["V", "AAAR6 001"] and max(hub.files("dos")) == "D_008.txt"


def test_a_record_is_no_success_until_each_side_has_its_file(hub):
    configure(hub, {"ann": {"to": "ann", "takes": "all", "filename": "ANN"}})
    hub.drop("ann", "A file stands where the folder should be.")
    hub.drop("in/trips.csv", sheet(row("T", "1")))
    hub.run(1)
    assert len(hub.files("out")) == 1
    assert [one["file_state"] for one in hub.json("trips", "log", "--status", "PROCESSING")] == ["waiting"]
    (hub.folder / "ann").unlink()
    hub.run()
    assert list(hub.files("ann")) == ["ANN_00000001.txt"] and len(hub.json("trips", "log", "--status", "SUCCESS")) == 1


def test_a_file_that_is_handed_to_another_flow_counts_as_delivered(hub):
    relays = {name: {"kind": "relay", "to": name} for name in ("ours", "anns")}
    configure(hub, {"ann": {"to": "flow:anns", "takes": "all", "filename": "ANN"}}, relays, to="flow:ours")
    hub.drop("in/trips.csv", sheet(row("T", "1")))
    hub.run()
    hub("trips", "resend", "--all")
    hub.run()
    names = [f"CTMS_D_TRIP_DTL_0000000{number}.txt" for number in (1, 2)]
    assert [(one["status"], one["file"], one["file_state"], one["delivery"]) for one in hub.json("trips", "log")] == [
        ("SUCCESS", name, "delivered", None) for name in names]
    assert list(hub.files("ours")) == names and list(hub.files("anns")) == ["ANN_00000001.txt", "ANN_00000002.txt"]
    assert [contents(data) for data in hub.files("anns").values()] == [[("T", "AAAR1")]] * 2


def test_a_file_that_no_side_takes_is_a_case_and_keeps_its_number(hub):
    def receive(glob):
        configure(hub, {"ann": {"to": "ann", "takes": {"name": [glob]}, "filename": "ANN"}}, to=None)
    receive("OTHER_*")
    cases = []
    for name in "TU":
        hub.drop("in/trips.csv", sheet(row(name, name)))
        hub.run(1)
        cases += hub.cases()
    assert [case["code"] for case in cases] == ["no-receiver"] * 2 and cases[0]["id"] == cases[1]["id"]
    assert [one["status"] for one in hub.json("trips", "log")] == ["PROCESSING", "NEW"]
    hub("hospital", "retry", cases[0]["id"])
    hub.run(1)
    case, = hub.cases()
    receive("ann_*")
    hub("hospital", "retry", case["id"])
    hub.run()
    assert {name: contents(data) for name, data in hub.files("ann").items()} == {
        "ANN_00000001.txt": [("T", "AAART")], "ANN_00000002.txt": [("U", "AAARU")]}
    assert [(one["status"], one["file"]) for one in hub.json("trips", "log", "U")] == [("SUCCESS", "ANN_00000002.txt")]

"""An ocean flow with partners: what each may send, whose a move or a call is, and who gets the figures."""
import io
import json
import zipfile
from contextlib import closing

import openpyxl
import pytest

from client import Client
from hubs import Hub
from sailings import CALLS, DELTAS, MOVES, OCEAN, PINS, PLANS, STORY, coarri, move, rows, send_all

CHANGES = MOVES.replace("cancelled", "cancelled,changed_at")
SCHEDULE = json.dumps([{"vesselSchedules": [{"vesselName": "ZEBU", "transportCalls": [{
    "transportCallReference": "Z", "location": {"UNLocationCode": "NLRTM"},
    "timestamps": [{"eventTypeCode": "ARRI", "eventClassifierCode": "PLN", "eventDateTime": "2026-03-01T06:00Z"}]}]}]}])
SIDES = """
    partners:
      north: {flows: {sea: {}}}
      depot: {flows: {sea: {may_change: all}}}
      line: {flows: {sea: {sends: [plans, sites, aliases]}}}
      agent: {flows: {sea: {sends: [plans, sites, aliases]}}}
"""


@pytest.fixture
def sqlite_hub(tmp_path):
    with closing(Hub(tmp_path / "hub")) as hub:
        yield hub


def load(box, time="03-03 09:00", **more):
    return move(box, "LOAD", time, "NLRTMNOR", "610E", **more)


def event(name, box, time="2026-03-03T08:00:00Z", changed="2026-03-03T10:00:00Z", code="LOAD", port="NLRTM"):
    return json.dumps([{
        "eventID": name, "eventClassifierCode": "ACT", "equipmentEventTypeCode": code, "eventDateTime": time,
        "eventCreatedDateTime": changed, "equipmentReference": box, "ISOEquipmentCode": "45G1",
        "emptyIndicatorCode": "EMPTY", "transportCall": {
            "UNLocationCode": port, "vessel": {"vesselName": "ALBA", "vesselOperatorCarrierCode": "KEL"}}}])


def retraction(name):
    return json.dumps([{"eventID": name, "isRetracted": True}])


def workbook(*sheets):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for text in sheets:
        page = book.create_sheet()
        for line in text.splitlines():
            page.append(line.split(","))
    book.save(saved)
    return saved.getvalue()


class Port:
    """A hub that has the story's sites and calls. `south` is a partner that its configuration does not list."""

    def __init__(self, hub, sides=SIDES, settings="as_of: 2026-04-15"):
        hub.configure(f"sea: {{kind: ocean, quiet: 0s, {settings}}}", top=sides)
        self.hub, self.node, self.partners = hub, hub.serve(), {}
        self.office = Client(self.node, hub.token("office"))
        send_all(self.office, (STORY / "sites.csv").read_text(), (STORY / "schedules.csv").read_text())

    def client(self, partner):
        if partner not in self.partners:
            self.partners[partner] = Client(self.node, self.hub.token(partner, "partner", "--flow", "sea"))
        return self.partners[partner]

    def send(self, partner, *files):
        for file in files:
            arrival = (self.client(partner) if partner else self.office).send("sea", file)
        send_all(self.office)
        return arrival

    def boxes(self):
        return "".join(sorted(leg["container"] for leg in rows(self.office.get(f"{OCEAN}/sheets/legs"))))

    def load_of(self, box):
        leg, = self.office.items(f"{OCEAN}/containers/{box}")
        return leg["origin"]["owner"], leg["origin"]["time"][5:16], leg["equipment_type"]

    def cases(self):
        return self.office.items("messages", flow="sea", state="hospital")

    def told(self, partner, arrival):
        return str(self.client(partner).get(f"arrivals/{arrival}/report"))

    def repair(self, how):
        """Does that to all cases, and gives their codes."""
        cases = self.cases()
        codes = sorted(self.office.get(f"cases/{case['id']}")["code"] for case in cases)
        self.office("POST", f"cases/{how}", {"ids": [case["id"] for case in cases]})
        for case in cases:
            self.office.settle(case["arrival"])
        send_all(self.office)
        return codes


def test_a_partner_sends_only_its_kinds_of_data(sqlite_hub):
    port = Port(sqlite_hub)
    plan = PLANS + "P,KEL,ALBA,NLRTMNOR,SGSINONE,2026-03-03,40HIGH,{0},{0}\n"
    port.send(None, plan.format(5))
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("plans.csv", plan.format(99))
        archive.writestr("moves.csv", MOVES + load("A"))
    as_json = json.dumps(rows(plan.format(99))[0])
    for partner, file in [
            *(("south", file) for file in (plan.format(99), plan.format("x"), packed.getvalue(),
                                           f"{as_json}\n{as_json}\n", "site,zone\nNLRTMNOR,Asia/Tokyo\n",
                                           "kind,alias,name\nvessel,ALBA,ZEBU\n")),
            *(("line", file) for file in (MOVES + load("B"), event("E", "B"), retraction("E"), coarri(1, "", 11),
                                          SCHEDULE)),
            ("depot", PINS + "A,2026-03-03,origin,A2\n")]:
        port.send(partner, file)
        assert port.repair("retry") == port.repair("discard") == ["not-allowed"], file
    assert (port.boxes(), port.office.get(f"{OCEAN}/otts/P")["lines"][0]["approved"]) == ("A", 5)


def test_a_workbook_is_held_to_sends_in_every_sheet(sqlite_hub):
    port = Port(sqlite_hub)
    plan = PLANS + "P,KEL,ALBA,NLRTMNOR,SGSINONE,2026-03-03,40HIGH,{0},{0}\n"
    port.send("line", workbook(plan.format(5)))
    port.send("south", workbook(MOVES + load("A"), MOVES + load("B")))
    for sheets, codes in [([plan.format(9)], ["not-allowed"]), ([plan.format(8), plan.format(9)], ["not-allowed"] * 2),
                          ([MOVES + load("C"), plan.format(9)], ["mixed-sheets"])]:
        port.send("south", workbook(*sheets))
        assert port.repair("retry") == port.repair("discard") == codes
    assert (port.boxes(), port.office.get(f"{OCEAN}/otts/P")["lines"][0]["approved"]) == ("AB", 5)


def test_a_sealed_move_stays_its_owners(sqlite_hub):
    port = Port(sqlite_hub, settings="as_of: 2026-09-10, seal_after: 0s")
    discharge = ("A", "DISCHARGE", "03-26 10:00", "SGSINONE")
    port.send("north", MOVES + load("A") + move(*discharge) + load("B"))
    assert sqlite_hub.sql("SELECT seal FROM ocean_flows") != [["0"]]

    def figures():
        moves = [one for box in "AB" for one in port.office.get(f"{OCEAN}/containers/{box}")["left_out"]]
        lines = rows(port.office.get(f"{OCEAN}/sheets/otts"))
        totals = [sum(int(line[column]) for line in lines) for column in ("loaded", "discharged")]
        return *totals, [one["owner"] for one in moves if one["reason"] == "sealed"]
    before = figures()
    assert before == (2, 1, ["north"] * 3)
    port.send("south", MOVES + load("A") + move(*discharge))
    assert (figures(), port.cases()) == (before, [])
    changes = (load("B", kind="20DRY"), load("B", cancelled="Y"), move(*discharge, cancelled="Y"),
               move(*discharge, kind="20DRY"))
    for file in *(MOVES + row for row in changes), coarri(9, "B", 10, kind="22G1"):
        port.send("south", file)
        assert (port.repair("give"), port.repair("discard")) == (["not-yours"], ["older-than-seal"]), file
        assert figures() == before, file
    port.send("north", MOVES + load("B", cancelled="Y"))
    assert (port.repair("discard"), figures()) == (["older-than-seal"], before)


def test_a_partner_is_told_of_a_refused_move(sqlite_hub):
    port = Port(sqlite_hub)
    port.send("north", MOVES + load("A"))
    arrival = port.send("south", MOVES + load("B") + load("A", kind="20DRY"))
    told = port.told("south", arrival)
    assert "2 rows of moves. A row that would change" in told and "The move of A at NLRTMNOR is not yours" in told
    shown = port.client("south").get(f"arrivals/{arrival}")
    assert shown["counts"]["hospital"] == 1 and "north" not in told + json.dumps(shown)


def test_no_partner_corrects_anothers_move(hub):
    port = Port(hub)
    port.send("north", MOVES + load("A"), coarri(9, "BC", 10), event("E1", "D"))

    def figures():
        return [port.load_of(box) for box in port.boxes()]
    before = figures()
    assert before == [("north", "03-03T08:00", "40HIGH")] * 4
    for file, n_cases in [
            (MOVES + load("A", cancelled="Y"), 1), (MOVES + load("A", "03-03 07:00", kind="20DRY"), 1),
            (CHANGES + load("A", "03-03 11:00", cancelled=",2026-03-04"), 1), (coarri(1, "", 11), 1),
            (coarri(3, "BC", 12), 2), (coarri(1, "A", 13, sender="OTHER"), 1), (coarri(2, "X", 14), 1),
            (coarri(4, "B", 15, kind="22G1"), 1), (coarri(5, "B", 16), 1), (retraction("E1"), 1),
            (event("E1", "D", "2026-03-06T08:00:00Z", "2026-03-07T00:00:00Z"), 1)]:
        port.send("south", file)
        assert port.repair("retry") == port.repair("discard") == ["not-yours"] * n_cases, file
        assert figures() == before, file

    arrival = port.send("south", MOVES + load("E") + load("A", cancelled="Y") + load("F"))
    port.office.submit("POST", f"arrivals/{arrival}/replay")
    port.send("north", coarri(1, "B", 17), retraction("E1"))
    assert (port.boxes(), port.repair("discard")) == ("ACEF", ["not-yours"] * 2)


def test_a_repeat_gives_no_right_and_shares_its_moves_fate(sqlite_hub):
    port = Port(sqlite_hub)
    files = [MOVES + load("A"), coarri(9, "B", 10), event("E1", "C")]
    withdrawals = [MOVES + load("A", cancelled="Y"), coarri(1, "", 11), retraction("E1")]
    port.send("north", *files)
    port.send("south", *files, MOVES + load("A", "03-03 07:00"), coarri(9, "AD", 12, sender="OTHER"))
    port.send(None, *files)
    assert (port.boxes(), port.cases(), port.load_of("A")) == ("ABCD", [], ("north", "03-03T08:00", "40HIGH"))

    port.send("south", *withdrawals, coarri(1, "", 13, refers="R12", sender="OTHER"))
    assert (port.boxes(), port.repair("retry"), port.repair("discard")) == ("ABC", *[["not-yours"] * 4] * 2)
    port.send("north", *withdrawals)
    assert (port.boxes(), port.cases()) == ("", [])
    port.send("east", MOVES + load("A"))
    assert (port.boxes(), port.repair("discard")) == ("", ["not-yours"])

    port.send("south", MOVES + load("G", cancelled="Y"), coarri(4, "H", 14, refers="R99"), retraction("E9"))
    port.send("north", MOVES + load("G") + load("H"), event("E8", "I"))
    assert (port.boxes(), port.load_of("H")[0]) == ("GHI", "north")


def test_numbers_that_coincide_do_not_meet(sqlite_hub):
    port = Port(sqlite_hub)
    port.send("north", coarri(9, "AB", 10), event("1", "C"), event("2", "D"))
    port.send("south", coarri(9, "EF", 10), event("1", "G", changed="2026-03-05T00:00:00Z"),
              event("2", "D", "2026-03-26T02:00:00Z", "2026-03-26T03:00:00Z", "DISC", "SGSIN"))
    port.send("depot", coarri(9, "H", 10), event("1", "I"))
    leg, = port.office.items(f"{OCEAN}/containers/D")
    assert (port.boxes(), leg["origin"]["owner"], leg["destination"]["owner"]) == ("ABCDEFGHI", "north", "south")
    port.send("south", coarri(5, "E", 11), retraction("1"), retraction("2"))
    port.send("depot", coarri(1, "", 11), retraction("1"))
    assert (port.boxes(), port.cases()) == ("ABCDE", [])

    # A barge takes the box from one partner's terminal to another's, and on from there.
    port.send("north", MOVES + move("J", "LOAD", "03-03 06:00", "NLRTMNOR"))
    port.send("south", MOVES + move("J", "DISCHARGE", "03-03 09:00", "NLRTMSUD") +
              move("J", "LOAD", "03-03 12:00", "NLRTMSUD"))
    assert [leg["origin"]["owner"] for leg in port.office.items(f"{OCEAN}/containers/J")] == ["south", "north"]


def test_we_and_a_side_that_may_change_all_correct_without_owning(sqlite_hub):
    port = Port(sqlite_hub)
    port.send("north", MOVES + load("A") + load("B"), coarri(9, "CD", 10), event("E1", "E"), event("E2", "F"),
              CALLS + "Z,ZEBU,NLRTMNOR,2026-03-01,2026-03-09,,,,,\n")
    port.send("depot", CHANGES + load("A", cancelled=",2026-03-04", kind="20DRY"), coarri(5, "C", 11),
              CALLS + "Z,ZEBU,NLRTMNOR,2026-03-02,2026-03-09,,,,,\n")
    port.send(None, MOVES + load("B", cancelled="Y"), retraction("E1"),
              event("E2", "F", "2026-03-05T08:00:00Z", "2026-03-06T00:00:00Z"))
    assert [port.load_of(box) for box in port.boxes()] == [
        ("north", "03-03T08:00", "20DRY"), ("north", "03-03T08:00", "40HIGH"), ("north", "03-05T08:00", "40HIGH")]
    call, = port.office.items(f"{OCEAN}/vessels/ZEBU/calls")
    assert (call["owner"], call["arrival"][:10]) == ("north", "2026-03-01")
    for reference in "AZ":
        subject, = sqlite_hub.json("find", reference)["subjects"]
        assert subject["owner"] == "north" and "belongs to north" in subject["summary"]
    port.send("north", MOVES + load("A", cancelled="Y"), coarri(1, "", 12), retraction("E2"))
    assert (port.boxes(), port.cases()) == ("", [])


def test_named_records_are_their_first_senders(hub):
    port = Port(hub)

    def call(name, day, more=",,,,"):
        return f"{name},ZEBU,NLRTMNOR,2026-03-0{day}T06:00Z,2026-03-09T06:00Z,{more}\n"

    def delta(name, units):
        return f"{name},NLRTMNOR,ALBA,?,?,?,?,Empty on Vessel Current,20DRY,2026-03-03,?,?,KEL,{units}\n"

    def plan(kind):
        return PLANS + f"P,KEL,ALBA,NLRTMNOR,SGSINONE,2026-03-03,{kind},1,1\n"

    def calls():
        return {one["id"]: (one["owner"], one["arrival"][9], one["omitted"])
                for one in port.office.items(f"{OCEAN}/vessels/ZEBU/calls")}
    port.send("north", CALLS + call("Y", 1, ",,1E,1E,") + call("Z", 2), DELTAS + delta(7, 3))
    port.send("line", plan("40HIGH"), "site,zone\nDEHAM,Europe/Berlin\n", "kind,alias,name\ntype,HC,40HIGH\n")
    port.send(None, plan("20DRY"), "kind,alias,name\nsite,HAMBURG,DEHAM\n")
    port.send("south", CALLS + call("Y", 1, ",,,,N"))
    port.send("line", plan("20DRY"))
    assert port.cases() == []

    arrival = port.send("south", CALLS + call("X", 3) + call("Y", 4) + call("Z", 2, ",,,,Y"))
    told = port.told("south", arrival)
    assert "Call Y is not yours" in told and "north" not in told
    port.send("south", DELTAS + delta(7, 3) + delta(8, 1), CALLS + call("A1", 1))
    port.send("agent", plan("40DRY"), "site,zone\ndeham,Asia/Tokyo\nHamburg,Asia/Tokyo\n",
              "kind,alias,name\nequipment,hc,20DRY\n")
    assert port.repair("retry") == port.repair("discard") == ["not-yours"] * 8
    assert calls() == {"X": ("south", "3", False), "Y": ("north", "1", False), "Z": ("north", "2", False)}
    ott = port.office.get(f"{OCEAN}/otts/P")
    assert (ott["owner"], len(ott["lines"]), port.office.get(OCEAN)["loaded"]) == ("line", 2, 4)
    assert port.office.items(f"{OCEAN}/deltas/7")[0]["origin"]["owner"] == "north"


@pytest.mark.thorough
def test_huge_deltas_crowd_out_no_other_partners(sqlite_hub):
    port = Port(sqlite_hub)
    delta = "{},NLRTMNOR,ALBA,?,?,?,?,{} on Vessel Current,20DRY,2026-03-0{},?,?,KEL,{}\n"
    port.send("north", DELTAS + delta.format(1000, "Empty", 3, 20))
    # Full boxes take up room as well, and cost no time to match.
    port.send("south", DELTAS + "".join(delta.format(n, "Full", 2, 49_999) for n in range(100)))
    assert (port.office.get(OCEAN)["loaded"], port.cases()) == (20, [])


def test_an_operator_gives_records_to_another_partner(hub):
    port = Port(hub)
    call = CALLS + "Z,ZEBU,NLRTMNOR,2026-03-0{}T06:00Z,2026-03-09,,,,,\n"
    port.send("north", MOVES + load("A") + load("B"), coarri(9, "CD", 10), event("E1", "E"), call.format(1),
              coarri(9, "F", 9))
    port.send("south", MOVES + load("A", kind="20DRY") + load("B", cancelled="Y"), coarri(5, "C", 11),
              retraction("E1"), call.format(2), coarri(4, "F", 12, refers="R9", kind="22G1", sender="OTHER"))
    assert port.repair("give") == ["not-yours"] * 6
    given = [("south", "03-03T08:00", kind) for kind in ("20DRY", "40HIGH", "20DRY")]
    assert ([port.load_of(box) for box in port.boxes()], port.cases()) == (given, [])

    port.send("north", MOVES + load("A", cancelled="Y"), call.format(3), coarri(1, "", 13, refers="R9"))
    assert (port.repair("discard"), port.boxes()) == (["not-yours"] * 3, "ACF")
    port.send("south", MOVES + load("A", cancelled="Y"), call.format(4))
    assert (port.boxes(), port.cases()) == ("CF", [])


def test_each_side_is_read_by_its_own_settings(sqlite_hub):
    hub = sqlite_hub
    hub.drop("south.yaml", "extends: moves\nheaders:\n  empty: {column: empty, map: {Y: N, N: Y}}\n")
    port = Port(hub, """
        partners:
          north: {flows: {sea: {encoding: windows-1252, date_order: mdy, operator: NOR}}}
          south: {flows: {sea: {layout: south.yaml, date_order: dmy}}}
    """)
    row = "{},LOAD,{} 09:00,NLRTMNOR,ALBA,,40HIGH,{},KÖL,{}\n"
    port.send("north", (MOVES + row.format("A", "03/02/2026", "Y", "")).encode("cp1252"), event("1", "B"))
    port.send("south", MOVES + row.format("C", "02/03/2026", "N", ""), coarri(9, "D", 10))
    legs = [port.office.items(f"{OCEAN}/containers/{box}")[0] for box in "ABCD"]
    assert [(leg["operator"], leg["origin"]["time"][5:10]) for leg in legs] == [
        ("KÖL", "03-02"), ("NOR", "03-03"), ("KÖL", "03-02"), ("KEL", "03-03")]

    port.send("south", MOVES + row.format("A", "02/03/2026", "N", "").replace("40HIGH", "20DRY"))
    assert port.repair("give") == ["not-yours"] and port.load_of("A") == ("south", "03-02T08:00", "20DRY")
    told = port.told("north", port.send("north", "a,b"))
    assert "agreed header row" in told and "layout" not in told

    hub.configure("sea: {kind: ocean}", top="partners: {north: {flows: {sea: {max_gap: 1d}}}}")
    assert "max_gap" in hub("check", status=2).err


def test_figures_that_no_side_takes_wait_and_leave_in_order(hub):
    def configure(side):
        hub.configure("sea: {kind: ocean, as_of: 2026-04-15, from: {url: in, settle: 0s}}",
                      top=f"partners: {{line: {{flows: {{sea: {{to: out{side}}}}}}}}}")

    def plan(n, status):
        hub.drop(f"in/{n}.csv", PLANS + f"P,KEL,ALBA,NLRTMNOR,SGSINONE,2026-03-03,40HIGH,{n},{n}\n")
        hub.run(status)
    configure("")
    assert "takes" in hub("check", status=2).err
    configure(", takes: {name: ['*_baseline.csv']}")
    plan(1, 1)
    plan(2, 1)
    first, _ = sorted(case["id"] for case in hub.cases())
    hub("hospital", "retry", first)
    hub.run(1)
    assert ([case["code"] for case in hub.cases()], hub.files("out")) == (["no-receiver"] * 2, {})

    configure(", takes: all")
    hub("hospital", "retry", first)
    hub.run(1)
    plan(3, 0)
    assert [rows(file)[0]["approved"] for file in hub.files("out").values()] == ["1", "2", "3"]
    delivered = hub.sql("SELECT name FROM deliveries ORDER BY id")
    assert delivered == sorted(delivered)

"""Proof of delivery: loads from the office, devices' messages, locks, results and conflicts."""
import hashlib
import json
import re
from xml.etree import ElementTree

import pytest

from depots import Depot, job_stamp, small
from devices import EPOD, SITE, Device, meaning, nak_of, sample_load
from hubs import PASSWORD
from servers import wait_for
from support import crossdock

STAMP = r"\d{4}-\d\d-\d\dT[\d:]{8}\.\d{6}Z"


@pytest.fixture
def depot(hub):
    return Depot(hub)


def test_the_sample_conversation(hub, depot):
    hub.user("driver1", "driver")
    device, load = Device(depot.node, "driver1", PASSWORD), sample_load()
    depot.put("L100", load)
    ours = {"example-password": PASSWORD}

    def play(number):
        request, = EPOD.glob(f"{number:02}-*-request.xml")
        expected = request.with_name(request.name.replace("request", "response")).read_text()
        answer = device.post(re.sub(f"example-[\\w-]+|{STAMP}", lambda m: ours.get(m[0], m[0]), request.read_text()))
        # What the hub chooses is learnt where it first stands, and must be the same wherever it stands again.
        for path in ["TOKEN", "EPOD_LOAD/EPL_LAST_CHANGED", "EPOD_JOB/EPL_LAST_CHANGED"]:
            if sample := ElementTree.fromstring(expected).findtext(path):
                ours.setdefault(sample, answer.findtext(path))
        expected = re.sub(f"example-[\\w-]+|{STAMP}", lambda m: ours[m[0]], expected)
        assert meaning(answer) == meaning(ElementTree.fromstring(expected)), number

    for number in range(1, 5):
        play(number)
    load["jobs"][0]["containers"][0]["products"][1]["quantity"] = 8
    depot.put("L100", load)
    play(5)
    load["jobs"][0]["containers"][1]["description"] = "Chilled box, keep upright"
    del load["jobs"][1]
    depot.put("L100", load)
    for number in (6, 7, 8, 8):
        play(number)
    assert depot.statuses("L100") == {"J1001": "C", "J1003": "P"}
    depot.put("L100", {**load, "driver": "driver2"})
    play(9)

    sent, = wait_for(lambda: [json.loads(body) for name, body in hub.files("out").items() if name.endswith(".json")])
    sample = json.loads((EPOD / "result.json").read_text())
    assert re.fullmatch(STAMP, sent["received"])
    assert sent == {**sample, "plan_stamp": ours[sample["plan_stamp"]], "received": sent["received"]}
    assert "driver1 reports the job J1001 as complete" in hub("find", "J1001").out
    assert PASSWORD not in depot.node.log.read_text()


def test_a_sheet_and_json_give_one_load_and_sending_it_again_stamps_nothing(depot):
    device, load = depot.device(), sample_load()
    depot.sheet((EPOD / "load.csv").read_text())
    stamp = device.stamp("L100")
    assert depot.get("L100") == {**load, "jobs": [{**job, "status": "P"} for job in load["jobs"]]}
    assert depot.put("L100", b"\xef\xbb\xbf" + json.dumps(load).encode())["note"] == "Nothing in the load changed"
    load["jobs"][0]["containers"].reverse()
    load["jobs"].reverse()
    load["jobs"][2]["products"][0]["quantity"] = "3.0"
    assert depot.put("L100", load)["note"] == "Nothing in the load changed"
    depot.put("L100", depot.get("L100"))
    assert device.stamp("L100") == stamp and len(device.update("L100", stamp)) == 1


def test_a_locked_job_refuses_every_change_to_it_and_no_other(hub, depot):
    device, load = depot.device(), sample_load()
    depot.put("L100", load)
    before = job_stamp(device.update("L100"), "J1001")
    assert nak_of(device.lock("L100", "J1001")) is None
    assert job_stamp(device.update("L100"), "J1001") == before

    changed = sample_load()
    changed["jobs"][0]["containers"][0]["products"][0]["quantity"] = 1
    for name, wrong in [("L100", changed), ("L100", {**load, "jobs": load["jobs"][1:]}),
                        ("L100", {**load, "driver": "driver2"}), ("L200", {**load, "jobs": load["jobs"][:1]})]:
        assert "driver1 is working on it" in depot.put(name, wrong, 409)["error"]
    depot.office("DELETE", "flows/pod/loads/L100", status=409)
    depot.office("GET", "flows/pod/loads/L200", status=404)
    depot.put("L100", {**load, "vehicle": "VAN-08", "jobs": load["jobs"][:2]})

    depot.sheet((EPOD / "load.csv").read_text().replace(",12,", ",1,"))
    case, = hub.cases()
    assert case["code"] == "job-locked" and depot.get("L100")["vehicle"] == "VAN-07"
    depot.post("jobs/J1001/release")
    wait_for(lambda: depot.get("L100")["jobs"][0]["containers"] == changed["jobs"][0]["containers"])
    assert depot.office.items("audit")[0]["action"] == "released the job J1001, which was in progress with driver1"


def test_a_repaired_sheet_undoes_no_later_change(hub, depot):
    head = "load_id,driver,job_id,type\n"
    depot.sheet(f"{head}L1,driver1,A,Q\nL1,driver1,B,D\nL2,driver1,C,Q\n")
    depot.put("L3", small("B"))
    depot.put("L2", small("D"))
    case, = hub.cases()
    hub("hospital", "edit", case["id"], "--file", hub.drop("edit.csv", f"{head}L1,driver1,A,D\nL1,driver1,B,D\n"))
    wait_for(lambda: not hub.counts("pod").get("waiting"))
    assert [list(depot.statuses(name)) for name in ("L1", "L2", "L3")] == [["A"], ["D"], ["B"]]


@pytest.mark.parametrize("stray, code, loaded", [
    (",,A,D,2", "required", ["L2", "L3"]), (",ANN,N,D,", "required", ["L2", "L3"]),
    (",cy,N,D,", "required", ["L1", "L2", "L3"]),
    (",bo,N,D,", "row-without-load", []), (",,N,D,", "row-without-load", []),
    (",,A,D,2\n" * 101, "row-without-load", [])], ids=["job", "driver", "alone", "two", "any", "many"])
def test_a_row_without_its_load_takes_along_only_what_may_lack_it(hub, depot, stray, code, loaded):
    depot.sheet(f"load_id,driver,job_id,type,line\nL2,bo,B,D,\n{stray}\nL3,bo,C,D,\nL1,,A,D,1\nL1,ann,Z,D,\n")
    assert [case["code"] for case in hub.cases()] == [code]
    assert [load["id"] for load in depot.office.items("flows/pod/loads", date="")] == loaded


def test_mending_a_row_without_its_load_leaves_no_load_short(hub, depot):
    head = "load_id,driver,job_id,type\n"
    depot.sheet(f"{head}L1,ann,A,D\n,ann,B,D\nL2,bo,C,D\n,ob,D,D\n")
    for case, rows in zip(sorted(hub.cases(), key=lambda case: case["id"]), ["L1,ann,A,D\nL1,ann,B,D", "L2,bo,D,D"]):
        hub("hospital", "edit", case["id"], "--file", hub.drop("edit.csv", head + rows))
    wait_for(lambda: [case["code"] for case in hub.cases()] == ["repeated-record"])
    assert [list(depot.statuses(name)) for name in ("L1", "L2")] == [["A", "B"], ["C"]]


@pytest.mark.parametrize("ours, theirs", [
    (", required: true", ""), ("[D, C, S]", "[DEL, COL]"), (", values: [D, C, S]", ""), (", type: number", "")])
def test_a_layout_must_check_what_the_flow_relies_on(hub, ours, theirs):
    layout = hub("layout", "show", "loads").out
    hub.configure(f"pod: {{kind: epod, site: {SITE}, layout: theirs.yaml}}")
    hub.drop("theirs.yaml", layout.replace("type: number", "type: whole").replace("width: 130", "type: code"))
    hub("check")
    hub.drop("theirs.yaml", layout.replace(ours, theirs))
    assert "layout show loads" in hub("check", status=2).err


def test_a_layout_may_give_two_products_a_row(hub):
    second = "    - ROW: {job_id: job_id, line: other}\n"
    hub.drop("theirs.yaml", crossdock("layout", "show", "loads").out + second)
    depot = Depot(hub, ", layout: theirs.yaml")
    depot.sheet("load_id,driver,job_id,type,line,other\nL1,ann,A,D,1,2\n")
    assert depot.get("L1")["jobs"][0]["products"] == [{"line": 1}, {"line": 2}]


def test_a_note_or_a_row_that_is_cut_off_is_no_load(hub, depot):
    depot.sheet("load_id,driver,job_id,type\nL1,driver1,,\nEnd of report\nL2,driver1,A,D\nL2,dri")
    assert {case["code"] for case in hub.cases()} == {"short-row", "rows-disagree"}
    assert [load["id"] for load in depot.office.items("flows/pod/loads", date="")] == ["L1"]


def test_a_load_as_it_is_read_can_be_sent_back(depot):
    quantities = ["0.00001", "0.0000000000001", "0.1", "1234567.1234567", "999999999999999"]
    products = [{"line": line, "quantity": quantity} for line, quantity in enumerate(quantities)]
    depot.put("L1", {"jobs": [{"id": "A", "type": "D", "products": products},
                              {"id": "B", "type": "D", "containers": [{"id": "0" * 15, "description": "Loose"}]}]})
    assert depot.put("L1", depot.get("L1"))["note"] == "Nothing in the load changed"


def test_no_plan_changes_a_status_and_a_moved_job_is_sent_in_full(depot):
    device = depot.device()
    depot.put("L2", small("C"))
    depot.put("L1", small("A", "B"))
    stamps = {name: device.stamp(name) for name in ("L1", "L2")}
    depot.put("L2", small("C", "A"))
    assert [job.text for job in device.update("L1", stamps["L1"]).iter("EPL_JOB_ID")] == ["B"]
    moved, stub = device.update("L2", stamps["L2"]).iter("EPOD_JOB")
    assert (moved.findtext("EPL_JOB_TYPE"), stub.find("EPL_JOB_TYPE")) == ("D", None)

    depot.office("DELETE", "flows/pod/loads/L2")
    assert [child.tag for child in device.update("L2", stamps["L2"]).find("EPOD_LOAD")] == ["EPL_LOAD_ID"]
    depot.put("L2", small("A"))
    depot.post("jobs/A/status", {"status": "X"})
    depot.put("L2", small())
    depot.put("L2", small("A"))
    assert depot.statuses("L2") == {"A": "X"} and device.loads() == ["L1"]
    depot.post("jobs/A/status", {"status": "I"}, 400)
    device.lock("L1", "B")
    depot.post("loads/L1/release")
    assert "driver" not in depot.get("L1") and depot.statuses("L1") == {"B": "P"} and device.loads() == []
    depot.post("loads/L1/status", {"status": "C"})
    assert depot.statuses("L1") == {"B": "C"}


def test_a_cursor_that_is_unreadable_or_ahead_and_a_restore_get_everything(hub, depot):
    device = depot.device()
    depot.put("L1", small("A"))
    stamp = device.stamp("L1")
    for cursor in ("", "yesterday", "2999-01-01T00:00:00.000000Z"):
        assert device.update("L1", cursor).findtext(".//EPL_JOB_TYPE") == "D"
    hub("backup", "copy.db")
    depot.node.stop()
    hub("restore", "copy.db")
    assert Device(hub.serve(), device.user, device.password).update("L1", stamp).findtext(".//EPL_JOB_TYPE") == "D"


def test_proof_is_kept_whatever_became_of_the_job(hub, depot):
    device = depot.device()
    depot.put("L1", small("CHANGED", "CANCELLED", "REMOVED", "MOVED"))
    stamp = job_stamp(device.update("L1"), "CHANGED")
    depot.put("L2", small("MOVED"))
    depot.put("L1", {"driver": "driver1", "jobs": [{"id": "CHANGED", "type": "C"}, {"id": "CANCELLED", "type": "D"}]})
    depot.post("jobs/CANCELLED/status", {"status": "X"})
    for job in ("CHANGED", "CANCELLED", "REMOVED", "MOVED", "UNKNOWN"):
        assert nak_of(device.result("L1", job, stamp)) is None
    assert depot.statuses("L1") == {"CANCELLED": "X", "CHANGED": "C"} and depot.statuses("L2") == {"MOVED": "P"}

    conflicts = {one["job"]: one["id"] for one in depot.office.items("flows/pod/results", conflicts="true", limit=2)}
    assert len(conflicts) == len(hub.alerts()) == 5
    assert depot.office.get(f"flows/pod/results/{conflicts['MOVED']}")["now"]["load"] == "L2"
    depot.post(f"results/{conflicts['MOVED']}/settle", {"apply": True})
    depot.post(f"results/{conflicts['MOVED']}/settle", {"apply": False}, 400)
    depot.post(f"results/{conflicts['CANCELLED']}/settle", {"apply": False})
    depot.post(f"results/{conflicts['UNKNOWN']}/settle", {"apply": True}, 400)
    assert depot.statuses("L2") == {"MOVED": "C"} and depot.statuses("L1")["CANCELLED"] == "X"
    assert len(hub.alerts()) == 3 and len(depot.office.items("flows/pod/results")) == 5


def test_photos_go_first_under_their_digests(depot):
    device, photo = depot.device(), b"\xff\xd8" + bytes(range(256)) * 6000
    digest = hashlib.sha256(photo).hexdigest()
    assert [device.put_photo(digest, sent) for sent in (photo[:-1], photo, photo)] == [400, 200, 200]
    device.result("L1", "A", "", markup=f"<PHOTOS><PHOTO>{digest}</PHOTO><PHOTO>{'0' * 64}</PHOTO></PHOTOS>")
    path = f"flows/pod/results/{depot.office.items('flows/pod/results', job='A')[0]['id']}"
    assert depot.office.get(f"{path}/photos/{digest}") == photo
    assert depot.office.get(path)["missing_photos"] == ["0" * 64]


def test_the_office_sees_what_the_phone_has_and_is_told_of_an_old_lock(hub):
    depot = Depot(hub, ", old_lock: 0s")
    device = depot.device()
    depot.put("L1", {**small("A"), "date": "2027-01-12"})
    first, = depot.office.items("flows/pod/loads", date="2027-01-12")
    assert not first["phone_has_latest"] and not first["last_contact"]
    device.update("L1", device.stamp("L1"))
    wait_for(lambda: depot.get("L1", detail="true")["phone_has_latest"])
    device.lock("L1", "A")
    assert "driver1 has had the job A" in wait_for(hub.alerts)[0]
    board, = depot.office.items("flows/pod/loads")
    assert board["phone_has_latest"] and board["locks"][0]["holder"] == "driver1"

    version = {"If-Match": f'"{first["version"]}"'}
    assert [depot.office.request("PUT", "flows/pod/loads/L1", small("A", job), version).status
            for job in "BC"] == [200, 412]
    assert not depot.get("L1", detail="true")["phone_has_latest"]
    device.result("L1", "A", job_stamp(device.update("L1"), "A"))
    assert hub.alerts() == []


def test_a_day_is_counted_and_each_count_has_its_loads(depot):
    day, device = "2027-01-12", depot.device()
    for name, date, driver in [("A", day, "driver1"), ("B", day, "driver2"), ("C", day, ""), ("D", "2027-01-11", ""),
                               ("E", "", ""), ("F", "2027-01-13", "")]:
        depot.put(name, {**small(f"{name}1", f"{name}2", driver=driver), "date": date})
    device.lock("A", "A1")
    device.result("A", "A2", "")
    depot.post("jobs/B1/status", {"status": "X"})
    device.update("A", device.stamp("A"))
    wait_for(lambda: depot.get("A", detail="true")["phone_has_latest"])
    assert depot.office.get(f"flows/pod/days/{day}") == {
        "loads": 3, "jobs": {"P": 3, "I": 1, "C": 1, "X": 1}, "unassigned": 1, "behind": 1, "left_open": 2,
        "conflicts": 1, "short": 0, "unknown_driver": 1, "undated": 1, "cases": 0}

    def loads(**arguments):
        return "".join(load["id"] for load in depot.office.items("flows/pod/loads", limit=1, **arguments))
    assert [loads(date=day, only=only) for only in [*"PICX", "unassigned", "behind", "unknown_driver"]] == \
        ["BC", *"AABCBB"]
    assert (loads(date=day), loads(before=day), loads()) == ("ABC", "DE", "ABCDEF")
    depot.office("GET", "flows/pod/loads", status=400, date=day, only="late")


def test_a_move_is_refused_if_the_job_has_changed_since_it_was_read(depot):
    def move(version, status):
        depot.office("PUT", "flows/pod/loads/B", small("J"), status, **{"from": "A", "from_version": version})
        return depot.office.get("flows/pod/jobs/J")["load"]
    depot.put("A", small("J"))
    read = depot.get("A", detail="true")["version"]
    depot.put("A", {"jobs": [{"id": "J", "type": "C"}]})
    assert move(read, 412) == "A"
    assert move(depot.get("A", detail="true")["version"], 200) == "B"


def test_a_driver_has_only_its_own_loads_and_a_guesser_slows_nobody_else(hub, depot):
    for name in ("ana", "ben"):
        hub.user(name, "driver")
    depot.put("L1", small("A", driver="ana"))
    ana, ben = Device(depot.node, "ana", PASSWORD), Device(depot.node, "ben", PASSWORD).sign_on()
    assert [nak_of(answer) for answer in (ben.update("L1"), ben.update("L2"), ben.lock("L1", "A"))] == ["NOT_FOUND"] * 3
    for stranger in [("ana", ben.password), ("ana", ""), ("office", depot.office.headers["Authorization"][7:]),
                     ("ben", ben.password, "ELSEWHERE")]:
        assert nak_of(Device(depot.node, *stranger).update("L1")) == "AUTH"
    guesses = [Device(depot.node, "ben", "guess").update("L1").findtext("ERROR") for _ in range(6)]
    assert "wrong" in guesses[4] and "too many" in guesses[5]
    assert ana.loads() == ana.loads() == ["L1"] and nak_of(ben.ask("LOAD_LIST_REQUEST")) is None

    code = depot.post("drivers/ana/code")
    phone = Device(depot.node, code["user"], code["token"], code["site"]).sign_on()
    assert phone.loads() == ["L1"]
    assert [one["name"] for one in depot.office.items("flows/pod/drivers")] == ["ana", "ben"]
    hub("user", "passwd", "ana", "--password-stdin", stdin=b"another one")
    assert nak_of(ana.update("L1")) == nak_of(phone.update("L1")) == "AUTH"


def test_a_load_may_spell_its_driver_in_another_case(hub, depot):
    hub.user("José", "driver")
    depot.sheet("load_id,driver,job_id,type\nL1,JOSE\u0301,A,D\nL1,josé,B,D\n")
    code = depot.post("drivers/JOS%C3%89/code")
    device = Device(depot.node, code["user"], code["token"])
    assert code["user"] == "José" and device.loads() == ["L1"] and nak_of(device.lock("L1", "A")) is None
    depot.put("L1", small("A", "B", driver="josé"))
    device.update("L1", device.stamp("L1"))
    wait_for(lambda: depot.get("L1", detail="true")["phone_has_latest"])
    depot.post("loads/L1/release")
    assert device.loads() == [] and nak_of(device.update("L1")) is None


def test_the_app_has_one_address(depot):
    assert depot.office.request("GET", "/driver").getheader("Location") == "driver/"
    assert depot.office.request("GET", "/driver/").getheader("Location") is None


def test_a_bad_message_gets_a_nak(depot):
    device = depot.device()
    for body in [b"", b"{}", b"<A>", b"\xff\xfe<", b"<!DOCTYPE a [<!ENTITY b 'c'>]><a/>", b"<a>" * 100 + b"</a>" * 100,
                 b"<PING_REQUEST ID='7'/>"]:
        answer = device.post(body)
        assert (answer.tag, nak_of(answer)) == ("ERROR_RESPONSE", "BAD_REQUEST")
    for answer in [device.update(""), device.lock("L1", ""), device.result("L1", "A", "", "I"),
                   device.result("L1", "A", "", SIGNATURE="<svg/>"),
                   device.result("L1", "A", "", markup="<ITEMS><ITEM><QUANTITY>-1</QUANTITY></ITEM></ITEMS>"),
                   device.result("L1", "A", "", markup="<POSITION><LATITUDE>nan</LATITUDE></POSITION>")]:
        assert nak_of(answer) == "BAD_REQUEST"
    assert device.client.request("POST", "/epod", b" " * (2 << 20)).status == 413
    assert depot.office.items("flows/pod/results") == []


@pytest.mark.parametrize("job, code, field", [
    ({"type": "D"}, "required", "jobs[1].id"),
    ({"id": "A", "type": "D"}, "repeated-record", "jobs[1]"),
    ({"id": "B", "type": "S", "products": [{"line": 1}]}, "wrong-for-type", "jobs[1].products[0]"),
    ({"id": "B", "type": "D", "products": [{"line": 1, "quantiy": 2}]}, "unknown-member", "jobs[1].products[0]"),
    ({"id": "B", "type": "D", "name": "a\ufffe"}, "control-character", "jobs[1].name"),
    ({"id": "B", "type": "D", "containers": {}}, "bad-json", "jobs[1].containers")])
def test_a_bad_load_is_refused_with_its_place(depot, job, code, field):
    problem, = depot.put("L1", {"jobs": [{"id": "A", "type": "D"}, job]}, 422)["problems"]
    assert (problem["code"], problem["field"]) == (code, field)


def test_text_stays_text_and_no_two_flows_share_a_site(hub, depot):
    text = "<b>&amp;\"'\r\n]]> 東京"
    depot.put("L%2F1", {"driver": "driver1", "jobs": [{"id": "A", "type": "d", "address": text, "window": "9-12"}]})
    job = depot.device().update("L/1").find(".//EPOD_JOB")
    assert (job.findtext("EPL_ADDRESS"), job.findtext("EPL_WINDOW"), job.find("EPL_PHONE")) == (text, "9-12", None)
    depot.put("L1", {"jobs": [{"id": "B", "type": "D", "name": "a\x01"}]}, 422)
    hub.configure(f"a: {{kind: epod, site: {SITE}}}\nb: {{kind: epod, site: {SITE.lower()}}}")
    assert "has this site already" in hub("check", status=2).err

"""Jobs that have ended, ids that come again on other days, and which attempt a device means."""
import json

import pytest

from depots import MON, TUE, WED, Depot, finish, job_stamp, rows, small
from devices import nak_of
from servers import wait_for

only_sqlite = pytest.mark.parametrize("new_hub", ["sqlite"], indirect=True)


def on_phone(device, load):
    return {job.findtext("EPL_JOB_ID"): tuple(job.findtext(name) for name in ("EPL_STATUS", "ATTEMPT", "FAILED"))
            for job in device.update(load).iter("EPOD_JOB")}


@only_sqlite
def test_an_ended_job_stays_and_its_id_is_a_new_attempt_a_new_job_or_a_case(hub):
    depot = Depot(hub)
    device = depot.device()
    monday = [f"L1,driver1,{MON},{job},Shop {job}" for job in "ABCD"]
    depot.sheet(rows(*monday))
    depot.edit("L1", lambda load: load["jobs"][0].update(phone="0123"))
    for job, outcome in zip("ABC", "XCC"):
        finish(device, "L1", job, outcome)
    depot.post("jobs/D/status", {"status": "X"})
    assert [on_phone(device, "L1")[job] for job in "AD"] == [("X", None, "Y"), ("X", None, None)]
    depot.sheet(rows(f"L1,driver1,{MON},E"))
    depot.office("DELETE", "flows/pod/loads/L1")
    ended = {"L1": {"A": "X", "B": "C", "C": "C", "D": "X"}}
    assert depot.day(MON) == ended

    tuesday = rows(f"L2,driver1,{TUE},A,Shop A", f"L2,driver1,{TUE},B,Another", f"L2,driver1,{TUE},C,SHOP  C.")
    depot.sheet(tuesday)
    assert on_phone(device, "L2") == {"A": ("P", "2", None), "B": ("P", "2", None)}
    assert depot.get("L2", detail="true")["new_attempts"] == ["A"] and depot.job("A")["job"]["phone"] == "0123"
    assert depot.codes() == {"L2, job C": "already-delivered"}
    depot.sheet(rows(*monday))
    assert (depot.day(MON), depot.day(TUE)) == (ended, {"L2": {"A": "P", "B": "P"}})
    assert (depot.job("A")["load"], depot.job("A", attempt=1)["failed"]) == ("L2", True)
    depot.office("POST", "flows/pod/jobs/A/release", status=400, attempt=1)

    assert depot.office("POST", "cases/retry", {"flow": "pod", "code": "already-delivered"})["count"] == 0
    depot.sheet(tuesday)
    warning, = depot.put("L3", {"date": TUE, "jobs": [{"id": "C", "type": "D", "name": "Shop C"}]})["problems"]
    assert (warning["code"], warning["severity"], depot.statuses("L3")) == ("already-delivered", "warning", {})
    depot.repair("L2, job C")
    assert depot.statuses("L2")["C"] == "P" and depot.day(MON) == ended

    depot.post("jobs/B/status", {"status": "X"})
    depot.sheet(rows(f"L0,driver1,{MON},B,Another"))
    assert depot.codes() == {"L0, job B": "job-ended"}
    depot.repair("L0, job B", "discard")
    depot.sheet(rows(f"L0,driver1,{MON},B,Another"))
    assert depot.codes() == {}


@only_sqlite
def test_a_load_id_that_comes_again_leaves_the_earlier_day_as_it_ended(hub):
    depot = Depot(hub)
    device = depot.device()
    monday = rows(f"V,driver1,{MON},A,,,,Van 1", f"V,driver1,{MON},B")
    depot.sheet(monday)
    finish(device, "V", "A")
    depot.sheet(monday.replace(MON, WED))
    depot.sheet(monday)
    assert (depot.day(MON), depot.day(WED), depot.codes()) == ({"V": {"A": "C", "B": "P"}}, {}, {})

    depot.edit("V", lambda load: load.update(vehicle="Hired"))
    depot.sheet(rows(f"V,driver1,{TUE},C,,,,Van 1"))
    assert (depot.day(MON), depot.day(TUE)) == ({"V": {"A": "C"}}, {"V": {"C": "P"}})
    assert [depot.get("V", date=day)["vehicle"] for day in (MON, TUE)] == ["Hired", "Van 1"]
    assert depot.office.get(f"flows/pod/days/{MON}")["jobs"]["C"] == 1 and list(on_phone(device, "V")) == ["C"]
    assert f"still open on {MON}: B." in depot.alerts()["dropped V"]

    depot.sheet(rows(f"V,driver1,{MON},A"))
    depot.sheet(monday)
    assert (depot.day(TUE), depot.codes()) == ({"V": {"C": "P"}}, {"V": "earlier-day"})
    finish(device, "V", "C")
    assert depot.alerts() == {}


@only_sqlite
def test_daily_ids_are_new_each_day_whatever_became_of_the_last(hub):
    depot = Depot(hub, ", job_ids: daily")
    device = depot.device()
    days = [rows(*(f"L{n},driver1,{day},{job},Shop" for job in "12")) for n, day in enumerate((MON, TUE))]
    depot.sheet(days[0])
    finish(device, "L0", "1")
    for sheet in days[1], *days:
        depot.sheet(sheet)
    finish(device, "L0", "2")
    assert (depot.day(MON), depot.day(TUE)) == ({"L0": {"1": "C", "2": "C"}}, {"L1": {"1": "P", "2": "P"}})
    assert depot.codes() == depot.alerts() == {} and depot.get("L1", detail="true")["new_attempts"] == []


def test_a_lock_or_a_result_is_for_the_attempt_that_the_device_had(hub):
    depot = Depot(hub)
    device = depot.device()
    depot.put("V", {**small("A", "B"), "date": MON})
    monday = device.update("V")
    depot.post("loads/V/status", {"status": "X"})
    depot.put("V", {**small("A", "B"), "date": TUE})

    assert nak_of(device.lock("V", "A", update="N")) == "NOT_FOUND"
    assert nak_of(device.ask("JOB_LOCK_REQUEST", LOAD_ID="V", JOB_ID="A", ATTEMPT="1")) == "NOT_FOUND"
    assert device.lock("V", "B").findtext("EPOD_JOB/ATTEMPT") == "2"
    device.result("V", "A", job_stamp(monday, "A"))
    device.result("V", "B", "", "U", ATTEMPT="1")
    assert depot.statuses("V") == {"A": "P", "B": "I"}
    conflict, = depot.office.items("flows/pod/results", conflicts="true")
    depot.post(f"results/{conflict['id']}/settle", {"apply": True})
    assert depot.day(MON) == {"V": {"A": "C", "B": "X"}}

    finish(device, "V", "B", "U", SIGNED_BY="Half done")
    finish(device, "V", "B", "X", REASON="The office removed the job before the driver had finished. Half off")
    finish(device, "V", "A")
    assert depot.statuses("V") == {"A": "C", "B": "P"}
    unfinished = depot.office.items("flows/pod/results", job="B")
    assert [(one["outcome"], one["conflict"]) for one in unfinished] == [("U", None)] * 3
    assert depot.office.get(f"flows/pod/results/{unfinished[0]['id']}")["proof"]["reason"] == "Half off"
    depot.office("GET", f"flows/pod/results/{unfinished[0]['id']}/pdf", status=404)
    wait_for(lambda: len(hub.files("out")) == 4)
    sent = [json.loads(body) for name, body in hub.files("out").items() if name.endswith(".json")]
    assert [(proof["job"], proof.get("attempt")) for proof in sent] == [("A", None), ("A", 2)]


@only_sqlite
def test_a_load_that_holds_two_attempts_shows_the_later(hub):
    depot = Depot(hub)
    device = depot.device()
    depot.put("L1", small("A", "B"))
    finish(device, "L1", "A", "X")
    depot.put("L2", small("A"))
    depot.put("L1", {"driver": "driver1", "jobs": [*depot.get("L2")["jobs"], {"id": "B", "type": "D"}]})
    assert on_phone(device, "L1")["A"] == ("P", "2", None) and depot.statuses("L2") == {}
    cursor = device.stamp("L1")
    depot.put("L2", small("A"))
    job = device.update("L1", cursor).find(".//EPOD_JOB[EPL_JOB_ID='A']")
    assert (job.findtext("EPL_JOB_TYPE"), job.findtext("FAILED")) == ("D", "Y")


@only_sqlite
def test_a_sheet_takes_an_open_job_from_an_earlier_day_under_an_alert_and_needs_no_date_to_reuse_an_id(hub):
    depot = Depot(hub)
    for load, day, alerts in [("L1", MON, []), ("L2", TUE, ["taken A"]), ("L1", MON, [])]:
        depot.sheet(rows(f"{load},driver1,{day},A"))
        assert (depot.job("A")["load"], list(depot.alerts())) == (load, alerts)

    for consignee, status in [("Inn,1 Quay", "P"), ("Inn,2 Quay", "C"), ("Mill,3 Lane", "P")]:
        depot.sheet(f"load_id,driver,job_id,type,name,address\nV,driver1,B,D,{consignee}\n")
        assert depot.statuses("V") == {"B": status}
        depot.post("jobs/B/status", {"status": "C"})

    depot.sheet(f"load_id,driver,date,job_id,type,name,address\nW,ana,{MON},7,D,Inn,1 Quay\n")
    depot.edit("W", lambda load: load["jobs"][0].update(instructions="Key under the mat"))
    depot.sheet(f"load_id,driver,date,job_id,type,name,address\nW,ana,{TUE},7,D,Mill,3 Lane\n")
    assert "instructions" not in depot.job("7")["job"] and f"{MON}: 7 for Inn." in depot.alerts()["dropped W"]

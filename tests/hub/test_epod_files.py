"""What a file does to a load that a dispatcher has edited, or that a driver is working on."""
import pytest

from client import Client
from depots import MON, Depot, finish, rows, small

pytestmark = pytest.mark.parametrize("new_hub", ["sqlite"], indirect=True)


@pytest.fixture
def depot(hub):
    return Depot(hub)


def goods(depot, job):
    return [(one["code"], one["quantity"]) for one in depot.job(job)["job"]["products"]]


def warnings(depot, arrival):
    return [problem["code"] for one in depot.messages("done", arrival=arrival)
            for problem in depot.office.get(f"cases/{one['id']}")["problems"]]


def test_rows_give_the_order_and_the_lines_and_a_file_changes_only_what_is_new(depot):
    def export(*products):
        return depot.sheet(rows(*(f"L1,ana,{MON},Z,Inn,{product}" for product in products), f"L1,ana,{MON},A"))

    def correct(load):
        load["driver"] = "ben"
        load["jobs"][0]["products"][0]["quantity"] = 3
        load["jobs"][0]["products"].append({"line": 9, "code": "ICE", "quantity": 1})
        load["jobs"].append({"id": "EXTRA", "type": "C", "sequence": 3})
    export("KEG,5", "CRATE,5")
    assert list(depot.statuses("L1")) == ["Z", "A"]
    depot.edit("L1", correct)
    assert warnings(depot, export("KEG,5", "CRATE,6")) == []
    assert goods(depot, "Z") == [("KEG", 3), ("CRATE", 6), ("ICE", 1)]
    assert (depot.get("L1")["driver"], list(depot.statuses("L1"))) == ("ben", ["Z", "A", "EXTRA"])
    assert set(warnings(depot, export("CRATE,5"))) == {"edit-replaced"}
    assert goods(depot, "Z") == [("CRATE", 5), ("ICE", 1)]

    export("KEG,5", "CRATE,5", "TEA,1")
    depot.edit("L1", lambda load: load["jobs"][0].update(products=[
        {"line": 1, "code": "KEG", "quantity": 5}, {"line": 2, "code": "CRATE", "quantity": 3},
        {"line": 4, "code": "ICE", "quantity": 1}]))
    for said, wanted in [(("NEW,1", "KEG,5", "CRATE,5", "TEA,1"), [("NEW", 1), ("KEG", 5), ("CRATE", 3), ("ICE", 1)]),
                         (("CRATE,5", "TEA,1"), [("CRATE", 3), ("ICE", 1)]),
                         (("ICE,1", "CRATE,5", "TEA,1"), [("ICE", 1), ("CRATE", 3)])]:
        assert (warnings(depot, export(*said)), goods(depot, "Z")) == ([], wanted)

    depot.post("jobs/Z/status", {"status": "C"})
    assert warnings(depot, export("ICE,1", "CRATE,5", "TEA,1")) == []
    assert warnings(depot, export("ICE,8", "CRATE,5", "TEA,1")) == ["job-ended"]


def test_what_an_operator_removed_comes_back_only_with_other_data_and_under_an_alert(hub, depot):
    def export(name):
        depot.sheet(rows(f"L1,ana,{MON},A,{name}", f"L1,ana,{MON},B", f"L1,ana,{MON},C"))
    export("Inn")
    depot.edit("L1", lambda load: load.update(jobs=load["jobs"][2:]))
    export("Inn")
    assert (list(depot.statuses("L1")), depot.alerts()) == (["C"], {})
    export("Mill")
    assert (list(depot.statuses("L1")), list(depot.alerts())) == (["A", "C"], ["job-back A"])
    depot.office("DELETE", "flows/pod/loads/L1")
    export("Mill")
    assert depot.day(MON) == depot.alerts() == {}
    export("Inn")
    assert (list(depot.statuses("L1")), list(depot.alerts())) == (["A", "C"], ["load-back L1"])
    depot.post("loads/L1/release")
    export("Inn")
    assert "driver" not in depot.get("L1")

    partner = Client(depot.node, hub.token("erp", "partner", "--flow", "pod"))
    partner("PUT", "flows/pod/loads/L2", small("D"))
    depot.edit("L2", lambda load: load.update(driver="ben"))
    partner("PUT", "flows/pod/loads/L2", small("D", "E"))
    assert (depot.get("L2")["driver"], list(depot.statuses("L2"))) == ("ben", ["D", "E"])
    partner("PUT", "flows/pod/loads/L2", {"only": "D"}, 400)


def test_old_data_undoes_nothing_and_an_edit_discards_no_case(hub, depot):
    old, new = (rows(f"L1,ana,{MON},A,{name}") for name in ("Inn", "Mill"))
    first = depot.drop(old)
    depot.drop(new)
    left, = depot.messages("filtered", arrival=depot.replay(first))
    assert "left alone" in left["note"]
    depot.drop(old, hours_old=2)
    assert (depot.codes(), depot.job("A")["job"]["name"]) == ({"L1": "older-file"}, "Mill")
    depot.repair("L1")
    assert (depot.codes(), depot.job("A")["job"]["name"]) == ({}, "Inn")

    mended = rows(f"L1,cy,{MON},A,Quay", f"L1,cy,{MON},B,,KEG,2")
    repaired = depot.sheet(mended.replace("KEG,2", "KEG,two"))
    depot.edit("L1", lambda load: (load.update(driver="ben"), load["jobs"][0].update(name="Park")))
    case, = depot.get("L1", detail="true")["cases"]
    depot.office("PUT", f"cases/{case['id']}/body", mended)
    depot.rest()
    assert (depot.get("L1")["driver"], depot.job("A")["job"]["name"]) == ("ben", "Park")
    assert goods(depot, "B") == [("KEG", 2)]
    assert "its driver, vehicle and date, the job A" in depot.messages("done", arrival=repaired)[0]["note"]


def test_only_the_change_to_a_locked_job_waits(depot):
    def export(name, driver="driver1"):
        depot.sheet(rows(f"L1,{driver},{MON},URGENT", f"L1,{driver},{MON},A,{name}"))
    device = depot.device()
    depot.sheet(rows(f"L1,driver1,{MON},A,Inn"))
    device.lock("L1", "A")
    export("Inn")
    assert (depot.codes(), list(depot.statuses("L1"))) == ({}, ["URGENT", "A"])
    export("Mill")
    depot.edit("L1", lambda load: load.update(vehicle="V2"))
    export("Mill")
    assert (depot.codes(), depot.job("A")["job"]["name"]) == ({"L1, job A": "job-locked"}, "Inn")
    depot.post("jobs/A/release")
    depot.rest()
    assert (depot.codes(), depot.job("A")["job"]["name"]) == ({}, "Mill")

    device.lock("L1", "A")
    export("Quay", "ben")
    assert set(depot.codes()) == {"L1, job A", "L1, driver"} and device.loads() == ["L1"]
    finish(device, "L1", "A")
    depot.rest()
    export("Quay", "ben")
    case, = depot.cases().values()
    assert case["code"] == "job-ended" and "ended as complete" in case["cause"]
    assert (depot.get("L1")["driver"], depot.job("A")["job"]["name"]) == ("ben", "Mill")
    depot.post("jobs/A/status", {"status": "P"})
    depot.rest()
    assert (depot.codes(), depot.job("A")["job"]["name"]) == ({}, "Quay")

"""`loads_to`: trips that have a driver become the loads of an epod flow."""
from client import Client
from devices import SITE, Device
from servers import wait_for
from tripping import CUSTOMERS

HEADER = "schedule,trip_id,owning_depot,depart,stop,oms_ref,customer,external_ref,driver,vehicle,name,phone\n"
FLOWS = f"""
    wms: {{kind: trips, depot: D, customers: customers.csv, from: {{url: in, settle: 0s, poll: 50ms}}, to: out,
          loads_to: pod}}
    pod: {{kind: epod, site: {SITE}}}"""


def send(hub, *orders):
    hub.drop("in/trips.csv", HEADER + "".join(
        f"S,{trip},D,2099-01-12 14:30,{stop},{order},A,R,{driver},V1,{name},0123\n"
        for stop, (trip, driver, order, name) in enumerate(orders, 1)))


def test_trips_become_loads_and_a_change_to_a_locked_job_waits(hub):
    hub.drop("customers.csv", CUSTOMERS)
    hub.configure(FLOWS)
    first = [("T", "ana", "O1", "Mill"), ("T", "ana", "O2", "Quay"), ("U", "", "O3", "Park")]
    for _ in range(2):
        send(hub, *first)
        hub.run()
        assert hub.counts("pod") == {"done": 1}
    assert "S-T" in hub("find", "O2").out

    node = hub.serve()
    office, ana = Client(node, hub.token()), Device(node, "ana", hub.token("ana", "driver"))
    assert office.get("flows/pod/loads/S-T") == {"driver": "ana", "vehicle": "V1", "date": "2099-01-12", "jobs": [
        {"id": order, "type": "D", "sequence": stop, "name": name, "phone": "0123", "status": "P"}
        for stop, order, name in [(1, "O1", "Mill"), (2, "O2", "Quay")]]}
    ana.lock("S-T", "O1")
    send(hub, ("U", "ana", "O1", "Mill"))
    assert [case["code"] for case in wait_for(lambda: len(hub.cases()) == 2 and hub.cases())] == ["job-locked"] * 2
    office("POST", "flows/pod/jobs/O1/release")
    hub("hospital", "retry", "--flow", "pod")
    wait_for(lambda: ana.loads() == ["S-T", "S-U"])
    send(hub, ("T", "", "O2", "Quay"))
    wait_for(lambda: ana.loads() == ["S-U"])
    office("GET", "flows/pod/loads/S-T", status=404)


def test_it_must_name_an_epod_flow(hub):
    hub.drop("customers.csv", CUSTOMERS)
    for name in ("wms", "nowhere"):
        hub.configure(FLOWS.replace("loads_to: pod", f"loads_to: {name}"))
        assert "loads_to must name a flow of kind epod" in hub("check", status=2).err


def test_a_load_id_belongs_to_one_trip_and_passes_on_when_that_goes(hub):
    def run(*rows, folder="in", status=1):
        hub.drop(f"{folder}/trips.csv", HEADER + "".join(
            f"{trip},{depot},2099-01-12 14:30,1,{order},A,R{order},{driver},,,\n"
            for trip, depot, order, driver in rows))
        hub.run(status)
        return [(case["flow"], case["key"], case["code"]) for case in hub.cases()]

    def load():
        found = office.get("flows/pod/loads/AM-1-2")
        return found["driver"], [job["id"] for job in found["jobs"]]
    hub.drop("customers.csv", CUSTOMERS)
    hub.configure(FLOWS + """
    far: {kind: trips, depot: X, customers: customers.csv, from: {url: far, settle: 0s}, to: sent, loads_to: pod}""")
    first, second = ("AM-1,2", "D", "O1", "ana"), ("AM,1-2", "D", "O2", "ben")
    for _ in range(2):
        assert run(first, second) == [("wms", "AM/1-2//load", "same-load-id")] and hub.counts("pod") == {"done": 1}
    assert len(run(("AM-1,2", "X", "O3", "cy"), folder="far")) == 2 and hub.counts("pod") == {"done": 1}
    assert run(("AM-1,2", "D", "O1", "")) == [("far", "AM-1/2//load", "same-load-id")]
    office = Client(hub.serve(), hub.token())
    assert load() == ("ben", ["O2"])


def test_an_order_leaves_one_load_before_it_joins_another(hub):
    hub.drop("customers.csv", CUSTOMERS)
    hub.configure(FLOWS)
    for plan, n_loads in [("T1 T2 U3 U4", 2), ("U1 U3 U4 T2", 4), ("T1 T2 U3 U4", 6), ("T3 T2 U1 U4", 9)]:
        send(hub, *[(trip, "ana", order, "Mill") for trip, order in plan.split()])
        hub.run()
        assert hub.counts("pod") == {"done": n_loads}
    office = Client(hub.serve(), hub.token())
    assert [[job["id"] for job in office.get(f"flows/pod/loads/S-{trip}")["jobs"]] for trip in "TU"] == [
        ["3", "2"], ["1", "4"]]
    assert [alert for alert in office.items("alerts") if alert["kind"] != "disk"] == []

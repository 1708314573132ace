"""Loads that come from trips: one order on two schedules, and a trip that is deleted under its driver."""
import pytest

from depots import MON, TUE, Depot, finish
from tripping import CUSTOMERS

TRIPS = "}\nwms: {kind: trips, depot: D, customers: customers.csv, to: trips, loads_to: pod"


@pytest.fixture
def depot(hub):
    hub.drop("customers.csv", CUSTOMERS)
    return Depot(hub, TRIPS)


def send(depot, schedule, day, *orders):
    head = "schedule,trip_id,owning_depot,depart,stop,oms_ref,customer,external_ref,driver\n"
    depot.office.send("wms", head + "".join(f"{schedule},T{schedule},D,{day} 08:00,{stop},{order},A,R{order},driver1\n"
                                            for stop, order in enumerate(orders, 1)))
    depot.rest()


def delete(depot, schedule):
    depot.office.submit("DELETE", f"flows/wms/trips/{schedule}/T{schedule}")
    depot.rest()


def test_the_later_day_has_an_order_that_is_on_two_schedules_in_whichever_order_they_come(depot):
    send(depot, "M", MON, "1", "2")
    send(depot, "T", TUE, "1", "3")
    send(depot, "M", MON, "1", "2", "3")
    assert (depot.day(MON), depot.day(TUE)) == ({"M-TM": {"2": "P"}}, {"T-TT": {"1": "P", "3": "P"}})
    assert set(depot.alerts()) == {"taken 1", "taken 3"} and "from the load M-TM" in depot.alerts()["taken 1"]
    send(depot, "M", MON, "1", "2")
    assert set(depot.alerts()) == {"taken 1"}
    delete(depot, "T")
    assert (depot.day(MON), depot.day(TUE), depot.alerts()) == ({"M-TM": {"1": "P", "2": "P"}}, {}, {})


@pytest.mark.parametrize("new_hub", ["sqlite"], indirect=True)
def test_a_deleted_trip_keeps_only_a_locked_job_that_is_then_finished(depot):
    device = depot.device()
    send(depot, "M", MON, "1", "2", "3")
    for job in "12":
        device.lock("M-TM", job)
    depot.office("DELETE", "flows/pod/loads/M-TM", status=409)
    delete(depot, "M")
    assert depot.statuses("M-TM") == {"1": "I", "2": "I"} and device.loads() == ["M-TM"]
    depot.post("jobs/2/release")
    finish(device, "M-TM", "1")
    depot.rest()
    assert (depot.day(MON), depot.codes()) == ({"M-TM": {"1": "C"}}, {"M-TM, job 1": "job-ended"})

    send(depot, "T", TUE, "4")
    device.lock("T-TT", "4")
    delete(depot, "T")
    depot.post("jobs/4/release")
    depot.rest()
    depot.office("GET", "flows/pod/loads/T-TT", status=404)


@pytest.mark.parametrize("new_hub", ["sqlite"], indirect=True)
def test_an_order_that_moves_to_an_earlier_day_is_not_lost_with_a_job_that_the_office_had_dropped(depot):
    send(depot, "T", TUE, "1", "2", "3")
    depot.post("jobs/1/status", {"status": "X"})
    depot.edit("T-TT", lambda load: load["jobs"].pop(1))
    send(depot, "M", MON, "1", "2")
    send(depot, "T", TUE, "3")
    assert (depot.day(MON), depot.codes()) == ({"M-TM": {"2": "P"}}, {"M-TM, job 1": "job-ended"})
    assert list(depot.alerts()) == ["job-back 2"] and "on the load M-TM" in depot.alerts()["job-back 2"]
    depot.repair("M-TM, job 1")
    assert depot.day(MON) == {"M-TM": {"1": "P", "2": "P"}}

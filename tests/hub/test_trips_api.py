"""The lists of the trips flow's API, and sending again."""
from client import Client
from servers import wait_for
from tripping import CUSTOMERS, contents, row, sheet

TRIPS = "flows/wms/trips"


def test_trips_and_their_records_are_listed_and_sent_again(hub):
    hub.drop("customers.csv", CUSTOMERS)
    hub.configure("wms: {kind: trips, depot: D, customers: customers.csv, to: out, interval: 0s}")
    client = Client(hub.serve(), hub.token("ana"))
    client.send("wms", sheet(row("T1", 1), row("T1", 2, customer="NONE"), row("T2", 3, depart="2099-01-13 06:00"),
                             row("T3", 4, ref=""), row("U1", 5, schedule="R", depart="2020-01-01 08:00")))
    wait_for(lambda: hub.files("out"))

    def ids(path=TRIPS, **arguments):
        return [found["trip_id"] for found in client.items(path, limit=1, **arguments)]
    assert ids() == ["T2", "T3", "T1", "U1"]
    assert [ids(day="2099-01-12"), ids(schedule="R"), ids(id="T"), ids(failed="true")] == [
        ["T3", "T1"], ["U1"], ["T1", "T2", "T3"], ["T3"]]
    client("GET", TRIPS, status=400, day="2099-01-12", failed="true")
    first = client.items(TRIPS, id="T1")[0]
    assert (first["orders"], first["left_out"]) == (2, 1)
    assert client.get(f"deliveries/{first['record']['delivery']}/body") == hub.files("out")[first["record"]["file"]]

    assert ids(f"{TRIPS}/records") == ["U1", "T3", "T2", "T1"]
    assert [ids(f"{TRIPS}/records", status=status) for status in ("FAILURE", "SUCCESS", "NEW")] == [
        ["T3"], ["U1", "T2", "T1"], []]

    client("POST", f"{TRIPS}/S/T9/resend", status=404)
    for n, (path, trips) in enumerate([("R/U1/resend", ["U1"]), ("resend", ["T1", "T2"])], 2):
        client("POST", f"{TRIPS}/{path}")
        wait_for(lambda: len(hub.files("out")) == n)
        assert [trip for trip, *_ in contents(max(hub.files("out").items())[1])] == trips
    assert [(line["who"], line["action"]) for line in client.items("audit")] == [
        ("ana", "sent 3 trips again"), ("ana", "sent trip R/U1 again")]

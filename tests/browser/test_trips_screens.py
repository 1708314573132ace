"""The screens of trips flows."""
from client import Client
from servers import wait_for
from tripping import CUSTOMERS, contents, row, sheet

MARKUP = "<img src=x>"


def serve(hub):
    hub.drop("customers.csv", CUSTOMERS)
    hub.configure("wms: {kind: trips, depot: D, customers: customers.csv, to: out, interval: 0s}")
    hub.user("olga", "operator")
    node = hub.serve()
    client = Client(node, hub.token())
    client.send("wms", sheet(row("T1", 1), row("T1", 2), row("T1", 3, customer="NONE"), row("T/2", 4, ref=MARKUP)))
    wait_for(lambda: hub.files("out"))
    return node


def test_an_order_is_moved_and_the_file_is_seen(hub, page):
    page.sign_in(serve(hub), "olga", "/trips")
    page.see("1 left out")
    page.click("T1")
    page.see("1 is left out of the warehouse's file.")
    page.click("Move", near="R2")
    page.fill("To trip", "T/2")
    page.click("Move order")
    page.see("Moved order 2 to T/2.", "with 2 orders")
    name = wait_for(lambda: sorted(hub.files("out"))[1:])[0]
    assert contents(hub.files("out")[name]) == [("T1", "AAAR1"), ("T/2", "AAAR2", f"AAA{MARKUP}")]

    page.click("Trips")
    page.click("T/2")
    page.click(name)
    page.see(" ".join(hub.files("out")[name].decode().split()), within="pre")


def test_dialogs_ask_before_they_take_an_order_or_save_over_a_colleague(hub, page):
    node = serve(hub)
    colleague, trip = Client(node, hub.token("colleague")), "flows/wms/trips/S/T1"
    colleague.submit("PUT", "flows/wms/trips/S/T%2F2/orders/4", {"name": "Mill"})
    page.refusals.add(412)
    page.sign_in(node, "olga", "/trips/wms/trip/S/T1")
    page.click("Add order")
    for label, text in [("Order", "2"), ("Stop", "7"), ("Customer", "A")]:
        page.fill(label, text)
    page.click("Save")
    page.see("Order 2 is on trip T1 already. Change it to what you have typed?")
    page.fill("Order", "4")
    page.click("Save")
    page.see("Order 4 is on trip T/2 already. Move it to this trip?")
    page.click("Put it here")
    page.see("with 4 orders")
    assert [colleague.get(trip)["orders"][-1][name] for name in ("name", "external_ref")] == ["Mill", MARKUP]

    page.click("Edit", near="R2")
    page.fill("Customer's reference", "MINE")
    colleague.submit("PUT", f"{trip}/orders/2", {"stop": 9})
    page.click("Save")
    page.see("The order now has stop 9")
    page.click("Save")
    page.see("Saved order 2.", "MINE")
    assert [colleague.get(trip)["orders"][-1][name] for name in ("stop", "external_ref")] == [9, "MINE"]

    page.click("Edit trip")
    page.fill("Depot", "TYPED")
    colleague.submit("DELETE", trip)
    page.see("It has been deleted.")
    for _ in range(2):
        page.click("Save")
        page.see("Someone else has deleted the trip T1 meanwhile.")
    assert page.find("input", "Depot").get_property("value") == "TYPED" and colleague.get(trip)["deleted"]


def test_a_trip_is_not_sent_until_its_file_is_delivered(hub, page):
    node = serve(hub)
    office = Client(node, hub.token("colleague"))
    office("POST", "flows/wms/pause")
    office.send("wms", sheet(row("T3", 5)))
    page.sign_in(node, "olga", "/trips")
    page.see("The file for 1 trip has yet to be delivered.")
    page.click("T3")
    page.see("Sending")
    page.see_no("Sent")


def test_a_viewer_has_no_buttons(hub, page):
    node = serve(hub)
    hub.user("vic", "viewer")
    page.sign_in(node, "vic", "/trips")
    for address, words in [("/trips/wms", "Schedule S"), ("/trips/wms/trip/S/T1", "Left out")]:
        page.go(address)
        page.see(words)
        assert page.texts("main button") == []


def test_after_a_restore_resuming_trips_asks_for_the_next_number(hub, page):
    serve(hub).stop()
    hub("backup", "backup.db")
    hub("restore", "backup.db")
    page.sign_in(hub.serve(), "olga", "/flows/wms")
    page.click("Resume deliveries")
    page.fill("Next sequence number", "7")
    page.click("Resume")
    page.see("wms is delivering again.")
    hub("trips", "resend", "--all")
    assert wait_for(lambda: sorted(hub.files("out"))[1:])[0].endswith("_00000007.txt")

"""Finding data, and clearing what is stuck."""
from client import Client
from manifests import MASTER, gds, house, man, prt
from rib import document, message
from servers import wait_for


def serve(hub, manifest):
    hub.configure("manifests: {kind: air, to: out, quiet: 0s}")
    hub.user("olga", "operator")
    node = hub.serve()
    Client(node, hub.token()).send("manifests", manifest)
    return node


def test_400_houses_with_one_unknown_airport_are_cleared_from_today(hub, page):
    page.sign_in(serve(hub, "".join(house(f"H{n}", arrival="XYZ") for n in range(400))), "olga")
    page.see("400 cases in the hospital", "400 × unknown airport XYZ")
    page.click("Add the code")
    page.click("Add and retry 400 cases")
    wait_for(lambda: len(hub.files("out")) == 400)
    assert page.clicks <= 5 and hub.cases() == []
    page.see("Nothing is wrong.")
    page.go("/admin/codes")
    page.see("XYZ", "olga", within="table")


def test_part_of_a_house_number_tells_what_it_lacks_and_what_was_sent(hub, page):
    lacking = man("FRA770123") + "".join(prt("FRA770123", party) for party in ("IF", "EF", "SH")) + gds("FRA770123")
    page.sign_in(serve(hub, lacking + house("FRA880456")), "olga", "/search")
    page.fill("Reference", "77-012")
    page.click("Find")
    page.see("nothing sent", within=".answer")
    page.see(f"{MASTER}_FRA770123", "consignee", within=".subject")

    wait_for(lambda: hub.counts("manifests", "deliveries") == {"delivered": 1})
    page.fill("Reference", "8045")
    page.click("Find")
    page.see("1 delivery made", "Received file.txt", "Delivered to out")
    assert [page.download("Download", near="Delivered to")] == list(hub.files("out").values())


def test_a_case_that_would_undo_newer_data_is_applied_only_by_itself(hub, page):
    hub.configure("orders: {kind: route, facilities: {10: 1}, to: out}")
    hub.user("olga", "operator")
    client = Client(node := hub.serve(), hub.token())
    first = client.send("orders", document(message(1, [10])))
    client.send("orders", document(message(1, [10], kind="InBdWOMod")))
    client("POST", f"arrivals/{first}/replay", status=202)
    page.sign_in(node, "olga", "/hospital")
    page.see("1 × overtaken")
    assert "Retry" not in page.text("main")
    page.click("Open")
    page.click("WOIN/1")
    page.click("Apply anyway")
    page.see("A later message about WOIN/1 has gone ahead of it", within="dialog")
    page.click("Apply")
    wait_for(lambda: len(hub.files("out")) == 3)

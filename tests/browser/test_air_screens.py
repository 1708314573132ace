"""The screens of air flows."""
from air_office import Office
from client import Client
from manifests import MASTER, gds, house, man, parties, reply
from servers import wait_for

MARKUP = "<img src=x>"
OTHER = "020-12345686"


def serve(hub):
    hub.configure("manifests: {kind: air, to: fhl, quiet: 0s}")
    hub.user("olga", "operator")
    node = hub.serve()
    Client(node, hub.token()).send("manifests", man("H1", goods=MARKUP) + parties("H1") + house("H2", pieces=2))
    return node


def test_pieces_and_weight_are_entered_and_the_fhl_leaves(hub, page):
    page.sign_in(serve(hub), "olga", "/air")
    page.see("1 master cannot fly yet.", "1 house is incomplete.")
    page.click(MASTER)
    page.see("It lacks pieces and weight", MARKUP)
    page.click("Enter pieces and weight")
    page.fill("Pieces", "3")
    page.fill("Weight in kg", "heavy")
    page.refusals.add(422)
    page.click("Save")
    page.see("weight: ", within="dialog")
    page.fill("Weight in kg", "42.45")
    page.click("Save")
    page.see("Saved the pieces and weight of H1.")
    wait_for(lambda: any(b"HBS/H1/FRAJFK/3/K42.5/" in fhl for fhl in hub.files("fhl").values()))
    page.click("H1")
    page.see(f"MBI/{MASTER}FRAJFK/T5K52.5 HBS/H1/FRAJFK/3/K42.5/", within="pre")
    page.click(MASTER)
    page.see("Can fly")

    page.click("H2")
    page.click("Cancel house")
    page.click("Cancel the house")
    page.see("It no longer counts towards its master.")


def test_a_viewer_has_no_buttons(hub, page):
    node = serve(hub)
    hub.user("vic", "viewer")
    page.sign_in(node, "vic", "/air")
    for address, words in [(f"/air/manifests/{MASTER}", "It lacks"), (f"/air/manifests/{MASTER}/H2", "Pumps")]:
        page.go(address)
        page.see(words)
        assert page.texts("main button") == []


def test_a_master_is_given_its_route_and_freed(hub, page):
    office = Office(hub)
    hub.user("olga", "operator")
    office.send(house("H1") + house("H2", origin="HAM") + house("H3", weight="heavy") + gds("H-4"))
    office.send(f"FNA\nACK/{MARKUP}\nFHL/4\nMBI/{MASTER}\n")
    page.sign_in(office.node, "olga", f"/air/air/{MASTER}")
    page.see("Its houses give different routes", "wait for house H-4 (refused) and house H3 (refused)", MARKUP)
    page.click("Choose route")
    page.see("FRA – JFK, HAM – JFK", within="dialog")
    page.fill("Origin", "FRA")
    page.fill("Destination", "JFK")
    page.click("Save")
    page.see("Its FHL waits for its master.")
    page.click("Cancel house", near="H3")
    page.click("Cancel the house")
    page.see("Cancelled H3.", "wait for house H-4 (refused).")
    page.click("Send now")
    page.click("Send anyway")
    page.see("The airline has not replied yet.")
    assert office.sent()["H2"] == "FRAJFK/T2K20 HAMJFK/1/K10"
    page.click("Clear rejection")
    page.click("Clear it")
    page.see_no(MARKUP)


def test_a_house_shows_its_earlier_fhls_and_its_other_master(hub, page):
    office = Office(hub)
    hub.user("olga", "operator")
    office.send(house("H1") + house("H1", master=OTHER))
    office.send(reply("FNA", office.house("H1")["fhl"]["text"], "NO PHONE"))
    office.send(house("H2"))
    page.sign_in(office.node, "olga", f"/air/air/{MASTER}/H1")
    page.see("The airline rejected it: NO PHONE", "Earlier FHLs", f"MBI/{MASTER}FRAJFK/T1K10", f"master {OTHER} too")
    page.click(f"Cancel on {OTHER}")
    page.click("Cancel the house")
    page.see_no("counts towards both")
    assert office.states(OTHER) == {"H1": "cancelled"}
    page.click("Change pieces and weight")
    page.choose("Unit", "lb")
    page.fill("Weight in lb", "30")
    page.click("Save")
    page.see("HBS/H1/FRAJFK/1/L30/", within="pre")

    office.send(gds("H1", 5, master=OTHER))
    page.go(f"/air/air/{OTHER}/H1")
    page.click("Keep cancelled")
    page.see_no("has brought new data")


def test_a_house_shows_its_owner_and_each_receiver_s_reply(hub, page):
    hub.configure("air: {kind: air, quiet: 0s}", top="""
        partners:
          nordluft: {flows: {air: {to: copies}}}
          lufthansa: {flows: {air: {takes: {prefix: "020"}, to: lh, fhl_version: 5}}}""")
    hub.user("olga", "operator")
    agent, airline = (hub.token(name, "partner", "--flow", "air") for name in ("nordluft", "lufthansa"))
    node = hub.serve()
    Client(node, agent).send("air", house("H1") + house("U1", master="016-12345675"))
    fhl, = wait_for(lambda: hub.files("lh")).values()
    Client(node, airline).send("air", reply("FNA", fhl, "NO PHONE"))
    page.sign_in(node, "olga", f"/air/air/{MASTER}/H1")
    page.see("Partner lufthansa rejected it: NO PHONE", "Owner", "Takes it", "Gets a copy")
    page.see("Last FHL to lufthansa", "FHL/5")
    page.click("Show FHL")
    page.see("Last FHL to nordluft", "FHL/4")
    page.go("/air/air/016-12345675")
    page.see("No receiver", "No partner takes its FHL", "nordluft")

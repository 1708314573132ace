"""The screens of air flows."""
from client import Client
from manifests import MASTER, house, man, parties
from servers import wait_for

MARKUP = "<img src=x>"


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

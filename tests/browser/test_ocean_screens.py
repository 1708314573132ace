"""The screens of an ocean flow."""
from selenium.webdriver.common.keys import Keys

from sailings import MOVES, PINS, PLANS, move, send_all, serve_story

MARKUP = "<img src=x>"


def test_a_short_line_leads_to_its_boxes_and_a_pin_mends_it(hub, page):
    client = serve_story(hub)
    hub.user("olga", "operator")
    send_all(client, PLANS + f"{MARKUP},KEL,ALBA,ESALGSUR,SGSINONE,2026-03-07,45HIGH,4,4\n", MOVES + "".join(
        move(box, "LOAD", "03-07 20:00", origin, voyage=MARKUP, kind="45HIGH") +
        move(box, "DISCHARGE", time, destination, kind="45HIGH")
        for box, origin, time, destination in [("B1", "ESALGSUR", "03-26 09:00", "SGSINONE"),
                                               ("B2", "ESALGSUR", "04-02 09:00", "CNSHAEST"),
                                               ("B3", "ESVLCONE", "03-26 09:00", "SGSINONE")]))
    page.sign_in(client, "olga", "/ocean")
    page.click("Export")
    assert page.download("otts.csv").startswith(b"ott_id,auto,")
    page.press(Keys.ESCAPE)
    page.click(MARKUP)
    page.see("1 loaded, 1 went to AUTO-KEL-A2-A5, 1 unmatched", "accounts for the other 1.")
    page.click("1 unmatched")
    page.see("No origin at ESVLCONE", MARKUP.upper())
    page.click("B3")
    page.see("counts on no OTT")
    page.click("Pin a call")
    page.click("A2")
    page.press(Keys.ENTER)
    page.see("A person chose this call.", f"counts in L and D on {MARKUP}")
    page.click("Take the pin out")
    page.see("counts on no OTT")
    assert not page.texts("main img")


def test_search_leads_a_viewer_to_a_container_with_no_buttons(hub, page):
    client = serve_story(hub)
    hub.user("vera", "viewer")
    page.sign_in(client, "vera", "/search?q=kelu-1000034")
    page.click("KELU1000034")
    page.see("Same pool", "NLRTMZUI", "No other call was a candidate.")
    assert not page.texts("main button")
    page.go("/search?q=OTT-2")
    page.click("OTT-2")
    page.see("That is 1 more than planned.")
    page.go("/ocean/sea?vessel=NONE")
    page.see("No such OTTs")
    page.refusals.add(404)
    page.go("/ocean/sea/ott/OTT-4")
    page.see("There is no such OTT now.")


def test_pins_dates_and_moves_that_are_left_out(hub, page):
    client = serve_story(hub)
    hub.user("olga", "operator")
    send_all(client, PINS + "LOST1,2026-03-03,origin,A1\nKELU1000013,2026-03-03,destination,A4\n",
             PLANS + "OTT-2,KEL,ALBA,NLRTMNOR,SGSINONE,2026-03-03,45HIGH,4,4\n",
             MOVES + move("B1", "LOAD", "03-07", "ESALGSUR") + move("B1", "DISCHARGE", "03-26", "SGSINONE") +
             move("B1", "LOAD", "04-02 09:00", "CNSHAEST").replace(",Y,", ",N,"))
    page.sign_in(client, "olga", "/ocean/sea?standing=short")
    page.see("OTT-2", "Over", within="tbody")
    page.go("/ocean/sea/containers/B1")
    page.see("Moves that are left out", "The box was full")
    assert page.texts(".leg time") == ["Mar 7, 2026", "Mar 26, 2026"]
    page.click("Pin another call", near="Discharge")
    page.see("A4", "A5", within=".calls")
    assert "A2" not in page.text(".calls") and "A1" not in page.text(".calls")
    page.press(Keys.ESCAPE)
    page.go("/search?q=B1")
    page.see("The box was full")
    page.go("/ocean/sea/pins")
    page.see("Applied", "No leg")
    page.click("Take the pin out", near="LOST1")
    page.see_no("LOST1")

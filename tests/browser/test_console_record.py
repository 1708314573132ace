"""Mending a case's record."""
import json

import pytest

from client import Client
from manifests import gds, man, parties
from servers import wait_for
from tripping import CUSTOMERS


@pytest.fixture
def open_case(hub, page):
    hub.drop("customers.csv", CUSTOMERS)
    hub.configure("""
        manifests: {kind: air, to: out, quiet: 0s}
        wms: {kind: trips, depot: D, customers: customers.csv, to: trips}""")
    hub.user("olga", "operator")
    node = hub.serve()
    client = Client(node, hub.token())

    def send(flow, data):
        client.send(flow, data)
        page.sign_in(node, "olga", f"/cases/{hub.cases()[0]['id']}")
    return send


def test_a_bad_field_is_marked_corrected_and_its_change_remembered(hub, page, open_case):
    open_case("manifests", parties("H1") + man("H1", arrival="JKF", goods="") + gds("H1"))
    page.see("Airport Arrival", "Description Of Goods", within=".marked")
    invalid = page.script(
        "return [...document.querySelectorAll('[aria-invalid=true]')].map((e) => e.value)")
    assert invalid == ["JKF", ""]
    page.fill("Airport Arrival", "JFK")
    page.click("Save and retry")
    page.until(lambda: len(page.texts(".marked")) == 1, "the other error alone")
    page.fill("Description Of Goods", "<b>Pumps</b>")
    page.click("Save and retry")
    assert b"HBS/H1/FRAJFK/" in wait_for(lambda: list(hub.files("out").values()))[0]

    page.driver.refresh()
    page.see("olga", 'AirportArrival from "JKF" to "JFK"', 'DescriptionOfGoods from "" to "<b>Pumps</b>"')


def test_json_is_mended_as_text(hub, page, open_case):
    text = json.dumps({"schedule": "S", "trip_id": "T", "owning_depot": "D", "depart": "noon"}, indent=1)
    open_case("wms", text)
    page.see("noon", within="mark")
    page.fill("Record", text.replace("noon", "2099-01-12 12:00"))
    page.click("Save and retry")
    wait_for(lambda: hub.counts("wms") == {"done": 1})


def test_a_body_that_is_not_text_is_downloaded_and_replaced(hub, page, open_case):
    text = man("H1", goods="Süß")
    open_case("manifests", text.encode("latin1"))
    page.see("It is not plain text in UTF-8.")
    page.upload(hub.drop("mended.txt", text))
    page.click("Upload and retry")
    wait_for(lambda: hub.counts("manifests") == {"done": 1})

"""What holds for every screen."""
from urllib.parse import quote

from client import Client
from manifests import house

MARKUP = "<img src=x>"


def test_markup_in_a_name_a_field_or_a_body_shows_as_text(hub, page):
    hub.configure("manifests: {kind: air, to: out, quiet: 0s}")
    hub.user("olga", "operator")
    node, token = hub.serve(), hub.token()
    manifest = house("H1", origin=MARKUP) + house("H2", goods=MARKUP)
    arrival = Client(node, token).settle(node.post("manifests", manifest.encode(), token, MARKUP).json["id"])
    page.sign_in(node, "olga")
    for address in ["/", "/hospital", f"/cases/{hub.cases()[0]['id']}", f"/arrivals/{arrival}",
                    f"/search?q={quote(MARKUP)}", "/flows/manifests/arrivals", "/flows/manifests/messages"]:
        page.go(address)
        page.driver.refresh()
        page.until(lambda: MARKUP in page.text("main").lower(), f"the markup on {address}")
        assert page.texts("main img") == []


def test_a_setting_shows_as_code_and_a_value_as_it_came(hub, page):
    hub.configure("manifests: {kind: air, to: out}")
    hub.user("olga", "operator")
    node = hub.serve()
    Client(node, hub.token()).send("manifests", house("H1", origin="XYZ") + house("H2", weight="`ten`"))
    page.sign_in(node, "olga", "/hospital")
    page.see('"`ten`"')
    assert page.texts("main code") == ["tables: airports"]


def test_the_script_is_small_and_nothing_comes_from_elsewhere(hub, page):
    hub.configure("files: {kind: relay, to: out}")
    page.command("Network.clearBrowserCache")
    page.open(hub.serve())
    page.see("Sign in to Crossdock")
    fetched = page.script("return performance.getEntriesByType('resource').map((e) => [e.name, e.encodedBodySize])")
    assert all(url.startswith(f"{page.origin}/") for url, _ in fetched)
    assert 0 < sum(size for url, size in fetched if ".js" in url) < 150_000


def test_the_lists_fit_a_tablet(hub, page):
    hub.configure("air-freight-manifests: {kind: air, to: out, report_to: reports, quiet: 0s}")
    hub.user("olga", "operator")
    node, flow = hub.serve(), "/flows/air-freight-manifests"
    refused = house("H2", origin="XYZ", master="020-12345686")
    Client(node, hub.token()).send("air-freight-manifests", house("HOUSE0000001") + refused)
    page.sign_in(node, "olga")
    page.command("Emulation.setDeviceMetricsOverride", width=768, height=1024, deviceScaleFactor=1, mobile=False)
    try:
        for address, text in [("/flows", "air-freight"), (f"{flow}/arrivals", "file.txt"),
                              (f"{flow}/messages?state=hospital", "H2"), (f"{flow}/deliveries", ".fhl")]:
            page.go(address)
            page.see(text, within="table")
            assert page.script("const e = document.querySelector('.scroll'); return e.scrollWidth <= e.clientWidth")
    finally:
        page.command("Emulation.clearDeviceMetricsOverride")

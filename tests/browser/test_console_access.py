"""Who gets in, and what each role sees."""
from hubs import PASSWORD

RELAY = "orders: {kind: relay, from: {url: in, settle: 0s}, to: out}"


def test_signing_in_and_out(hub, page):
    hub.configure(RELAY)
    hub.user("olga", "operator")
    page.open(hub.serve())
    page.fill("Name", "olga")
    page.fill("Password", "a wrong one")
    page.click("Sign in")
    page.see("The name or the password is wrong.")
    page.fill("Password", PASSWORD)
    page.click("Sign in")
    page.click("Sign out")
    page.see("Sign in to Crossdock")
    page.driver.refresh()
    page.see("Sign in to Crossdock")

"""Who gets in, and what each role sees."""
from client import Client
from hubs import PASSWORD
from manifests import house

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


def test_a_partner_uploads_a_file_and_sees_its_report_and_nobody_elses(hub, page):
    hub.configure("manifests: {kind: air, to: out, quiet: 0s}")
    hub.user("acme", "partner", "--flow", "manifests")
    node = hub.serve()
    theirs = Client(node, hub.token("rival", "partner", "--flow", "manifests")).send("manifests", house("RIVAL1"))
    page.sign_in(node, "acme")
    page.see("Nothing has arrived yet")
    page.upload(hub.drop("mine.txt", house("H1") + house("H2", origin="XYZ")))
    page.click("Send to manifests")
    page.see("1 of its 2 messages could not be used.")
    page.see("XYZ", within="pre")
    assert b"XYZ" in page.download("Download the report")
    page.click("Your files")
    page.see("mine.txt", "1 refused", within="table")
    assert len(page.texts("tbody tr")) == 1 and "Hospital" not in page.text("nav")

    page.refusals.add(404)
    page.go(f"/arrivals/{theirs}")
    page.see(f"There is nothing with the number {theirs} that you may see.")
    assert "file.txt" not in page.text()


def test_what_one_user_was_told_is_gone_for_the_next(hub, page):
    hub.configure("files: {kind: relay, to: blocked/out}")
    hub.drop("blocked", "A file where a folder should be")
    hub.user("olga", "operator")
    hub.user("acme", "partner", "--flow", "files")
    node = hub.serve()
    page.sign_in(node, "olga", "/flows/files")
    page.click("Test")
    page.see("The test failed")
    page.click("Sign out")
    page.sign_in(node, "acme")
    page.see("Your files")
    assert "The test failed" not in page.text()

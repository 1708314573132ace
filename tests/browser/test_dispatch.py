"""The screens of an epod flow, with devices at the other end."""
import hashlib
import io
import re
from datetime import datetime, timezone
from urllib.parse import parse_qsl, quote, urlsplit
from xml.etree import ElementTree

import pytest
from PIL import Image
from selenium.webdriver.common.keys import Keys

from depots import LOOSE, Depot, finish, items, job_stamp, rows, small
from devices import EPOD, SITE, Device, sample_load

MARKUP = "<img src=x>"


@pytest.fixture
def depot(hub):
    made = Depot(hub)
    hub.user("olga", "operator")
    made.put("L100", {**sample_load(), "date": datetime.now(timezone.utc).date().isoformat()})
    return made


def order(depot, load):
    return list(depot.statuses(load))


def test_a_load_is_built_and_a_device_gets_it(depot, page):
    device = depot.device("ana")
    page.refusals |= {404, 412, 422}
    page.sign_in(depot.node, "olga", "/epod")
    page.see("0 of 3 jobs today are complete.")
    page.click("New load")
    page.fill("Driver", "ana")
    page.fill("Load id", "L100" + Keys.ENTER)
    page.see("There is a load L100 already.", within="dialog")
    page.fill("Load id", "L/2" + Keys.ENTER)
    page.click("Add job")
    page.fill("Job id", "J1001")
    page.click("Add container")
    page.press("PAL9")
    page.click("Add product")
    page.press("TEA", Keys.TAB, "Green tea", Keys.TAB, "many", Keys.ENTER)
    page.see("There is a job J1001 already, on the load L100.", within="dialog")
    page.fill("Job id", "J1" + Keys.ENTER)
    page.see("container 1, product 1, quantity: ", within="dialog")
    page.fill("Quantity", "2.5" + Keys.ENTER)
    page.see("1 container, 1 product", "The phone has not fetched it.")
    page.click("Add job")
    page.fill("Job id", "J2")
    page.choose("Type", "Service")
    page.fill("Service id", "SV9" + Keys.ENTER)
    page.see("Service J2")

    assert device.loads() == ["L/2"]
    got = device.update("L/2")
    names = ["CONTAINER_ID", "PRODUCT_CODE", "PRODUCT_QTY_PLANNED", "SERVICE_ID"]
    assert [got.findtext(f".//EPL_{name}") for name in names] == ["PAL9", "TEA", "2.5", "SV9"]
    device.update("L/2", device.stamp("L/2"))
    page.see("The phone has the latest change.")


def test_a_locked_job_refuses_an_edit_until_it_is_released(depot, page):
    page.refusals.add(409)
    page.sign_in(depot.node, "olga", "/epod/pod/load/L100")
    page.click("Edit", near="J1001")
    page.fill("Instructions", "Use the yard")
    depot.device().lock("L100", "J1001")
    page.click("Save")
    page.see("driver1 is working on it", "driver1 has had it locked since", within="dialog")
    page.click("Release the job")
    page.see_no("locked since")
    page.click("Save")
    page.see("Saved the job J1001.")
    assert depot.get("L100")["jobs"][0] == {**sample_load()["jobs"][0], "instructions": "Use the yard", "status": "P"}


def test_two_dispatchers_lose_nothing(depot, page):
    page.sign_in(depot.node, "olga", "/epod/pod/load/L100")
    page.click("Edit", near="J1002")
    page.press(Keys.END, " Ltd")
    theirs = depot.get("L100")
    theirs["jobs"][1].update(name="Theirs", phone="0123")
    theirs["jobs"].append({"id": "J4", "type": "D", "sequence": 4})
    depot.put("L100", theirs)
    page.click("Save")
    page.see("Someone else has changed the name to “Theirs” meanwhile.", within="dialog")
    assert depot.get("L100")["jobs"][1]["name"] == "Theirs"
    page.click("Save")
    page.see("Saved the job J1002.")
    jobs = depot.get("L100")["jobs"]
    assert (jobs[1]["name"], jobs[1]["phone"], len(jobs)) == ("Example Grocers Ltd", "0123", 4)


def test_jobs_are_reordered_moved_and_cancelled(depot, page):
    depot.put("L200", small("A", "B"))
    depot.device().lock("L200", "A")
    page.sign_in(depot.node, "olga", "/epod/pod/load/L100")
    page.click("Make J1001 later")
    page.see(re.compile("J1002.*J1001.*J1003"))
    page.press(Keys.ENTER)
    page.see(re.compile("J1002.*J1003.*J1001"))
    page.click("Move", near="J1002")
    page.fill("To load", "L200")
    page.click("Move the job")
    page.see("Moved the job J1002 to L200.")
    assert order(depot, "L100") == ["J1003", "J1001"]

    page.click("Dispatch")
    page.click("Left open (1)")
    page.click("L200")
    page.click("Make J1002 earlier")
    page.see(re.compile("Delivery A.*J1002.*Delivery B"))
    page.click("Status", near="Delivery B")
    page.click("Set status")
    page.see("Marked B as cancelled.")
    assert list(depot.statuses("L200").items()) == [("A", "I"), ("J1002", "P"), ("B", "X")]


def test_a_started_load_goes_to_another_driver_and_is_deleted(depot, page):
    depot.device().lock("L100", "J1001")
    page.refusals.add(404)
    page.sign_in(depot.node, "olga", "/epod/pod/load/L100")
    page.click("Take off driver")
    page.click("Take it off")
    page.click("Edit load")
    page.fill("Driver", "ana" + Keys.ENTER)
    page.click("Remove", near="J1003")
    page.click("Remove the job")
    page.see("2 jobs are open.")
    assert (depot.device("ana").loads(), depot.statuses("L100")) == (["L100"], {"J1001": "P", "J1002": "P"})
    page.click("Delete")
    page.click("Delete the load")
    page.see("There is no load today.", "No loads on this day")


def test_conflicts_are_settled_either_way(depot, page):
    device = depot.device()
    known = device.update("L100")
    depot.post("loads/L100/status", {"status": "X"})
    for job in ["J1001", "J1002"]:
        device.result("L100", job, job_stamp(known, job))
    page.sign_in(depot.node, "olga")
    page.click("Open", near="J1001")
    page.see("The job was cancelled already", "Status Complete Cancelled")
    page.click("Apply the driver's outcome")
    page.click("Apply it")
    page.see("Settled: olga applied the driver's outcome.")
    page.click("Dispatch")
    page.click("Conflicts (1)")
    page.click("Compare")
    page.click("Keep the job as it is")
    page.click("Keep it")
    page.see("Settled: olga kept the job as it was.")
    assert depot.statuses("L100") == {"J1001": "C", "J1002": "X", "J1003": "X"}


def test_a_viewer_finds_a_proof_and_its_pdf_but_no_button(hub, depot, page):
    device, photo = depot.device(), io.BytesIO()
    Image.new("RGB", (40, 30), "tan").save(photo, "JPEG")
    digest = hashlib.sha256(photo.getvalue()).hexdigest()
    device.put_photo(digest, photo.getvalue())
    sample = ElementTree.parse(EPOD / "08-result-request.xml")
    sample.find("PHOTOS/PHOTO").text = digest
    parts = ["ITEMS", "SIGNED_BY", "SIGNATURE", "PHOTOS", "POSITION"]
    finish(device, "L100", "J1001", markup="".join(ElementTree.tostring(sample.find(p), "unicode") for p in parts))
    device.lock("L100", "J1002")
    hub.user("vera", "viewer")
    page.sign_in(depot.node, "vera", "/search?q=J1001")
    page.click("job J1001")
    page.see("driver1 has had it locked since")
    assert page.texts("main button") == []
    page.click("Proof")
    page.see("with 2 exceptions. Signed by A Baker.", "Flour 25 kg 12 11 One sack split", "52.50000, -1.25000")
    widths = "return [...document.querySelectorAll('main img')].map((image) => image.naturalWidth)"
    page.until(lambda: page.script(widths) == [6, 40], "the signature and the photo")
    assert page.download("Download PDF").startswith(b"%PDF")
    page.click("Dispatch")
    page.click("1 In progress")
    page.see("Loads with a job in progress.", "L100")
    assert page.texts("main button") == []


def test_the_link_of_a_qr_code_signs_a_device_on(hub, depot, page):
    name = "Zoë & co"
    hub.user(name, "driver")
    hub.user("root", "admin")
    depot.put("L200", small("A", driver=name))
    page.sign_in(depot.node, "root")
    for address in ["/admin", "/epod/pod/open"]:
        page.go(address)
        page.click(f"Sign on the phone of {name}")
        page.see("It expires at", "A phone cannot reach 127.0.0.1", within="dialog")
        link = page.find("input", "Or send this link").get_property("value")
        page.click("Done")
        code = dict(parse_qsl(urlsplit(link).fragment))
        assert link.startswith(f"{page.origin}/driver/#site={SITE}&user=")
        assert Device(depot.node, code["user"], code["token"], code["site"]).sign_on().loads() == ["L200"]


def test_markup_shows_as_text(depot, page):
    texts = dict.fromkeys(["id", "name", "address", "instructions", "window"], MARKUP)
    products = [{"line": 1, "code": MARKUP, "description": MARKUP}]
    depot.put(quote(MARKUP), {"driver": "driver1", "vehicle": MARKUP, "jobs": [
        {**texts, "type": "D", "products": products}, {"id": "J2", "type": "D", "name": MARKUP}]})
    depot.device().result(MARKUP, MARKUP, "", "X", REASON=MARKUP, SIGNED_BY=MARKUP, DEVICE_TIME=MARKUP)
    result = depot.office.items("flows/pod/results")[0]["id"]
    page.sign_in(depot.node, "olga")
    for address in ["open", "conflicts", "proofs", f"load/{quote(MARKUP)}", f"proof/{result}"]:
        page.go(f"/epod/pod/{address}")
        page.driver.refresh()
        page.see(MARKUP, within="main .card")
        assert page.texts("main img") == []


def test_a_day_shows_what_needs_attention(depot, page):
    today, device = depot.get("L100")["date"], depot.device()
    finish(device, "L100", "J1001", markup=items(("PAL001", 1, 11, "Split")), REASON="Left in the porch")
    finish(device, "L100", "J1002", "X", REASON="Closed")
    depot.sheet(rows(f"L2,driver1,{today},A,Anchor Inn,KEG,2", f"L2,driver1,{today},B,Mill,KEG,1", "L4,driver1,,D",
                     f"L3,nobody,{today},C"))
    finish(device, "L2", "A", markup=items((LOOSE, 1, 0, "Refused")))
    finish(device, "L2", "B", "U")
    device.lock("L2", "B")
    depot.sheet(rows(f"L2,driver1,{today},B,Old Mill,KEG,1"))
    page.sign_in(depot.node, "olga", "/epod/pod/load/L100")
    page.click("Try again", near="J1002")
    page.fill("To load", "L3" + Keys.ENTER)
    page.see("Added a new attempt at J1002 to L3.", "Example Grocers Failed")
    page.click("Dispatch")
    page.see("1 change is in the hospital", "1 load names a driver who is no user", "1 open load has no date",
             "1 short", "1 refused", "1 new attempt", "No such driver")
    page.click("2 Short or refused")
    page.see_no("L3")
    page.click("L2")
    page.see("Anchor Inn Refused", "A change is in the hospital.", "applies by itself")
    page.click("Short or refused")
    page.see_no("Unfinished work")
    page.see("Anchor Inn Refused")
    page.click("All")
    page.click("Unfinished work")
    page.see("This proves nothing")
    page.see_no("Download PDF")
    page.click("Proofs")
    page.click("Short or refused")
    page.see_no("Unfinished")
    page.click("J1001")
    page.see("The driver's note Left in the porch")
    page.go("/epod/pod/load/L3")
    page.see("New attempt")


def test_a_load_that_is_put_off_leaves_its_ended_jobs_and_saves_no_empty_row(depot, page):
    today = depot.get("L100")["date"]
    depot.post("jobs/J1001/status", {"status": "X"})
    page.sign_in(depot.node, "olga", "/epod/pod/load/L100")
    page.click("Edit", near="J1002")
    page.click("Add product")
    page.click("Save")
    page.see("Saved the job J1002.")
    assert depot.get("L100")["jobs"][1] == {**sample_load()["jobs"][1], "status": "P"}
    page.click("Edit load")
    page.script("arguments[0].value = '2099-01-01'", page.find("input", "Date"))
    page.click("Save")
    page.see("Saved the load.")
    assert (depot.day(today), list(depot.statuses("L100"))) == ({"L100": {"J1001": "X"}}, ["J1002", "J1003"])
    page.go("/epod/pod")
    page.click("L100")
    page.see("The load has since gone on to another day.", "J1001")


def test_compare_marks_what_differs_from_the_job_that_the_driver_saw(depot, page):
    device = depot.device()
    seen = job_stamp(device.update("L100"), "J1001")
    depot.edit("L100", lambda load: load["jobs"][0]["containers"][0]["products"][0].update(description="Yeast"))
    device.result("L100", "J1001", seen, markup=items(("PAL001", 1, 12, "")))
    page.sign_in(depot.node, "olga", "/epod/pod/conflicts")
    page.click("Compare")
    page.see("12 of FLR-25 · Yeast", within="mark")
    page.see("Flour 25 kg 12 12", within=".goods-table")

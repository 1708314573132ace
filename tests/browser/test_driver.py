"""The driver's app, on a phone's screen."""
import io
import re
from urllib.parse import urlencode

import pytest
from PIL import Image
from selenium.webdriver.common.keys import Keys

from depots import Depot
from devices import SITE, sample_load
from handsets import SILENCE, Handset, nak
from pages import Page
from papers import lines_of, sizes_of_images
from servers import wait_for

BAKERY, GROCERS, CANTEEN = "Example Bakery", "Example Grocers", "Example Canteen"
LOCK, RESULT = "JOB_LOCK_REQUEST", "JOB_RESULT_REQUEST"


@pytest.fixture
def poll():
    return "1h"


@pytest.fixture
def depot(hub, poll):
    made = Depot(hub, f", poll: {poll}, reasons: [Shop shut, Road closed]")
    made.put("L100", sample_load())
    return made


@pytest.fixture
def phone(browser, hub, depot):
    """Signed on by a link, which spares each test two password hashes."""
    made = Handset(browser, depot.node)
    made.go(urlencode({"site": SITE, "user": "driver1", "token": hub.token("driver1", "driver")}))
    made.see("Last heard")
    yield made
    assert made.close() == []


@pytest.fixture
def photo(tmp_path):
    Image.new("RGB", (3200, 2400), "tan").save(tmp_path / "photo.png")
    return tmp_path / "photo.png"


def results(depot, n):
    """The oldest first."""
    wait_for(lambda: len(depot.office.items("flows/pod/results")) == n, f"{n} results")
    return [depot.office.get(f"flows/pod/results/{result['id']}")
            for result in reversed(depot.office.items("flows/pod/results"))]


def with_sugar(quantity):
    load = sample_load()
    load["jobs"][0]["containers"][0]["products"][1]["quantity"] = quantity
    return load


def fail(phone, name, button):
    for step in [name, button, "Shop shut", "End job"]:
        phone.click(step)


def test_two_jobs_finished_offline_survive_a_reload_and_become_pdfs(hub, phone, depot, photo):
    phone.command("Emulation.setTimezoneOverride", timezoneId="America/Caracas")
    phone.await_worker()
    phone.set_online(False)
    phone.start(BAKERY)
    for step in ["Change Flour 25 kg", "One fewer", "Damaged", "Done", "Rest delivered"]:
        phone.click(step)
    phone.add_photo(photo)
    phone.click("Next")
    phone.sign("A Baker")
    phone.click("Complete job")
    phone.start(GROCERS)
    phone.click("All collected")
    phone.click("Next")
    phone.click("Complete job")
    phone.see("Get a signature")
    phone.sign("Zoë Grocer")
    phone.reload()
    phone.click("Complete job")
    phone.see_queue("4 to send")
    phone.reload()
    phone.see("2 of 3 done", "No signal")
    phone.see_queue("4 to send")
    assert set(depot.statuses("L100").values()) == {"P"}

    phone.set_online(True)
    phone.see_queue("0 to send")
    assert depot.statuses("L100") == {"J1001": "C", "J1002": "C", "J1003": "P"}
    assert phone.signal.sent(LOCK, "JOB_ID", "UPDATE_REQUIRED") == [("J1001", "N"), ("J1002", "N")]
    first, second = results(depot, 2)
    assert not first["conflict"] and not second["conflict"]
    assert first["proof"]["position"] == {"latitude": 52.5, "longitude": -1.25}
    assert second["proof"]["items"] == [{"container": "CAGE09", "line": None, "quantity": 1, "reason": ""}]

    hub.user("olga", "operator")
    phone.resize(1280, 900)
    console = Page(phone.driver)
    console.sign_in(depot.node, "olga", "/epod")
    console.click("Proofs")
    bakery, grocers = (console.download("PDF", near=job) for job in ("J1001", "J1002"))
    assert {"FLR-25 Flour 25 kg 12 11 Damaged", "SUG-10 Sugar 10 kg 6 6"} <= set(lines_of(bakery))
    assert "A Baker" in " ".join(lines_of(bakery)) and "UTC-04:00" in " ".join(lines_of(bakery))
    assert "Zoë Grocer" in " ".join(lines_of(grocers)) and "CAGE09 Empty roll cage 1 1" in lines_of(grocers)
    assert (len(sizes_of_images(bakery)), len(sizes_of_images(grocers))) == (2, 1)
    taken = depot.office.get(f"flows/pod/results/{first['id']}/photos/{first['proof']['photos'][0]}")
    image = Image.open(io.BytesIO(taken))
    assert (image.format, image.size) == ("JPEG", (1600, 1200))


@pytest.mark.parametrize("poll", ["1s"])
def test_the_driver_is_told_of_a_change_and_of_a_cancellation_and_loses_nothing(phone, depot, photo):
    phone.start(BAKERY)
    phone.click("All delivered")
    phone.add_photo(photo)
    depot.post("jobs/J1001/release")
    phone.see("The office released this job", within="dialog")
    depot.put("L100", with_sugar(8))
    phone.told("The office changed this job", "Sugar 10 kg: now 8, was 6", "What you had entered is kept")
    phone.see("Sugar 10 kg", within=".changed")
    phone.click("Start job")
    phone.see("3 of 4 items checked", "Check again: you had 6")
    phone.click("Sign")
    phone.sign("A Baker")

    depot.post("jobs/J1001/status", {"status": "X"})
    phone.told("The office cancelled this job", "goes to the office")
    phone.see("1 of 3 done")
    result, = results(depot, 1)
    proof = result["proof"]
    assert result["conflict"] and result["missing_photos"] == [] and len(proof["photos"]) == 1
    assert (proof["outcome"], proof["signed_by"]) == ("X", "A Baker") and proof["signature"]
    assert sorted(item["quantity"] for item in proof["items"]) == [3, 6, 12, 20]

    phone.click(GROCERS)
    phone.see("Start job")
    depot.put("L100", {**with_sugar(8), "driver": "driver2"})
    phone.told("The office took this job off your load", GROCERS)
    phone.see_no("Load L100")


def test_each_case_of_the_lock(phone, depot):
    phone.signal.instead = {"LOAD_LIST_REQUEST": SILENCE}  # So that only a lock brings changes.
    phone.start(GROCERS)
    phone.see_tab("Items")
    assert depot.statuses("L100")["J1002"] == "I"
    phone.click("Back")

    load = with_sugar(9)
    load["jobs"][2]["instructions"] = "Use the yard gate"
    depot.put("L100", load)
    phone.signal.instead[LOCK] = nak("RETRY", "The hub is starting.")
    phone.start(BAKERY)
    phone.see("The job is not locked yet", "The hub is starting.", within="dialog")
    phone.signal.instead[LOCK] = lambda request: f"<{LOCK} ID='another'><RESULT>ACK</RESULT></{LOCK}>"
    phone.click("Try again")
    phone.see("did not answer", within="dialog")
    del phone.signal.instead[LOCK]
    phone.click("Try again")
    phone.told("The office changed this job", "Sugar 10 kg: now 9, was 6")
    phone.see_tab("Details")
    phone.click("Continue")
    phone.see("Sugar 10 kg", within=".line.changed")
    phone.click("Back")

    # The lock's reply did not move the load's cursor, so the other job's change still comes.
    phone.signal.instead = {LOCK: SILENCE}
    phone.click("Refresh")
    phone.see("Changed", within=f"[aria-label='{CANTEEN}']")
    phone.start(CANTEEN)
    phone.click("Go on anyway")
    phone.see_tab("Work")
    phone.see_queue("1 to send")
    phone.signal.instead = {}
    phone.wake()
    phone.see_queue("0 to send")
    assert set(depot.statuses("L100").values()) == {"I"}
    assert phone.signal.sent(LOCK, "JOB_ID", "UPDATE_REQUIRED") == [("J1002", "Y"), ("J1001", "Y"), ("J1003", "N")]


def test_a_refused_lock_is_dropped_and_a_stub_for_an_unknown_record_asks_for_everything(phone, depot):
    load = sample_load()
    del load["jobs"][1]
    depot.put("L100", load)
    phone.signal.instead = {"LOAD_LIST_REQUEST": SILENCE}
    phone.start(GROCERS)
    phone.see("Job J1002 is not on your load L100.", within="dialog")
    phone.click("Go on anyway")
    wait_for(lambda: len(phone.signal.sent(LOCK)) == 2)
    phone.see_queue("0 to send")

    stub = b"<EPL_LINE>1</EPL_LINE></EPOD_PRODUCT>"
    phone.signal.edits["/epod"] = lambda answer: answer.replace(stub, stub.replace(b"1", b"7"))
    phone.signal.instead = {}
    phone.wake()
    phone.told("The office took this job off your load")
    assert [bool(last) for last, in phone.signal.sent("LOAD_UPDATE_REQUEST", "LAST_UPDATE")[:3]] == [False, True, False]


def test_the_queue_outlasts_an_expired_sign_on_and_another_driver(hub, phone, depot):
    hub.user("driver1", "driver")
    hub.user("driver2", "driver")
    phone.click("Sign off")
    phone.find("button", "Stay signed on")
    phone.click("Sign off")
    phone.sign_on()
    hub("user", "disable", "driver1")
    fail(phone, BAKERY, "Not delivered")
    phone.see("Your sign-on has expired")
    phone.see_queue("1 to send")

    code = depot.post("drivers/driver2/code")
    phone.go(urlencode({name: code[name] for name in ("site", "user", "token")}))
    phone.see(f"driver2 · {SITE}", "No jobs for you yet")
    phone.click("0 to send")
    phone.see("Nothing to send")
    assert code["token"] not in phone.driver.current_url and results(depot, 0) == []

    hub("user", "enable", "driver1")
    phone.sign_on()
    proof = results(depot, 1)[0]["proof"]
    assert (proof["driver"], proof["outcome"], proof["reason"]) == ("driver1", "X", "Shop shut")


def test_a_refused_result_is_kept_and_shown_and_holds_up_nothing(phone, depot):
    phone.signal.instead[RESULT] = nak("BAD_REQUEST", "&lt;b&gt;No good&lt;/b&gt;")
    fail(phone, BAKERY, "Not delivered")
    phone.told("A result was refused", "<b>No good</b>")
    phone.signal.instead = {}
    fail(phone, GROCERS, "Not collected")
    assert results(depot, 1)[0]["proof"]["job"] == "J1002"
    phone.see_queue("0 to send, 1 refused")
    phone.reload()
    phone.click("0 to send, 1 refused")
    phone.see(BAKERY, "<b>No good</b>", "Shop shut", within=".refusal")
    phone.click("Send again")
    phone.see("Nothing to send")
    assert results(depot, 2)[1]["proof"]["job"] == "J1001"


def test_barcodes_and_markup_on_the_smallest_screen(phone, depot):
    markup = "<img src=x onerror=alert(1)>&amp;" + "W" * 40
    load = sample_load()
    load["jobs"][0].update(id="J/1+&#", name=markup, instructions=markup)
    depot.put("L100", load)
    phone.resize(320, 568)
    phone.click("Refresh")
    phone.start(markup)
    phone.see("0 of 4 items")
    phone.press("pal001", Keys.ENTER)
    phone.see("2 of 4 items", "Confirmed 12 × Flour 25 kg, 6 × Sugar 10 kg")
    phone.click("Scan a barcode")
    for barcode, verdict in [("<i>417", "<i>417 is not on"), ("00417", "3 of 4"), ("00417", "already counted")]:
        phone.fill("Barcode", barcode + Keys.ENTER)
        phone.see(verdict, within="dialog")
    phone.click("Close")
    phone.show_barcode("BOX002")
    phone.click("Scan a barcode")
    phone.see("4 of 4", "Confirmed 20 × Crème", within="dialog")
    phone.click("Close")
    phone.until(lambda: phone.script("return !camera.active"), "the camera to stop")
    for tab in ["Details", "Items", "Photos", "Sign"]:
        phone.click(tab)
        phone.see_tab(tab)
        assert phone.script("""return [...document.querySelectorAll("a, button, input, main")].filter((e) =>
            e.offsetHeight < 56 || e.offsetWidth < 56 || e.scrollWidth > 320).map((e) => e.outerHTML)""") == []
    phone.sign(markup)
    phone.click("Complete job")
    assert results(depot, 1)[0]["proof"]["signed_by"] == markup


def test_a_new_release_is_picked_up_and_a_second_window_takes_over(phone):
    phone.await_worker()
    phone.signal.edits = {"/driver/worker.js": lambda script: re.sub(rb"[0-9a-f]{64}", b"next", script),
                          "/driver/": lambda page: page.replace(b"Crossdock Driver", b"Next release")}
    phone.script("dispatchEvent(new Event('online'))")
    phone.click("Use the new version")
    phone.until(lambda: phone.driver.title == "Next release", "the new page")
    assert phone.script("return caches.keys()") == ["driver next"]

    first = phone.driver.current_window_handle
    phone.driver.switch_to.new_window("tab")
    phone.go()
    phone.see(BAKERY)
    phone.driver.close()
    phone.driver.switch_to.window(first)
    phone.wake()
    phone.click("Use it here")
    phone.see(BAKERY)

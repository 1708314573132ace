"""The driver's app, on a phone's screen."""
import base64
import hashlib
import io
import re
from urllib.parse import urlencode

import pytest
from PIL import Image
from selenium.webdriver import ActionChains
from selenium.webdriver.common.keys import Keys

from depots import Depot, job_stamp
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
def device(depot):
    """The same driver, without the app."""
    return depot.device()


@pytest.fixture
def phone(browser, depot, device):
    """Signed on by a link, which spares each test two password hashes."""
    made = Handset(browser, depot.node)
    made.go(urlencode({"site": SITE, "user": "driver1", "token": device.password}))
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


def deliver(phone, name=BAKERY):
    """All but the last tap."""
    phone.start(name)
    phone.click("All delivered")
    phone.click("Next")
    phone.sign("A Baker")


def quantities(proof):
    return sorted(item["quantity"] for item in proof["items"])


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
    phone.told("The office cancelled this job", "goes to the office as unfinished work")
    phone.see("1 of 3 done")
    result, = results(depot, 1)
    proof = result["proof"]
    assert result["missing_photos"] == [] and len(proof["photos"]) == 1
    assert (proof["outcome"], proof["reason"], proof["signed_by"]) == ("U", "", "A Baker") and proof["signature"]
    assert quantities(proof) == [3, 6, 12, 20]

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


@pytest.mark.thorough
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
    assert phone.open_jobs() == [CANTEEN]
    phone.reload()
    phone.click("0 to send, 1 refused")
    phone.see(BAKERY, "<b>No good</b>", "Shop shut", within=".refusal")
    phone.click("Send again")
    phone.see("Nothing to send")
    assert results(depot, 2)[1]["proof"]["job"] == "J1001"


@pytest.mark.thorough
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


@pytest.mark.thorough
def test_begun_jobs_go_as_unfinished_work_and_a_finished_one_as_a_proof_of_what_was_seen(phone, depot, device):
    seen = device.update("L100")
    phone.set_online(False)
    deliver(phone)
    phone.click("Complete job")
    phone.start(GROCERS)
    for step in ["All collected", "Back", CANTEEN, "Start job", "Sign"]:
        phone.click(step)
    phone.fill("Note", "Seal is on order")

    depot.put("L100", {**with_sugar(8), "driver": "driver2"})
    other = depot.device("driver2")
    other.result("L100", "J1002", job_stamp(other.update("L100"), "J1002"))
    phone.set_online(True)
    phone.told("The office took this job off your load", GROCERS, "unfinished work")
    phone.told(CANTEEN)
    _, bakery, grocers, canteen = (result["proof"] for result in results(depot, 4))
    assert (bakery["outcome"], bakery["conflict"], quantities(bakery)) == ("C", True, [3, 6, 12, 20])
    assert (grocers["outcome"], grocers["reason"], quantities(grocers)) == ("U", "", [1])
    assert (canteen["outcome"], canteen["reason"]) == ("U", "Seal is on order")
    assert all(proof["plan_stamp"] == job_stamp(seen, proof["job"]) for proof in (bakery, grocers, canteen))
    assert depot.statuses("L100") == {"J1001": "P", "J1002": "C", "J1003": "P"}
    phone.click("0 to send")
    phone.see(f"{GROCERS} Left unfinished", f"{BAKERY} Completed")


@pytest.mark.thorough
def test_a_signature_is_only_for_what_was_signed(phone, depot, photo):
    deliver(phone)
    for step in ["Items", "Baking tray", "Baking tray", "Sign"]:
        phone.click(step)
    phone.find("button", "Clear the signature")

    for step in ["Items", "Change Flour 25 kg", "One fewer", "Damaged", "Done", "Photos"]:
        phone.click(step)
    phone.add_photo(photo)
    phone.click("Next")
    phone.see("Part delivered", "It must be signed again")
    phone.click("Complete job")
    phone.sign("A Baker")
    phone.see_no("It must be signed again")

    load = sample_load()
    load["jobs"][0]["name"] = "Other Bakery"
    depot.post("jobs/J1001/release")
    depot.put("L100", load)
    phone.wake()
    phone.told("New name: Other Bakery")
    phone.click("Start job")
    phone.click("Sign")
    phone.click("Nobody can sign")
    phone.click("Complete job")
    result, = results(depot, 1)
    proof = result["proof"]
    assert (proof["outcome"], proof["signed_by"], proof["signature"], len(proof["photos"])) == ("C", "", "", 1)
    assert not result["conflict"]
    phone.see_job("Other Bakery", "Part delivered")


@pytest.mark.thorough
def test_unfinished_work_has_the_stamp_that_was_seen_and_no_void_signature(phone, depot, device):
    seen = job_stamp(device.update("L100"), "J1001")
    deliver(phone)
    for step in ["Items", "Baking tray"]:
        phone.click(step)
    depot.post("jobs/J1001/release")
    depot.put("L100", with_sugar(8))
    depot.post("jobs/J1001/status", {"status": "C"})
    phone.wake()
    phone.told("This job was marked complete")
    proof = results(depot, 1)[0]["proof"]
    assert (proof["outcome"], proof["plan_stamp"], proof["signature"]) == ("U", seen, "")
    phone.see_job(BAKERY, "Complete")


@pytest.mark.thorough
def test_the_driver_hears_of_each_change_to_the_list_down_to_the_last_job(phone, depot, device):
    phone.see_no("The office changed")
    load = sample_load()
    bakery, grocers, canteen = load["jobs"]
    cafe = {"id": "J1004", "type": "D", "sequence": 0, "name": "Example Cafe"}
    depot.put("L100", {**load, "jobs": [bakery, grocers, canteen, cafe]})
    phone.wake()
    phone.see_job("Example Cafe", "New")
    phone.see_no("new order")
    phone.read_news("Added: Example Cafe")

    phone.click(BAKERY)
    depot.put("L100", {**load, "jobs": [bakery, {**grocers, "sequence": 9}, canteen]})
    phone.wake()
    phone.click("See the changes")
    phone.reload()
    phone.read_news("Taken off: Example Cafe", "In a new order: Load L100")
    assert phone.open_jobs() == [BAKERY, CANTEEN, GROCERS]

    depot.put("L200", {**load, "jobs": [canteen]})
    device.result("L100", "J1002", "", "X", REASON="Shop shut")
    phone.wake()
    phone.see_job(GROCERS, "Not collected")
    phone.read_news(f"Reported as failed: {GROCERS} Moved to another load: {CANTEEN}")

    depot.put("L100", {**load, "jobs": [{**bakery, "sequence": 20}]})
    fail(phone, BAKERY, "Not delivered")
    phone.see_no("Load L100")
    assert not results(depot, 2)[1]["conflict"]
    depot.post("jobs/J1003/status", {"status": "X"})
    phone.wake()
    phone.read_news(f"Cancelled: {CANTEEN}")
    phone.see("No jobs left")


@pytest.mark.thorough
def test_a_finished_job_is_open_again_only_if_somebody_means_it(phone, depot):
    load = sample_load()
    phone.set_online(False)
    fail(phone, BAKERY, "Not delivered")
    fail(phone, GROCERS, "Not collected")
    depot.put("L200", {**load, "jobs": load["jobs"][:1]})
    phone.set_online(True)
    phone.see("Load L200")
    phone.see_job(BAKERY, "Not delivered", "Office to check")
    phone.reload()
    phone.see("Load L200")
    assert phone.open_jobs() == [CANTEEN] and depot.statuses("L200") == {"J1001": "P"}

    depot.post("jobs/J1002/status", {"status": "P"})
    phone.wake()
    phone.read_news(f"To do again: {GROCERS}")
    assert phone.open_jobs() == [GROCERS, CANTEEN]
    for step in [BAKERY, "Do it again", "Start job"]:
        phone.click(step)
    phone.see_tab("Items")


@pytest.mark.thorough
def test_a_new_attempt_arrives_open_and_inherits_nothing(phone, depot):
    load = sample_load()
    bakery, grocers, canteen = load["jobs"]
    fail(phone, BAKERY, "Not delivered")
    results(depot, 1)
    depot.put("L200", {**load, "date": "2027-01-13", "jobs": [bakery]})
    phone.wake()
    phone.read_news(f"Added: {BAKERY}")
    assert phone.open_jobs() == [GROCERS, CANTEEN, BAKERY] and phone.texts(".job.over h3") == [BAKERY]

    phone.start(GROCERS)
    for step in ["All collected", "Back"]:
        phone.click(step)
    phone.see("Load L100")
    depot.post("jobs/J1002/status", {"status": "X"})
    depot.put("L100", {**load, "date": "2027-01-14", "jobs": [grocers, canteen]})
    phone.wake()
    phone.told(GROCERS, "unfinished work")
    phone.start(GROCERS)
    phone.see("0 of 1 item checked")
    phone.click("Back")

    deliver(phone)
    phone.reload()
    phone.click("Complete job")
    assert not results(depot, 3)[2]["conflict"]
    assert (depot.statuses("L200"), depot.statuses("L100")["J1002"]) == ({"J1001": "C"}, "I")
    assert phone.signal.sent(LOCK, "JOB_ID", "ATTEMPT") == [("J1002", "1"), ("J1002", "2"), ("J1001", "2")]
    assert phone.signal.sent(RESULT, "JOB_ID", "ATTEMPT", "OUTCOME") == [
        ("J1001", "1", "X"), ("J1002", "1", "U"), ("J1001", "2", "C")]


@pytest.mark.thorough
def test_a_doubtful_quantity_is_asked_about_and_all_refused_is_not_delivered(phone, depot):
    depot.put("L100", with_sugar(1200))
    phone.wake()
    phone.see_job(BAKERY, "Changed")
    phone.start(BAKERY)
    phone.click("Change Sugar 10 kg")
    phone.click("Damaged")
    for typed, question in [("1,150.5", "a plain number"), ("1.150", "by 1.150? 1150 1.15"), ("1,150", "by 1,150?")]:
        phone.fill("Quantity", typed)
        phone.see(question, "Give the quantity", within="dialog")
        phone.see("0 of 4 items")
    phone.click("1150")
    phone.click("Done")
    phone.see("1150 of 1200")
    for typed, meant in [("1,15", "1.15"), ("0,150", "0.15")]:
        phone.click("Change Sugar 10 kg")
        phone.fill("Quantity", typed)
        phone.click("Done")
        phone.see(f"{meant} of 1200")

    for step in ["Back", GROCERS, "Start job", "Change Empty roll cage", "Refused", "Done", "Sign"]:
        phone.click(step)
    phone.see("All refused", "0 of 1, Refused")
    phone.sign("Zoë Grocer")
    phone.click("Complete job")
    phone.see_job(GROCERS, "All refused")
    assert quantities(results(depot, 1)[0]["proof"]) == [0]
    phone.click("0 to send")
    phone.see("All refused at")


def test_a_used_link_opens_the_jobs_of_its_own_driver_alone(phone, device):
    used = {"site": SITE.lower(), "user": "driver1", "token": device.password}
    phone.signal.instead["SIGN_ON_REQUEST"] = nak("AUTH")
    phone.go(urlencode({**used, "user": "driver2"}))
    phone.see("That code no longer works")
    phone.go(urlencode(used))
    phone.see(BAKERY, f"driver1 · {SITE}")

    phone.signal.instead["LOAD_LIST_REQUEST"] = nak("AUTH")
    phone.wake()
    phone.see("Your sign-on has expired")
    phone.go(urlencode(used))
    phone.see("That code no longer works")


def test_a_double_tap_does_one_thing(phone, depot):
    phone.click(BAKERY)
    phone.double_tap("Start job", lambda: phone.see_tab("Items"))
    phone.double_tap("Baking tray", lambda: phone.see("1 of 4 items"))
    phone.click("Change Flour 25 kg")
    phone.double_tap("One fewer")
    phone.click("Damaged")
    phone.double_tap("Done", lambda: phone.see_no("Reason"))
    phone.see("2 of 4 items", "10 of 12")
    phone.double_tap("Rest delivered", lambda: phone.see_tab("Photos"))
    phone.see_tab("Photos")
    phone.click("Next")
    phone.sign("A Baker")
    phone.double_tap("Complete job", lambda: phone.see("1 of 3 done"))
    assert quantities(results(depot, 1)[0]["proof"]) == [3, 6, 10, 20] and not phone.texts("dialog")

    phone.set_online(False)
    phone.click(GROCERS)
    ActionChains(phone.driver, duration=0).double_click(phone.find("button", "Start job")).perform()
    phone.see_tab("Items")
    phone.see_queue("1 to send")


@pytest.mark.thorough
def test_what_the_first_release_left_on_the_phone_survives(phone, depot, device):
    seen = device.update("L100")
    picture = io.BytesIO()
    Image.new("RGB", (8, 8), "tan").save(picture, "PNG")
    photo = {"key": "photo 1", "digest": hashlib.sha256(picture.getvalue()).hexdigest()}
    signature = base64.b64encode(picture.getvalue()).decode()

    def draft(job, name, **parts):
        return {"job": {"id": job, "load": "L100", "stamp": job_stamp(seen, job) or "", "name": name}, "counts": [],
                "photos": [], "signer": "", "signature": "", "note": "", "failure": "", **parts}

    def queued(outcome, reason, captured):
        job = captured["job"]["id"]
        result = {**captured, "id": job, "outcome": outcome, "reason": reason, "time": "2027-01-12T09:00:00+00:00"}
        return {"load": "L100", "job": job, "result": result}

    cage = {"key": "/CAGE09", "container": "CAGE09", "line": "", "code": "CAGE09", "label": "Empty roll cage",
            "planned": 1}
    grocers = {"id": "J1002", "load": "L100", "type": "C", "status": "P", "stamp": job_stamp(seen, "J1002"),
               "sequence": "2", "name": GROCERS, "address": "18 Quay Street, Sampleton", "instructions": "",
               "phone": "", "window": "", "services": [],
               "containers": [{"id": "CAGE09", "description": "Empty roll cage", "products": []}]}
    cursor = seen.findtext("EPOD_LOAD/EPL_LAST_CHANGED")
    book = {"site": SITE, "user": "driver1", "token": device.password, "pollSeconds": 3600,
            "reasons": ["Shop shut"], "expired": False, "updated": 1, "changes": {}, "notices": [],
            "loads": [{"id": "L100", "vehicle": "VAN-07", "date": "2027-01-12", "cursor": cursor, "jobs": [grocers]}],
            "drafts": {"J1002": draft("J1002", GROCERS, counts=[{"of": cage, "quantity": 1, "reason": ""}],
                                      photos=[photo], signer="Zoë Grocer", signature=signature)},
            "queue": [queued("X", "Shop shut", draft("J1001", BAKERY, failure="Shop shut")),
                      queued("X", "The office removed the job before the driver had finished. Half unloaded",
                             draft("J0999", "Old Mill", note="Half unloaded")),
                      {"load": "L100", "job": "J1002"}],
            "sent": [{"id": "1", "job": draft("J0998", "Old Forge")["job"], "outcome": "C",
                      "time": "2027-01-11T09:00:00+00:00"}]}
    phone.restart_with({f'["book","{SITE}","driver1"]': book, photo["key"]: {"bytes": list(picture.getvalue())}})

    phone.see_job(BAKERY, "Not delivered")
    for step in [GROCERS, "Sign", "Complete job"]:
        phone.click(step)
    failed, unfinished, completed = results(depot, 3)
    assert (failed["proof"]["outcome"], failed["proof"]["reason"], failed["conflict"]) == ("X", "Shop shut", None)
    assert (unfinished["proof"]["outcome"], unfinished["proof"]["reason"]) == ("U", "Half unloaded")
    assert (completed["proof"]["signature"], completed["proof"]["photos"]) == (signature, [photo["digest"]])
    assert not completed["conflict"] and completed["missing_photos"] == []
    phone.click("0 to send")
    phone.see("Old Forge Completed")

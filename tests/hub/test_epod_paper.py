"""The PDF of a proof, as poppler reads it."""
import base64
import hashlib
import io
import zlib

import pytest
from PIL import Image, ImageDraw

from depots import FLOW, LOOSE, Depot, items, job_stamp
from devices import sample_load
from papers import lines_of, poppler, sizes_of_images
from servers import wait_for


@pytest.fixture
def depot(hub):
    return Depot(hub, ", company: Example Haulage")


def picture(kind, size, background, **options):
    image, file = Image.new("RGBA" if kind == "PNG" else "RGB", size, background), io.BytesIO()
    ImageDraw.Draw(image).line([(20, 150), (120, 30), (160, 160), (300, 60), (560, 120)], "navy", 4)
    image.save(file, kind, **options)
    return file.getvalue()


def photos(device, *sent, unsent=()):
    digests = [hashlib.sha256(photo).hexdigest() for photo in sent]
    for digest, photo in zip(digests, sent):
        assert device.put_photo(digest, photo) == 200
    return "<PHOTOS>" + "".join(f"<PHOTO>{digest}</PHOTO>" for digest in [*digests, *unsent]) + "</PHOTOS>"


def sent_pdf(hub):
    (json_name, _), (name, pdf) = wait_for(lambda: len(hub.files("out")) == 2 and hub.files("out")).items()
    assert name == json_name.replace(".json", ".pdf")
    return pdf


def test_a_proof_shows_all_that_the_driver_took_in_any_script(hub, depot):
    device, load = depot.device(), sample_load()
    load["jobs"][0] |= {"name": "東京ベーカリー <b>&amp;", "address": "Οδός Ερμού 4, Київ\nشارع النيل"}
    depot.put("L100", load)
    turned = Image.Exif()
    turned[0x0112] = 6
    markup = (items(("PAL001", 1, 11, "One sack split"), ("PAL001", 2, 6, ""), ("GONE", 4, 2.5, "")) +
              photos(device, picture("JPEG", (2560, 1920), "tan"), picture("JPEG", (800, 600), "grey", exif=turned)) +
              "<POSITION><LATITUDE>52.5</LATITUDE><LONGITUDE>-1.25</LONGITUDE></POSITION>")
    device.result("L100", "J1001", job_stamp(device.update("L100"), "J1001"), markup=markup, SIGNED_BY="Zoë कुमार",
                  DEVICE_TIME="2027-01-12T07:52:00+05:30",
                  SIGNATURE=base64.b64encode(picture("PNG", (600, 200), (0, 0, 0, 0))).decode())
    pdf = sent_pdf(hub)
    text = "\n".join(lines_of(pdf))
    for expected in ["Proof of delivery", "Example Haulage", "Job J1001", "Delivered, with 1 exception", "Zoë",
                     "12 January 2027, 07:52 UTC+05:30", "東京ベーカリー <b>&amp;", "Οδός Ερμού 4, Київ",
                     "L100 driver1 VAN-07 52.50000, -1.25000", "FLR-25 Flour 25 kg 12 11 One sack split",
                     "CRM-01 Crème fraîche 1 l 20 –", "GONE Line 4, not in the plan 2.5"]:
        assert expected in text
    assert set("شارع") < set(text) and "The office changed" not in text
    assert all(script in poppler("pdffonts", pdf) for script in ("CJK", "Devanagari"))
    assert sizes_of_images(pdf) == [(600, 200), (1280, 960), (600, 800)]
    result, = depot.office.items("flows/pod/results")
    assert lines_of(depot.office.get(f"flows/pod/results/{result['id']}/pdf")) == lines_of(pdf)


def test_a_proof_shows_the_job_that_the_driver_saw_and_what_became_of_its_goods(depot):
    def proof(job, stamp, *counts, **texts):
        device.result("L100", job, stamp, markup=items(*counts), **texts)
        result = depot.office.items("flows/pod/results")[0]
        return result, " ".join(lines_of(depot.office.get(f"flows/pod/results/{result['id']}/pdf")))
    device, load = depot.device(), sample_load()
    load["jobs"][2] = {"id": "J1003", "type": "D", "products": [{"line": 1, "quantity": 2}, {"line": 2, "quantity": 1}]}
    depot.put("L100", load)
    seen = device.update("L100")
    for description in ("Salt", "Yeast"):
        load["jobs"][0] |= {"name": "Another Bakery"}
        load["jobs"][0]["containers"][0]["products"][0]["description"] = description
        load["jobs"][2]["sequence"] = len(description)
        depot.put("L100", load)

    result, text = proof("J1001", job_stamp(seen, "J1001"), ("PAL001", 1, 11, "Split"), REASON="Left in the porch")
    assert "Flour 25 kg 12 11" in text and "as the driver had them" in text and "note Left in the porch" in text
    assert "Yeast" not in text and "Another Bakery" not in text and result["conflict"] and result["goods"] == "short"
    result, text = proof("J1003", job_stamp(seen, "J1003"), (LOOSE, 1, 0, "Refused"), (LOOSE, 2, 0, "Refused"))
    assert "Attempted delivery" in text and "Not delivered: all goods refused" in text
    assert "The office changed" not in text and not result["conflict"] and result["goods"] == "refused"
    assert "may not be what the driver had" in proof("J1002", "2001-01-01T00:00:00.000000Z")[1]

    day = depot.office.get(f"flows/pod/days/{load['date']}")
    assert (day["short"], len(depot.office.items("flows/pod/loads", date=load["date"], only="short"))) == (2, 1)
    assert [one["job"] for one in depot.office.items("flows/pod/results", short="true", limit=1)] == ["J1003", "J1001"]
    assert depot.office.items("flows/pod/results", short="true", job="J1002") == []


def test_pictures_that_are_missing_broken_or_vast_leave_the_rest_of_the_proof(hub, depot):
    device, png = depot.device(), picture("PNG", (600, 200), "white")
    head = b"IHDR" + (30000).to_bytes(4, "big") * 2 + png[24:29]
    vast = png[:12] + head + zlib.crc32(head).to_bytes(4, "big") + png[33:]
    device.result("L1", "A", "", "X", photos(device, b"\xff\xd8 no photo", vast, png[:30], unsent=["0" * 64]),
                  REASON="Closed", SIGNATURE="AAAA")
    text = " ".join(lines_of(sent_pdf(hub)))
    assert "Attempted delivery" in text and "Not delivered: Closed" in text and "signature cannot be shown" in text
    assert (text.count("photo cannot be shown"), text.count("has not been received")) == (3, 1)


def test_retention_spares_loads_proofs_and_photos(hub, depot):
    device = depot.device()
    depot.put("L100", {})
    depot.put("L100", sample_load())
    device.result("L100", "J1001", "", markup=photos(device, picture("JPEG", (600, 200), "tan")))
    pdf = sent_pdf(hub)
    wait_for(lambda: hub.counts("pod", "deliveries") == {"delivered": 2})
    for table, column in [("arrivals", "received"), ("messages", "changed"), ("deliveries", "changed")]:
        hub.sql(f"UPDATE {table} SET {column} = 1")
    depot.node.reload()
    wait_for(lambda: hub.sql("SELECT (SELECT COUNT(*) FROM deliveries), COUNT(*) FROM arrivals") == [["0", "2"]])
    assert "reports the job J1001" in hub("find", "J1001").out and "L100" in hub("find", "J1003").out
    result, = depot.office.items("flows/pod/results")
    again = depot.office.get(f"flows/pod/results/{result['id']}/pdf")
    assert lines_of(again) == lines_of(pdf) and sizes_of_images(again) == [(600, 200)]


def test_retention_forgets_a_job_s_old_plan_only_once_a_phone_s_sign_on_has_run_out(hub):
    depot = Depot(hub)
    device, stamps = depot.device(), []
    for name in ("Inn", "Mill", "Quay"):
        depot.put("L1", {"driver": "driver1", "jobs": [{"id": "A", "type": "D", "name": name}]})
        stamps.append(job_stamp(device.update("L1"), "A"))
    day = 86400 * 10**6
    hub.sql(f"UPDATE epod_versions SET replaced = replaced - CASE WHEN plan LIKE '%Inn%' THEN {31 * day} "
            f"ELSE {29 * day} END")
    hub.configure(f"{FLOW}}}", top="retention: 1d")
    depot.node.reload()
    wait_for(lambda: hub.sql("SELECT COUNT(*) FROM epod_versions") == [["1"]])
    for stamp in stamps[:2]:
        device.result("L1", "A", stamp)
    young, old = (depot.office.get(f"flows/pod/results/{one['id']}") for one in depot.office.items("flows/pod/results"))
    assert (young["job_seen"]["name"], old["job_seen"]) == ("Mill", None) and old["conflict"]


def test_a_long_list_goes_on_under_its_heading(hub, depot):
    products = [{"line": line, "code": f"P{line}", "description": "long " * line} for line in range(1, 41)]
    depot.put("L1", {"driver": "driver1", "jobs": [{"id": "A", "type": "C", "products": products}]})
    depot.device().result("L1", "A", "", REASON="word\n" * 20000)
    pages = poppler("pdftotext", sent_pdf(hub), "-layout").split("\f")[:-1]
    assert len(pages) > 2 and all("Planned" in page for page in pages if "long" in page)
    assert all(f"P{line} " in "".join(pages) for line in range(1, 41)) and f"Page {len(pages)}" in pages[-1]

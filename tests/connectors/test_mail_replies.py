"""A mailed manifest becomes FHLs, and its sender gets the report."""
import gzip
import io
import json
import zipfile

import pytest

from manifests import house
from partner_imap import Imap, compose
from partner_smtp import Smtp
from partners import both_stores
from support import EXAMPLES

MANIFEST = {"manifest.txt": (EXAMPLES / "air/manifest.txt").read_bytes()}
PDF, LOGO, PAGE = {"invoice.pdf": b"%PDF-1.4\n"}, {"logo.png": b"\x89PNG\r\n"}, {"ATT00001.htm": b"<html>Regards"}


@pytest.fixture
def office(new_partner, hub):
    box, post = new_partner(Imap, "from"), new_partner(Smtp, "to")
    replies = {key: value for key, value in post.endpoint().items() if key != "mail_to"}
    flow = {"kind": "air", "from": [box.endpoint(), {"url": "in", "settle": "0s"}], "to": "out",
            "report_to": [replies, "reports"]}
    hub.configure("air: " + json.dumps(flow, default=str))
    return box, post.smtpd


@both_stores
def test_a_mailed_manifest_becomes_fhls_and_a_reply(office, hub):
    box, smtpd = office
    box.put(compose(MANIFEST, Subject="Frachtbriefe für heute", Message_ID="<m1@shipper.example>"))
    hub.run()
    assert {name.split("_", 1)[1]: data for name, data in hub.files("out").items()} == hub.files(EXAMPLES / "air/fhl4")
    [(sender, receivers, _, reply)] = smtpd.received
    assert (sender, receivers, reply["To"]) == ("hub@example.com", ["ann@shipper.example"], "ann@shipper.example")
    assert reply["Subject"] == "Re: Frachtbriefe für heute" and reply["Auto-Submitted"] == "auto-replied"
    assert reply["In-Reply-To"] == reply["References"] == "<m1@shipper.example>"
    [report] = hub.files("reports").values()
    assert reply.get_content().splitlines() == report.decode().splitlines() and b"5 houses loaded" in report

    # The reply itself, a silent responder's answer to it, and a file from a folder: each has a report, and no reply.
    box.put(smtpd.received[0].raw, compose(text="We have your ticket.", In_Reply_To=reply["Message-ID"]))
    hub.drop("in/manifest.txt", MANIFEST["manifest.txt"])
    hub.run(1)
    assert len(hub.files("reports")) == 4 and len(smtpd.received) == 1

    box.put(compose(MANIFEST, Subject="RE: Frachtbriefe", In_Reply_To=reply["Message-ID"],
                    Reply_To="ops@shipper.example"))
    hub.run(1)
    assert [(each.receivers, each.mail["Subject"]) for each in smtpd.received[1:]] == \
        [(["ops@shipper.example"], "RE: Frachtbriefe")]


def set_aside(hub):
    """The name and the state of each arrival that gave no messages. A mail's text is named by its id."""
    rows = hub.sql("SELECT name, state FROM arrivals JOIN messages USING (id) ORDER BY id")
    return [("text" if name.isdigit() else name, state) for name, state in rows]


def replies(smtpd):
    return {each.mail["Subject"].removeprefix("Re: "): each.mail.get_content() for each in smtpd.received}


@both_stores
def test_what_comes_beside_the_data_is_filtered_and_one_reply_covers_the_mail(office, hub):
    box, smtpd = office
    box.put(compose({**PDF, "one.txt": house("H1").encode(), **PAGE, "two.txt": house("H2").encode()}, Subject="files"),
            compose(LOGO, text=house("H3"), Subject="text"))
    hub.run()
    assert len(hub.files("out")) == len(hub.files("reports")) == 3 and len(smtpd.received) == 2
    assert set_aside(hub) == [("invoice.pdf", "filtered"), ("ATT00001.htm", "filtered"), ("logo.png", "filtered")]
    assert "It is a PDF, and the mail has other data" in hub("find", "invoice.pdf").out
    files, text = (replies(smtpd)[subject] for subject in ("files", "text"))
    assert all(words in files for words in ("House H1", "House H2", "invoice.pdf was not read. It is a PDF"))
    assert "House H3" in text and "correct" not in files + text


@both_stores
def test_an_unreadable_spreadsheet_is_a_case_even_if_it_is_a_web_page(office, hub):
    box, smtpd = office
    box.put(compose({"export.xls": b"<html><table>", **MANIFEST}, Subject="beside"),
            compose({"old.xls": b"\xd0\xcf\x11\xe0"}, Subject="alone"))
    hub.run(1)
    assert set_aside(hub) == [("export.xls", "hospital"), ("text", "filtered"), ("old.xls", "hospital")]
    got = replies(smtpd)
    assert len(smtpd.received) == 2 and "5 houses loaded" in got["beside"] and "web page" in got["beside"]
    assert got["alone"].startswith("old.xls, received")

    for case in hub.cases():
        hub("hospital", "retry", case["id"])
    hub.run(1)
    assert len(smtpd.received) == 2


def test_no_text_that_may_be_the_data_is_lost_and_a_retry_that_loads_is_answered(office, hub):
    box, smtpd = office
    card, forward = compose(text=house("H1"), Subject="card"), compose(MANIFEST, Subject="forward")
    card.add_attachment("BEGIN:VCARD", subtype="vcard", filename="ann.vcf")
    forward.add_attachment(compose(text="H2 has 3 pieces"))
    box.put(card, forward, compose({"big.gz": gzip.compress(house("H3").encode())}, Subject="big"))
    settings = hub.folder / "crossdock.yaml"
    usual = settings.read_text()
    settings.write_text(usual.replace('"kind"', '"max_unzipped": 10, "kind"'))
    hub.run(1)
    assert set_aside(hub) == [("ann.vcf", "hospital"), ("text", "hospital"), ("big.gz", "hospital")]
    assert "House H1" in replies(smtpd)["card"]

    settings.write_text(usual)
    for case in hub.cases():
        hub("hospital", "retry", case["id"])
    hub.run(1)
    assert len(smtpd.received) == 4 and "House H3" in replies(smtpd)["big"]


def test_mail_with_nothing_like_the_data_is_a_case_and_gets_no_reply(office, hub):
    box, smtpd = office
    with zipfile.ZipFile(photos := io.BytesIO(), "w") as archive:
        archive.writestr("logo.png", LOGO["logo.png"])
        archive.writestr("invoice.pdf", PDF["invoice.pdf"])
    box.put(compose(text="Lunch?"), compose(PDF), compose({"notes.txt": b"Call me"}),
            compose({"photos.zip": photos.getvalue()}))
    hub.run(1)
    assert set_aside(hub) == [("text", "hospital"), ("text", "filtered"), ("invoice.pdf", "hospital"),
                              ("notes.txt", "hospital")]
    assert smtpd.received == []


def test_a_covering_text_is_no_data_to_a_flow_that_reads_xml(new_partner, hub):
    box = new_partner(Imap, "from")
    flow = {"kind": "route", "facilities": {10: 1}, "from": box.endpoint(), "to": "out"}
    hub.configure("orders: " + json.dumps(flow, default=str))
    box.put(compose(PDF), compose(PDF, text="<p>Hello<br>Ann</p>"))
    hub.run(1)
    assert set_aside(hub) == [("text", "filtered"), ("invoice.pdf", "hospital")] * 2


def test_automatic_mail_is_taken_and_gets_no_reply(office, hub):
    box, smtpd = office
    signs = [{"Auto_Submitted": "auto-generated"}, {"Auto_Submitted": "Auto-Replied; x=no"}, {"Return_Path": "<>"},
             {"Precedence": "Bulk"}, {"List_Id": "<l.example>"}, {"X_Auto_Response_Suppress": "DR, AutoReply"},
             {"X_Autoreply": "yes"}, {"X_Autorespond": "x"}, {"From": "MAILER-DAEMON@shipper.example"},
             {"From": "no-reply@shipper.example"}, {"From": None}]
    box.put(*(compose(MANIFEST, **sign) for sign in signs))
    box.put(compose(MANIFEST, Auto_Submitted="no (a person)", Return_Path="<ann@shipper.example>", Subject=None,
                    Message_ID=None))
    hub.run()
    [(_, _, _, reply)] = smtpd.received
    assert reply["Subject"] == "Report on manifest.txt" and "In-Reply-To" not in reply
    assert len(hub.files("reports")) == len(signs) + 1


def test_a_senders_text_breaks_no_header_and_a_refused_reply_holds_no_other(office, hub):
    box, smtpd = office
    smtpd.answers = {"gone@shipper.example": "550 No such user"}
    box.put(compose({"=.csv": b"junk"}, From="gone@shipper.example"))
    box.put(b'From: ann@shipper.example\r\nReply-To: "a> NOTIFY=NEVER"@other.example\r\n'
            b"Message-ID: <" + b"i" * 2000 + b"@x>\r\n"
            b"Subject: =?utf-8?Q?a=0D=0ABcc:_eve@other.example=0D=0A=0D=0Ab?= " + b"s" * 3000 + b"\r\n"
            b'Content-Disposition: attachment; filename="=.csv"\r\n\r\njunk')
    hub.run(1)
    [(_, receivers, raw, reply)] = smtpd.received
    assert receivers == ["ann@shipper.example"] and "Bcc" not in reply and "In-Reply-To" not in reply
    assert reply["Subject"].startswith("Re: a  Bcc: eve@other.example") and max(map(len, raw.splitlines())) < 998
    assert reply.get_content().startswith("=.csv, received")
    assert any("mail to gone@shipper.example with SMTP 550" in case["cause"] for case in hub.cases())


def test_a_report_for_mail_to_is_the_text_of_a_mail_with_its_own_subject(new_partner, hub):
    post = new_partner(Smtp, "to")
    flow = {"kind": "air", "from": {"url": "in", "settle": "0s"},
            "report_to": {**post.endpoint(), "subject": "[hub] {name}"}}
    hub.configure("air: " + json.dumps(flow, default=str))
    hub.drop("in/Müller.txt", MANIFEST["manifest.txt"])
    hub.run()
    [(_, receivers, _, mail)] = post.smtpd.received
    assert receivers == ["ops@partner.example"] and mail["Subject"] == "[hub] Report on Müller.txt"
    assert mail.get_content().startswith("Müller.txt, received") and mail["Auto-Submitted"] == "auto-generated"

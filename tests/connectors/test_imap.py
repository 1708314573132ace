"""What is particular to a mailbox as a source."""
import json
import random
import re
import time

import pytest

from mail_servers import CLIENT_SECRET
from manifests import house
from partner_imap import Imap, ThrottledImap, compose
from partners import both_stores
from servers import wait_for


@pytest.fixture
def box(new_partner):
    made = new_partner(Imap, "from")
    made.configure()
    return made


def arrivals(hub):
    return [name for [name] in hub.sql("SELECT name FROM arrivals ORDER BY id")]


def multipart(kind, *parts):
    """A MIME entity, of parts that are each headers, an empty line and a body."""
    return (f"Content-Type: multipart/{kind}; boundary={kind}\n\n" + "".join(f"--{kind}\n{part}\n" for part in parts)
            + f"--{kind}--\n")


def mail(entity):
    return f"From: ann@shipper.example\n{entity}".replace("\n", "\r\n").encode("latin-1")


def attached(name, body="data"):
    return f"Content-Type: text/csv\nContent-Disposition: attachment; filename={name}\n\n{body}"


TEXT = "Content-Type: text/plain\n\nwords"
HTML = "Content-Type: text/html\n\n<p>words"
LOGO = "Content-Type: image/png; name=logo.png\nContent-ID: <logo>\n\npng"
FORWARDED = "Content-Type: message/rfc822\n\nFrom: bob@shipper.example\n"

# Each mail, and its arrivals. None stands for a name that is the arrival's id.
SHAPES = [
    (multipart("mixed", TEXT, attached("a.csv", "1"), attached("b.csv", "")), [("a.csv", b"1"), ("b.csv", b"")]),
    (multipart("mixed", multipart("related", HTML, LOGO), LOGO, attached("c.csv")), [("c.csv", b"data")]),
    (multipart("mixed", TEXT, "Content-Type: image/png\nContent-Disposition: attachment; filename=scan.png\n\npng"),
     [("scan.png", b"png")]),
    (multipart("mixed", TEXT, attached("a.pdf", "%PDF-1.4")), [("a.pdf", b"%PDF-1.4")]),
    (multipart("mixed", attached("b.pdf", "%PDF-1.4"), attached("f.csv")),
     [("b.pdf", b"%PDF-1.4"), ("f.csv", b"data")]),
    (multipart("mixed", TEXT, "Content-Type: text/plain\nContent-Disposition: inline; filename=apple.txt\n\nx"),
     [("apple.txt", b"x")]),
    (multipart("alternative", multipart("related", HTML, LOGO), TEXT), [(None, b"words")]),
    (multipart("mixed", TEXT, LOGO, "Content-Type: text/plain; charset=iso-8859-1\n\n\xfc\n", TEXT),
     [(None, "words\r\nü\r\nwords".encode())]),
    (multipart("alternative", TEXT, multipart("mixed", HTML, LOGO, HTML)), [(None, b"words")]),
    (multipart("mixed", attached("d.csv"), attached("e.csv")), [("d.csv", b"data"), ("e.csv", b"data")]),
    (HTML, [(None, b"<p>words")]),
    ("Content-Type: text/plain; charset=iso-8859-1\nContent-Transfer-Encoding: quoted-printable\n\nM=FCl=\nler",
     [(None, "Müller".encode())]),
    ("Content-Type: text/plain; charset=utf-8\n\nM\xfcller", [(None, b"M\xfcller")]),
    ("\n* 1 FETCH (BODY[] {3}\nc OK done\n", [(None, b"* 1 FETCH (BODY[] {3}\r\nc OK done\r\n")]),
    (attached("whole.csv"), [("whole.csv", b"data")]),
    (multipart("signed", attached("signed.csv"), attached("smime.p7s")), [("signed.csv", b"data")]),
    (multipart("mixed", TEXT, FORWARDED + attached("inner.csv")), [("inner.csv", b"data")]),
    (multipart("mixed", TEXT, FORWARDED + "\none", FORWARDED + "\ntwo"), [(None, b"one"), (None, b"two")]),
    (multipart("mixed", attached('"../../up.csv"'), attached('"C:\\\\Users\\\\.win.csv"'), attached('".."')),
     [("up.csv", b"data"), ("win.csv", b"data"), (None, b"data")]),
    (attached('"=?iso-8859-1?Q?M=FCller.csv?="'), [("Müller.csv", b"data")]),
    (multipart("report", TEXT, FORWARDED + attached("bounced.csv")), []),
    ("\n \n", []),
]


@both_stores
def test_each_attachment_but_inline_images_is_an_arrival_or_else_the_text(box, hub):
    box.put(*(mail(entity) for entity, _ in SHAPES))
    hub.run()
    files = hub.files("out")
    assert [(None if name.isdigit() else name, files[name]) for name in arrivals(hub)] == \
        [arrival for _, expected in SHAPES for arrival in expected]
    assert box.unacknowledged() == 2 and len(box.flags("Done")) == len(SHAPES) - 2
    assert "sent by ann@shipper.example" in hub("find", "a.csv").out

    long = random.Random(1).randbytes(5000).hex()
    box.put(mail(f"Message-ID: <{long}\xff@x>\nSubject: \xff{long}\n{attached(long)}"))
    hub.run(1)
    assert arrivals(hub)[-1] == long and len(hub.cases()) == 1


def test_kept_mail_is_fetched_once_on_one_connection_and_its_flags_stay(box, hub):
    box.configure(after=None, starttls=False, senders=["ann@shipper.example"])
    box.put(compose({"read": b"1"}), flags="\\Seen")
    box.put(compose({"unread": b"2"}), compose({"other": b"3"}, From="eve@other.example"))
    node = hub.serve()
    wait_for(lambda: box.proxy.said.count(b"EXAMINE") > 5)
    box.offer("late", b"4")
    wait_for(lambda: len(hub.files("out")) == 3)
    node.stop()
    assert box.proxy.connections == 1 and box.proxy.said.count(b"RFC822.SIZE") <= 2
    hub.run()
    assert box.proxy.said.count(b"BODY") == 4 and arrivals(hub) == ["read", "unread", "late"]
    assert box.flags() == [{b"\\Seen"}, set(), set(), set()]


@both_stores
def test_mail_that_is_passed_over_stays_until_the_settings_want_it(box, hub):
    box.configure(after="delete", senders=["*@SHIPPER.example"], pattern="*.csv")
    box.put(compose({"a.CSV": b"1", "a.pdf": b"2"}), compose({"b.pdf": b"3"}), compose(text="Thanks!"),
            compose({"c.csv": b"4"}, From='"ann@shipper.example" <eve@other.example>'))
    box.put(compose({"d.csv": b"5"}, From=None), flags="\\Deleted")
    hub.run()
    hub.run()
    assert arrivals(hub) == ["a.CSV"] and box.unacknowledged() == 4 and hub.alerts() == []
    box.configure(after="delete", pattern="*.*")
    hub.run()
    assert arrivals(hub) == ["a.CSV", "b.pdf", "c.csv", "d.csv"] and box.unacknowledged() == 1


@both_stores
def test_after_a_new_uidvalidity_only_new_mail_is_taken(box, hub):
    url = f"imap://127.0.0.1:{box.port}/Eing%C3%A4nge%20%26%20%22Co%22"
    name = '"Eing&AOQ-nge &- \\"Co\\""'
    box.configure(url=url, after="keep", pattern="?")
    old = [compose({"a": b"1", "later": b"0"}, Message_ID="<1@x>"), compose({"b": b"2"}, Message_ID=None)]
    box.client.create(name)
    box.put(*old, box=name)
    hub.run()
    (hub.folder / "out/a").unlink()
    box.put(old[0], box=name)
    hub.run()
    assert arrivals(hub) == ["a", "b", "a"]

    box.client.delete(name)
    box.client.create(name)
    hub.run()
    box.put(compose({"c": b"1"}), compose({"d": b"other bytes"}, Message_ID="<1@x>"), *old, box=name)
    hub.run()
    assert arrivals(hub)[3:] == ["c", "d"]
    box.configure(url=url, after="keep")
    hub.run()
    assert arrivals(hub)[5:] == ["later"]


@both_stores
def test_settings_that_are_changed_and_changed_back_take_nothing_twice(box, hub):
    twice = compose({"a": b"1"})
    box.put(twice, twice)
    hub("pause", "files")
    for senders in (None, ["*@other.example"], None, ["*@shipper.example"], None):
        box.configure(after="keep", senders=senders)
        hub.run(1)
        assert arrivals(hub) == ["a", "a"]


def test_another_users_mail_does_not_pass_for_what_was_taken(box, new_partner, hub):
    """Exchange and Gmail give many mailboxes the same UIDVALIDITY."""
    other = new_partner(Imap, "from")
    box.proxy.edit = lambda data, from_server: re.sub(rb"UIDVALIDITY \d+", b"UIDVALIDITY 14", data)
    box.offer("a", b"1")
    other.offer("b", b"2")
    for user, after in [(box.user, "keep"), (other.user, "delete"), (box.user, "keep")]:
        box.configure(user=user, after=after, starttls=False)
        hub.run()
    assert arrivals(hub) == ["a", "b"]


@pytest.mark.parametrize("after", ["move", "delete"])
def test_mail_that_cannot_be_removed_is_kept_with_an_alert(box, hub, after):
    box.configure(after=after)
    box.offer("a", b"1")
    box.set_rights("lr")
    for _ in range(2):
        hub.run(1)
        [alert] = hub.alerts()
        assert f"was taken in, but stays there: cannot {after} it" in alert and arrivals(hub) == ["a"]
    box.set_rights("lrwstipekxa")
    hub.run()
    assert arrivals(hub) == ["a"] and box.unacknowledged() == 0 and hub.alerts() == []


def test_mail_past_a_limit_or_unreadable_stays_with_an_alert_and_the_rest_go_on(box, hub):
    hub.configure("files: " + json.dumps({"kind": "relay", "max_file": "100KB", "from": box.endpoint(), "to": "out"},
                                         default=str))
    box.offer("locked", b"1")
    box.unacknowledged()
    [locked] = box.maildir.glob("[cn]??/*")
    locked.chmod(0)
    box.put(compose({"big": bytes(100_000)}), mail(multipart("mixed", *[attached("a")] * 501)),
            mail(FORWARDED * 70 + TEXT), b"\0\1 no mail\r\n", compose({"fine": b"1"}))
    hub.run(1)
    alerts = sorted(hub.alerts())
    causes = ["ended the connection", "max_file allows 102400", "500 attachments", "64 deep", "a mail's headers"]
    assert len(alerts) == len(causes) and all(cause in alert for cause, alert in zip(causes, alerts)), alerts
    assert arrivals(hub) == ["fine"] and box.unacknowledged() == 5


def test_mail_that_is_made_to_exhaust_the_parser_is_refused(box, hub):
    groups = "\n a:" * 100_000
    box.put(mail(f"cc :{groups}\n\nx"), mail(f"{FORWARDED}Reply-To:{groups}\n\nx"), mail("a: b\n" * 50_000 + "\nx"),
            mail(multipart("mixed", *[""] * 50_000)), mail("To:" + groups[:4 * 999] + "\n\n" + "a: b\n" * 60_000))
    hub.run(1)
    assert ["than a real mail" in alert for alert in hub.alerts()] == [True] * 4 and len(arrivals(hub)) == 1


def test_a_server_that_throttles_is_left_alone_as_long_as_it_asks_and_the_order_is_kept(new_partner, hub):
    box = new_partner(ThrottledImap, "from")
    box.configure()
    box.offer_all(dict.fromkeys("abcde", b"1"))
    hub.run(1)
    [alert] = hub.alerts()
    assert "Request is throttled" in alert and "`poll`" in alert and arrivals(hub) == ["a", "b"]
    hub.serve()
    wait_for(lambda: not box.unacknowledged() and not hub.alerts())
    assert arrivals(hub) == list("abcde")
    *_, throttled, again = box.proxy.fetches
    assert len(box.proxy.fetches) == 7 and again - throttled >= box.proxy.pause


def test_imaps_and_a_mailbox_that_is_not_there(box, hub):
    box.configure(url=f"imaps://127.0.0.1:{box.server.tls_port}/Nowhere")
    assert "cannot open the mailbox: the server answered \"NO" in hub("check", "--connect", status=2).out
    box.configure(url=f"imaps://127.0.0.1:{box.server.tls_port}/INBOX", move_to="Taken")
    box.offer("a", b"1")
    hub.run()
    assert arrivals(hub) == ["a"] and box.flags("Taken") == [set()]


def test_no_password_is_sent_to_a_server_without_starttls(box, hub):
    box.proxy.edit = lambda data, from_server: type(box.proxy).edit(box.proxy, data.replace(b" STARTTLS", b""),
                                                                    from_server)
    assert "offers no STARTTLS" in hub("check", "--connect", status=2).out
    assert box.proxy.said.split()[1:] == [b"CAPABILITY"]


def test_a_server_without_sasl_is_signed_in_to_by_login_unless_it_forbids_that(box, hub):
    def offer_instead(words):
        box.proxy.edit = lambda data, from_server: re.sub(rb"( AUTH=\w+)+", words, data)
    box.configure(starttls=False)
    box.offer("a", b"1")
    offer_instead(b" LOGINDISABLED AUTH=SCRAM-SHA-1")
    assert "offers no sign-in by password" in hub("check", "--connect", status=2).out
    offer_instead(b"")
    hub.run()
    assert arrivals(hub) == ["a"]


def test_oauth_signs_in_and_says_which_half_failed(box, hub):
    tokens = box.server.tokens
    oauth = {"token_url": f"{tokens.url}/token", "client_id": box.user, "secret_file": "secret",
             "scope": "https://mail.example/.default"}
    box.configure(password_file=None, oauth=oauth)
    hub.drop("secret", "expired")
    assert "HTTP 401: Invalid client secret.  Trace: 7; check" in hub("check", "--connect", status=2).out
    hub.drop("secret", CLIENT_SECRET)
    box.offer("a", b"1")
    hub.run()
    assert arrivals(hub) == ["a"]
    assert tokens.requests[-1] == {"grant_type": "client_credentials", "client_id": box.user,
                                   "client_secret": CLIENT_SECRET, "scope": oauth["scope"]}
    box.configure(password_file=None, oauth={**oauth, "client_id": "another"})
    assert "the client's rights to that mailbox" in hub("check", "--connect", status=2).out
    box.configure(password_file=None, oauth=oauth, ca_file=None)
    assert f"cannot get a token from {tokens.url}/token: SSL certificate" in hub("check", "--connect", status=2).out


def test_settings_that_cannot_work_are_refused(box, hub):
    oauth = {"token_url": "https://127.0.0.1:1/token", "client_id": "hub", "secret_file": "secret"}
    for changes, message in [
        ({"url": "imaps://127.0.0.1:1/"}, "must end in a mailbox's name"),
        ({"move_to": "inbox"}, "another mailbox"),
        ({"user": None, "password_file": None}, "needs a user"),
        ({"password_file": None}, "user needs password_file"),
        ({"senders": []}, "senders is empty"),
        ({"senders": ["shipper.example"]}, "*@example.com"),
        ({"oauth": oauth}, "not both"),
        ({"password_file": None, "oauth": {**oauth, "token_url": "http://127.0.0.1:1/"}}, "must start with https://"),
        ({"password_file": None, "oauth": {**oauth, "scopes": "x"}}, 'did you mean "scope"'),
    ]:
        box.configure(**changes)
        assert message in hub("check", status=2).err


@both_stores
def test_retention_forgets_an_attachment_only_once_its_mail_has_long_been_gone(box, hub):
    box.configure(after="keep")
    box.put(compose({"a": b"1"}, Message_ID="<1@x>"), compose({"b": b"2"}, Message_ID="<2@x>"))
    hub.run()
    box.client.select()
    box.client.store("1", "+FLAGS", "\\Deleted")
    box.client.expunge()
    hub.sql("UPDATE arrivals SET received = 1")
    for left in (2, 2, 1):
        if left == 1:
            hub.sql("UPDATE enclosures SET missed = 1")
        hub.run()
        assert hub.sql("SELECT COUNT(*) FROM enclosures") == [[str(left)]]
    assert "2@x" in hub.sql("SELECT identity FROM enclosures")[0][0]


def test_a_new_source_leaves_old_mail_and_says_how_much(box, hub):
    for name, days in [("years", 900), ("weeks", 15), ("days", 6)]:
        box.put(compose({name: b"data"}), received=time.time() - days * 86400)
    assert "2 older mails are left" in hub.run().out
    assert arrivals(hub) == ["days"] and box.unacknowledged() == 2

    flow = {"kind": "relay", "from": {**box.endpoint(), "since": "30d"}, "to": "out"}
    hub.configure("files: " + json.dumps(flow, default=str))
    assert "1 older mail is left" in hub.run().out and arrivals(hub) == ["days", "weeks"]


def test_a_mail_is_dated_by_its_sender_and_its_text_is_utf8_whatever_the_flow_expects_of_files(box, hub):
    flow = {"kind": "air", "encoding": "windows-1252", "from": box.endpoint(), "to": "out"}
    hub.configure("air: " + json.dumps(flow, default=str))
    box.put(compose(text=house("H1", goods="Öl"), Date="Mon, 02 Mar 2026 09:30:00 +0100"),
            compose({"a.txt": house("H2", goods="Öl").encode("cp1252")}, Date="Mon, 02 Mar 2099 09:30:00 +0100"))
    hub.run()
    assert [b"//OL" in fhl for fhl in hub.files("out").values()] == [True, True]
    text, attachment = (hub.json("find", number)["arrivals"][0] for number in ("H1", "H2"))
    assert (text["origin"]["own_time"], text["origin"]["format"]) == ("2026-03-02T08:30:00Z", "text")
    assert (attachment["origin"]["own_time"], attachment["origin"]["format"]) == (attachment["received"], "file")

"""What is particular to mail as a destination."""
import re
from contextlib import closing

import pytest

from mail_servers import CLIENT_SECRET, Smtpd, Tokens
from partner_smtp import Smtp
from servers import wait_for


@pytest.fixture
def post(new_partner):
    made = new_partner(Smtp, "to")
    made.configure()
    return made


def test_each_file_is_one_mail_to_all_receivers_over_one_connection(post, hub):
    post.configure(mail_from="Müller Hub <hub@example.com>", subject="File {name} ({id})",
                   mail_to=["a@partner.example", '"Ops, B" <b@müller.example>'])
    files = {f"{i}.txt": b".\r\n.\nbare\rends\0" * i for i in range(20)}
    post.send(files)
    hub.run()
    assert post.arrived() == sorted(files.items()) and post.proxy.connections == 1
    for sender, receivers, _, mail in post.smtpd.received:
        assert sender == "hub@example.com" and receivers == ["a@partner.example", "b@xn--mller-kva.example"]
        assert mail["From"] == "Müller Hub <hub@example.com>" and mail["To"].addresses[1].display_name == "Ops, B"
        name, id = re.fullmatch(r"File (.*) \((.*)\)", mail["Subject"]).groups()
        assert name in files and mail["Message-ID"] == f"<crossdock.{id}@example.com>"
        assert mail["Auto-Submitted"] == "auto-generated" and mail["Date"].datetime
    assert len({each.mail["Message-ID"] for each in post.smtpd.received}) == len(files)


def test_a_name_stays_text(post, hub):
    names = ["a\r\nBcc: eve@other.example\r\n\r\n.\r\nb", 'q"; filename="x.exe', "{id} {name}", "ü" * 120, "x" * 250]
    post.send({name: b"1" for name in names})
    hub.run()
    assert sorted(name for name, _ in post.received()) == sorted(re.sub("[\r\n]", " ", name) for name in names)
    for _, receivers, raw, mail in post.smtpd.received:
        assert receivers == ["ops@partner.example"] and "Bcc" not in mail and raw.isascii()
        assert mail["Subject"].replace(" ", "") == next(mail.iter_attachments()).get_filename().replace(" ", "")


@pytest.mark.parametrize("what", ["b@partner.example", "content"])
def test_4xx_passes_and_5xx_goes_to_the_hospital(post, hub, what):
    post.configure(mail_to=["a@partner.example", "b@partner.example"])
    post.send({"a": b"1"})
    post.smtpd.answers = {what: "451 4.7.1 Greylisted"}
    hub.run(1)
    assert "SMTP 451 4.7.1 Greylisted" in hub.alerts()[0] and hub.cases() == []

    post.smtpd.answers = {what: "550-5.1.1 Not here\r\n550 5.1.1 nor there"}
    hub.run(1)
    [case] = hub.cases()
    assert "SMTP 550 5.1.1 Not here 5.1.1 nor there" in case["cause"] and post.received() == []

    post.smtpd.answers = {}
    hub("hospital", "retry", case["id"])
    hub.run()
    assert post.received() == [("a", b"1")] and hub.alerts() == []


def test_a_refused_sender_or_a_missing_sign_in_is_no_fault_of_the_delivery(post, hub):
    post.send({"a": b"1"})
    for changes, answers, words in [
        ({}, {"hub@example.com": "553 5.7.1 Not yours"}, "553 5.7.1 Not yours; check `mail_from`"),
        ({"user": None, "password_file": None}, {}, "530 5.7.0 Authentication required"),
        ({}, {"ops@partner.example": "530 Sign in"}, "wants a sign-in"),
    ]:
        post.configure(**changes)
        post.smtpd.answers = answers
        hub.run(1)
        assert words in hub.alerts()[0] and hub.cases() == []


def test_a_stopping_hub_gives_up_on_the_final_answer_and_sends_again_later(post, hub):
    post.smtpd.delay = 600
    post.configure(timeout="500ms")
    post.send({"a": b"1"})
    node = hub.serve()
    wait_for(post.arrived)
    node.stop()
    post.smtpd.delay = 0
    post.configure()
    hub.run()
    first, second = (each.mail["Message-ID"] for each in post.smtpd.received)
    assert first == second


def test_a_spent_daily_allowance_is_waited_out(post, hub):
    post.send({"a": b"1", "b": b"2"})
    for what, answer in [("hub@example.com", "550 5.4.5 Daily user sending limit exceeded"),
                         ("content", "550-5.4.5 Daily user sending limit exceeded\r\n550 5.4.5 gsmtp"),
                         ("content", "554 5.2.0 STOREDRV.Submission.Exception:SubmissionQuotaExceededException")]:
        post.smtpd.answers = {what: answer}
        hub.run(1)
        assert "a higher sending limit" in hub.alerts()[0] and hub.counts("files", "deliveries") == {"waiting": 2}
    post.smtpd.answers = {}
    hub.run()
    assert post.arrived() == [("a", b"1"), ("b", b"2")] and hub.alerts() == []


def test_a_file_past_max_size_goes_to_the_hospital_unsent(post, hub):
    post.configure(max_size="1KB")
    post.send({"big": bytes(1025), "fits": bytes(1024)})
    hub.run(1)
    assert "max_size allows 1024" in hub.cases()[0]["cause"] and post.received() == [("fits", bytes(1024))]


def test_starttls_is_demanded_unless_it_is_turned_off(post, hub):
    with closing(Smtpd()) as plain:
        endpoint = {"url": f"smtp://127.0.0.1:{plain.port}", "user": None, "password_file": None}
        post.configure(**endpoint)
        post.send({"a": b"1"})
        hub.run(1)
        assert "`starttls: false`" in hub.alerts()[0] and plain.received == []
        post.configure(**endpoint, starttls=False)
        hub.run()
        assert len(plain.received) == 1


def test_a_server_that_takes_no_password_is_not_said_to_have_refused_it(post, hub):
    post.smtpd.controller.SMTP_kwargs["auth_exclude_mechanism"] = ["PLAIN", "LOGIN"]
    assert "offers no sign-in by password" in hub("check", "--connect", status=2).out


def test_smtps_with_oauth(post, hub):
    with closing(Tokens(post.certificate)) as tokens, closing(Smtpd(post.certificate, True, tokens)) as smtpd:
        hub.drop("secret", CLIENT_SECRET)
        post.configure(url=f"smtps://127.0.0.1:{smtpd.port}", password_file=None,
                       oauth={"token_url": f"{tokens.url}/token", "client_id": "hub", "secret_file": "secret"})
        post.send({"a": b"1", "b": b"2"})
        hub.run()
        assert len(smtpd.received) == 2 and len(tokens.requests) == 1


def test_settings_that_cannot_work_are_refused(post, hub):
    for changes, message in [
        ({"mail_to": None}, "needs `mail_to`"),
        ({"mail_from": None}, "mail_from is missing"),
        ({"mail_from": "hub"}, "mail_from takes addresses"),
        ({"mail_to": ["a@partner.example\r\nDATA"]}, "mail_to takes addresses"),
        ({"mail_to": ["a@partner.example, b@partner.example"]}, "mail_to takes addresses"),
    ]:
        post.configure(**changes)
        assert message in hub("check", status=2).err

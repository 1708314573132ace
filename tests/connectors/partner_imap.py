"""A mailbox on Dovecot, reached with STARTTLS."""
import email.policy
import imaplib
import os
import re
import time
from contextlib import contextmanager
from email.message import EmailMessage
from email.utils import make_msgid

from mail_servers import PASSWORD, Dovecot
from partners import NETWORK, Partner
from proxy import Proxy


def compose(attachments={}, text="See the attachment.\n", **headers):
    """Headers are named as in Reply_To=..., and None leaves one out."""
    mail = EmailMessage(email.policy.SMTP)
    usual = {"From": "Ann <ann@shipper.example>", "Subject": "Files", "Message_ID": make_msgid(domain="x.example")}
    for name, value in {**usual, **headers}.items():
        if value is not None:
            mail[name.replace("_", "-")] = value
    mail.set_content(text)
    for name, data in attachments.items():
        mail.add_attachment(data, "application", "octet-stream", filename=name)
    return mail


class Listener(Proxy):
    """Keeps what clients say, which can be read if they use no TLS."""
    said = b""

    def edit(self, data, from_server):
        self.said += b"" if from_server else data
        return data


class Throttle(Proxy):
    """Turns down each third fetch in Microsoft 365's words, and notes when each came."""
    pause = 0.4

    def __init__(self, target):
        self.fetches = []
        super().__init__(target)

    def edit(self, data, from_server):
        if from_server:
            words = b"Request is throttled. Suggested Backoff Time: %d milliseconds" % (self.pause * 1000)
            return re.sub(rb"(?<=^c BAD )[^\r]*", words, data)
        if b"BODY.PEEK" not in data:
            return data
        self.fetches.append(time.monotonic())
        return data if len(self.fetches) % 3 else b"c UNKNOWN\r\n"


class Imap(Partner):
    name = "imap"
    roles = ("from",)
    cases = NETWORK | {"crowd"}
    server_type = Dovecot
    proxy_type = Listener
    crowd = 200  # More than one move's worth. Dovecot is slow to take in more.

    def __init__(self, server, hub, role):
        super().__init__(server, hub, role)
        self.user, self.port = server.new_user(), self.through_proxy(server.port, self.proxy_type)
        self.maildir = server.folder / "home" / self.user / "Maildir"
        self.client = imaplib.IMAP4("127.0.0.1", server.port)
        self.client.login(self.user, PASSWORD)
        hub.drop("password", PASSWORD)

    def close(self):
        self.client.logout()
        super().close()

    def endpoint(self):
        return {"url": f"imap://127.0.0.1:{self.port}/INBOX", "user": self.user, "password_file": "password",
                "ca_file": self.server.certificate.cert, "after": "move"}

    def put(self, *mails, box="INBOX", flags="", received=None):
        for mail in mails:
            raw = bytes(mail)
            # In one piece (RFC 7888), since imaplib's own APPEND waits 40 ms for an acknowledgement.
            date = imaplib.Time2Internaldate(received) if received else None
            assert self.client.xatom("APPEND", box, f"({flags})", date, b"{%d+}\r\n%s" % (len(raw), raw))[0] == "OK"

    def offer(self, name, data):
        self.put(compose({name: data}))

    @contextmanager
    def examining(self, box):
        yield int(self.client.select(box, readonly=True)[1][0])
        self.client.unselect()

    def flags(self, box="INBOX"):
        """Those of each mail."""
        with self.examining(box) as n:
            lines = self.client.fetch("1:*", "FLAGS")[1] if n else []
            return [set(imaplib.ParseFlags(line)) - {b"\\Recent"} for line in lines]

    def unacknowledged(self):
        with self.examining("INBOX") as n:
            return n

    def set_rights(self, rights):
        (self.maildir / "dovecot-acl").write_text(f"owner {rights}\n")
        os.chmod(self.maildir / "dovecot-acl", 0o644)


class ThrottledImap(Imap):
    proxy_type = Throttle

    def endpoint(self):
        return {**super().endpoint(), "starttls": False}


PARTNERS = [Imap]

"""aiosmtpd, reached with STARTTLS."""
from certificates import Certificate
from mail_servers import PASSWORD, Smtpd
from partners import Partner


class Smtp(Partner):
    name = "smtp"
    roles = ("to",)

    def __init__(self, server, hub, role):
        super().__init__(server, hub, role)
        self.certificate = Certificate(hub.folder)
        self.smtpd = Smtpd(self.certificate)
        self.port = self.through_proxy(self.smtpd.port)
        hub.drop("password", PASSWORD)

    def close(self):
        super().close()
        self.smtpd.close()

    def endpoint(self):
        return {"url": f"smtp://127.0.0.1:{self.port}", "user": "hub", "password_file": "password",
                "ca_file": self.certificate.cert, "mail_from": "hub@example.com", "mail_to": ["ops@partner.example"]}

    def received(self):
        return [(part.get_filename(), part.get_content())
                for each in self.smtpd.received for part in each.mail.iter_attachments()]


class SlowSmtp(Smtp):
    """It scans each mail for longer than `timeout` before it answers the final dot."""

    name = "smtp-slow-dot"
    cases = {"plain"}

    def __init__(self, server, hub, role):
        super().__init__(server, hub, role)
        self.smtpd.delay = 2

    def endpoint(self):
        return {**super().endpoint(), "timeout": "1500ms"}


PARTNERS = [Smtp, SlowSmtp]

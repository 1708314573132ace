"""Dovecot, aiosmtpd, and a server that gives out the tokens which both accept."""
import asyncio
import base64
import email
import email.policy
import grp
import json
import os
import pwd
import subprocess
from collections import namedtuple
from urllib.parse import parse_qsl

from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

from certificates import Certificate
from servers import WebServer, free_port, wait_to_listen

PASSWORD = 'se"cr et\\'
CLIENT_SECRET = "a+b&c=d ~"


class Tokens(WebServer):
    """Gives a token for the mailbox that the client is named after, and tells whose a token is (RFC 7662)."""

    def __init__(self, certificate):
        self.owners, self.requests = {}, []
        super().__init__(self.answer, tls=certificate.server_context())
        self.url = self.origin

    def answer(self, request, body):
        form = dict(parse_qsl(body.decode()))
        status, answer = self.give(form) if request.path == "/token" else self.tell(form)
        return status, json.dumps(answer).encode(), {"Content-Type": "application/json", "Connection": "close"}

    def give(self, form):
        self.requests.append(form)
        if form["client_secret"] != CLIENT_SECRET:
            return 401, {"error": "invalid_client", "error_description": "Invalid client secret.\r\nTrace: 7"}
        token = os.urandom(300).hex()
        self.owners[token] = form["client_id"]
        return 200, {"token_type": "Bearer", "expires_in": 3599, "access_token": token}

    def tell(self, form):
        return 200, {"active": form["token"] in self.owners, "username": self.owners.get(form["token"], "")}


DOVECOT_SETTINGS = """
base_dir = {folder}/run
state_dir = {folder}/run
log_path = {folder}/log
protocols = imap
listen = 127.0.0.1
default_login_user = {user}
default_internal_user = {user}
default_internal_group = {group}
first_valid_uid = 1
mail_location = maildir:~/Maildir
mail_fsync = never
mail_plugins = acl
ssl_cert = <{folder}/server.pem
ssl_key = <{folder}/server.key
auth_mechanisms = plain xoauth2
auth_failure_delay = 0
plugin {{
  acl = vfile
}}
passdb {{
  driver = oauth2
  mechanisms = xoauth2
  args = {folder}/oauth.conf
}}
passdb {{
  driver = passwd-file
  mechanisms = plain
  args = username_format=everyone {folder}/users
}}
userdb {{
  driver = static
  args = uid={user} gid={group} home={folder}/home/%u
}}
service anvil {{
  chroot =
  unix_listener anvil-auth-penalty {{
    mode = 0
  }}
}}
service imap-login {{
  chroot =
  service_count = 0
  inet_listener imap {{
    port = {port}
  }}
  inet_listener imaps {{
    port = {tls_port}
  }}
}}
"""


class Dovecot:
    """Any user has a mailbox, and signs in with PASSWORD or a token. `port` offers STARTTLS."""

    def __init__(self, folder):
        self.folder, self.port, self.tls_port, self.users = folder, free_port(), free_port(), 0
        self.account = pwd.getpwnam("nobody") if os.getuid() == 0 else pwd.getpwuid(os.getuid())
        self.certificate = Certificate(folder)
        self.tokens = Tokens(self.certificate)
        (folder / "users").write_text(f"everyone:{{PLAIN}}{PASSWORD}\n")
        (folder / "oauth.conf").write_text(f"introspection_mode = post\nintrospection_url = {self.tokens.url}/owner\n"
                                           f"username_attribute = username\ntls_ca_cert_file = {folder}/server.pem\n")
        (folder / "dovecot.conf").write_text(DOVECOT_SETTINGS.format(
            folder=folder, user=self.account.pw_name, group=grp.getgrgid(self.account.pw_gid).gr_name,
            port=self.port, tls_port=self.tls_port))
        for path in [folder, *folder.iterdir()]:
            os.chown(path, self.account.pw_uid, self.account.pw_gid)
        self.process = subprocess.Popen(["/usr/sbin/dovecot", "-F", "-c", folder / "dovecot.conf"],
                                        user=self.account.pw_uid, group=self.account.pw_gid)
        wait_to_listen(self.process, self.port)

    def new_user(self):
        self.users += 1
        return f"hub{self.users}@example.com"

    def close(self):
        self.process.terminate()
        self.process.wait()
        self.tokens.close()


Received = namedtuple("Received", "sender receivers raw mail")


class Smtpd:
    """Keeps mail in `received`. `answers` maps an address, or "content", to what to say of it in place of 250."""

    delay = 0  # Seconds between taking a mail and saying so.

    def __init__(self, certificate=None, implicit_tls=False, tokens=None):
        self.received, self.answers, self.tokens, self.port = [], {}, tokens, free_port()
        security = {}
        if certificate:
            security = {"ssl_context" if implicit_tls else "tls_context": certificate.server_context(),
                        "auth_require_tls": not implicit_tls, "authenticator": self.check_password}
        self.wants_sign_in = bool(certificate)
        self.controller = Controller(self, "127.0.0.1", self.port, server_hostname="mail.example.com",
                                     ready_timeout=60, **security)
        self.controller.start()

    def check_password(self, server, session, envelope, mechanism, credentials):
        return AuthResult(success=credentials.password == PASSWORD.encode(), handled=False)

    async def auth_XOAUTH2(self, server, args):
        offer = base64.b64decode(args[1]) if args[1:] else await server.challenge_auth("")
        user, token = (field.split("=", 1)[1] for field in offer.decode().split("\1")[:2])
        return AuthResult(success=self.tokens.owners.get(token.removeprefix("Bearer ")) == user, handled=False)

    async def handle_MAIL(self, server, session, envelope, address, options):
        if self.wants_sign_in and not session.authenticated:
            return "530 5.7.0 Authentication required"
        if address not in self.answers:
            envelope.mail_from = address
        return self.answers.get(address, "250 OK")

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address not in self.answers:
            envelope.rcpt_tos.append(address)
        return self.answers.get(address, "250 OK")

    async def handle_DATA(self, server, session, envelope):
        if "content" not in self.answers:
            mail = email.message_from_bytes(envelope.content, policy=email.policy.default)
            self.received.append(Received(envelope.mail_from, envelope.rcpt_tos, envelope.content, mail))
        await asyncio.sleep(self.delay)
        return self.answers.get("content", "250 OK")

    def close(self):
        self.controller.stop()

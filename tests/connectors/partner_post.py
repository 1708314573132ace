"""An HTTPS server that takes POSTs."""
import base64
import json
import re
from urllib.parse import parse_qs, unquote

from certificates import Certificate
from partners import Partner
from servers import Sink, WebServer

SIGN_IN = "Basic " + base64.b64encode(b"hub:secret").decode()


def name_of(post):
    encoded = re.search(r"filename\*=UTF-8''(.*)", post.headers["Content-Disposition"])
    return unquote(encoded[1]) if encoded else post.name


class Guard:
    """What an API may want in place of a password: a token from OAuth 2, and a client certificate for both."""

    def __init__(self, hub, certificate):
        self.client, self.granted, self.lifetime = Certificate(hub.folder, "client"), 0, 3600
        self.tls = certificate.server_context(self.client)
        self.http = WebServer(self.grant, tls=self.tls)

    def grant(self, request, body):
        if parse_qs(body.decode())["client_secret"] != ["secret"]:
            return 401, b'{"error": "invalid_client"}', {}
        self.granted += 1
        return 200, json.dumps({"access_token": f"t{self.granted}", "expires_in": self.lifetime}).encode(), {}

    def options(self, secret_file="password"):
        return {"user": None, "password_file": None, "cert_file": self.client.cert, "key_file": self.client.key,
                "oauth": {"token_url": f"{self.http.origin}/token", "client_id": "hub", "secret_file": secret_file}}


class Guarded:
    """Makes an HTTPS adapter's server take only tokens later than the `revoked` first."""

    name = "https-oauth"
    cases = {"plain", "password"}
    check_signs_in = True
    revoked = 0

    def tls(self):
        self.guard = Guard(self.hub, self.certificate)
        return self.guard.tls

    def admits(self, authorization):
        return self.revoked < int(authorization.removeprefix("Bearer t")) <= self.guard.granted

    def endpoint(self):
        return {**super().endpoint(), **self.guard.options()}

    def wrong_password(self):
        return self.guard.options(super().wrong_password()["password_file"])

    def close(self):
        super().close()
        self.guard.http.close()


class Post(Partner):
    name = "https"
    roles = ("to",)
    check_signs_in = False  # Any request could be taken for a delivery.

    def __init__(self, server, hub, role):
        super().__init__(server, hub, role)
        self.certificate = Certificate(hub.folder)
        self.sink = Sink(tls=self.tls())
        self.sink.handle = self.take
        self.port = self.through_proxy(self.sink.server_port)
        hub.drop("password", "secret")

    def tls(self):
        return self.certificate.server_context()

    def admits(self, authorization):
        return authorization == SIGN_IN

    def take(self, request, body):
        return self.sink.take(request, body) if self.admits(request.headers["Authorization"]) else (401, b"", {})

    def close(self):
        super().close()
        self.sink.close()

    def endpoint(self):
        return {"url": f"https://127.0.0.1:{self.port}/in", "user": "hub", "password_file": "password",
                "ca_file": self.certificate.cert}

    def received(self):
        return [(name_of(post), post.body) for post in self.sink.taken()]


class GuardedPost(Guarded, Post):
    pass


PARTNERS = [Post, GuardedPost]

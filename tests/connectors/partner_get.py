"""An HTTPS server with one document, which is polled."""
from certificates import Certificate
from partner_post import SIGN_IN, Guarded
from partners import NETWORK, Partner
from servers import WebServer


class Document(Partner):
    """Its URL names the document, so a new name is a new configuration."""

    name = "https"
    roles = ("from",)
    cases = NETWORK - {"names", "dropped"}

    def __init__(self, server, hub, role):
        super().__init__(server, hub, role)
        self.path, self.status, self.body, self.requests = "", 204, b"", []
        self.certificate = Certificate(hub.folder)
        self.http = WebServer(self.answer, tls=self.tls())
        self.port = self.through_proxy(self.http.server_port)
        hub.drop("password", "secret")

    def tls(self):
        return self.certificate.server_context()

    def admits(self, authorization):
        return authorization in (SIGN_IN, "Bearer t0ken")

    def answer(self, request, body):
        assert request.command == "GET"
        signed_in = self.admits(request.headers["Authorization"])
        status, document = (self.status, self.body) if signed_in else (401, b"")
        self.requests.append(request.headers)
        return status, document, {}

    def close(self):
        super().close()
        self.http.close()

    def endpoint(self):
        return {"url": f"https://127.0.0.1:{self.port}/files/{self.path}", "user": "hub", "password_file": "password",
                "ca_file": self.certificate.cert}

    def offer(self, name, data):
        self.path, self.status, self.body = name, 200, data
        self.configure()


class GuardedDocument(Guarded, Document):
    pass


PARTNERS = [Document, GuardedDocument]

"""An HTTPS server with one document, which is polled."""
import http.server
import threading

from certificates import Certificate
from partner_post import SIGN_IN
from partners import NETWORK, Partner


class Document(Partner):
    """Its URL names the document, so a new name is a new configuration."""

    name = "https"
    roles = ("from",)
    cases = NETWORK - {"names", "dropped"}

    def __init__(self, server, hub, role):
        super().__init__(server, hub, role)
        self.path, self.status, self.body, self.requests = "", 204, b"", []
        document = self

        class Handler(http.server.BaseHTTPRequestHandler):
            protocol_version = "HTTP/1.1"
            disable_nagle_algorithm = True

            def do_GET(self):
                signed_in = self.headers["Authorization"] in (SIGN_IN, "Bearer t0ken")
                status, body = (document.status, document.body) if signed_in else (401, b"")
                document.requests.append(self.headers)
                self.send_response(status)
                self.send_header("Content-Length", str(len(body)))
                self.end_headers()
                self.wfile.write(body)

            def log_message(self, *args):
                pass

        self.certificate = Certificate(hub.folder)
        self.http = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.http.handle_error = lambda request, address: None
        self.http.socket = self.certificate.server_context().wrap_socket(self.http.socket, server_side=True)
        threading.Thread(target=self.http.serve_forever, args=(0.02,), daemon=True).start()
        self.port = self.through_proxy(self.http.server_port)
        hub.drop("password", "secret")

    def close(self):
        super().close()
        self.http.shutdown()
        self.http.server_close()

    def endpoint(self):
        return {"url": f"https://127.0.0.1:{self.port}/files/{self.path}", "user": "hub", "password_file": "password",
                "ca_file": self.certificate.cert}

    def offer(self, name, data):
        self.path, self.status, self.body = name, 200, data
        self.configure()


PARTNERS = [Document]

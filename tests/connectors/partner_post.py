"""An HTTPS server that takes POSTs."""
import base64
import re
from urllib.parse import unquote

from certificates import Certificate
from partners import Partner
from servers import Sink

SIGN_IN = "Basic " + base64.b64encode(b"hub:secret").decode()


def name_of(post):
    encoded = re.search(r"filename\*=UTF-8''(.*)", post.headers["Content-Disposition"])
    return unquote(encoded[1]) if encoded else post.name


class Post(Partner):
    name = "https"
    roles = ("to",)
    check_signs_in = False  # Any request could be taken for a delivery.

    def __init__(self, server, hub, role):
        super().__init__(server, hub, role)
        self.certificate = Certificate(hub.folder)
        self.sink = Sink(tls=self.certificate.server_context(), authorization=SIGN_IN)
        self.port = self.through_proxy(self.sink.server_port)
        hub.drop("password", "secret")

    def close(self):
        super().close()
        self.sink.close()

    def endpoint(self):
        return {"url": f"https://127.0.0.1:{self.port}/in", "user": "hub", "password_file": "password",
                "ca_file": self.certificate.cert}

    def received(self):
        return [(name_of(post), post.body) for post in self.sink.taken()]


PARTNERS = [Post]

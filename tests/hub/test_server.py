"""The HTTP server itself: TLS, and clients that are slow or idle. None of it depends on the store."""
import http.client
import json
import random
import resource
import socket
import ssl
from contextlib import ExitStack, closing

import pytest

from certificates import Certificate
from client import Client
from hubs import PASSWORD, Hub

FLOWS = "files: {kind: relay, to: out}"


@pytest.fixture
def hub(tmp_path):
    with closing(Hub(tmp_path)) as made:
        yield made


@pytest.fixture
def certificate(tmp_path):
    return Certificate(tmp_path)


def test_it_serves_https_with_a_secure_cookie(hub, certificate):
    hub.configure(FLOWS, top=f"tls: {{cert: {certificate.cert}, key: {certificate.key}}}")
    hub.user("ana", "viewer")
    context = ssl.create_default_context(cafile=certificate.cert)
    with closing(http.client.HTTPSConnection("127.0.0.1", hub.serve().port, context=context)) as connection:
        connection.request("POST", "/api/v1/session", f'{{"name": "ana", "password": "{PASSWORD}"}}')
        assert connection.getresponse().getheader("Set-Cookie").endswith("; Secure")


def test_a_big_body_goes_up_and_down_by_https(hub, certificate):
    hub.configure(FLOWS, top=f"tls: {{cert: {certificate.cert}, key: {certificate.key}}}")
    data, headers = random.randbytes(5_000_000), {"Authorization": f"Bearer {hub.token()}"}
    context = ssl.create_default_context(cafile=certificate.cert)
    with closing(http.client.HTTPSConnection("127.0.0.1", hub.serve().port, context=context, timeout=60)) as connection:
        connection.request("POST", "/api/v1/flows/files/arrivals", data, headers)
        arrival = json.load(connection.getresponse())["id"]
        connection.request("GET", f"/api/v1/arrivals/{arrival}/body", headers=headers)
        assert connection.getresponse().read() == data


def test_a_request_may_have_32_kb_of_headers(hub):
    hub.configure(FLOWS)
    client = Client(hub.serve(), hub.token())
    cookies = "; ".join(f"c{n:02}={'x' * 790}" for n in range(40))
    for headers in [{"Cookie": cookies}, {f"X-{n:03}": "x" * 310 for n in range(100)}]:
        assert client.request("POST", "flows/files/arrivals", "x" * 100_000, headers).status == 202


def test_a_key_that_is_no_key_is_named(hub, certificate):
    hub.configure(FLOWS, top=f"tls: {{cert: {certificate.cert}, key: crossdock.yaml}}")
    for command in ("check", "serve"):
        assert "its key in " in hub(command, status=2).err


def test_behind_a_proxy_the_public_address_is_an_origin(hub):
    address = "https://Hub.example.com:443/"
    hub.configure(FLOWS, top=f"public_url: {address}")
    hub.user("ana", "viewer")
    node = hub.serve()

    def sign_in(origin):
        return Client(node).request("POST", "session", {"name": "ana", "password": PASSWORD}, {"Origin": origin})
    response = sign_in("https://hub.example.com")
    assert response.json["public_url"] == address and "Secure" in response.getheader("Set-Cookie")
    assert f"Open the hub at {address}" in sign_in("https://hub.example.com:8443").json["error"]
    hub.configure(FLOWS, top="public_url: hub.example.com")
    assert "public_url must be" in hub("check", status=2).err


@pytest.mark.parametrize("start", [b"", b"GET / HTTP/1.1\r\nHost: a\r\nX-Slow: ",
                                   b"POST /api/v1/session HTTP/1.1\r\nHost: a\r\nContent-Length: 900\r\n\r\n{"])
def test_slow_and_idle_clients_cannot_use_up_the_server(hub, start):
    hub.configure(FLOWS)
    node = hub.serve(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (160, 160)))
    client = Client(node, hub.token())
    with ExitStack() as stack:
        for n in range(300):
            stack.enter_context(socket.create_connection(("127.0.0.1", node.port))).sendall(start)
            if n % 100 == 99:
                client("POST", "flows/files/arrivals", "still served", 202)

"""Metrics, logs and reloading."""
import http.client
import json
import re
import ssl
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from certificates import Certificate
from client import Client
from servers import free_port, wait_for


def relay(to, name="files"):
    return f"{name}: {{kind: relay, to: '{to}'}}\n"


def scrape(client):
    """Each sample's value by its name and labels, once the text has been held to the format."""
    samples, family = {}, None
    for line in client.get("/metrics").decode().splitlines():
        if line.startswith("#"):
            family = re.fullmatch(r"# (?:HELP (\w+) .+|TYPE (\w+) (?:gauge|counter))", line)[2]
            continue
        name, labels, value = re.fullmatch(r'(\w+)\{((?:\w+="(?:[^"\\]|\\[\\"n])*",?)+)\} (\d+)', line).groups()
        key = f"{name.removeprefix('crossdock_')} {labels}"
        assert name == family and key not in samples
        samples[key] = int(value)
    return samples


def test_metrics_show_a_caller_its_flows(hub):
    odd = r"""'o"d\d'"""
    hub.configure(relay("out") + relay(f"http://127.0.0.1:{free_port()}/", odd))
    node, token = hub.serve(), hub.token()
    for flow in ("files", "files", "o%22d%5Cd"):
        assert node.post(flow, b"1", token).status == 202
    client, label = Client(node, hub.token("all", "viewer")), r'flow="o\"d\\d"'
    wanted = {'handled_total flow="files"': 2, 'delivered_total flow="files"': 2, f"endpoints_failing {label}": 1,
              f'deliveries {label},state="waiting"': 1, 'oldest_waiting_seconds flow="files"': 0,
              'endpoints_failing flow=""': 0}
    wait_for(lambda: wanted.items() <= scrape(client).items())
    limited = Client(node, hub.token("one", "viewer", "--flow", "files"))
    assert all('flow="files"' in key for key in scrape(limited))
    assert Client(node).request("GET", "/metrics").status == 401

    # The messages of a flow that is no longer configured stay waiting.
    hub.configure(relay("out", "other"))
    assert "reloaded" in node.reload()
    hub.sql("UPDATE messages SET state = 'waiting'")
    hub.sql("UPDATE arrivals SET received = received - 3600000000 WHERE id = (SELECT MIN(id) FROM arrivals)")
    assert 3600 <= scrape(client)['oldest_waiting_seconds flow="files"'] < 4200


def test_a_json_log_has_an_event_a_line_and_no_secret(hub, sink):
    sink.answer = lambda name, body: (503, 'a "b"\nc\\\x01')
    hub.drop("secret", "hunter2-secret")
    hub.configure(f"files: {{kind: relay, to: {{url: '{sink.url}', token_file: secret}}}}", top="log: json")
    node, token = hub.serve(), hub.token()
    node.post("files", b"1", token)
    node.wait_to_say("cannot deliver")
    node.stop()
    log = node.log.read_text()
    events = [json.loads(line) for line in log.splitlines()]
    assert all(list(event) == ["time", "level", "message"] for event in events)
    assert any('a "b" c' in event["message"] for event in events) and events[-1]["message"] == "stopped"
    assert "hunter2" not in log and token not in log


def test_reloading_under_load_refuses_and_loses_nothing(hub):
    hub.configure(relay("out0"))
    node, token, done = hub.serve(), hub.token(), threading.Event()

    def send(sender):
        names = []
        with closing(http.client.HTTPConnection("127.0.0.1", node.port, timeout=60)) as connection:
            while not done.wait(0.01) or not names:
                names.append(f"{sender}-{len(names)}")
                connection.request("POST", f"/api/v1/flows/files/arrivals?name={names[-1]}", b"1",
                                   {"Authorization": f"Bearer {token}", **({"Connection": "close"} if sender else {})})
                response = connection.getresponse()
                assert response.read() and response.status == 202
        return names

    with closing(http.client.HTTPConnection("127.0.0.1", node.port, timeout=60)) as slow, ThreadPoolExecutor() as pool:
        slow.request("POST", "/api/v1/flows/files/arrivals?name=slow", b"x" * 1500000,
                     {"Authorization": f"Bearer {token}", "Content-Length": "1500001"})
        senders = [pool.submit(send, sender) for sender in range(2)]
        try:
            for n in range(1, 4):
                hub.configure(relay(f"out{n}") + relay("more", "added"))
                assert "serving 2 flows" in node.reload()
                hub("deliveries", "move", "--flow", "files", "--from", f"out{n - 1}", "--to", f"out{n}")
                wait_for(lambda: hub.files(f"out{n}"))
        finally:
            done.set()
        slow.send(b"x")
        assert slow.getresponse().status == 202
        sent = sorted(["slow", *(name for sender in senders for name in sender.result())])
    assert node.post("added", b"1", token).status == 202
    wait_for(lambda: hub.counts("files", "deliveries") == {"delivered": len(sent)} and hub.files("more"))
    assert sorted(name for n in range(4) for name in hub.files(f"out{n}")) == sent
    if not hub.postgres:
        assert "another hub is serving" in hub("serve", status=2).err


def test_a_configuration_that_cannot_be_used_leaves_the_old_one_at_work(hub):
    hub.configure(relay("out"))
    node, token = hub.serve(), hub.token()
    node.post("files", b"1", token, "a")
    good = (hub.folder / "crossdock.yaml").read_text()
    for text, cause in [(good.replace("to:", "too:"), 'crossdock.yaml:4: unknown key "too"'),
                        (good.replace(hub.store, "other.db"), "`store` cannot change"),
                        (good.replace(":0", ":1"), "`listen` cannot change"),
                        (good + "tls: {cert: a, key: b}", "`tls` cannot be added"),
                        (good.replace("relay", "air").replace("out", "elsewhere"), "of kind relay")]:
        hub.drop("crossdock.yaml", text)
        verdict = node.reload()
        assert "kept the old" in verdict and cause in verdict
    node.post("files", b"2", token, "b")
    wait_for(lambda: hub.files("out") == {"a": b"1", "b": b"2"})


def test_a_reload_takes_a_new_certificate_if_it_is_whole(hub):
    def connect():
        context = ssl.create_default_context(cafile=certificate.cert)
        return closing(http.client.HTTPSConnection("127.0.0.1", node.port, context=context))

    def is_healthy(connection):
        connection.request("GET", "/healthz")
        return b"ok" in connection.getresponse().read()

    certificate = Certificate(hub.folder)
    hub.configure(relay("out"), top="tls: {cert: server.pem, key: server.key}")
    node = hub.serve()
    certificate.key.write_text("half a key")
    assert "its key in" in node.reload()
    with connect() as old:
        assert is_healthy(old)
        certificate = Certificate(hub.folder)
        assert "reloaded" in node.reload()
        with connect() as new:
            assert is_healthy(new) and is_healthy(old)

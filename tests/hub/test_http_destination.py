"""Deliveries by POST."""
import base64
import os
import threading
import time
from contextlib import closing
from email.utils import formatdate

import pytest

from certificates import Certificate
from faults.inject import POISONED
from servers import Sink, WebServer, free_port, wait_for

on_sqlite = pytest.mark.parametrize("new_hub", ["sqlite"], indirect=True)


def relay(hub, url, options=""):
    hub.configure(f"files: {{kind: relay, from: {{url: in, settle: 0s, poll: 20ms}}, to: {{url: '{url}', {options}}}}}")


def test_a_post_carries_its_id_name_and_bytes(hub, sink):
    relay(hub, sink.url, "token_file: token, headers: {Content-Type: text/csv, X-Site: '020'}")
    hub.drop("token", "\ufefft0ken\r\n")
    files = {'a "b".csv': b"1", "empty": b"", "big": os.urandom(2**21 + 7), "ü\n": os.urandom(70000)}
    for name, data in files.items():
        hub.drop(f"in/{name}", data)
    hub.run()
    assert {post.headers["Content-Disposition"]: post.body for post in sink.posts} == dict(zip([
        r'attachment; filename="a \"b\".csv"', 'attachment; filename="empty"', 'attachment; filename="big"',
        "attachment; filename=\"__\"; filename*=UTF-8''%C3%BC%0A"], files.values()))
    assert len({post.id for post in sink.posts}) == 4
    headers = sink.posts[0].headers
    assert (headers["Authorization"], headers.get_all("Content-Type"), headers["X-Site"]) == (
        "Bearer t0ken", ["text/csv"], "020")


@pytest.mark.parametrize("kind, options, expected", [
    ("relay", "", "application/octet-stream"),
    ("poison", "", "text/plain"),
    ("poison", "headers: {content-type: text/csv}", "text/csv")])
def test_a_post_has_its_outputs_media_type_unless_one_is_set(new_hub, sink, kind, options, expected):
    hub = new_hub(program=POISONED)
    hub.configure(f"lines: {{kind: {kind}, from: {{url: in, settle: 0s}}, to: {{url: '{sink.url}', {options}}}}}")
    hub.drop("in/file.txt", "a")
    hub.run()
    assert {tuple(post.headers.get_all("Content-Type")) for post in sink.posts} == {(expected,)}


def test_a_password_is_read_when_it_is_needed(hub, sink):
    relay(hub, sink.url, "user: me, password_env: PARTNER_PASSWORD")
    hub.drop("in/a", "1")
    assert "PARTNER_PASSWORD is not set" in hub.run(1).out and sink.posts == []
    hub.run(env={"PARTNER_PASSWORD": "p:w"})
    assert sink.posts[0].headers["Authorization"] == "Basic " + base64.b64encode(b"me:p:w").decode()


def test_promise_6_the_status_decides_between_retry_and_hospital(hub, sink):
    relay(hub, sink.url)
    sink.answer = lambda name, body: (int(name), "because\r\nof reasons")
    for status in [201, 302, 400, 401, 403, 404, 407, 408, 409, 413, 422, 429, 500, 503]:
        hub.drop(f"in/{status}", "x")
    hub.run(1)
    assert len(sink.posts) == 14
    assert hub.counts("files", "deliveries") == {"delivered": 1, "hospital": 4, "waiting": 9}
    assert [case["cause"] for case in hub.cases()] == [
        f"The server refused it with HTTP {status}: because of reasons" for status in [400, 409, 413, 422]]
    sink.answer = lambda name, body: 200
    hub("hospital", "retry", "--all")
    hub.run()
    assert len(sink.taken()) == len({post.id for post in sink.posts}) == 14 and hub.alerts() == []


def test_promise_4_every_try_has_the_same_id_name_and_bytes(hub, sink):
    relay(hub, sink.url, "max_backoff: 20ms")
    sink.answer = lambda name, body: 503 if len(sink.posts) < 12 else 200
    hub.drop("in/a", "1")
    hub.serve()
    wait_for(sink.taken)
    assert len(sink.posts) == 13 and len({(post.id, post.name, post.body) for post in sink.posts}) == 1


def test_promise_6_retries_back_off(hub, sink):
    relay(hub, sink.url)
    sink.answer = lambda name, body: 503
    hub.drop("in/a", "1")
    for attempts, seconds in [(0, 1), (1, 2), (5, 32), (99, 300)]:
        hub.run(1)
        hub.sql(f"UPDATE deliveries SET attempts = {attempts}")
        hub.run(1)
        [[wait]] = hub.sql("SELECT due - changed FROM deliveries")
        assert 0.75 * seconds <= int(wait) / 1e6 <= seconds


def test_promise_5_a_refused_delivery_holds_its_key_until_it_is_discarded(hub, sink):
    relay(hub, sink.url)
    sink.answer = lambda name, body: 422 if body == b"bad" else 200
    for name, text in [("a", "bad"), ("a", "2"), ("a", "3"), ("b", "4")]:
        hub.drop(f"in/{name}", text)
        hub.run(1)
    [case] = hub.cases()
    assert case["held"] == 2 and [post.body for post in sink.taken()] == [b"4"]
    assert "bytes never change" in hub("hospital", "edit", case["id"], "--file", "-", stdin=b"x", status=2).err
    hub("hospital", "discard", case["id"])
    hub.run()
    assert [post.body for post in sink.taken()] == [b"4", b"2", b"3"]
    assert hub.counts("files", "deliveries") == {"delivered": 3, "discarded": 1}


def test_promise_5_a_hung_request_delays_no_other_key(hub, sink):
    relay(hub, sink.url, "timeout: 5m")
    hanging, release = threading.Event(), threading.Event()
    sink.answer = lambda name, body: 200 if name != "slow" or hanging.set() or release.wait(100) else 500
    hub.drop("in/slow", "1")
    hub.serve()
    wait_for(hanging.is_set)
    hub.drop("in/quick", "2")
    assert wait_for(sink.taken)[0].name == "quick"
    release.set()
    wait_for(lambda: len(sink.taken()) == 2)


def test_promise_5_a_dead_endpoint_delays_no_other(hub, sink):
    port = free_port()
    hub.configure(f"""files: {{kind: relay, from: {{url: in, settle: 0s}},
                               to: [{{url: 'http://127.0.0.1:{port}/', max_backoff: 100ms}}, '{sink.url}']}}""")
    for i in range(300):
        hub.drop(f"in/{i}", str(i))
    hub.serve()
    wait_for(lambda: len(sink.taken()) == 300)
    assert f"Cannot deliver to http://127.0.0.1:{port}/" in wait_for(hub.alerts)[0]
    with closing(Sink(port=port)) as revived:
        wait_for(lambda: hub.counts("files", "deliveries") == {"delivered": 600} and not hub.alerts())
        assert len(revived.posts) == 300


def test_no_answer_within_the_timeout_is_passing(hub, sink):
    relay(hub, sink.url, "timeout: 200ms")
    release = threading.Event()
    sink.answer = lambda name, body: release.wait(100) and 200
    hub.drop("in/a", "1")
    assert "timeout" in hub.run(1).out
    release.set()
    assert hub.counts("files", "deliveries") == {"waiting": 1}


@pytest.mark.parametrize("how", ["pause", "stop"])
def test_a_pause_or_a_stop_starts_no_further_post(hub, sink, how):
    relay(hub, sink.url, "connections: 1")
    hub("pause", "files")
    for i in range(20):
        hub.drop(f"in/{i}", "x")
    hub.run(1)
    hub("resume", "files")
    begun, release = threading.Event(), threading.Event()
    sink.answer = lambda name, body: begun.set() or release.wait(100) and time.sleep(0.2) or 200
    node = hub.serve()
    wait_for(begun.is_set)
    if how == "pause":
        hub("pause", "files")
        release.set()
        hub.run(1)
    else:
        release.set()
        node.stop()
    assert 0 < len(sink.taken()) == hub.counts("files", "deliveries")["delivered"] < 20


def test_connections_are_kept_and_limited(hub, sink):
    relay(hub, sink.url, "connections: 3")
    for i in range(60):
        hub.drop(f"in/{i}", "x")
    hub.run()
    assert len(sink.posts) == 60 and len(sink.connections) <= 3


@pytest.mark.parametrize("subject, options, arrives", [
    ("IP:127.0.0.1", "ca_file: cert.pem", True),
    ("IP:127.0.0.1", "", False),
    ("DNS:x.test", "ca_file: cert.pem", False),
])
def test_certificates_are_checked(hub, subject, options, arrives):
    tls = Certificate(hub.folder, "cert", subject).server_context()
    with closing(Sink(tls=tls)) as sink:
        relay(hub, sink.url, options)
        hub.drop("in/a", "1")
        hub("check", "--connect", status=0 if arrives else 2)
        out = hub.run(0 if arrives else 1).out
        assert (len(sink.posts), "certificate" in out, hub.cases()) == (int(arrives), not arrives, [])


@on_sqlite
@pytest.mark.parametrize("status, asked, seconds", [(429, "120", 120), (503, "a date", 900), (429, "9" * 15, 3600)])
def test_retry_after_rests_the_whole_endpoint_of_either_kind(hub, status, asked, seconds):
    requests, start = [], time.time()
    header = {"Retry-After": formatdate(start + seconds + 1, usegmt=True) if asked == "a date" else asked}
    with closing(WebServer(lambda request, body: requests.append(request.command) or (status, b"", header))) as server:
        endpoint = f"url: '{server.origin}/', max_backoff: 20ms"
        hub.configure(f"{{a: {{kind: relay, from: {{url: in, settle: 0s}}, to: {{{endpoint}, connections: 1}}}}, "
                      f"b: {{kind: relay, from: {{{endpoint}}}, to: out}}}}")
        for i in range(5):
            hub.drop(f"in/{i}", "x")
        hub.run(1)
    assert sorted(requests) == ["GET", "POST"]
    rests = [int(at) / 1e6 - seconds for [at] in hub.sql("SELECT retry_at FROM endpoints WHERE retry_at > 0")]
    assert len(rests) == 2 and all(start - 1 <= rest <= time.time() + 2 for rest in rests)


@on_sqlite
def test_409_to_a_retry_is_tried_again_for_an_hour(hub, sink):
    def run(answer, status=1):
        sink.answer = lambda name, body: answer
        hub.run(status)
        return hub.counts("files", "deliveries")

    relay(hub, sink.url)
    hub.drop("in/a", "1")
    assert run(504) == run(409) == run(409) == {"waiting": 1}
    hub.sql("UPDATE deliveries SET refused_since = refused_since - 3600000000")
    assert run(409) == {"hospital": 1}
    hub("hospital", "retry", "--all")
    assert run(409) == {"hospital": 1}
    hub("hospital", "retry", "--all")
    assert run(504) == run(409) == {"waiting": 1} and run(200, 0) == {"delivered": 1}


@on_sqlite
def test_the_environment_names_the_proxy(hub, sink):
    url = f"http://127.0.0.1:{free_port()}/in"
    relay(hub, url)
    hub.drop("in/a", "1")
    sink.answer = lambda name, body: 407
    assert "http_proxy" in hub.run(1, env={"http_proxy": sink.origin, "no_proxy": "", "NO_PROXY": ""}).out
    sink.answer = lambda name, body: 200
    hub.run(env={"http_proxy": sink.origin.replace("//", "//me:pw@"), "no_proxy": "", "NO_PROXY": ""})
    assert sink.taken()[0].headers["Proxy-Authorization"] == "Basic " + base64.b64encode(b"me:pw").decode()

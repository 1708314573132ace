"""The HTTP server and its tokens."""
import http.client
import os
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from servers import wait_for

PATH = "/api/v1/flows/files/arrivals"


@pytest.fixture
def node(hub):
    hub.configure("""
        files: {kind: relay, to: {url: out, exists: replace}, max_file: 5MB}
        other: {kind: relay, to: other, max_file: 10}
    """)
    return hub.serve()


def delivered(hub, n):
    wait_for(lambda: hub.counts("files", "deliveries") == {"delivered": n}, f"{n} deliveries")
    return hub.files("out")


def test_routes_answer_in_json(node):
    assert node.request("GET", "/healthz").json == {"status": "ok"}
    assert node.request("HEAD", "/healthz").status == 200
    assert node.request("GET", "/nothing").status == 404
    wrong = node.request("GET", PATH)
    assert (wrong.status, wrong.headers["Allow"]) == (405, "POST")


def test_only_a_token_for_the_flow_may_send(hub, node):
    partner = hub.token("rhein", "partner", "--flow", "files")
    assert node.request("POST", PATH, b"x").status == 401
    assert node.post("files", b"x", partner + "0").status == 401
    assert node.post("files", b"x", hub.token("reader", "viewer")).status == 403
    assert node.post("other", b"x", partner).status == 403
    assert node.post("absent", b"x", partner).status == 404
    assert node.post("files", b"x", partner, "a").status == 202
    assert "from the API, as rhein" in hub("find", "a").out
    assert partner[4:] not in str(hub.sql("SELECT * FROM tokens")) + hub("token", "list").out
    hub("token", "revoke", "rhein")
    assert node.post("files", b"x", partner).status == 401
    assert delivered(hub, 1) == {"a": b"x"}


def test_a_token_that_makes_no_sense_is_refused(hub):
    hub.configure("files: {kind: relay, to: out}")
    hub.token("taken")
    for args, says in [("taken --role admin", "already"), ("p --role partner", "--flow"),
                       ("p --role partner --flow fiels", 'did you mean "files"'), ("p --role boss", "operator")]:
        assert says in hub("token", "create", *args.split(), status=2).err
    assert [token["name"] for token in hub.json("token", "list")] == ["taken"]


def test_a_name_is_only_ever_a_name(hub, node):
    token = hub.token()
    for name in ["../../up.txt", "C:\\out\\.win.txt", "a b&ü.txt"]:
        assert node.post("files", b"x", token, name).status == 202
    ids = [node.post("files", b"x", token, name).json["id"] for name in [None, ".."]]
    assert set(delivered(hub, 5)) == {"up.txt", "win.txt", "a b&ü.txt", *(f"{id:016}" for id in ids)}


def test_promise_3_a_repeated_key_makes_one_arrival(hub, node):
    token = hub.token()
    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(lambda _: node.post("files", b"A", token, key="k" * 4000), range(16)))
    assert {(answer.status, answer.json["id"]) for answer in answers} == {(202, answers[0].json["id"])}
    assert node.post("files", b"B", token, key="k" * 4000).status == 409
    assert node.post("files", b"B", token, key="k" * 4001).status == 202
    assert node.post("other", b"B", token, key="k" * 4000).status == 202
    hub.sql(f"UPDATE arrivals SET received = received - {7 * 86400 * 10**6}")
    assert node.post("files", b"C", token, key="k" * 4000).status == 202
    assert list(delivered(hub, 3).values()) == [b"A", b"B", b"C"]


def test_promise_10_a_big_body_streams_into_chunks(hub, node):
    token, body = hub.token(), os.urandom(5 * 2**20)
    assert node.post("files", body, token, "sized").status == 202
    assert node.post("files", (body[i:i + 70001] for i in range(0, len(body), 70001)), token, "chunked").status == 202
    assert node.post("files", (bytes([byte]) for byte in body[:300]), token, "trickled").status == 202
    assert delivered(hub, 3) == {"sized": body, "chunked": body, "trickled": body[:300]}
    assert hub.sql("SELECT COUNT(*), MAX(LENGTH(bytes)) FROM chunks") == [["10", str(2**20)]]


def test_an_oversize_body_gets_413(hub, node):
    token, body = hub.token(), bytes(40 * 2**20)
    assert node.post("other", b"x" * 11, token).status == 413
    assert node.post("files", body, token).status == 413
    assert node.post("files", iter([body]), token).status == 413
    assert node.post("files", body, "stranger").status == 401
    with closing(http.client.HTTPConnection("127.0.0.1", node.port, timeout=30)) as unsent:
        unsent.request("POST", PATH, headers={"Authorization": f"Bearer {token}", "Content-Length": str(2**40)})
        assert unsent.getresponse().status == 413
    assert hub.sql("SELECT COUNT(*) FROM arrivals") == [["0"]]


def test_a_broken_upload_is_no_arrival_and_its_chunks_are_swept(hub, node):
    with socket.create_connection(("127.0.0.1", node.port)) as client:
        client.sendall(f"POST {PATH} HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {hub.token()}\r\n"
                       f"Content-Length: {2**22}\r\n\r\n".encode() + bytes(3 * 2**20))
        wait_for(lambda: hub.sql("SELECT COUNT(*) FROM chunks") != [["0"]])
    node.stop()
    hub.sql("UPDATE drafts SET written = 1")
    hub.run()
    for table in ["arrivals", "chunks", "drafts"]:
        assert hub.sql(f"SELECT COUNT(*) FROM {table}") == [["0"]]


def test_promise_1_stopping_keeps_all_that_was_acknowledged(hub, node):
    token, taken = hub.token(), []

    def send(sender):
        for i in range(10**6):
            try:
                if node.post("files", b"x", token, f"{sender}-{i}").status == 202:
                    taken.append(f"{sender}-{i}")
            except (OSError, http.client.HTTPException):
                return
    with ThreadPoolExecutor(6) as pool:
        results = pool.map(send, range(6))
        wait_for(lambda: len(taken) > 100)
        node.stop()
        list(results)
    hub.run()
    assert set(hub.files("out")) == set(taken)


def test_a_port_in_use_is_named(new_hub, node):
    second = new_hub()
    second.configure("files: {kind: relay, to: out}", port=node.port)
    assert f"cannot listen on 127.0.0.1:{node.port}" in second("serve", status=2).err

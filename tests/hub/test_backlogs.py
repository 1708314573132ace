"""Deliveries that wait for a destination that has changed, or that will never take them."""
import json
import threading
import time

import pytest

from client import Client
from rib import TOPIC, copies, document, message
from servers import free_port, wait_for


def relay(hub, to):
    hub.configure("files: " + json.dumps({"kind": "relay", "from": {"url": "in", "settle": "0s"}, "to": to}))


def take(hub, status=1, **files):
    for name, data in files.items():
        hub.drop(f"in/{name}", data)
    return hub.run(status).out


def waiting(hub):
    return [(one["key"], one["to"]) for one in hub.json("deliveries", "list")]


def test_a_backlog_stays_with_its_url_and_holds_its_keys_until_it_is_moved(hub, sink):
    test_system = f"{sink.origin}/test-system"
    sink.answer = lambda name, body: 400 if body == b"refused" else 401
    relay(hub, test_system)
    take(hub, a="a1", b="refused")
    take(hub, a="a2")

    sink.answer = lambda name, body: 200
    relay(hub, f"{sink.origin}/misspelt")
    take(hub)
    relay(hub, sink.url)
    said = take(hub, a="a3", c="c1")
    assert "test-system: no longer configured" in said and f"Deliveries wait for {test_system}" in said
    assert [post.body for post in sink.taken()] == [b"c1"]
    assert waiting(hub) == [("a", test_system), ("b", test_system), ("a", test_system), ("a", sink.url)]
    assert "waits for a destination that is gone" in hub("deliveries", "list", "--flow", "files").out

    for source, target, cause in [("lost", sink.url, "no destination lost"), (test_system, "in", "no destination"),
                                  (sink.url, test_system, "no longer in the conf"), (sink.url, sink.url, "already")]:
        assert cause in hub("deliveries", "move", "--flow", "files", "--from", source, "--to", target, status=2).err
    assert hub("deliveries", "move", "--flow", "files", "--from", test_system, "--to", sink.url).out == (
        "Moved 3 deliveries.\n")
    hub.run()
    assert [post.body for post in sink.taken() if post.name == "a"] == [b"a1", b"a2", b"a3"]
    assert len(sink.taken()) == 5 and hub.alerts() == []
    assert hub.sql("SELECT id FROM endpoints WHERE changeover IS NOT NULL") == []


def test_a_new_query_is_the_same_destination_and_other_people_are_not(hub, sink):
    sink.answer = lambda name, body: 401
    mail = {"url": f"smtp://127.0.0.1:{sink.server_port}", "mail_from": "hub@x.example"}
    hub.configure("files: {kind: relay, to: out}")
    hub("pause", "files")
    relay(hub, [f"{sink.url}?key=old", {**mail, "mail_to": ["ann@x.example", "bob@x.example"]}])
    take(hub, a="1")
    relay(hub, [f"{sink.url}?key=new", {**mail, "mail_to": ["Bob <BOB@x.example>", "ann@x.example"]}])
    take(hub)
    assert hub.alerts() == [] and waiting(hub)[0] == ("a", sink.url)

    relay(hub, [f"{sink.url}?key=new", {**mail, "mail_to": ["eve@rival.example"]}])
    take(hub)
    assert [(one["receivers"], one["configured"]) for one in hub.json("status")["flows"]["files"]["endpoints"][2:]] == [
        ("eve@rival.example", True), ("ann@x.example, bob@x.example", False)]
    assert len(hub.alerts("backlog")) == 1
    assert hub("deliveries", "discard", "--flow", "files", "--from", mail["url"]).out == "Discarded 1 delivery.\n"
    assert waiting(hub) == [("a", sink.url)]


def test_a_destination_that_is_put_back_gets_its_backlog(hub):
    relay(hub, "old")
    hub("pause", "files")
    take(hub, a="1")
    hub("resume", "files")
    relay(hub, "new")
    take(hub, a="2")
    relay(hub, ["old", "new"])
    hub.run()
    assert (hub.files("old"), hub.files("new"), hub.alerts()) == ({"a": b"1"}, {"a": b"2"}, [])


def test_a_destination_that_comes_back_waits_behind_what_went_astray_meanwhile(hub):
    good = {"url": "good", "exists": "replace"}
    relay(hub, good)
    hub.run()
    relay(hub, f"{hub.folder}/no/such")
    take(hub, a="1")
    relay(hub, good)
    take(hub, a="2")
    assert hub.files("good") == {}
    hub("deliveries", "move", "--flow", "files", "--from", f"{hub.folder}/no/such", "--to", "good")
    hub.run()
    assert hub.files("good") == {"a": b"2"}


def test_what_is_discarded_is_not_sent_though_the_sender_had_read_it(hub, sink):
    begun, discarded = threading.Event(), threading.Event()

    def answer_slowly(name, body):
        begun.set()
        discarded.wait(60)
        time.sleep(0.1)
        return 200
    sink.answer = answer_slowly
    relay(hub, {"url": sink.url, "connections": 1})
    hub("pause", "files")
    take(hub, **{f"file{n}": "1" for n in range(30)})
    hub("resume", "files")
    client = Client(hub.serve(), hub.token())
    assert begun.wait(60)
    assert hub("deliveries", "discard", "--flow", "files", "--from", sink.url).out == "Discarded 30 deliveries.\n"
    discarded.set()
    client.send("files", "after")
    wait_for(lambda: sink.posts and sink.posts[-1].body == b"after")
    assert len(sink.posts) < 15, "only those that were on their way"


def test_a_delivery_that_never_gets_through_is_given_up_and_frees_its_key(hub, sink):
    sink.answer = lambda name, body: 500 if body == b"poison" else 200
    relay(hub, sink.url)
    client = Client(hub.serve(), hub.token("ops"))
    for body in ("poison", "poison", "sound"):
        client.send("files", body)
    first, second, _ = (one["id"] for one in hub.json("deliveries", "list"))
    assert "nothing was done" in hub("deliveries", "discard", first, 1, status=2).err and len(waiting(hub)) == 3
    hub("deliveries", "discard", second)
    client("POST", f"deliveries/{first}/discard")
    client("POST", f"deliveries/{first}/discard", status=400)
    wait_for(lambda: hub.counts("files", "deliveries") == {"delivered": 1, "discarded": 2} and not hub.alerts())
    assert [line["action"] for line in client.items("audit", flow="files") if line["who"] == "ops"] == [
        f"discarded file.txt (delivery {first})"]


def test_documents_keep_the_order_of_each_work_order_through_a_move(hub):
    def route(folder):
        hub.configure(f"orders: {{kind: route, facilities: {{10: 1, 20: 2}}, to: '{folder}/{{topic}}'}}")

    def sent():
        return [copy.name for data in hub.files(f"new/{TOPIC}1").values() for copy in copies(data)]
    route("old")
    hub("pause", "orders")
    client = Client(node := hub.serve(), hub.token())
    client.send("orders", document(message(1, [10], name="1 old"), message(2, [10], name="2 old")))
    route("new")
    node.reload()
    client("POST", "flows/orders/resume")
    client.send("orders", document(message(2, [10], name="2 new")))
    client.send("orders", document(message(3, [10], name="3 new")))
    assert wait_for(sent) == ["3 new"]

    ids = {one["url"]: one["id"] for one in client.get("overview")["flows"][0]["endpoints"]}
    move = f"flows/orders/endpoints/{ids[f'old/{TOPIC}1']}/move"
    assert "only the topic" in client("POST", move, {"to": ids[f"new/{TOPIC}2"]}, 400)["error"]
    assert client("POST", move, {"to": ids[f"new/{TOPIC}1"]}) == {"count": 1}
    wait_for(lambda: sent() == ["1 old", "2 old", "2 new", "3 new"] and not hub.alerts())
    wait_for(lambda: not hub.sql("SELECT * FROM bundle_keys"))


@pytest.mark.parametrize("new_hub", ["sqlite"], indirect=True)
def test_one_mail_server_with_other_recipients_is_another_endpoint(hub):
    url = f"smtp://127.0.0.1:{free_port()}"
    ann, bob, eve = ({"url": url, "mail_from": "hub@x.example", "mail_to": [f"{name}@x.example"]}
                     for name in ("ann", "bob", "eve"))
    relay(hub, [ann, ann])
    assert "stands twice" in hub("check", status=2).err
    relay(hub, [ann, bob])
    said = take(hub, a="1")
    assert f"Cannot deliver to {url} for ann@x.example:" in said and f"{url} for bob@x.example (id " in said
    assert f"to {url} for bob@x.example" in hub("deliveries", "list").out

    relay(hub, [eve, bob])
    take(hub)
    ids = {one["receivers"]: one["id"] for one in hub.json("status")["flows"]["files"]["endpoints"]}
    move = ("deliveries", "move", "--flow", "files", "--from", url, "--to")
    assert "several destinations" in hub(*move, url, status=2).err
    hub(*move, ids["eve@x.example"])
    assert [(one["receivers"], one["endpoint"]) for one in hub.json("deliveries", "list")] == [
        (name, ids[name]) for name in ("eve@x.example", "bob@x.example")]

"""The hospital, on a relay that checks its files by a layout, and `find`."""
import getpass
import json

import pytest

from servers import wait_for
from support import EXAMPLES


def record(house, pieces=1):
    return f"GDS|RF|020|41736520|{house}|{pieces}|20\n"


def houses(sink):
    return [json.loads(line)["HouseAirWayBill"] for post in sink.posts for line in post.body.splitlines()]


@pytest.fixture
def send(hub, sink):
    hub.configure(f"files: {{kind: relay, layout: air, from: {{url: in, settle: 0s}}, to: '{sink.url}'}}")

    def run(name, text, status=1):
        hub.drop(f"in/{name}", text)
        hub.run(status)
    return run


def test_a_layout_gives_json_lines(hub, sink, send):
    sample = (EXAMPLES / "air/manifest.txt").read_bytes()
    send("m.txt", sample * 300, 0)
    assert [(post.name, post.body) for post in sink.posts] == [
        ("m.txt.jsonl", (EXAMPLES / "air/manifest.jsonl").read_bytes() * 300)]


def test_promise_7_a_case_holds_its_key_until_it_is_edited(hub, sink, send):
    send("a", record("A1", "two"))
    send("a", record("A2"))
    send("b", record("B1"))
    assert hub.counts("files") == {"hospital": 1, "held": 1, "done": 1} and houses(sink) == ["B1"]
    [case] = hub.cases()
    assert (case["flow"], case["key"], case["held"]) == ("files", "a", 1)
    assert case["cause"].startswith('Line 1, Pieces "two": ')

    hub("hospital", "retry", case["id"])
    hub.run(1)
    assert hub.counts("files") == {"hospital": 1, "held": 1, "done": 1}

    body = hub("hospital", "show", case["id"], "--body").stdout
    hub("hospital", "edit", case["id"], "--file", "-", stdin=body.replace(b"two", b"2"))
    hub.run()
    assert houses(sink) == ["B1", "A1", "A2"]
    shown = hub.json("hospital", "show", case["id"])
    assert (shown["state"], shown["original"], shown["body"]) == ("done", record("A1", "two"), record("A1", 2))
    assert [(act["action"], act["who"]) for act in shown["history"]] == [
        ("retried", getpass.getuser()), ("edited", getpass.getuser())]
    assert hub("hospital", "show", case["id"], "--original").stdout == body


def test_promise_5_a_long_line_of_held_messages_is_released_in_order(hub, sink):
    hub.configure(f"files: {{kind: relay, layout: air, key: flow, from: {{url: in, settle: 0s}}, to: '{sink.url}'}}")
    bad = {0, 300}
    for i in range(600):
        hub.drop(f"in/{i:03}", record(f"H{i}", "x" if i in bad else 1))
    for counts in [{"hospital": 1, "held": 599}, {"discarded": 1, "done": 299, "hospital": 1, "held": 299}]:
        hub.run(1)
        assert hub.counts("files") == counts
        hub("hospital", "discard", "--all")
    hub.run()
    assert houses(sink) == [f"H{i}" for i in range(600) if i not in bad]


def test_promise_8_every_message_is_in_one_state(hub, send):
    for name, text in [("a", "junk"), ("a", record("A")), ("b", ""), ("c", record("C")), ("d", "junk")]:
        send(name, text)
    hub("hospital", "discard", hub.cases()[-1]["id"])
    flow = hub.json("status")["flows"]["files"]
    assert flow["messages"] == {"waiting": 0, "held": 1, "hospital": 2, "done": 1, "filtered": 0, "discarded": 1}
    assert flow["deliveries"] == {"waiting": 0, "hospital": 0, "delivered": 1, "discarded": 0}
    assert f"discarded. Discarded by {getpass.getuser()}" in hub("find", "d").out


def test_cases_are_chosen_by_number_flow_or_code(hub, send):
    send("a", record("A", "x"))
    send("b", record("B", "y"))
    send("c", record("C-1"))
    a, b, c = hub.cases()
    assert a["code"] == b["code"] != c["code"]
    for args, says in [([], "--all"), ([a["id"], 999], "999 is not in the hospital"), (["--flow", "filse"], "files")]:
        assert says in hub("hospital", "discard", *args, status=2).err
    assert "no case 999" in hub("hospital", "show", 999, status=2).err
    assert "is empty" in hub("hospital", "edit", a["id"], "--file", "-", status=1).err
    assert hub("hospital", "discard", "--flow", "files", "--code", a["code"]).out == "Discarded 2 cases.\n"
    assert hub.cases() == [c]


def test_a_running_hub_takes_up_a_repair(hub, sink, send):
    send("a", "junk")
    hub.serve()
    hub("hospital", "edit", hub.cases()[0]["id"], "--file", "-", stdin=record("A").encode())
    assert wait_for(lambda: houses(sink)) == ["A"]


def test_a_partners_text_cannot_drive_the_terminal(hub, send):
    send("a\x1b[2J", b"GDS|\x1b[2J\xff\0|020\n")
    shown = hub("hospital", "show", hub.cases()[0]["id"]).out + hub("hospital", "list").out + hub("find", "a").out
    assert "\x1b" not in shown and "\\x1B[2J" in shown


def test_promise_9_find_leads_from_any_reference_to_the_deliveries(hub):
    hub.configure("air: {kind: air, from: {url: in, settle: 0s}, to: out}")
    hub.drop("in/Monday.txt", (EXAMPLES / "air/manifest.txt").read_bytes())
    hub.run()
    names = list(hub.files("out"))
    first = [name for name in names if "RF26001" in name]

    def found(reference):
        [arrival] = hub.json("find", reference)["arrivals"]
        assert arrival["name"] == "Monday.txt"
        return sorted(delivery["name"] for message in arrival["messages"] for delivery in message["deliveries"])
    assert found("monday.txt") == found("RF26") == names
    assert found("020 4173 6520") == [name for name in names if "_020-" in name]
    assert found("rf26001") == found("1ZRF0001") == found(first[0]) == found("020-41736520_RF26001") == first
    assert hub.json("find", "RF26", "--limit", 2)["more"]
    for nothing in ["RF27", "%", "' OR 1=1 --"]:
        assert "nothing has come" in hub("find", nothing, status=1).err


def test_a_case_is_named_by_its_number(hub):
    hub.configure("files: {kind: relay, to: out}")
    assert "not a case's number" in hub("hospital", "show", "abc", status=2).err

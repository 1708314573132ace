"""Flows that feed flows. test_faults_steps.py has the crashes, in its scene `chain`."""
import json
import random

import pytest

from client import Client
from depots import rows
from manifests import house
from rib import TOPIC, copies, document, message
from servers import wait_for
from support import crossdock
from test_retention import prune, sizes
from tripping import CUSTOMERS


def source(name):
    return {"url": f"in/{name}", "settle": "0s"}


def configure(hub, flows, top="", **partners):
    sides = json.dumps({name: {"flows": its} for name, its in partners.items()})
    hub.configure(json.dumps(flows), top=f"{top}\npartners: {sides}")


def trail(finding):
    return [(arrival["flow"], [one["key"] for one in arrival["messages"]]) for arrival in finding["arrivals"]]


A = "flows:\n  a:\n    kind: relay\n"
B = "  b:\n    kind: relay\n"


@pytest.mark.parametrize("text, line, says", [
    (A + "    to: flow:files\n  file: {kind: air}\n", 4, 'no flow "files" to feed; did you mean "file"?'),
    (A + "    to: 'flow:'\n", 4, 'no flow ""'),
    (A + "    to: flow:a\n", 4, "circle of flows, in which outputs would never end: a -> a"),
    (A + "    to: flow:b\n" + B + "    to:\n      - out\n      - flow:a\n", 9, "a -> b -> a"),
    (A + "    to: flow:b\n" + B + "    to: out\npartners:\n  p:\n    flows:\n      b: {to: 'flow:a', takes: all}\n",
     11, "a -> b -> a"),
    ("flows:\n  e: {kind: epod, site: S, to: 'flow:t'}\n"
     "  t: {kind: trips, to: x, depot: D, customers: c.csv, loads_to: e}\n",
     3, "loads_to closes a circle"),
    (A + "    to: [flow:b, flow:b]\n  b: {kind: air}\n", 4, "twice"),
    (A + "    to: {url: 'flow:b', max_backoff: 1s}\n  b: {kind: air}\n", 4, "the keys here are url, fallback"),
    (A + "    to: x\n    from: flow:b\n  b: {kind: air}\n", 5, "only a flow's `to`"),
    (A + "    to: x\n  b: {kind: air, report_to: 'flow:a'}\n", 5, "only a flow's `to`"),
    (A + "    to: x\nalerts: {to: 'flow:a'}\n", 5, "only a flow's `to`"),
])
def test_a_wrong_feed_is_refused_with_its_line(tmp_path, text, line, says):
    (tmp_path / "crossdock.yaml").write_text(text)
    (tmp_path / "c.csv").write_text(CUSTOMERS)
    err = crossdock("check", status=2, cwd=tmp_path).err
    assert f"crossdock.yaml:{line}: " in err and says in err


def test_one_run_takes_a_house_through_a_chain_and_find_follows_it_within_rights(hub):
    configure(hub, {"last": {"kind": "relay", "to": "out"},
                    "air": {"kind": "air", "to": {"url": "flow:last"}, "quiet": "1h", "short_masters": "send"},
                    "archive": {"kind": "relay", "to": "archive", "name": "{id}"},
                    "first": {"kind": "relay", "from": source("first"), "name": "renamed.txt",
                              "to": ["flow:air", "flow:archive"]}})
    hub.drop("in/first/monday.txt", house("H1") + house("H2"))
    assert "to          flow:last\n" in hub.run().out
    assert [name[17:] for name in hub.files("out")] == ["020-12345675_H1.fhl", "020-12345675_H2.fhl"]
    assert hub.counts("air", "deliveries") == {}

    h1, h2 = hub.files("out")
    whole = [("first", ["monday.txt"]), ("air", ["020-12345675_H1"]), ("archive", ["renamed.txt"]), ("last", [h1])]
    assert trail(hub.json("find", "H1")) == whole == trail(hub.json("find", h1))
    assert trail(hub.json("find", "monday.txt"))[-2:] == [("last", [h1]), ("last", [h2])]
    assert f"    handed to the flow last as {h1}\n" in hub("find", "H1").out
    assert hub.json("find", "monday.txt", "--limit", "3")["more"]

    ends, everything = hub.token("ends", "viewer", "--flow", "first,last"), hub.token()
    node = hub.serve()
    assert trail(Client(node, ends).get("search", q=h1)) == [whole[0], whole[-1]]
    api = Client(node, everything)
    assert trail(api.get("search", q="H1")) == whole
    preview = api("POST", "flows/air/preview", house("H3"), name="try.txt")
    assert preview["counts"]["done"] == 1 and hub.counts("last") == {"done": 2}

    # A replay of Monday's file, further up the chain, does not undo the correction.
    hub.drop("in/first/tuesday.txt", house("H1", weight=77))
    wait_for(lambda: hub.counts("air").get("done") == 3, "the correction")
    api("POST", f"arrivals/{hub.json('find', 'monday.txt')['arrivals'][0]['id']}/replay", status=202)
    node.stop()
    hub.run()
    assert b"K77" in [body for name, body in hub.files("out").items() if name.endswith("H1.fhl")][-1]
    assert sum(hub.counts("air").values()) == 5


def test_an_output_keeps_its_owner_and_two_sides_feed_a_flow_once(hub):
    takes = {"to": "flow:next", "takes": "all"}
    configure(hub, {"files": {"kind": "relay", "from": source("ours")},
                    "air": {"kind": "air", "short_masters": "send"},
                    "next": {"kind": "relay", "to": "out", "name": "{id}_{name}"}},
              acme={"files": {"from": source("acme")}, "air": {"from": source("air")}},
              one={"files": {**takes, "takes": {"name": ["*.csv"]}}, "air": takes},
              two={"files": {**takes, "takes": {"partner": ["acme"]}}, "air": takes})
    for path in ("acme/a.csv", "acme/b.txt", "ours/c.csv", "ours/d.txt"):
        hub.drop(f"in/{path}", path)
    hub.drop("in/air/e.txt", house("H1"))
    hub.run(1)
    assert [(case["code"], case["file"]) for case in hub.cases()] == [("no-receiver", "d.txt")]
    came = hub.sql("SELECT name, COALESCE(partner, 'us'), sender FROM arrivals WHERE flow = 'next'")
    assert sorted((name[-5:], partner, sender) for name, partner, sender in came) == [
        ("1.fhl", "acme", "flow"), ("a.csv", "acme", "flow"), ("b.txt", "acme", "flow"), ("c.csv", "us", "flow")]


def test_a_flow_can_be_the_fallback_and_a_retry_does_not_feed_the_archive_again(hub):
    def deliver_to(*to):
        configure(hub, {"air": {"kind": "air", "from": source("air"), "short_masters": "send", "to": to},
                        "archive": {"kind": "relay", "to": "archive"}, "gateway": {"kind": "relay", "to": "gateway"}},
                  airline={"air": {"to": "airline", "takes": {"prefix": ["999"]}}})
    deliver_to("flow:archive")
    hub.drop("in/air/a.txt", house("H1"))
    hub.run(1)
    assert [case["code"] for case in hub.cases()] == ["no-receiver"]
    deliver_to("flow:archive", {"url": "flow:gateway", "fallback": True})
    hub("hospital", "retry", "--all")
    hub.run()
    assert len(hub.files("gateway")) == 1 and hub.files("gateway") == hub.files("archive")
    assert hub.counts("archive") == {"done": 1}


def test_a_routed_message_is_found_without_the_rest_of_its_bundle(hub):
    configure(hub, {"rib": {"kind": "route", "facilities": {10: 1, 20: 2}, "from": source("rib"), "to": "flow:{topic}"},
                    f"{TOPIC}1": {"kind": "relay", "to": "flow:again"},
                    f"{TOPIC}2": {"kind": "relay", "to": "two"},
                    "again": {"kind": "route", "facilities": {10: 7, 20: 7}, "to": "one"}})
    hub.drop("in/rib/a.xml", document(message(1, [10]), message(2, [10, 20])))
    hub.run()
    assert [[copy.name for copy in copies(body)] for body in hub.files("two").values()] == [["m2"]]
    assert [{copy.name for copy in copies(body)} for body in hub.files("one").values()] == [{"m1", "m2"}]
    assert [(flow, len(keys)) for flow, keys in trail(hub.json("find", "m1"))] == [
        ("rib", 1), (f"{TOPIC}1", 1), ("again", 1)]
    assert hub.sql(f"SELECT COUNT(*) FROM arrivals WHERE flow = '{TOPIC}2' AND length(headers) > 0") == [["1"]]


def test_what_has_passed_16_flows_is_a_case_and_a_retry_lets_it_on(hub):
    flows = {f"f{n}": {"kind": "relay", "to": f"flow:f{n + 1}"} for n in range(17, 0, -1)}
    flows["f1"]["from"], flows["f3"]["from"] = source("far"), source("near")
    configure(hub, {"f18": {"kind": "relay", "to": "out"}, **flows})
    hub.drop("in/far/far.txt", "far")
    hub.drop("in/near/near.txt", "near")
    hub.run(1)
    assert hub.files("out") == {"near.txt": b"near"}
    assert [(case["flow"], case["code"]) for case in hub.cases()] == [("f17", "too-many-flows")]
    hub("hospital", "retry", "--all")
    hub.run()
    assert hub.files("out") == {"far.txt": b"far", "near.txt": b"near"}


def test_a_forwarded_body_is_stored_once_and_lasts_while_any_flow_needs_it(hub):
    hub.drop("plain.yaml", "columns: [code]\n")
    configure(hub, {"first": {"kind": "relay", "from": source("first"), "to": ["flow:quick", "flow:slow", "copy"]},
                    "sheets": {"kind": "relay", "from": source("sheets"), "layout": "plain.yaml",
                               "to": ["flow:quick", "flow:slow", "copy"]},
                    "quick": {"kind": "relay", "to": "quick"},
                    "slow": {"kind": "relay", "to": "slow"}}, top="retention: 30d")
    big = random.Random(1).randbytes(3 << 20)
    hub("pause", "slow")
    hub.drop("in/first/big.bin", big)
    hub.drop("in/sheets/a.csv", "code\nA\n")
    hub.run(1)
    assert (sizes(hub)["bodies"], sizes(hub)["chunks"]) == (3, 3)
    for _ in range(2):
        prune(hub, 40)

    hub("resume", "slow")
    hub.run()
    assert hub.files("slow") == hub.files("quick") == {"big.bin": big, "a.csv.jsonl": b'{"code":"A"}\n'}
    for _ in range(2):
        prune(hub, 40)
    assert sizes(hub).keys() <= {"arrivals", "refs", "chunks"}


def test_a_relayed_sheet_moves_a_job_as_any_file_does_and_not_as_a_trips_load(hub):
    """A trip's load would yield to that of the later day."""
    configure(hub, {"files": {"kind": "relay", "from": source("files"), "to": "flow:pod"},
                    "pod": {"kind": "epod", "site": "DEPOT"}})
    hub.drop("in/files/1.csv", rows("L1,ana,2099-01-13,J1"))
    hub.run()
    hub.drop("in/files/2.csv", rows("L2,ben,2099-01-12,J1"))
    hub.run()
    assert hub.sql("SELECT load_id FROM epod_attempts") == [["L2"]]

"""What a side is in any flow: its endpoints, settings, keys, expectation and `takes`."""
import textwrap
from contextlib import closing

import pytest

from client import Client
from hubs import Hub
from manifests import house
from rib import TOPIC, copies, document, message
from servers import Sink, wait_for


def source(partner):
    return f"from: {{url: in/{partner}, settle: 0s}}"


def partners(**sides):
    return "partners:\n" + "".join(f"  {name}: {{flows: {{f: {{{side}}}}}}}\n" for name, side in sides.items())


def test_a_relay_routes_by_name_and_sender_and_names_for_each_side(hub):
    hub.configure(f"f: {{kind: relay, {source('ours')}, to: archive, name: '{{partner}}-{{name}}'}}", top=partners(
        acme=source("acme"), bolt=f"{source('bolt')}, name: 'b.{{name}}'",
        store="to: store, takes: {name: '*.CSV', partner: [acme, 'z*']}, name: '{name}.in'",
        audit="to: audit, takes: all"))
    for path in ("ours/orders.csv", "acme/orders.csv", "acme/note.txt", "bolt/orders.csv"):
        hub.drop(f"in/{path}", path)
    hub.run()
    everything = {"own-orders.csv": b"ours/orders.csv", "acme-orders.csv": b"acme/orders.csv",
                  "acme-note.txt": b"acme/note.txt", "b.orders.csv": b"bolt/orders.csv"}
    assert hub.files("archive") == hub.files("audit") == everything
    assert hub.files("store") == {"orders.csv.in": b"acme/orders.csv"}


def test_two_partners_files_of_one_name_hold_only_their_own(hub):
    with closing(Sink(lambda name, body: 400 if body == b"refused" else 200)) as sink:
        hub.configure(f"f: {{kind: relay, to: '{sink.url}'}}",
                      top=partners(acme=f"{source('acme')}, layout: moves", bolt=source("bolt"), cato=source("cato")))
        for day in ({"acme": "no such sheet", "bolt": "refused"},
                    {"acme": "next", "bolt": "held", "cato": "passes"}):
            for partner, text in day.items():
                hub.drop(f"in/{partner}/orders.csv", text)
            hub.run(1)
        assert [post.body for post in sink.taken()] == [b"passes"]
    assert hub.counts("f") == {"hospital": 1, "held": 1, "done": 3}
    assert hub.counts("f", "deliveries") == {"hospital": 1, "waiting": 1, "delivered": 1}


def test_a_file_that_was_not_allowed_shows_the_later_ones_of_its_sender_that_it_holds(hub):
    hub.configure("f: {kind: relay, to: out, name: '{id}'}", top=partners(acme=f"{source('acme')}, sends: []"))
    for text in ("first", "second"):
        hub.drop("in/acme/orders.csv", text)
        hub.run(1)
    case, = hub.cases()
    assert (case["code"], case["held"], hub.json("hospital", "show", str(case["id"]))["held"]) == ("not-allowed", 1, 1)

    hub.configure("f: {kind: relay, to: out, name: '{id}'}", top=partners(acme=source("acme")))
    hub("hospital", "retry", str(case["id"]))
    hub.run()
    assert list(hub.files("out").values()) == [b"first", b"second"]


def test_what_no_side_takes_is_a_case_until_one_does(hub):
    flow = "f: {kind: route, facilities: {10: 1, 20: 2}}"
    first = {"erp": source("erp"), "north": f"to: north, takes: {{topic: '*{TOPIC[-3:]}1'}}"}
    hub.configure(flow, top=partners(**first))
    hub.drop("in/erp/a.xml", document(message(1, [10]), message(2, [10, 20])))
    hub.run(1)
    case, = hub.cases()
    assert case["code"] == "no-receiver" and f"topic {TOPIC}2, partner erp" in case["cause"]
    assert "is no case of north" in hub("hospital", "retry", str(case["id"]), "--partner", "north", status=2).err

    hub.configure(flow, top=partners(**first, south=f"to: south, takes: {{topic: {TOPIC}2}}"))
    hub("hospital", "retry", str(case["id"]))
    hub.run()
    assert [[[copy.name for copy in copies(data)] for data in hub.files(folder).values()]
            for folder in ("north", "south")] == [[["m1"], ["m2"]], [["m2"]]]


def test_each_side_gets_its_own_reports_and_is_late_by_its_own_files(hub):
    expect = "expect: {every: 1h}"
    hub.configure(f"f: {{kind: air, {source('ours')}, report_to: reports/ours, {expect}}}", top=textwrap.dedent(f"""
        partners:
          acme: {{flows: {{f: {{{source('acme')}, report_to: reports/acme, {expect}}}}}}}
          bolt: {{title: Bolt AG, flows: {{f: {{{source('bolt')}, {expect}}}}}}}
    """))
    hub.run()
    for table in ("flows", "sides"):
        hub.sql(f"UPDATE {table} SET began = began - 7200000000")
    hub.drop("in/acme/a.txt", house("A1"))
    hub.run(None)
    assert sorted(text.partition(" due")[0] for text in hub.alerts("overdue")) == [
        "The file from Bolt AG (bolt) that was", "The file that was"]

    hub.drop("in/bolt/b.txt", house("B1"))
    hub.drop("in/ours/o.txt", house("O1"))
    hub.run()
    assert hub.alerts("overdue") == []
    assert [[name.partition("_")[2] for name in hub.files(f"reports/{whose}")] for whose in ("ours", "acme")] == [
        ["o.txt.report.txt"], ["a.txt.report.txt"]]


def test_an_endpoint_that_moves_to_a_side_keeps_what_it_knows_and_what_waits(hub):
    kept = "from: {url: in, settle: 0s, after: keep}"
    hub.configure(f"f: {{kind: relay, {kept}, to: out}}")
    hub("pause", "f")
    hub.drop("in/a", "1")
    hub.run(None)
    hub.configure("f: {kind: relay}", top=partners(acme=kept, store="to: out, takes: all"))
    hub("resume", "f")
    hub.run()
    assert (hub.files("out"), hub.counts("f")) == ({"a": b"1"}, {"done": 1})


def test_one_partners_backlog_never_goes_to_another_at_the_same_url(hub):
    hub.configure(f"f: {{kind: relay, {source('ours')}}}", top=partners(acme="to: gateway, takes: all"))
    hub("pause", "f")
    hub.drop("in/ours/old", "1")
    hub.run(None)
    hub.configure(f"f: {{kind: relay, {source('ours')}}}", top=partners(bolt="to: gateway, takes: all"))
    hub("resume", "f")
    hub.drop("in/ours/new", "2")
    hub.run(None)
    assert list(hub.files("gateway")) == ["new"]
    assert len(hub.alerts("backlog")) == 1


def test_what_is_resumed_is_tried_at_once_and_a_partners_pause_outlasts_its_address(hub):
    def configure(acmes):
        hub.configure(f"f: {{kind: relay, {source('ours')}, to: ours}}",
                      top=partners(acme=f"to: {acmes}, takes: all", bolt="to: bolt, takes: all"))

    def count_timers():
        return len(hub.sql("SELECT id FROM deliveries WHERE due > 0"))
    configure("old")
    hub("pause", "f")
    hub("pause", "f", "--partner", "acme")
    configure("acme")
    hub.drop("in/ours/a", "1")
    hub.run(1)
    hub.sql("UPDATE deliveries SET due = 9000000000000000")
    assert "whole flow is still paused" in hub("resume", "f", "--partner", "bolt").out
    assert count_timers() == 2

    hub.serve()
    assert "Those to acme are still paused" in hub("resume", "f").out
    wait_for(lambda: hub.files("ours") and hub.files("bolt"))
    assert hub.files("acme") == {}
    hub.sql("UPDATE deliveries SET due = 9000000000000000 WHERE state = 'waiting'")
    assert "still paused" not in hub("resume", "f", "--partner", "acme").out
    wait_for(lambda: hub.files("acme"))


def test_a_senders_name_must_suit_each_destination_that_has_none_of_its_own(tmp_path):
    hub = Hub(tmp_path)
    for option, words in (("upload: direct", "cannot see that a name is taken"), ("temp_suffix: .t", "one at a time")):
        to = f"to: {{url: 'ftp://127.0.0.1/x', {option}}}"
        acme = f"{source('acme')}, name: orders.csv"
        for own, store in ((to, ""), ("to: out", f"{to}, takes: all")):
            hub.configure(f"f: {{kind: relay, name: '{{id}}', {own}}}", top=partners(acme=acme, store=store))
            fault = hub("check", status=2).err
            assert words in fault and "for the side of acme" in fault
        hub.configure("f: {kind: relay, name: '{id}'}",
                      top=partners(acme=acme, store=f"{to}, takes: all, name: '{{id}}.csv'"))
        hub("check")


def test_a_file_whose_side_is_gone_is_not_read_by_other_settings(hub):
    with_side = partners(acme=f"{source('acme')}, decimal: comma")
    hub.configure("f: {kind: air}", top=with_side)
    hub.drop("in/acme/a.txt", house("A1", weight="1,830"))
    hub.run()
    hub.configure("f: {kind: air}")
    (arrival,), = hub.sql("SELECT id FROM arrivals")
    Client(hub.serve(), hub.token()).submit("POST", f"arrivals/{arrival}/replay")
    case, = hub.cases()
    assert case["code"] == "not-allowed" and "a side of acme that the flow no longer has" in case["cause"]


def test_two_sides_do_not_stage_under_one_name(tmp_path):
    hub = Hub(tmp_path)
    side = "to: {url: 'ftp://127.0.0.1/gateway', temp_suffix: .part}, takes: all"
    hub.configure("f: {kind: air}", top=partners(acme=side, bolt=side))
    assert "crossdock.yaml:7: another side also writes to" in hub("check", status=2).err


FAULTS = [
    ("air", "quiet: 1s", "quiet must be one for the whole flow"),
    ("air", "kind: air", "kind must be one for the whole flow"),
    ("air", "lyout: x", 'did you mean "layout"'),
    ("air", "encoding: klingon", "There is no character set klingon"),
    ("air", "layout: none.yaml", "for the side of bolt"),
    ("air", "sends: [plans]", 'sends must be `all`, or a list of manifests or replies, not "plans"'),
    ("air", "may_change: some", "may_change must be own or all"),
    ("air", "takes: all", "`takes` needs a `to`"),
    ("air", "to: b, takes: {prefx: '020'}", 'did you mean "prefix"'),
    ("air", "to: b, takes: {prefix: []}", "prefix has no value"),
    ("air", "to: b, takes: [lh]", "takes must be `all`, or attributes"),
    ("air", "to: {url: b, fallback: true}", "`fallback` belongs on a flow's own `to`"),
    ("air", "from: in/acme", "is also the `from` of acme, at crossdock.yaml:6"),
    ("air", "from: {url: in/acme, pattern: 'b*'}", "is also the `from` of acme"),
    ("air", "to: in/acme", "would take back what it sends"),
    ("air", "from: .", "would take the hub's own"),
    ("relay", "to: b", "must say what it `takes`"),
    ("relay", "to: b, takes: {topic: x}", 'unknown key "topic"'),
    ("relay", "report_to: b", "writes no report"),
    ("relay", "name: '{sender}'", "name may hold {name}, {id} and {partner}"),
    ("relay", "to: {url: 'ftp://127.0.0.1/x', upload: direct}, takes: all", "cannot see that a name is taken"),
    ("ocean", "to: b, takes: {partner: acme}", "no owner"),
]


def test_a_fault_in_a_side_is_told_with_its_line(tmp_path):
    hub = Hub(tmp_path)
    for kind, side, words in FAULTS:
        hub.configure(f"f: {{kind: {kind}, to: out}}", top=partners(acme="from: in/acme", bolt=side))
        fault = hub("check", status=2).err
        assert words in fault and "crossdock.yaml:7" in fault, (side, fault)


@pytest.mark.parametrize("partner, words", [
    ("bolt: {flows: {manifest: {}}}", 'there is no flow "manifest"; did you mean "manifests"?'),
    ("bolt: {flows: [manifests]}", "must name each flow with its side"),
    ("bolt: {manifests: {}}", 'unknown key "manifests"'),
    ("ACME: {}", "differ only in case"),
    ("a/b: {}", "a partner's name must have"),
])
def test_a_fault_in_a_partner_is_told_with_its_line(tmp_path, partner, words):
    hub = Hub(tmp_path)
    hub.configure("manifests: {kind: air}", top=f"partners:\n  acme:\n  {partner}")
    fault = hub("check", status=2).err
    assert words in fault and "crossdock.yaml:7" in fault


def test_sides_may_share_a_folder_by_their_patterns(hub):
    hub.configure("f: {kind: relay, to: out, name: '{partner}'}", top=partners(
        acme="from: {url: in, settle: 0s, pattern: 'a*'}", bolt="from: {url: in, settle: 0s, pattern: 'b*'}"))
    hub.drop("in/a1", "1")
    hub.drop("in/b1", "2")
    hub.run()
    assert hub.files("out") == {"acme": b"1", "bolt": b"2"}

"""The route flow in a hub."""
import os
import random
import shutil

from client import Client
from rib import ROUTE, TOPIC, copies, document, items, line, message, work_order
from servers import wait_for


def configure(hub, to="out/{topic}", facilities="{10: 1, 20: 2, 30: 1, 40: 2}"):
    hub.configure(f"""
        orders:
          kind: route
          facilities: {facilities}
          schema_url: http://rib.example.com/payload/xsd
          from: {{url: in, settle: 0s}}
          to: {to}
    """)


def names(hub, instance, folder="out"):
    """The messages on a topic, in the order of its files' names."""
    return [copy.name for data in hub.files(f"{folder}/{TOPIC}{instance}").values() for copy in copies(data)]


def names_in(posts):
    return [[copy.name for copy in copies(post.body)] for post in posts]


def test_the_samples_give_what_the_command_gives(hub):
    configure(hub)
    shutil.copytree(ROUTE / "in", hub.folder / "in")
    for n, path in enumerate(sorted((hub.folder / "in").iterdir())):
        os.utime(path, (n, n))
    hub.run(1)
    for topic in ROUTE.glob("expected/*"):
        assert [(name.split("_")[1], data) for name, data in hub.files(f"out/{topic.name}").items()] == [
            (path.name, path.read_bytes()) for path in sorted(topic.iterdir())]
    assert hub.counts("orders") == {"done": 5, "filtered": 1, "hospital": 1}
    case, = hub.cases()
    assert (case["key"], case["code"]) == ("WOIN/7003", "unknown-facility")
    assert case["cause"].startswith('Line 3, routingInfo "99"')


def test_find_shows_each_dropped_line_and_filtered_message_with_its_rule(hub):
    configure(hub)
    for name in ("1-create.xml", "4-other-type.xml"):
        hub.drop(f"in/{name}", (ROUTE / "in" / name).read_bytes())
    hub.run()
    for reference in ("7001", "450012", "WOIn_pub_1|2027.01.11 08:15:02.114|1"):
        said = hub("find", reference).out
        assert "InBdWOCre for warehouses 10, 20, 30; 2 lines dropped" in said and said.count("delivered to") == 2
        assert 'loc_type "S": Rule 4 drops WOInDtl 3 (item 100200302)' in said and "7002" not in said
    assert 'filtered. type "InBdWOAck": Rule 1 filters WOIN/7002' in hub("find", "450013").out
    problems = hub.json("find", "7001")["arrivals"][0]["messages"][0]["problems"]
    assert [problem["code"] for problem in problems] == ["other-line-type", "line-not-routed"]


def test_promise_7_an_unknown_facility_holds_its_work_order_until_the_configuration_is_mended(hub):
    configure(hub)
    hub.drop("in/a", document(message(1, [10, 99], name="create"), message(2, [10]),
                              message(1, [10], kind="InBdWOMod", name="change", ids=False)))
    hub.run(1)
    changes = [f"change{n}" for n in range(300)]
    hub.drop("in/b", document(*(message(1, [10], kind="InBdWOMod", name=name) for name in changes), message(3, [10])))
    hub.run(1)
    assert names(hub, 1) == ["m2", "m3"] and [case["held"] for case in hub.cases()] == [301]

    hub("hospital", "retry", "--all")
    hub.run(1)
    assert hub.counts("orders") == {"done": 2, "hospital": 1, "held": 301}

    configure(hub, facilities="{10: 1, 99: 3}")
    hub("hospital", "retry", "--code", "unknown-facility")
    hub.run()
    assert (names(hub, 1), names(hub, 3)) == (["m2", "m3", "create", "change", *changes], ["create"])


def test_a_bad_edit_frees_nothing_and_a_good_one_does(hub):
    configure(hub)
    hub.drop("in/a", document(message(1, [99], name="create"), message(1, [10], name="change")))
    hub.run(1)
    case = hub.cases()[0]["id"]
    body = hub("hospital", "show", case, "--body").out
    assert "<wh>99</wh>" in body
    for edit, code in [("<RibMessages>", "bad-xml"), (document(), "not-one-message"),
                       (document(message(5, [10]), message(6, [10])), "not-one-message")]:
        hub("hospital", "edit", case, "--file", "-", stdin=edit.encode())
        hub.run(1)
        assert ([(each["code"], each["held"]) for each in hub.cases()], names(hub, 1)) == ([(code, 1)], [])
    hub("hospital", "edit", case, "--file", "-", stdin=body.replace(">99<", ">10<").encode())
    hub.run()
    assert names(hub, 1) == ["create", "change"]


def test_a_cut_file_goes_to_the_hospital_whole_and_can_be_mended(hub):
    configure(hub)
    text = document(*(message(n, [10]) for n in range(2500)))
    hub.drop("in/a.xml", text[:-40])
    hub.run(1)
    case, = hub.cases()
    assert case["cause"].startswith("Line 2501: The XML is malformed") and hub.counts("orders") == {"hospital": 1}
    hub("hospital", "edit", case["id"], "--file", "-", stdin=text.encode())
    hub.run()
    assert names(hub, 1) == [f"m{n}" for n in range(2500)]


def test_a_payload_that_cdata_cannot_hold_and_what_follows_the_messages_survive(hub):
    configure(hub)
    payload = work_order(1, line(10, "<![CDATA[a<b]]>&#13;"))
    hub.drop("in/a", document(message(1, [10], payload), "<trailer/>"))
    hub.run()
    (name, data), = hub.files(f"out/{TOPIC}1").items()
    assert copies(data)[0].payload.findtext("*/item") == "a<b\r" and b"<trailer/>" in data and name.endswith("_a.xml")


def test_a_payload_longer_than_the_longest_cdata_section_is_routed(hub):
    hub.configure("orders: {kind: route, facilities: {10: 1}, max_message: 12MB, from: {url: in, settle: 0s}, to: out}")
    hub.drop("in/a", document(message(1, [10], work_order(1, line(10, "x" * 10_100_000)))))
    hub.run()
    data, = hub.files("out").values()
    assert len(items(copies(data)[0])[0]) == 10_100_000


def test_promise_5_a_refused_bundle_holds_its_work_orders_and_no_others(hub, sink):
    configure(hub, to=sink.url + "/{topic}")
    sink.answer = lambda name, body: 422 if name.endswith("_a.xml") else 200
    for name, numbers in {"a": [1, 2], "b": [2, 3], "c": [3], "d": [4], "e": [1]}.items():
        hub.drop(f"in/{name}", document(*(message(n, [10], name=f"{name}{n}") for n in numbers)))
    hub.run(1)
    case, = hub.cases()
    assert (names_in(sink.taken()), case["key"], case["held"]) == ([["d4"]], "WOIN/1 and 1 more", 2)
    hub("hospital", "retry", case["id"])
    hub.run(1)
    assert names_in(sink.posts).count(["a1", "a2"]) == 2 and len(sink.taken()) == 1

    hub("hospital", "discard", case["id"])
    hub.run()
    taken = names_in(sink.taken())
    assert len(taken) == 4 and taken.index(["b2", "b3"]) < taken.index(["c3"])
    assert hub.sql("SELECT COUNT(*) FROM bundle_keys") == [["0"]]


def test_promise_5_a_bundle_that_is_sent_again_takes_its_turn_for_each_work_order(hub, sink):
    configure(hub, to=sink.url)
    sink.answer = lambda name, body: 422 if b"b2" in body else 200
    client = Client(hub.serve(), hub.token())
    client.send("orders", document(message(1, [10], name="a1"), message(2, [10], name="a2")))
    client.send("orders", document(message(2, [10], name="b2")))
    case, = wait_for(hub.cases)
    first, = client.items("deliveries", flow="orders", state="delivered")
    client("POST", f"deliveries/{first['id']}/resend", status=202)
    client.send("orders", document(message(1, [10], name="c1")))
    client.send("orders", document(message(3, [10], name="d3")))
    wait_for(lambda: ["d3"] in names_in(sink.taken()))
    hub("hospital", "discard", case["id"])
    wait_for(lambda: len(sink.taken()) == 4)
    assert names_in(sink.taken()) == [["a1", "a2"], ["d3"], ["a1", "a2"], ["c1"]]


def test_promise_5_work_orders_keep_their_order_through_a_receiver_that_often_fails(hub, sink):
    configure(hub, to=f"{{url: '{sink.url}', max_backoff: 10ms}}")
    rng, luck = random.Random(1), random.Random(2)
    sink.answer = lambda name, body: luck.choice([200, 200, 503])
    node, token, sent = hub.serve(), hub.token(), []
    for n in range(60):
        batch = [(order, f"{order}/{n}") for order in rng.sample(range(20), 3)]
        sent += [name for _, name in batch]
        body = document(*(message(order, [10], name=name) for order, name in batch))
        assert node.post("orders", body, token).status == 202
    wait_for(lambda: len(sink.taken()) == 60)
    came = [name for bundle in names_in(sink.taken()) for name in bundle]

    def by_order(name):
        return name.split("/")[0]
    assert sorted(came, key=by_order) == sorted(sent, key=by_order)


def test_promise_5_a_dead_topic_delays_no_other(hub):
    configure(hub, to=f"{hub.folder}/out/{{topic}}")
    hub.drop(f"out/{TOPIC}1", "a file, where the folder should be")
    hub.drop("in/a", document(message(1, [10, 20])))
    hub.run(1)
    alert, = hub.alerts()
    assert names(hub, 2) == ["m1"] and f"{TOPIC}1" in alert


def test_a_mended_or_replayed_message_never_overtakes_one_that_has_been_sent(hub):
    configure(hub)
    create = document(message(1, [10], name="create"), message(2, [10], name="other"))
    client = Client(hub.serve(), hub.token())
    broken = client.send("orders", create[:-20])
    client.send("orders", document(message(1, [10], "<WOInRef/>", "InBdWODel", name="delete")))
    client("PUT", f"cases/{broken}/body", create)
    wait_for(lambda: names(hub, 1) == ["delete", "other"])
    case, = hub.cases()
    assert (case["key"], case["code"], case["overridable"]) == ("WOIN/1", "overtaken", True)

    assert client("POST", "cases/retry", {"flow": "orders", "code": "overtaken"}) == {"count": 0, "left": 1}
    assert "Left 1 case" in hub("hospital", "retry", "--all").out
    client("PUT", f"cases/{case['id']}/body", document(message(1, [10], name="edited")))
    client.settle(broken)
    assert [case["code"] for case in hub.cases()] == ["overtaken"], "an edit is no consent"

    later = client.send("orders", document(message(1, [10], name="later")))
    assert client.get(f"arrivals/{later}")["counts"]["held"] == 1
    hub("hospital", "retry", case["id"])
    wait_for(lambda: names(hub, 1) == ["delete", "other", "edited", "later"])

    latest = client.send("orders", document(message(1, [10], name="latest")))
    client.settle(client("POST", f"arrivals/{latest}/replay", status=202)["id"])
    client.settle(client("POST", f"arrivals/{later}/replay", status=202)["id"])
    wait_for(lambda: names(hub, 1)[4:] == ["latest", "latest"])
    assert [case["code"] for case in hub.cases()] == ["overtaken"]

    created = client.send("orders", document(message(3, [10], name="3 created")))
    client.send("orders", document(message(3, [99])))
    client.send("orders", document(message(3, [10], name="3 changed")))
    client.settle(client("POST", f"arrivals/{created}/replay", status=202)["id"])
    hub("hospital", "discard", "--code", "unknown-facility")
    wait_for(lambda: [case["code"] for case in hub.cases()] == ["overtaken"] * 2)
    wait_for(lambda: names(hub, 1)[6:] == ["3 created", "3 changed"])


def test_a_topic_never_inherits_what_waits_for_another(hub):
    configure(hub, facilities="{10: 1}")
    hub("pause", "orders")
    hub.drop("in/a", document(message(1, [10])))
    hub.run(1)
    configure(hub, facilities="{20: 2}")
    hub("resume", "orders")
    assert f"{TOPIC}1" in hub.run(1).out and names(hub, 2) == []


def test_a_flow_without_topics_refuses_the_placeholder(hub):
    hub.configure("files: {kind: relay, to: 'out/{topic}'}")
    assert "has no topics" in hub("check", status=2).err

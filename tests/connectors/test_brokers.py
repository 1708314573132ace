"""What is particular to brokers, as Java's JMS clients see it."""
import json
import re
import signal
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

import rib
from activemq import PASSWORD, ActiveMQ, Message
from certificates import Certificate
from partner_stomp import Queue, RabbitQueue, RabbitTopic, Topic
from partners import NEXT_STEP, both_stores, each
from proxy import Proxy
from servers import wait_for
from test_contract import BIG, kill_until, n_arrivals

SELECTOR = "threadValue = '1' AND retryLocation IS NULL"


def names_taken(hub):
    return [name for [name] in hub.sql("SELECT name FROM arrivals ORDER BY id")]


@both_stores
def test_work_orders_go_from_a_jms_publisher_to_each_warehouses_subscriber(hub, server_of):
    broker = server_of(ActiveMQ)
    source = broker.new_name()
    url, sign_in = f"stomp://127.0.0.1:{broker.ports['stomp']}/topic/", {"user": "hub", "password_file": "password"}
    hub.drop("password", PASSWORD)
    hub.configure("orders: " + json.dumps({
        "kind": "route", "facilities": {10: 1, 20: 2}, "topic": source + "ToWH{instance}",
        "from": {"url": url + source, **sign_in}, "to": {"url": url + "{topic}", **sign_in}}))
    heard = {f"topic://{source}ToWH{instance}": [] for instance in (1, 2)}
    for topic in heard:
        broker.ask("listen", topic, selector=SELECTOR)

    def publish(name, warehouses, **properties):
        payload = rib.work_order(7, *(rib.line(wh, item="Łódź 📦") for wh in warehouses))
        text = rib.document(rib.message(7, warehouses, payload, name=name))
        broker.publish(f"topic://{source}", Message(text, properties))

    def names():
        for topic, messages in heard.items():
            messages += broker.read(topic)
        return [[copy.name for got in messages for copy in rib.copies(got.body)] for messages in heard.values()]

    node = hub.serve()
    wait_for(lambda: broker.ask("consumers", f"topic://{source}"))
    publish("first", [10, 20], retryLocation="rms.sub", groupKey="a:b\\c\nd")
    wait_for(lambda: names() == [["first"], ["first"]])
    node.kill()
    publish("another thread's", [10], threadValue="2")
    publish("second", [10], threadValue="1")
    publish("third", [20, 10])
    hub.serve()
    wait_for(lambda: hub.counts("orders", "deliveries") == {"delivered": 6})
    wait_for(lambda: [each[-1] for each in names()] == ["third", "third"])

    # The kill may have come between a receipt and its record, and a repeat has the same key.
    one, two = ([*{got.properties["idempotency-key"]: got for got in messages}.values()] for messages in heard.values())
    assert [rib.copies(got.body)[0].name for got in one + two] == ["first", "second", "third", "first", "third"]
    assert all(isinstance(got.body, str) and got.persistent for got in one + two)
    assert [(copy.warehouse, rib.items(copy)) for copy in rib.copies(two[0].body)] == [("20", ["Łódź 📦"])]
    assert set(one[0].properties) == {"threadValue", "groupKey", "filename", "idempotency-key"}
    assert one[0].properties["groupKey"] == "a:b\\c\nd"


@each([Queue], roles=["to"])
def test_utf8_without_nul_is_a_text_message_and_all_else_is_bytes(partner, hub):
    bodies = {"a:b\n": "\nŁódź\r\n", "empty": "", "long": "a" + "é" * 2**20, "nul": b"a\0b", "latin": b"\xe9"}
    partner.send(bodies)
    hub.run()
    assert {got.properties["filename"]: got.body for got in partner.server.read(partner.jms)} == bodies
    assert partner.proxy.connections == 1


@each([Queue], roles=["from"])
def test_text_arrives_as_utf8_and_equal_messages_arrive_each(partner, hub):
    as_java_keeps_it = b"\xed\xa0\xbd\xed\xb3\xa6"
    partner.server.publish(partner.jms, Message("é 📦"), Message("é 📦"), Message(b""), Message(as_java_keeps_it))
    hub.run()
    assert list(hub.files("out").values()) == ["é 📦".encode(), "é 📦".encode(), b"", as_java_keeps_it]


@each([Queue], roles=["from"])
def test_a_text_message_is_utf8_whatever_its_xml_declares_and_bytes_are_as_declared(partner, hub):
    def order(number, declared):
        payload = rib.work_order(number, rib.line(10, item="Größe"))
        return f'<?xml version="1.0" encoding="{declared}"?>' + rib.document(rib.message(number, [10], payload))
    hub.configure("orders: " + json.dumps({"kind": "route", "facilities": {10: 1}, "from": partner.endpoint(),
                                           "to": "out"}, default=str))
    partner.server.publish(partner.jms, Message(order(1, "ISO-8859-1")), Message(order(2, "utf-16")),
                           Message(order(3, "ISO-8859-1").encode("latin-1")))
    hub.run()
    assert [rib.items(copy) for data in hub.files("out").values() for copy in rib.copies(data)] == [["Größe"]] * 3


@each([Queue, Topic], roles=["from"])
def test_a_message_that_is_too_big_stays_and_the_rest_go_on(partner, hub):
    settings = hub.folder / "crossdock.yaml"
    settings.write_text(settings.read_text().replace('"kind"', '"max_file": 10, "kind"'))
    partner.send({"a": b"1", "big": b"x" * 11, "b": b"x" * 10})
    hub.run(1)
    [alert] = hub.alerts()
    assert "it has 11 bytes, and max_file allows 10" in alert and NEXT_STEP.search(alert)
    assert names_taken(hub) == ["a", "b"] and partner.unacknowledged() == 1
    partner.configure()
    hub.run()
    assert names_taken(hub) == ["a", "b", "big"] and not partner.unacknowledged()


@each([Queue, Topic], roles=["from"])
def test_a_message_whose_content_stomp_cannot_carry_stays_and_the_rest_go_on(partner, hub):
    partner.send({"a": "1", "map": {"order": "7"}, "object": ["order", 7], "empty": "", "b": "2"})
    hub.run(1)
    assert [bool(NEXT_STEP.search(alert)) and "no body" in alert for alert in hub.alerts()] == [True] * 3
    assert names_taken(hub) == ["a", "b"] and partner.unacknowledged() == 3
    partner.configure(bodiless="take")
    hub.run()
    assert names_taken(hub) == ["a", "b", "map", "object", "empty"] and not partner.unacknowledged()


class Muffler(Proxy):
    """While it is `deaf`, nothing that a client says gets through."""
    deaf = False

    def edit(self, data, from_server):
        return b"" if self.deaf and not from_server else data


class MuffledTopic(Topic):
    def through_proxy(self, port):
        return super().through_proxy(port, Muffler)


@each([MuffledTopic])
def test_a_broker_that_restarts_loses_and_repeats_nothing(partner, new_partner, hub):
    broker, other = partner.server, new_partner(Queue, "to")
    ends = {end.role: {**end.endpoint(), "max_backoff": "50ms"} for end in (partner, other)}
    hub.configure("files: " + json.dumps({"kind": "relay", "key": "flow", **ends}, default=str))
    names = [f"{i:03}" for i in range(120)]
    hub.serve()
    partner.send(dict.fromkeys(names[:40], b"x"))
    wait_for(lambda: names_taken(hub) == names[:40])

    # The broker stops with messages that are stored, but whose acknowledgements it has not had.
    partner.proxy.deaf = True
    partner.send(dict.fromkeys(names[40:80], b"x"))
    wait_for(lambda: names_taken(hub) == names[:80])
    broker.ask("stop")
    try:
        wait_for(lambda: any(partner.url in alert and NEXT_STEP.search(alert) for alert in hub.alerts()))
        partner.proxy.deaf = False
    finally:
        broker.ask("start")
    partner.send(dict.fromkeys(names[80:], b"x"))
    wait_for(lambda: hub.counts("files", "deliveries") == {"delivered": 120} and not partner.unacknowledged())
    wait_for(lambda: not hub.alerts())
    assert names_taken(hub) == names
    # A delivery whose receipt was lost comes again, with the same key.
    sent = {got.properties["idempotency-key"]: got.properties["filename"] for got in broker.read(other.jms)}
    assert list(sent.values()) == names


@each([Queue], roles=["to"])
def test_a_delivery_that_the_broker_refuses_waits_and_holds_no_other(partner, hub):
    partner.send({"a": b"1", "big": b"\0" * 5_000_000, "c": b"3"})
    hub.serve()
    wait_for(lambda: hub.counts("files", "deliveries") == {"delivered": 2, "waiting": 1})
    assert partner.arrived() == [("a", b"1"), ("c", b"3")]
    wait_for(lambda: any("maximum data length" in alert for alert in hub.alerts()))


class Listener(Proxy):
    """Counts the heart-beats that go each way."""

    def __init__(self, target):
        self.beats = {True: 0, False: 0}
        super().__init__(target)

    def edit(self, data, from_server):
        self.beats[from_server] += data == b"\n"
        return data


class PlainQueue(Queue):
    name, scheme, transport = "stomp-queue", "stomp", "stomp"

    def through_proxy(self, port):
        return super().through_proxy(port, Listener)


@each([PlainQueue])
def test_heart_beats_keep_an_idle_connection_and_show_a_dead_one(partner, hub):
    partner.configure(timeout="1500ms")
    hub.serve()
    partner.send({"a": b"1"})
    wait_for(lambda: min(partner.proxy.beats.values()) > 1 and partner.proxy.beats[False] > 6)
    assert partner.proxy.connections == 1
    if partner.role == "from":
        partner.proxy.hang()
        assert partner.url in wait_for(hub.alerts)[0]


@each([Queue, Topic], roles=["from"])
@pytest.mark.parametrize("hub", ["postgres"], indirect=True)
def test_promise_5_nodes_take_over_from_each_other_in_order(partner, hub):
    by_heart_beat = partner.kind == "topic"
    partner.configure(timeout="1s" if by_heart_beat else "5m")
    sent = []

    def send_some():
        names = [f"{len(sent) + i:04}" for i in range(200)]
        partner.send(dict.fromkeys(names, b"x"))
        sent.extend(names)

    hub("pause", "files")
    first = hub.serve()
    send_some()
    wait_for(lambda: names_taken(hub) == sent)
    second = hub.serve()
    hub.run(1)

    # The frozen node is sent messages that it never acknowledges, and its claim ends before its connection does.
    first.process.send_signal(signal.SIGSTOP)
    send_some()
    hub.cut_connections()
    if not by_heart_beat:
        assert "client_id" in wait_for(hub.alerts, "the second node to be turned away")[0]
        send_some()
        partner.proxy.drop()
    wait_for(lambda: len(names_taken(hub)) >= len(sent))
    first.process.send_signal(signal.SIGCONT)
    send_some()
    second.kill()
    send_some()
    wait_for(lambda: not partner.unacknowledged())
    assert names_taken(hub) == sent


@pytest.mark.thorough
def test_rabbitmq_keeps_messages_while_the_hub_is_down_and_each_moves_once(new_partner, hub):
    topic, queue = new_partner(RabbitTopic, "from"), new_partner(RabbitQueue, "from")
    sources = {"a": topic, "b": topic, "c": queue}
    hub.configure("\n".join(f"{name}: " + json.dumps({"kind": "relay", "from": source.endpoint(), "to": name})
                            for name, source in sources.items()))
    hub.run()
    for source in (topic, queue):
        source.publish(b"same", {"filename": "dated", "timestamp": 1772440200})
        source.publish(b"same", {"filename": "equal"})
    hub.run()
    assert [hub.files(name) for name in sources] == [{"dated": b"same", "equal": b"same"}] * 3
    assert hub.json("find", "dated")["arrivals"][0]["origin"]["own_time"] == "2026-03-02T08:30:00Z"

    queue.configure()
    hub.run(None)
    queue.send({"killed": b"once"})
    before = n_arrivals(hub)
    kill_until(hub, "crash-after", "sync answer", lambda: n_arrivals(hub) > before)
    hub.run(None)
    assert queue.arrived() == [("killed", b"once")] and n_arrivals(hub) == before + 1

    destination = new_partner(RabbitQueue, "to")
    destination.configure()
    destination.send(BIG)
    hub.run(None)
    assert destination.arrived() == list(BIG.items())

    topic.configure(vhost="nowhere")
    out = hub("check", "--connect", status=2).out
    assert "Virtual host 'nowhere' access denied" in out and "`vhost`" in out


class AsArtemis(Proxy):
    """Gives the broker Artemis's name, and keeps what clients say."""
    said = b""

    def edit(self, data, from_server):
        self.said += b"" if from_server else data
        return data.replace(b"server:ActiveMQ/", b"server:ActiveMQ-Artemis/")


class ArtemisQueue(Queue):
    scheme, transport = "stomp", "stomp"

    def through_proxy(self, port):
        return super().through_proxy(port, AsArtemis)


@each([ArtemisQueue])
def test_artemis_is_told_that_a_queue_is_meant(partner, hub):
    partner.send({"a": b"1"})
    hub.serve()
    wait_for(lambda: hub.counts("files", "deliveries") == {"delivered": 1})
    header = b"subscription-type" if partner.role == "from" else b"destination-type"
    assert b"\n" + header + b":ANYCAST\n" in partner.proxy.said


@each([Queue], roles=["from"])
def test_the_wrong_port_is_explained(partner, hub):
    ports = partner.server.ports
    for scheme, port in [("stomp", ports["tcp"]), ("stomps", ports["stomp"]), ("stomp", ports["stomp+ssl"])]:
        partner.configure(url=f"{scheme}://127.0.0.1:{port}/queue/q", timeout="1s")
        out = hub("check", "--connect", status=2).out
        assert re.search("not STOMP|connection|timeout", out) and NEXT_STEP.search(out), out


@pytest.mark.parametrize("subject, is_trusted", [("IP:127.0.0.1", True), ("DNS:other.example.com", False)])
def test_a_password_goes_only_to_a_broker_whose_certificate_has_its_name(hub, subject, is_trusted):
    def hear_sign_in():
        with suppress(OSError), listener.accept()[0] as connection:
            return connection.recv(4096)
        return b""

    hub.drop("password", PASSWORD)
    certificate = Certificate(hub.folder, subject=subject)
    plain = socket.create_server(("127.0.0.1", 0))
    with certificate.server_context().wrap_socket(plain, server_side=True) as listener, ThreadPoolExecutor() as pool:
        listener.settimeout(60)
        heard = pool.submit(hear_sign_in)
        hub.configure(f"files: {{kind: relay, to: {{url: 'stomps://127.0.0.1:{listener.getsockname()[1]}/queue/q', "
                      "user: hub, password_file: password, ca_file: server.pem}}")
        out = hub("check", "--connect", status=2).out
    assert (PASSWORD.encode() in heard.result()) == is_trusted
    assert ("check the host's name" in out) != is_trusted, out


@pytest.mark.parametrize("endpoint, complaint", [
    ("stomp://127.0.0.1/orders", "/queue/NAME"), ("stomp://127.0.0.1/topic/", "/topic/NAME"),
    ("stomp://127.0.0.1/queue/a?b", "/queue/NAME"),
    ("{url: 'stomp://127.0.0.1/queue/q', subscription: s}", "only a topic")])
def test_a_url_names_a_queue_or_a_topic(hub, endpoint, complaint):
    hub.configure(f"files:\n  kind: relay\n  to: out\n  from: {endpoint}")
    assert complaint in hub("check", status=2).err

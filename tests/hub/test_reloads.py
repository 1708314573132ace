"""A reload restarts only what has changed."""
import threading
from contextlib import closing

import pytest

from client import Client
from servers import Sink, wait_for


@pytest.fixture
def gate():
    """A receiver that answers nothing until `opened` is set. `asked` has the names of what it was sent."""
    opened, asked = threading.Event(), []
    with closing(Sink(lambda name, body: asked.append(name) or (opened.wait() and 200))) as sink:
        sink.opened, sink.asked = opened, asked
        yield sink
        opened.set()


def relays(**destinations):
    return "".join(f"{name}: {{kind: relay, to: {to!r}}}\n" for name, to in destinations.items())


def start_a_transfer(hub, gate):
    node, token = hub.serve(), hub.token()
    node.post("slow", b"1", token, "a")
    wait_for(lambda: gate.asked)
    return node, token


def test_a_transfer_that_hangs_holds_up_neither_a_reload_nor_other_flows_and_is_not_cut_short(hub, gate):
    hub.configure(relays(slow=gate.url, other="before"))
    node, token = start_a_transfer(hub, gate)

    hub.configure(relays(slow=gate.url, other="after", new="new"))
    assert "reloaded" in node.reload()
    node.post("other", b"2", token, "b")
    node.post("new", b"3", token, "c")
    wait_for(lambda: hub.files("after") == {"b": b"2"} and hub.files("new") == {"c": b"3"})

    assert gate.posts == []
    gate.opened.set()
    wait_for(lambda: hub.counts("slow", "deliveries") == {"delivered": 1})
    assert gate.asked == ["a"] and hub.files("before") == {}


def test_a_new_destination_starts_while_another_of_its_flow_hangs(hub, gate):
    hub.configure(relays(slow=gate.url))
    node, token = start_a_transfer(hub, gate)
    hub.configure(relays(slow=[gate.url, "copies"]))
    node.reload()
    node.post("slow", b"2", token, "b")
    wait_for(lambda: hub.files("copies") == {"b": b"2"})
    gate.opened.set()
    wait_for(lambda: len(gate.taken()) == 2)
    assert gate.asked == ["a", "b"]


def test_a_changed_destination_waits_for_its_own_transfer_so_that_a_key_keeps_its_order(hub, gate):
    hub.configure(relays(slow=f"{gate.url}?secret=old"))
    node, token = start_a_transfer(hub, gate)
    hub.configure(relays(slow=f"{gate.url}?secret=new", other="out"))
    node.reload()
    node.post("slow", b"2", token, "a")
    node.post("other", b"3", token, "c")
    wait_for(lambda: hub.files("out") and hub.counts("slow", "deliveries") == {"waiting": 2})
    assert gate.asked == ["a"]
    gate.opened.set()
    wait_for(lambda: [post.body for post in gate.taken()] == [b"1", b"2"])


def test_a_reload_keeps_a_server_s_wish_for_a_rest_unless_the_secret_has_changed(hub, sink):
    def busy(request, body):
        asked.append(request.headers["Authorization"])
        return (200, b"", {}) if asked[-1] == "Bearer new" else (503, b"", {"Retry-After": "3000"})
    asked, sink.handle = [], busy
    hub.drop("token", "old").chmod(0o600)
    flow = f"files: {{kind: relay, to: {{url: '{sink.url}', token_file: token, max_backoff: 10ms}}}}\n"
    hub.configure(flow)
    node, token = hub.serve(), hub.token()
    node.post("files", b"1", token, "a")
    wait_for(hub.alerts)

    hub.configure(flow + relays(other="out"))
    node.reload()
    node.post("other", b"2", token, "b")
    wait_for(lambda: hub.files("out"))
    assert asked == ["Bearer old"]

    hub.drop("token", "new").chmod(0o600)
    node.reload()
    wait_for(lambda: asked == ["Bearer old", "Bearer new"])


def test_a_reload_is_audited_and_a_refused_one_raises_an_alert_until_one_succeeds(hub):
    hub.configure(relays(kept="a", changed="b", gone="c"))
    node = hub.serve()
    admin = Client(node, hub.token("root", "admin"))
    hub.configure("kept: {kind: relay, too: a}")
    node.reload()
    hub.configure(relays(kept="a"))
    [alert] = hub.alerts("node")
    assert f"(process {node.process.pid}) refused a reload" in alert and 'unknown key "too"' in alert

    hub.configure("# A comment, and the order, are no change.\n" + relays(new="d", changed="e") +
                  "kept: {to: a, kind: relay}")
    node.reload()
    assert hub.alerts("node") == []
    [line] = [item["action"] for item in admin.get("audit")["items"] if item["who"] == "SIGHUP"]
    assert line.endswith(f"(process {node.process.pid}): added new; changed changed; removed gone")


@pytest.mark.parametrize("ending", ["stop", "kill"])
def test_a_node_s_alert_does_not_outlast_it(hub, ending):
    hub.configure(relays(files="out"))
    node = hub.serve()
    hub.configure("")
    node.reload()
    hub.configure(relays(files="out"))
    assert hub.alerts("node")
    getattr(node, ending)()
    if ending == "kill":
        hub.run()
    assert hub.alerts("node") == []

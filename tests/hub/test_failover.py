"""A primary PostgreSQL server and its standby."""
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from urllib.parse import quote

import pytest

from faults.ledger import Ledger, destination, source
from faults.traffic import Traffic
from hubs import Hub
from servers import Postgres, wait_for


class Pair:
    """A hub whose URL names both servers. The tests' own queries go to the one that takes writes."""

    def __init__(self, hub, primary, standby):
        self.hub, self.primary, self.standby = hub, primary, standby
        self.name_servers(primary, standby)

    def name_servers(self, *servers, options=""):
        hosts = ",".join(f"127.0.0.1:{server.port}" for server in servers)
        self.hub.store = f"postgresql://crossdock@{hosts}/hub1{options}"

    def name_servers_without_ports(self, *servers):
        """By the folders of their sockets, where a link stands for the usual port."""
        for server in servers:
            (server.folder / ".s.PGSQL.5432").symlink_to(f".s.PGSQL.{server.port}")
        hosts = ",".join(quote(str(server.folder), safe="") for server in servers)
        self.hub.store = f"postgresql://crossdock@{hosts}/hub1"

    def make_synchronous(self):
        self.primary.set("synchronous_standby_names", "*")
        wait_for(lambda: ask(self.primary, "SELECT sync_state FROM pg_stat_replication") == [["sync"]])


@pytest.fixture
def pair(tmp_path):
    with closing(Postgres("fsync=off")) as primary:
        hub = Hub(tmp_path / "hub", primary)
        with closing(Postgres("fsync=off", primary=primary)) as standby, closing(hub):
            hub.sql = lambda statement: hub.postgres.sql(hub.postgres.url("hub1"), statement)
            yield Pair(hub, primary, standby)


def ask(server, query):
    return server.sql(server.url("postgres"), query)


def n_connections(server):
    return int(ask(server, "SELECT COUNT(*) FROM pg_stat_activity WHERE application_name = 'crossdock'")[0][0])


def n_claims(server):
    return int(ask(server, "SELECT COUNT(*) FROM pg_locks WHERE locktype = 'advisory'")[0][0])


def health(node):
    return node.request("GET", "/healthz")


def wait_for_alert(hub, cause):
    """The node raises it once the store takes writes again."""
    wait_for(lambda: hub.sql(f"SELECT 1 FROM alerts WHERE subject LIKE 'node % store' AND text LIKE '%{cause}%'"))


def relay_to(hub, sink):
    return Ledger(hub, {"files": {"kind": "relay", "from": source("in"), "to": [destination(sink.url)]}}, sink)


def deliver(ledger, *names):
    for name in names:
        ledger.drop("files", f"{name}.txt", name.encode())
    ledger.wait_until_idle()


@pytest.mark.parametrize("options", ["", "?target_session_attrs=prefer-standby"])
def test_promise_4_a_standby_is_never_used_even_while_the_primary_is_away(pair, sink, options):
    pair.name_servers(pair.standby, pair.primary, options=options)
    ledger = relay_to(pair.hub, sink)
    first = pair.hub.serve()
    deliver(ledger, "before")

    pair.primary.stop("fast")
    wait_for(lambda: "read-only" in str(health(first).json))
    assert health(first).status == 503 and n_claims(pair.standby) == 0
    assert "it is read-only" in pair.hub("check", "--connect", status=2).out
    pair.primary.start()
    wait_for(lambda: health(first).status == 200)
    pair.hub.serve()

    sink.answer = lambda name, body: time.sleep(0.2) or 200
    for number in range(10):
        ledger.drop("files", f"{number}.txt", b"after")
        time.sleep(0.1)
    ledger.wait_until_idle()
    ledger.check()
    assert len(sink.posts) == 11 and n_connections(pair.standby) == 0


def test_promise_11_a_server_that_turns_read_only_is_left_and_another_is_taken(pair, sink):
    hub, ledger = pair.hub, relay_to(pair.hub, sink)
    pair.make_synchronous()
    token, node = hub.token(), hub.serve()
    with ThreadPoolExecutor(16) as pool:
        assert {answer.status for answer in pool.map(health, [node] * 64)} == {200}
    sink.answer = lambda name, body: 500
    ledger.drop("files", "retried.txt", b"retried")
    wait_for(lambda: sink.posts)

    pair.primary.set("default_transaction_read_only", "on")
    node.wait_to_say(rf"left the store's server 127.0.0.1, port {pair.primary.port}, which has turned read-only")
    wait_for(lambda: n_connections(pair.primary) == n_claims(pair.primary) == 0)
    refusal = health(node)
    assert refusal.status == 503 and "The store is read-only" in str(refusal.json)
    assert node.post("files", b"refused", token).status == 503
    time.sleep(1)
    sink.answer = lambda name, body: 200
    time.sleep(1)
    assert not sink.taken()

    pair.standby.promote()
    hub.postgres = pair.standby
    wait_for_alert(hub, "trouble with the store")
    deliver(ledger, "after")
    ledger.check()
    assert health(node).status == 200 and n_claims(pair.primary) == 0


def test_promise_1_a_failover_to_a_synchronous_standby_loses_nothing_and_keeps_order(pair, sink):
    pair.make_synchronous()
    with Traffic(pair.hub, sink) as traffic:
        nodes = [traffic.serve() for _ in range(2)]
        for _ in range(3):
            traffic.wait_for_progress()
        pair.primary.stop("immediate")
        wait_for(lambda: all(health(node).status == 503 for node in nodes))
        pair.standby.promote()
        pair.hub.postgres = pair.standby
        for _ in range(3):
            traffic.wait_for_progress()
    traffic.ledger.check(late_repeats=True)


@pytest.mark.parametrize("name", [Pair.name_servers, Pair.name_servers_without_ports])
@pytest.mark.thorough
def test_promise_3_a_node_stays_with_its_server_when_an_earlier_one_in_the_url_takes_writes_too(pair, sink, name):
    name(pair, pair.standby, pair.primary)
    ledger = relay_to(pair.hub, sink)
    node = pair.hub.serve()
    deliver(ledger, "before")
    pair.standby.promote()
    # It has to make a connection for its claims again.
    assert pair.hub.sql("SELECT pg_terminate_backend(pid) FROM pg_locks WHERE locktype = 'advisory' "
                        "AND mode = 'ExclusiveLock' GROUP BY pid HAVING COUNT(*) > 1")
    deliver(ledger, "after")
    assert [post.name for post in sink.taken()] == ["before.txt", "after.txt"]
    assert health(node).status == 200 and n_connections(pair.standby) == 0


@pytest.mark.thorough
def test_promise_1_nothing_is_acknowledged_while_a_commit_waits_for_a_standby_that_is_gone(pair, sink):
    hub, ledger = pair.hub, relay_to(pair.hub, sink)
    pair.make_synchronous()
    token, node = hub.token(), hub.serve()
    pair.standby.stop()
    assert node.post("files", b"a", token, name="a.txt", key="a").status == 503
    node.wait_to_say("a synchronous standby may be gone")
    assert health(node).status == 503 and not sink.posts

    pair.standby.start()
    wait_for(lambda: node.post("files", b"a", token, name="a.txt", key="a").status == 202)
    ledger.expect("files", "a.txt", b"a")
    wait_for_alert(hub, "standby")
    ledger.wait_until_idle()
    ledger.check()


def test_promise_1_a_commit_whose_wait_for_the_standby_is_cancelled_is_not_acknowledged_even_when_repeated(pair):
    hub = pair.hub
    hub.configure("files: {kind: relay, to: out}")
    pair.make_synchronous()
    token, node = hub.token(), hub.serve()
    pair.standby.stop()

    def post_while_waits_are_cancelled():
        with ThreadPoolExecutor(1) as pool:
            answer = pool.submit(node.post, "files", b"a", token, key="a")
            while not answer.done():
                hub.sql("SELECT pg_cancel_backend(pid) FROM pg_stat_activity WHERE wait_event = 'SyncRep'")
        return answer.result().status

    def is_stored_after_a_refusal():
        assert post_while_waits_are_cancelled() == 503
        return hub.sql("SELECT COUNT(*) FROM arrivals") == [["1"]]
    wait_for(is_stored_after_a_refusal)
    for _ in range(10):
        time.sleep(0.2)
        assert post_while_waits_are_cancelled() == 503
    pair.standby.start()
    wait_for(lambda: node.post("files", b"a", token, key="a").status == 202)
    assert hub.sql("SELECT COUNT(*) FROM arrivals") == [["1"]]

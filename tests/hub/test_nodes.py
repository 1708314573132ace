"""Several nodes on one PostgreSQL database."""
import random
import signal
import time
from contextlib import closing

import pytest

from faults.inject import Run
from faults.ledger import Ledger, destination, source
from faults.traffic import Traffic
from hubs import Hub
from servers import Postgres, wait_for


@pytest.fixture
def hub(postgres, tmp_path):
    with closing(Hub(tmp_path / "hub", postgres)) as hub:
        yield hub


@pytest.fixture
def restartable_hub(tmp_path):
    """On a server of its own, which syncs."""
    with closing(Postgres()) as server, closing(Hub(tmp_path / "hub", server)) as hub:
        yield hub


def one_relay(hub, **options):
    return Ledger(hub, {"files": {"kind": "relay", "from": source("in", **options), "to": [destination("out")]}})


def health(node):
    return node.request("GET", "/healthz").status


def test_promise_3_nodes_start_at_once_on_an_empty_database_and_take_each_file_once(hub):
    ledger = one_relay(hub)
    for number in range(100):
        ledger.drop("files", f"{number}.txt", b"the same bytes")
    for node in [hub.serve(wait=False) for _ in range(4)]:
        node.wait_to_say("serving")
    ledger.wait_until_idle()
    ledger.check()
    assert hub.sql("SELECT COUNT(*) FROM store UNION ALL SELECT COUNT(*) FROM endpoints") == [["1"], ["2"]]


def test_promise_5_order_holds_across_nodes_as_each_takes_over_from_a_killed_one(hub, sink):
    chance = random.Random(2)
    with Traffic(hub, sink) as traffic:
        nodes = [traffic.serve() for _ in range(3)]
        for _ in range(5):
            traffic.wait_for_progress()
            time.sleep(chance.uniform(0, 0.2))
            # The oldest has had the most time to win claims.
            nodes.pop(0).kill()
            traffic.wait_for_progress()
            nodes.append(traffic.serve())
    traffic.ledger.check(late_repeats=True)


def test_promise_4_what_a_killed_node_was_sending_is_sent_by_another(hub, sink):
    ledger = Ledger(hub, {"files": {"kind": "relay", "from": source("in"), "to": [destination(sink.url)]}}, sink)
    first, under_way = hub.serve(), []

    def answer_once_it_is_dead(name, body):
        under_way.append(name)
        return wait_for(lambda: first.ended) and 200
    sink.answer = answer_once_it_is_dead
    ledger.drop("files", "a.txt", b"a")
    wait_for(lambda: under_way)
    hub.serve()
    assert under_way == ["a.txt"]
    first.kill()
    ledger.wait_until_idle()
    ledger.check()
    assert under_way == ["a.txt", "a.txt"]


def test_promise_1_what_was_acknowledged_outlasts_a_crash_of_a_database_that_commits_lazily(tmp_path):
    lazy = ["synchronous_commit=off", "wal_writer_delay=10s"]
    with closing(Postgres(*lazy)) as server, closing(Hub(tmp_path / "hub", server)) as hub:
        ledger, token = one_relay(hub), hub.token()
        node = hub.serve()
        assert node.post("files", b"a", token, name="a.txt").status == 202
        ledger.expect("files", "a.txt", b"a")
        server.stop("immediate")
        server.start()
        ledger.wait_until_idle()
        ledger.check()


@pytest.mark.thorough
def test_promise_11_nodes_ride_out_restarts_of_the_database(restartable_hub, sink):
    hub = restartable_hub
    with Traffic(hub, sink) as traffic:
        nodes = [traffic.serve() for _ in range(2)]
        for mode in ("fast", "immediate"):
            traffic.wait_for_progress()
            hub.postgres.stop(mode)
            for node in nodes:
                assert health(node) == node.post("files", b"refused", traffic.token).status == 503
            nodes.append(traffic.serve(wait=False))
            nodes[-1].wait_to_say("waiting for it")
            assert health(nodes[-1]) == 503
            hub.postgres.start()
            wait_for(lambda: all(health(node) == 200 for node in nodes))
        traffic.wait_for_progress()
    traffic.ledger.check(late_repeats=True)


@pytest.mark.parametrize("replaced", [False, True])
def test_promise_4_a_frozen_node_that_wakes_does_no_harm(hub, sink, replaced):
    with Traffic(hub, sink) as traffic:
        sleeper = traffic.serve()
        traffic.wait_for_progress()
        other = traffic.serve()
        traffic.ports = [other.port]
        sleeper.process.send_signal(signal.SIGSTOP)
        try:
            if replaced:
                hub.cut_connections()
                traffic.wait_for_progress()
            time.sleep(1)
        finally:
            sleeper.process.send_signal(signal.SIGCONT)
        traffic.wait_for_progress()
    traffic.ledger.check(late_repeats=replaced)


@pytest.mark.parametrize("fault", ["freeze-before", "freeze-then-EIO"])
def test_promise_4_a_node_that_lost_its_claim_spares_the_file_that_another_has_staged(hub, fault):
    ledger = one_relay(hub, after="keep")
    ledger.drop("files", "big.bin", bytes(1_100_000))
    sleeper = Run(hub, fault, "write", 1)
    try:
        hub.cut_connections()
        successor = Run(hub, "freeze-before", "rename", 1)
    finally:
        sleeper.finish()
    successor.finish()
    assert "/out/." in sleeper.struck and "/out/." in successor.struck
    ledger.check()


def test_promise_4_a_node_that_lost_its_claim_does_not_make_the_store_forget_a_rename(hub):
    ledger = one_relay(hub, after="keep")
    ledger.drop("files", "a.txt", b"a")
    sleeper = Run(hub, "freeze-then-EIO", "write", 1)
    try:
        hub.cut_connections()
        Run(hub, "crash-after", "rename", 1)
        hub("pause", "files")
    finally:
        sleeper.finish()
    ledger.take()
    hub("resume", "files")
    hub.run()
    ledger.check()


def test_promise_4_a_hidden_file_that_a_node_began_again_after_its_rename_is_not_shown(hub):
    one_relay(hub, after="keep").drop("files", "a.txt", b"the whole")
    Run(hub, "crash-before", "rename", 1)
    [hidden] = (hub.folder / "out").iterdir()
    hidden.write_bytes(b"the")
    hub.run(status=1)
    assert hub.files("out") == {}
    hub.run()
    assert list(hub.files("out").values()) == [b"the whole"]


def test_promise_11_a_failed_store_is_not_hidden_by_another_delivery_s_fault(hub):
    hub.configure("files: {kind: relay, from: {url: in, settle: 0s}, to: out}")
    hub("pause", "files")
    hub.drop("out/a", "in the way")
    hub.drop("in/a", "small")
    hub.drop("in/b", bytes(1 << 20))
    hub.run(1)
    hub("resume", "files")
    hub.sql("ALTER TABLE chunks RENAME TO kept; CREATE FUNCTION broken() RETURNS BYTEA LANGUAGE plpgsql AS "
            "$$ BEGIN RAISE io_error; END $$; CREATE VIEW chunks AS SELECT body, seq, broken() AS bytes FROM kept")
    assert "cannot use the store" in hub.run(2).err
    assert hub.sql("SELECT attempts FROM deliveries WHERE name = 'b'") == [["0"]]

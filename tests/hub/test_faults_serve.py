"""A hub that is being served is killed, or its disk fails or fills, in the middle of traffic."""
import random
import threading
import time
from contextlib import contextmanager

import pytest

from faults.disk import Disk, read_journal
from faults.inject import DISK, NETWORK, preloaded
from faults.ledger import Ledger, destination, source
from faults.traffic import Traffic
from servers import wait_for


def test_promise_1_repeated_kills_amid_traffic_lose_tear_and_repeat_nothing(hub, sink):
    chance = random.Random(1)
    with Traffic(hub, sink) as traffic:
        for _ in range(12):
            node = traffic.serve()
            traffic.wait_for_progress()
            time.sleep(chance.uniform(0, 0.1))
            node.kill()
        traffic.serve()
    traffic.ledger.check()


def test_promise_11_serve_gets_over_calls_that_fail_now_and_then(hub, sink):
    with Traffic(hub, sink) as traffic:
        node = traffic.serve(env=preloaded(hub, fault="EIO", calls=f"{DISK} {NETWORK}", again=1,
                                           step=499 if hub.postgres else 97))
        node.wait_to_say("(?s)(the store is back.*){3}")
        traffic.wait_for_progress()
        node.stop()
        traffic.serve()
    traffic.ledger.check(late_repeats=True)


@pytest.mark.parametrize("fault", ["crash-before", "crash-after"])
def test_promise_4_a_taken_file_is_not_sent_again(hub, fault):
    ledger = Ledger(hub, {"files": {"kind": "relay", "from": source("in", after="keep"), "to": [destination("out")]}})
    for name in "abc":
        ledger.drop("files", name, name.encode())
    hub.run(-9, env=preloaded(hub, fault=fault, calls="rename", step=2))
    assert list(hub.files("out")) == (["a"] if fault == "crash-before" else ["a", "b"])
    ledger.take()
    hub.run()
    ledger.check()


@pytest.mark.parametrize("new_hub", ["sqlite"], indirect=True)
def test_promise_1_what_the_api_acknowledged_outlasts_a_loss_of_power(hub):
    ledger = Ledger(hub, {"files": {"kind": "relay", "from": source("in"), "to": [destination("out")]}})
    token, journal = hub.token(), hub.folder.with_name("journal")
    hub("pause", "files")
    for number, size in enumerate([10, 1_100_000, 3000]):
        disk = Disk(hub.folder)
        journal.write_bytes(b"")
        node = hub.serve(env=preloaded(hub, journal=journal))
        assert node.post("files", bytes(size), token, name=f"{number}.bin").status == 202
        node.kill()
        ledger.expect("files", f"{number}.bin", bytes(size))
        disk.replay(read_journal(journal))
        disk.lose_power()
    hub("resume", "files")
    hub.run()
    ledger.check()


FILL_TABLES = """
CREATE FUNCTION refuse() RETURNS trigger AS $$ BEGIN RAISE disk_full; END $$ LANGUAGE plpgsql;
DO $$ DECLARE name TEXT; BEGIN FOR name IN SELECT tablename FROM pg_tables WHERE schemaname = 'public' LOOP
    EXECUTE 'CREATE TRIGGER full_disk BEFORE INSERT OR UPDATE ON ' || name || ' EXECUTE FUNCTION refuse()';
END LOOP; END $$"""


def may_fill(hub):
    return preloaded(hub, full=hub.folder.with_name("full"))


@contextmanager
def full_disk(hub):
    """For processes that were given `may_fill`. PostgreSQL is made to answer as it does when it has no room."""
    flag = hub.folder.with_name("full")
    flag.touch()
    if hub.postgres:
        # The hub's own write lock keeps this from a deadlock with it.
        hub.sql(f"BEGIN; SELECT pg_advisory_xact_lock(-4850181387282572139); {FILL_TABLES}; COMMIT")
    yield
    flag.unlink()
    if hub.postgres:
        hub.sql("CREATE OR REPLACE FUNCTION refuse() RETURNS trigger AS 'BEGIN RETURN NULL; END' LANGUAGE plpgsql")


def test_promise_11_a_full_disk_stops_all_work_and_spoils_none(hub, sink):
    ledger = Ledger(hub, {"files": {"kind": "relay", "from": source("in"),
                                    "to": [destination("out"), destination(sink.url)]}}, sink)
    token = hub.token()
    node = hub.serve(env=may_fill(hub))
    tries, is_full = [], threading.Event()

    def fail_the_first_once_the_disk_is_full(name, body):
        tries.append(name)
        return 503 if len(tries) == 1 and is_full.wait(60) else 200
    sink.answer = fail_the_first_once_the_disk_is_full
    ledger.drop("files", "before.txt", b"It waits for the sink.")
    wait_for(lambda: tries and hub.files("out"))

    with full_disk(hub):
        dropped = ledger.drop("files", "dropped.txt", b"It stays at its source.")
        assert node.post("files", b"refused", token).status == 503
        is_full.set()
        for _ in range(6):
            time.sleep(0.2)
            assert node.post("files", b"refused", token).status == 503
            assert node.request("GET", "/healthz").status == 503
        assert dropped.exists() and tries == ["before.txt"]

    wait_for(lambda: node.request("GET", "/healthz").status == 200)
    assert node.post("files", b"It is taken.", token, name="after.txt").status == 202
    ledger.expect("files", "after.txt", b"It is taken.")
    ledger.wait_until_idle()
    ledger.check()


def test_promise_11_serve_that_starts_on_a_full_disk_waits_for_room(hub):
    ledger = Ledger(hub, {"files": {"kind": "relay", "from": source("in"), "to": [destination("out")]}})
    hub("status")
    ledger.drop("files", "a.txt", b"a")
    with full_disk(hub):
        node = hub.serve(wait=False, env=may_fill(hub))
        assert node.request("GET", "/healthz").status == 503
    ledger.wait_until_idle()
    ledger.check()


def test_promise_11_a_disk_that_fills_in_the_middle_of_traffic_loses_nothing(hub, sink):
    with Traffic(hub, sink) as traffic:
        node = traffic.serve(env=may_fill(hub))
        traffic.wait_for_progress()
        with full_disk(hub):
            wait_for(lambda: node.request("GET", "/healthz").status == 503)
            time.sleep(1)
        traffic.wait_for_progress()
    traffic.ledger.check(late_repeats=True)

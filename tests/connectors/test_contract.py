"""What every connector must do, in each direction: lose nothing, take nothing twice, and say what is wrong."""
import itertools
import random
import re
import sqlite3
import time
from contextlib import closing

import pytest

from faults.inject import Run
from partners import NEXT_STEP, all_partners, each
from servers import wait_for

ONE = {"one.txt": b"the first\n"}
TWO = {"two.txt": b"the second\n"}
BIG = {"big.bin": random.Random(1).randbytes(2**20 + 12345)}


def case(name, roles=("from", "to")):
    return each([kind for kind in all_partners() if name in kind.cases], roles)


def assert_explains(text, partner, cause):
    [line] = [line for line in text.splitlines() if str(partner.endpoint()["url"]) in line]
    assert re.search(cause, line, re.I) and NEXT_STEP.search(line), line


def assert_run_fails(partner, cause):
    partner.hub.run(1)
    assert_explains("\n".join(partner.hub.alerts()), partner, cause)
    assert partner.arrived() == [] and partner.hub.cases() == []


def assert_check_fails(partner, cause):
    assert_explains(partner.hub("check", "--connect", status=2).out, partner, cause)


def assert_settled(partner, items):
    assert partner.arrived() == sorted(items.items()) and partner.hub.alerts() == []
    if partner.role == "from":
        assert n_arrivals(partner.hub) == len(items) and not partner.unacknowledged()


def assert_recovers(partner, items):
    partner.configure()
    partner.hub.run()
    assert_settled(partner, items)


def n_arrivals(hub):
    return int(hub.sql("SELECT COUNT(*) FROM arrivals")[0][0])


@case("plain")
def test_a_check_moves_nothing_and_a_run_moves_it_once(partner):
    partner.send(BIG)
    partner.hub("check", "--connect")
    assert partner.arrived() == []
    partner.hub.run()
    assert_recovers(partner, BIG)


@case("names")
def test_names_keep_their_spaces_accents_and_signs(partner):
    names = ["two  words.txt", "Łódź Müller.csv", "100% a%20b.txt", "a;type=a #1?.txt", "-l [x]*.txt"]
    items = {name: name.encode() for name in names}
    partner.send(items)
    assert_recovers(partner, items)


@case("down")
def test_a_server_that_is_down_is_waited_for(partner):
    partner.send(ONE)
    partner.down()
    assert_check_fails(partner, "connect|folder")
    node = partner.hub.serve()
    assert_explains(wait_for(partner.hub.alerts)[0], partner, "connect|folder")
    partner.mend()
    wait_for(lambda: partner.arrived() and not partner.hub.alerts())
    node.stop()
    assert_settled(partner, ONE)


@case("dropped")
def test_a_kept_connection_that_the_server_ends_is_made_again(partner):
    partner.send(ONE)
    node = partner.hub.serve()
    wait_for(lambda: partner.hub.counts("files", "deliveries") == {"delivered": 1})
    wait_for(lambda: partner.role == "to" or not partner.unacknowledged())
    partner.proxy.drop()
    partner.send(TWO)
    wait_for(lambda: len(partner.arrived()) == 2 and not partner.hub.alerts())
    node.stop()
    assert_settled(partner, ONE | TWO)


@case("dropped", roles=["from"])
def test_an_alert_ends_though_it_took_longer_to_store_than_the_backoff(partner):
    partner.send(ONE)
    partner.hub.serve()
    wait_for(lambda: partner.hub.counts("files", "deliveries") == {"delivered": 1} and not partner.unacknowledged())
    with closing(sqlite3.connect(partner.hub.folder / partner.hub.store, timeout=30)) as slow_store:
        slow_store.execute("BEGIN IMMEDIATE")
        partner.proxy.drop()
        time.sleep(0.5)
    partner.send(TWO)
    wait_for(lambda: len(partner.arrived()) == 2 and not partner.hub.alerts())


@case("hang")
def test_a_server_that_hangs_is_given_up_after_the_timeout(partner):
    partner.send(ONE)
    partner.configure(timeout="200ms")
    partner.proxy.hang()
    assert_run_fails(partner, "timeout")
    partner.mend()
    assert_recovers(partner, ONE)


@case("cut")
def test_a_transfer_that_is_cut_shows_no_part_and_starts_again(partner):
    partner.send(BIG)
    partner.proxy.cut_after(300_000)
    assert_run_fails(partner, "connection|network")
    assert partner.proxy.cuts > 0
    partner.mend()
    assert_recovers(partner, BIG)


@case("password")
def test_a_wrong_password_is_named(partner):
    partner.send(ONE)
    partner.configure(**partner.wrong_password())
    if partner.check_signs_in:
        assert_check_fails(partner, "sign-in")
    assert_run_fails(partner, "sign-in")
    assert_recovers(partner, ONE)


@case("untrusted")
def test_an_untrusted_server_is_not_used(partner):
    partner.send(ONE)
    partner.configure(**partner.untrusted())
    assert_check_fails(partner, "certificate|host key")
    assert_run_fails(partner, "certificate|host key")
    assert_recovers(partner, ONE)


@case("unfinished", roles=["from"])
def test_a_file_that_is_still_being_uploaded_is_left(partner):
    partner.configure(marker=".ok")
    partner.send({"marked": b"half", "renamed.part": b"half", "renamed.part.ok": b""})
    partner.hub.run()
    assert partner.arrived() == []
    (partner.folder / "renamed.part.ok").unlink()
    (partner.folder / "renamed.part").rename(partner.folder / "renamed")
    partner.send({"marked": b"half and half", "marked.ok": b"", "renamed.ok": b""})
    partner.hub.run()
    assert_settled(partner, {"marked": b"half and half", "renamed": b"half"})


@case("taken", roles=["to"])
def test_a_name_that_is_taken_waits_or_is_replaced(partner):
    there = partner.folder / "a"
    there.write_bytes(b"unread")
    partner.send({"a": b"1", "b": b"2"})
    partner.hub.run(1)
    assert_explains(partner.hub.alerts()[0], partner, "a is there already")
    assert sorted(partner.received()) == [("a", b"unread"), ("b", b"2")]
    partner.hub.run()
    assert there.read_bytes() == b"1"
    partner.configure(exists="replace")
    partner.send({"a": b"3"})
    partner.hub.run()
    assert there.read_bytes() == b"3" and list(partner.folder.iterdir()) == [there]


@case("crowd", roles=["from"])
def test_a_crowd_of_items_is_taken_once_each(partner):
    names = [f"{i:05}.txt" for i in range(partner.crowd)]
    partner.offer_crowd(names)
    partner.hub("pause", "files")
    node = partner.hub.serve()
    # FTP needs a connection and several round trips for each, so on a busy machine only a standstill is a fault.
    taken = 0
    while taken < len(names):
        taken = wait_for(lambda: (n := n_arrivals(partner.hub)) > taken and n, f"more than {taken} arrivals")
    wait_for(lambda: not partner.unacknowledged())
    node.stop()
    assert sorted(name for [name] in partner.hub.sql("SELECT name FROM arrivals")) == names
    assert partner.hub.alerts() == []


def kill_case(role):
    """Connectors touch no SQL, so PostgreSQL meets just one that is read, one that is unpacked and one that pushes."""
    runs = [(kind, store) for kind in all_partners() if "kill" in kind.cases and role in kind.roles
            for store in ("sqlite", "postgres") if store == "sqlite" or kind.name in ("ftp", "imap", "stomp-topic")]
    return pytest.mark.parametrize("partner, hub", [((kind, role), store) for kind, store in runs], indirect=True,
                                   ids=[f"{role}-{kind.name}-{store}" for kind, store in runs])


def kill_until(hub, fault, calls, condition):
    """Kills one run after another, each a step later, until the condition holds."""
    for step in itertools.count(1):
        assert Run(hub, fault, calls, step).struck, "the run ended before the moment came"
        if condition():
            return


@kill_case("from")
def test_a_kill_between_storing_and_acknowledging_takes_nothing_twice(partner, hub):
    hub.run(None)  # A first run has steps that later ones lack.
    partner.send(ONE)
    kill_until(hub, "crash-after", "sync answer", lambda: n_arrivals(hub))
    assert partner.unacknowledged() in (1, None)
    assert_recovers(partner, ONE)


@kill_case("to")
def test_a_kill_between_delivering_and_recording_loses_nothing(partner, hub):
    partner.send(ONE)
    partner.down()
    hub.run(1)
    partner.mend()
    kill_until(hub, "crash-before", "write commit", partner.arrived)
    assert hub.counts("files", "deliveries") == {"waiting": 1}
    hub.run()
    assert set(partner.arrived()) == set(ONE.items()) and (partner.repeats or len(partner.arrived()) == 1)
    assert hub.counts("files", "deliveries") == {"delivered": 1}

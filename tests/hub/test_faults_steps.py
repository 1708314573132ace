"""A fault at every step of a small `run`, with the ledger's check after each.

Of the sweeps of route, ocean, a hand-over and a chain, all but the crashes need THOROUGH=1.
FAULT_SWEEP=all adds the pairings of store, scene and fault that take long and mostly repeat others.
FAULT_STRIDE=N takes only every Nth step, as `make test` does.
FAULT_EACH_WRITE=1 makes a step of each of SQLite's writes. With -rP each sweep shows how many steps it had."""
import itertools
import os

import pytest

from faults.inject import COMMITS, DISK, NETWORK, Run
from faults.scenes import air, chain, files, handover, ocean, posts, route
from faults.sweep import Sweep

CALLS = {DISK: "disk", NETWORK: "network", COMMITS: "commits", "commit": "commits", "sync": "syncs",
         "receive": "receives"}
FLOWS = [route, ocean, handover, chain]
EVERY_SCENE = [files, posts, air, *FLOWS]


def sweeps(*rows, thorough=FLOWS):
    """A row has a store, a fault, the calls that it strikes, the usual scenes and those for FAULT_SWEEP=all."""
    everything = os.environ.get("FAULT_SWEEP") == "all"
    cases = [pytest.param(store, scene, fault, calls, id=f"{store}-{scene.__name__}-{fault}-{CALLS[calls]}",
                          marks=[pytest.mark.thorough] if scene in thorough and not everything else [])
             for store, fault, calls, usual, more in rows for scene in (usual + more if everything else usual)]
    return pytest.mark.parametrize("new_hub, sweep, fault, calls", cases, indirect=["new_hub", "sweep"])


@pytest.fixture
def sweep(request, hub, sink):
    return Sweep(hub, sink, request.param)


def recover_from_each(sweep, fault, calls):
    for _ in sweep.steps(fault, calls):
        # A run that says that all went well is taken at its word.
        if sweep.run.status != 0:
            sweep.recover()
        sweep.check()


@sweeps(("postgres", "EIO", NETWORK, [], EVERY_SCENE),
        ("postgres", "EIO", COMMITS, [files, air, *FLOWS], []),
        ("postgres", "EIO", DISK, [files], [posts, air, *FLOWS]),
        ("postgres", "ENOSPC", DISK, [], EVERY_SCENE),
        ("sqlite", "EIO", DISK, EVERY_SCENE, []),
        ("sqlite", "ENOSPC", DISK, [files], [posts, air, *FLOWS]),
        ("sqlite", "EIO", NETWORK, [posts], []))
def test_promise_11_a_failure_at_any_step_spoils_nothing(sweep, fault, calls):
    recover_from_each(sweep, fault, calls)


@sweeps(("postgres", "crash-after", "commit", EVERY_SCENE, []),
        ("postgres", "crash-before", DISK, [files], [posts, air, *FLOWS]),
        ("postgres", "crash-before", NETWORK, [], EVERY_SCENE),
        ("sqlite", "crash-before", DISK, EVERY_SCENE, []),
        ("sqlite", "crash-before", NETWORK, [posts], []),
        thorough=[])
def test_promise_3_a_crash_at_any_step_loses_and_repeats_nothing(sweep, fault, calls):
    recover_from_each(sweep, fault, calls)


@sweeps(("postgres", "crash-after", DISK, [files], [posts, air, *FLOWS]),
        ("sqlite", "crash-after", DISK, EVERY_SCENE, []))
def test_promise_1_a_loss_of_power_at_any_step_loses_nothing(sweep, fault, calls):
    for step in sweep.steps(fault, calls):
        for choice in itertools.count():
            sweep.disk.replay(sweep.run.changes)
            outcomes = sweep.disk.outcomes()
            sweep.disk.lose_power(outcomes[choice % len(outcomes)])
            sweep.recover()
            sweep.check()
            if choice + 1 >= len(outcomes):
                break
            sweep.play(fault, calls, step)


@sweeps(("postgres", "crash-before", "sync", [], EVERY_SCENE),
        ("sqlite", "crash-before", "sync", EVERY_SCENE, []),
        ("sqlite", "EIO", "sync", [files], [posts, air, *FLOWS]))
def test_promise_4_what_is_delivered_after_a_missed_sync_outlasts_a_loss_of_power(sweep, fault, calls):
    for _ in sweep.steps(fault, calls):
        sweep.disk.replay(sweep.run.changes + Run(sweep.hub).changes)
        sweep.disk.lose_power()
        sweep.check()


@sweeps(("postgres", "freeze-before", DISK, [files], [posts, air, *FLOWS]),
        ("postgres", "freeze-before", "commit", [files, *FLOWS], [posts, air]),
        ("postgres", "freeze-before", NETWORK, [], EVERY_SCENE))
def test_promise_4_a_node_that_freezes_at_any_step_and_wakes_after_a_takeover_does_no_harm(sweep, fault, calls):
    for _ in sweep.steps(fault, calls):
        try:
            sweep.hub.cut_connections()
            sweep.recover()
            sweep.ledger.take()
        finally:
            sweep.run.finish()
        sweep.check(late_repeats=True)


@sweeps(("postgres", "freeze-before", "receive", [files], []))
def test_promise_4_a_node_that_freezes_with_files_read_does_not_store_them_after_a_takeover(sweep, fault, calls):
    for _ in sweep.steps(fault, calls):
        try:
            sweep.hub.cut_connections()
            stored = sweep.hub.sql("SELECT id FROM arrivals")
            sweep.recover()
        finally:
            sweep.run.finish()
        sweep.check(late_repeats=True)
        if stored:
            break

"""The ledger's check fails when a promise is broken, so its passing means something."""
import pytest

from faults.inject import Run
from faults.scenes import files, handover, ocean, posts, route
from faults.sweep import Sweep
from rib import TOPIC


def cut_short(taken):
    name, body = taken.pop()
    taken.append((name, body[:-1]))


def post_again(sink, **changes):
    sink.posts.append(sink.posts[0]._replace(**changes))


def send_again(taken, name):
    taken.append((name, taken[0][1]))


@pytest.mark.parametrize("scene, harm, complaint", [
    pytest.param(files, lambda ledger: ledger.taken["out/files"].pop(), "owed", id="lost"),
    pytest.param(files, lambda ledger: ledger.hub.drop("out/files/1.txt", "small"), "owed", id="repeated"),
    pytest.param(files, lambda ledger: ledger.taken["out/files"].reverse(), "owed", id="out-of-order"),
    pytest.param(files, lambda ledger: cut_short(ledger.taken["out/files"]), "owed", id="partial"),
    pytest.param(files, lambda ledger: ledger.hub.drop("out/files/3.txt", "x"), "nobody sent", id="invented"),
    pytest.param(files, lambda ledger: ledger.hub.drop("in/1.txt", "small"), "stayed", id="left-behind"),
    pytest.param(files, lambda ledger: ledger.hub.sql("DELETE FROM chunks"), "torn bodies", id="torn"),
    pytest.param(files, lambda ledger: ledger.hub.sql("UPDATE store SET last_id = 1"), "come again", id="old-ids"),
    pytest.param(files, lambda ledger: ledger.hub.sql("UPDATE messages SET state = 'hospital'"), "unfinished messages",
                 id="hospital"),
    pytest.param(posts, lambda ledger: post_again(ledger.sink), "after its key's next", id="late-post"),
    pytest.param(posts, lambda ledger: post_again(ledger.sink, body=b"x"), "other bytes", id="changed-post"),
    pytest.param(posts, lambda ledger: post_again(ledger.sink, id="new"), "owed", id="post-with-new-id"),
    pytest.param(route, lambda ledger: ledger.taken[f"out/{TOPIC}1"].reverse(), "owed", id="overtaken-bundle"),
    pytest.param(route, lambda ledger: send_again(ledger.taken[f"out/{TOPIC}2"], "9.xml"), "owed", id="routed-twice"),
    pytest.param(ocean, lambda ledger: ledger.taken["out"].pop(), "owed", id="lost-news"),
    pytest.param(ocean, lambda ledger: send_again(ledger.taken["out"], "9_otts.csv"), "as added", id="repeated-news"),
    pytest.param(handover, lambda ledger: send_again(ledger.taken["out"], "CTMS_D_TRIP_DTL_00000009.txt"),
                 "came as file", id="skipped-number"),
    pytest.param(handover, lambda ledger: ledger.hub.sql("UPDATE epod_attempts SET load_id = 'S-T'"), "S-U ben",
                 id="unmoved-job"),
])
def test_the_check_sees_each_harm(hub, sink, scene, harm, complaint):
    ledger = scene(hub, sink)
    hub.run()
    ledger.check()
    harm(ledger)
    with pytest.raises(AssertionError, match=complaint):
        ledger.check()


@pytest.mark.parametrize("new_hub", ["sqlite"], indirect=True)
@pytest.mark.parametrize("unsynced, complaint", [
    ("/crossdock.db", "owed|the store has"), (".tmp", "owed"), ("/out/files", "owed"), ("/out", "owed")])
def test_a_loss_of_power_shows_a_program_that_leaves_out_a_sync(hub, sink, unsynced, complaint):
    def is_left_out(change):
        return change.call == "sync" and change.path.removesuffix("-wal").endswith(unsynced)
    sweep = Sweep(hub, sink, files)
    sweep.play("", "", 0)
    sweep.disk.replay(change for change in sweep.run.changes if not is_left_out(change))
    sweep.disk.lose_power()
    Run(hub)
    with pytest.raises(AssertionError, match=complaint):
        sweep.ledger.check()

"""Work that crashes the program, or that the store refuses. faults/poison.c is the flow that does it."""
import os
import signal
import subprocess
import time

import pytest

from faults.inject import POISONED
from servers import wait_for
from support import ENVIRONMENT


@pytest.fixture
def hub(new_hub):
    hub = new_hub(program=POISONED)
    hub.configure("""
        lines: {kind: poison, from: {url: in, settle: 0s}, to: out, report_to: reports}
        other: {kind: poison, from: {url: in-other, settle: 0s}, to: out-other}
        unsent: {kind: poison, from: {url: in-unsent, settle: 0s}}
    """)
    return hub


def count_crashes(hub):
    """Runs the hub until it gets to its end, and says how often it died on the way."""
    for crashes in range(12):
        ran = subprocess.run([hub.program, "run"], cwd=hub.folder, env=ENVIRONMENT, capture_output=True, timeout=120)
        if ran.returncode != -signal.SIGKILL:
            assert ran.returncode in (0, 1), ran.stderr.decode()
            return crashes
    pytest.fail("it keeps crashing")


def outputs(*lines):
    return {f"{line}.{ending}": line.encode() for line in lines for ending in ("job", "txt")}


def applied(hub):
    return [line for line, in hub.sql("SELECT line FROM poison_lines ORDER BY line")]


@pytest.mark.parametrize("line, crashes, code", [
    ("crash-in-prepare", 3, "crashed"), ("crash-in-apply", 3, "crashed"), ("fail-in-apply", 0, "internal-error")])
def test_promise_2_a_harmful_message_goes_to_the_hospital_and_its_neighbours_go_on(hub, line, crashes, code):
    hub.drop("in/file", f"a\nb\n{line}\nc\nd")
    hub.drop("in-other/file", "x\ny")
    assert count_crashes(hub) == crashes
    assert [(case["key"], case["code"]) for case in hub.cases()] == [(line, code)]
    assert hub.files("out") == outputs(*"abcd") and hub.files("out-other") == outputs(*"xy")
    assert applied(hub) == list("abcdxy")


def test_promise_2_a_file_that_crashes_its_split_goes_to_the_hospital_whole(hub):
    hub.drop("in/1", "a")
    hub.drop("in/2", "".join(f"part{i}\n" for i in range(2500)) + "crash-in-split")
    hub.drop("in/3", "b")
    assert count_crashes(hub) == 3
    assert [case["code"] for case in hub.cases()] == ["crashed"]
    assert hub.counts("lines") == {"done": 2, "hospital": 1}
    assert hub.files("out") == outputs(*"ab")


@pytest.mark.parametrize("line, crashes", [("crash-in-compute", 3), ("crash-in-publish", 3), ("fail-in-publish", 0)])
def test_promise_2_a_harmful_job_is_parked_with_an_alert_and_the_others_run(hub, line, crashes):
    hub.drop("in/file", f"a\n{line}\nb")
    assert count_crashes(hub) == crashes
    assert hub.files("out") == {**outputs(*"ab"), f"{line}.txt": line.encode()}
    assert [f"Nothing is sent for {line} " in alert for alert in hub.alerts()] == [True]
    assert hub.counts("lines") == {"done": 3}


def test_promise_2_a_report_that_crashes_is_dropped_with_an_alert(hub):
    hub.drop("in/crash-in-report", "a")
    hub.drop("in/later", "b")
    assert count_crashes(hub) == 3
    assert hub.files("out") == outputs(*"ab") and list(hub.files("reports").values()) == [b"later"]
    assert ["No report was sent for crash-in-report" in alert for alert in hub.alerts()] == [True]


def test_promise_2_harmful_messages_in_two_flows_take_no_other_with_them(hub):
    hub.drop("in/file", "a\ncrash-in-prepare\nb")
    hub.drop("in-other/file", "x\ncrash-in-apply\ny")
    count_crashes(hub)
    assert sorted(case["key"] for case in hub.cases()) == ["crash-in-apply", "crash-in-prepare"]
    assert applied(hub) == list("abxy")


def test_promise_10_a_big_file_is_split_over_many_commits_and_crashes_between_them_harm_none_of_it(hub):
    lines = [f"mine-{i}" if i % 2100 == 2099 else f"line-{i}" for i in range(8500)]
    for mine in lines[2099::2100]:
        hub.drop(mine, "")
    hub.drop("in-unsent/big", "\n".join(lines))
    stored = []
    for _ in range(4):
        hub.run(-signal.SIGKILL)
        stored.append(int(hub.sql("SELECT COUNT(*) FROM messages WHERE whole = 0")[0][0]))
    assert 0 < stored[0] < stored[1] < stored[2] < stored[3] and not applied(hub)
    hub.run()
    assert applied(hub) == sorted(lines)


@pytest.mark.parametrize("phase", ["split", "prepare", "compute"])
def test_promise_10_slow_work_in_one_flow_keeps_no_other_from_the_store(hub, phase):
    token, wait = hub.token(), hub.drop("wait", "")
    node = hub.serve()
    try:
        hub.drop("in/slow", f"wait-in-{phase}")
        wait_for((hub.folder / "waiting").exists)
        assert node.post("other", b"x", token).status == 202
        wait_for(lambda: hub.files("out-other") == outputs("x"))
        assert f"wait-in-{phase}.job" not in hub.files("out")
    finally:
        wait.unlink()
    wait_for(lambda: hub.files("out") == outputs(f"wait-in-{phase}"))


def hold_in_hand(hub, line="wait-in-prepare"):
    """Gives the flow `lines` sound work that lasts until the file that this returns is removed."""
    hub.drop("in/held", line)
    return hub.drop("wait", "")


def serve_until_in_hand(hub):
    (hub.folder / "waiting").unlink(missing_ok=True)
    node = hub.serve()
    wait_for((hub.folder / "waiting").exists)
    return node


def serve_until_on_trial(hub):
    for _ in range(2):
        serve_until_in_hand(hub).kill()
    return serve_until_in_hand(hub)


def wait_to_crash(node):
    node.ended = True
    assert node.process.wait(60) == -signal.SIGKILL


@pytest.mark.parametrize("phase", ["split", "prepare", "compute"])
def test_promise_2_sound_work_outlasts_any_number_of_kills_in_the_first_second(hub, phase):
    wait = hold_in_hand(hub, f"wait-in-{phase}")
    for _ in range(2):
        serve_until_in_hand(hub).kill()
    for tenths in range(8):
        node = hub.serve(wait=False)
        time.sleep(tenths / 10)
        node.kill()
    wait.unlink()
    hub.run()
    assert hub.files("out") == outputs(f"wait-in-{phase}") and hub.cases() == [] and hub.alerts() == []


def test_promise_2_serve_sets_a_harmful_message_aside_after_three_crashes(hub):
    hub.drop("in/file", "a\ncrash-in-prepare\nb")
    for _ in range(3):
        wait_to_crash(hub.serve(wait=False))
    hub.serve()
    wait_for(lambda: hub.files("out") == outputs(*"ab"))
    assert [(case["key"], case["code"]) for case in hub.cases()] == [("crash-in-prepare", "crashed")]


def test_promise_2_another_flow_s_crash_does_not_count_against_a_message_on_trial(hub):
    wait = hold_in_hand(hub)
    node = serve_until_on_trial(hub)
    hub.drop("in-other/file", "crash-in-prepare")
    wait_to_crash(node)
    for _ in range(2):
        wait_to_crash(hub.serve(wait=False))
        wait.unlink(missing_ok=True)
    count_crashes(hub)
    assert [case["key"] for case in hub.cases()] == ["crash-in-prepare"]
    assert hub.files("out") == outputs("wait-in-prepare")


def test_promise_2_a_slow_trial_lets_other_flows_go_on_and_a_later_one_still_finds_harm(hub):
    wait = hold_in_hand(hub)
    node = serve_until_on_trial(hub)
    hub.drop("in-other/file", "x")
    wait_for(lambda: hub.files("out-other") == outputs("x"))
    node.wait_to_say("other flows go on beside it")
    node.kill()
    serve_until_in_hand(hub).kill()
    wait.unlink()
    hub.run(1)
    assert [case["code"] for case in hub.cases()] == ["crashed"]


def test_promise_2_a_trial_that_waits_for_a_slow_flow_does_not_stop_the_others(hub):
    hub.drop("in/file", "crash-in-prepare")
    for _ in range(2):
        hub.run(-signal.SIGKILL)
    wait = hub.drop("wait", "")
    hub.sql("UPDATE messages SET state = 'held' WHERE key = 'crash-in-prepare'")
    hub.drop("in-unsent/slow", "wait-in-prepare")
    node = serve_until_in_hand(hub)
    hub.sql("UPDATE messages SET state = 'waiting' WHERE key = 'crash-in-prepare'")
    time.sleep(2)
    hub.drop("in-other/file", "x")
    wait_for(lambda: hub.files("out-other") == outputs("x"))
    wait.unlink()
    wait_to_crash(node)
    hub.run(1)
    assert [case["key"] for case in hub.cases()] == ["crash-in-prepare"]


@pytest.mark.thorough
def test_promise_2_many_flows_await_their_trials_without_a_thread_each(new_hub):
    hub, n_flows = new_hub(program=POISONED), 300
    hub.configure("\n".join(f"f{i}: {{kind: poison, from: {{url: in/{i}, settle: 0s}}}}" for i in range(n_flows)))
    for i in range(n_flows):
        hub.drop(f"in/{i}/file", f"line{i}")
    hub.run()
    hub.sql("UPDATE messages SET state = 'waiting', crashes = 2 WHERE key LIKE 'line%'")
    node, n_threads = hub.serve(), []

    def are_all_tried():
        n_threads.append(len(os.listdir(f"/proc/{node.process.pid}/task")))
        return len(applied(hub)) == 2 * n_flows
    wait_for(are_all_tried)
    assert max(n_threads) < n_flows / 2 and hub.cases() == []

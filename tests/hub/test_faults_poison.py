"""Work that crashes the program, or that the store refuses. faults/poison.c is the flow that does it."""
import signal
import subprocess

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


@pytest.mark.thorough(on="postgres")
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

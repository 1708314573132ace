"""Clocks that step back, or differ. Each step is far longer than any test waits."""
import json
import time

import pytest

from client import signed_in
from faults.inject import preloaded
from manifests import house, man
from servers import wait_for

HOUR, DAY, MICROSECONDS = 3600, 86400, 1_000_000
IN = "from: {url: in, settle: 0s, poll: 20ms}"
INCOMPLETE = man("H9", master="074-12345675")


class Clock:
    """The time of day of one node. Its steady clock is left alone."""

    def __init__(self, hub, name="clock", ahead=0):
        self.hub, self.name, self.node = hub, name, None
        self.set(ahead)

    def set(self, ahead):
        self.ahead, self.path = ahead, self.hub.drop(self.name, str(ahead))

    def now(self):
        return (time.time() + self.ahead) * MICROSECONDS

    def serve(self):
        self.node = self.hub.serve(env=preloaded(self.hub, clock=self.path))
        return self.node


@pytest.fixture(params=["running", "stopped"])
def step_back(request):
    def step(clock):
        if request.param == "stopped":
            clock.node.stop()
        clock.set(clock.ahead - HOUR)
        if request.param == "stopped":
            clock.serve()
    return step


def number(hub, query):
    return int(hub.sql(query)[0][0])


def is_reminded(hub):
    return any("H9 of master" in alert for alert in hub.alerts())


def test_a_retry_comes_after_its_own_delay(hub, sink, step_back):
    hub.configure(f"files: {{kind: relay, {IN}, to: {{url: '{sink.url}', max_backoff: 2s}}}}")
    sink.answer = lambda name, body: 500
    clock = Clock(hub)
    clock.serve()
    hub.drop("in/a", "a")
    wait_for(lambda: hub.sql("SELECT 1 FROM deliveries WHERE attempts > 1 AND due > 0"))
    step_back(clock)
    sink.answer = lambda name, body: 200
    wait_for(sink.taken)
    clock.node.wait_to_say("clock has stepped back")


def test_a_quiet_time_and_a_reminder_end_after_their_own_delays(hub, step_back):
    hub.configure(f"air: {{kind: air, {IN}, to: out, quiet: 3s, incomplete_after: 4s}}")
    clock = Clock(hub)
    clock.serve()
    hub.drop("in/a", house("H1") + INCOMPLETE)
    wait_for(lambda: hub.sql("SELECT 1 FROM marks WHERE patient = 1"))
    step_back(clock)
    wait_for(lambda: hub.files("out") and is_reminded(hub))


def test_a_long_wait_starts_again_and_is_not_cut_short(hub):
    hub.configure(f"air: {{kind: air, {IN}, to: out, quiet: 10m}}")
    hub.user("olga", "operator")
    clock = Clock(hub)
    olga = signed_in(clock.serve(), "olga")
    hub.drop("in/a", house("H1"))
    wait_for(lambda: hub.sql("SELECT 1 FROM marks"))
    clock.set(-DAY)

    def is_within(delay, query):
        return delay - 90 < (number(hub, query) - clock.now()) / MICROSECONDS <= delay
    wait_for(lambda: is_within(600, "SELECT due FROM marks") and is_within(7 * DAY, "SELECT expires FROM sessions"))
    assert olga("GET", "session")["name"] == "olga" and not hub.files("out")
    clock.set(6 * DAY + HOUR)
    olga("GET", "session", status=401)


def test_run_starts_a_reminder_again_that_was_set_before_the_step(hub):
    hub.configure(f"air: {{kind: air, {IN}, to: out, incomplete_after: 3s}}")
    hub.drop("in/a", INCOMPLETE)
    hub.run(None, env=preloaded(hub, clock=HOUR))
    assert not is_reminded(hub)
    wait_for(lambda: hub.run(None) and is_reminded(hub))


def test_a_job_that_was_set_aside_stays_so(hub):
    never = 2 ** 63 - 1
    hub.configure(f"air: {{kind: air, {IN}, to: out}}")
    hub.run()
    hub.sql("INSERT INTO marks (flow, key, id, due, started, patient) "
            f"VALUES ('air', 'parked', 1, {never}, {int(time.time() + HOUR) * MICROSECONDS}, 1)")
    hub.run()
    assert number(hub, "SELECT due FROM marks") == never


def test_a_failure_is_told_once_it_has_lasted_and_notices_keep_their_pace(hub, sink, step_back):
    hub.drop("in-the-way", "")
    hub.configure(f"files: {{kind: relay, {IN}, to: in-the-way/out}}",
                  top=f"alerts: {{to: '{sink.url}', min_free: 1, failing_for: 3s, pace: 1s}}")
    clock = Clock(hub)
    clock.serve()
    hub.sql(f"INSERT INTO pace VALUES ({int(clock.now())})")
    hub.drop("in/a", "a")
    wait_for(lambda: hub.sql("SELECT 1 FROM alerts"))
    step_back(clock)
    wait_for(sink.taken)
    assert "Cannot deliver" in json.loads(sink.taken()[0].body)["raised"][0]["text"]


def test_a_refusal_is_borne_for_no_more_than_its_hour_after_the_step(hub, sink):
    def run(answer, ahead):
        sink.answer = lambda name, body: answer
        hub.run(1, env=preloaded(hub, clock=ahead))
        return hub.counts("files", "deliveries")
    hub.configure(f"files: {{kind: relay, {IN}, to: '{sink.url}'}}")
    hub.drop("in/a", "a")
    assert run(504, DAY) == run(409, DAY) == run(409, 0) == {"waiting": 1}
    assert run(409, HOUR + 60) == {"hospital": 1}


def test_an_abandoned_transfer_is_removed_an_hour_after_the_step(hub):
    hub.configure(f"files: {{kind: relay, {IN}, to: out}}")
    hub.run()
    hub.sql(f"INSERT INTO drafts VALUES (1000, {int(time.time() + DAY) * MICROSECONDS})")
    hub.run()
    assert hub.sql("SELECT id FROM drafts") == [["1000"]]
    hub.run(env=preloaded(hub, clock=HOUR + 60))
    assert hub.sql("SELECT id FROM drafts") == []


@pytest.mark.parametrize("new_hub", ["postgres"], indirect=True)
def test_a_node_does_what_one_with_a_clock_ahead_has_left_waiting(hub, sink):
    hub.configure(f"air: {{kind: air, {IN}, to: {{url: '{sink.url}', max_backoff: 2s}}, quiet: 3s}}")
    sink.answer = lambda name, body: 500
    fast = Clock(hub, ahead=HOUR).serve()
    hub.drop("in/a", house("H1"))
    wait_for(lambda: sink.posts)
    hub.drop("in/b", house("H2", master="020-10000001"))
    wait_for(lambda: hub.sql("SELECT 1 FROM marks"))
    hub.serve()
    fast.kill()
    sink.answer = lambda name, body: 200
    wait_for(lambda: len({post.name for post in sink.taken()}) == 2)

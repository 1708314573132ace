"""Alerts, and the notices that tell of them."""
import json
from contextlib import closing

import pytest

from client import Client, signed_in
from connectors.mail_servers import Smtpd
from manifests import MASTER, house
from servers import Sink, free_port, wait_for

IN = "from: {url: in, settle: 0s, poll: 20ms}"
LATE = f"files: {{kind: relay, {IN}, to: out, expect: {{every: 1h}}}}"


def alerts_to(url, more=""):
    return f"alerts: {{to: {{url: '{url}', max_backoff: 50ms}}, min_free: 1, {more}}}"


def start_late(hub, top):
    hub.configure(LATE, top=top)
    hub.run()
    hub.sql("UPDATE flows SET began = began - 7200000000")


def told(sink):
    """Each notice, as the kinds that began and the kinds that ended."""
    notices = [json.loads(post.body) for post in sink.taken()]
    return [tuple([alert["kind"] for alert in notice[part]] for part in ("raised", "ended")) for notice in notices]


def test_a_file_that_never_came_sends_one_mail_and_another_when_it_comes(hub):
    with closing(Smtpd()) as smtpd:
        start_late(hub, f"alerts: {{min_free: 1, to: {{url: 'smtp://127.0.0.1:{smtpd.port}', starttls: false, "
                        "mail_from: hub@example.com, mail_to: [ops@example.com]}}")
        assert "alerts to smtp://" in hub("check", "--connect").out
        nodes = [hub.serve() for _ in range(2 if hub.postgres else 1)]
        wait_for(lambda: hub.sql("SELECT state FROM deliveries") == [["delivered"]])
        nodes[0].kill()
        hub.run()
        assert len(hub.alerts("overdue")) == 1
        hub.drop("in/a", "1")
        hub.run()
        hub.run()
        began, ended = (each.mail for each in smtpd.received)
    assert began["Subject"].startswith("Alert: files: The file that was due by ")
    assert ended["Subject"] == began["Subject"].replace("Alert", "Resolved")
    assert "has not come" in began.get_content() and hub.alerts() == []


def test_an_edit_or_a_replay_is_not_the_file_that_was_expected(hub):
    hub.configure("air: {kind: air, to: out, quiet: 0s, expect: {every: 1h}}")
    hub.user("olga", "operator")

    def overdue_after(deed):
        node = hub.serve()
        deed(signed_in(node, "olga"))
        node.stop()
        hub.run(None)
        return len(hub.alerts("overdue"))

    def cancel(olga):
        olga.submit("POST", f"flows/air/masters/{MASTER}/houses/H1/cancel")

    assert overdue_after(lambda olga: olga.send("air", house("H1"))) == 0
    (first,), = hub.sql("SELECT id FROM arrivals")
    hub.sql("UPDATE arrivals SET received = received - 7200000000")
    assert overdue_after(cancel) == 1
    assert overdue_after(lambda olga: olga.submit("POST", f"arrivals/{first}/replay")) == 1
    assert overdue_after(lambda olga: olga.send("air", house("H2"))) == 0
    assert overdue_after(cancel) == 0


def test_an_endpoint_is_told_of_only_if_it_keeps_failing(hub, sink):
    with closing(Sink(lambda name, body: 503)) as partner:
        hub.configure(f"files: {{kind: relay, {IN}, to: '{partner.url}'}}", top=alerts_to(sink.url, "failing_for: 1h"))
        for name, lasts in [("blip", 0), ("outage", 3600_000_000)]:
            partner.answer = lambda name, body: 503
            hub.drop(f"in/{name}", "1")
            hub.run(1)
            hub.sql(f"UPDATE alerts SET raised = raised - {lasts}")
            hub.run(1)
            partner.answer = lambda name, body: 200
            hub.run()
            assert told(sink) == ([(["endpoint"], []), ([], ["endpoint"])] if lasts else [])
    assert sink.posts[0].headers.get_all("Content-Type") == ["application/json"]


@pytest.mark.parametrize("status", [400, 503])
def test_a_failing_alert_endpoint_shows_and_only_the_others_hear_of_it(hub, sink, status):
    with closing(Sink(lambda name, body: status)) as broken:
        start_late(hub, f"alerts: {{to: ['{broken.url}', '{sink.url}'], failing_for: 0s, min_free: 1}}")
        for _ in range(3):
            assert f"Cannot send alerts to {broken.origin}:" in hub.run(1).out
        node = hub.serve()
        shown = Client(node, hub.token()).get("overview")["alerts"]
        assert {(alert["flow"], alert["kind"]) for alert in shown} == {("", "endpoint"), ("files", "overdue")}
        node.stop()
        broken.answer = lambda name, body: 200
        hub.run()
        hub.run()
        assert told(broken) == [(["overdue"], [])] and len({post.id for post in broken.posts}) == 1
    assert told(sink) == [(["overdue"], []), (["endpoint"], []), ([], ["endpoint"])]


def test_a_storm_is_one_notice_that_hides_nothing_else(hub, sink):
    start_late(hub, alerts_to(sink.url))
    hub.sql("WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 5000) "
            "INSERT INTO alerts (id, flow, subject, text, raised) SELECT -i, 'files', 'house ' || i, 'Lacks', 1 FROM n")
    hub.run()
    assert told(sink) == [(["house"] * 20 + ["overdue"], [])]
    assert json.loads(sink.posts[0].body)["raised_count"] == 5001


def test_a_trickle_is_paced_and_nothing_is_left_untold(hub, sink):
    hub.configure(LATE, top=alerts_to(sink.url, "pace: 1h"))
    hub.run()
    for i in range(1, 9):
        hub.sql(f"INSERT INTO alerts (id, flow, subject, text, raised) VALUES (-{i}, 'files', 'house {i}', 'Lacks', 1)")
        hub.run()
    assert told(sink) == [(["house"], [])] * 5
    hub.sql("UPDATE pace SET paid = paid - 3600000000")
    hub.run()
    assert told(sink)[5:] == [(["house"] * 3, [])]


def test_a_hospital_group_alerts_once_until_it_is_empty(hub, sink):
    with closing(Sink(lambda name, body: 400)) as partner:
        hub.configure(f"files: {{kind: relay, {IN}, to: '{partner.url}'}}\n"
                      "air: {kind: air, from: {url: air, settle: 0s}}", top=alerts_to(sink.url))
        for name in "ab":
            hub.drop(f"in/{name}", "1")
            hub.drop(f"air/{name}", "nonsense\n")
            hub.run(1)
    assert len(hub.cases()) == 4 and "cases of delivery refused. The oldest: " in "".join(hub.alerts("hospital"))
    hub("hospital", "discard", hub.cases()[0]["id"])
    hub.run(1)
    assert told(sink) == [(["hospital"] * 2, [])]
    hub("hospital", "discard", "--all")
    hub.run()
    assert told(sink)[1:] == [([], ["hospital"] * 2)]


def test_low_disk_is_seen_where_the_store_is_a_file(hub):
    for least, low in [("1000000GB", not hub.postgres), ("1KB", False)]:
        hub.configure(LATE, top=f"alerts: {{min_free: {least}}}")
        hub.run()
        assert len(hub.alerts("disk")) == low


def test_check_finds_what_is_wrong_with_an_alert_endpoint(hub):
    hub.configure(LATE, top="alerts: {to: {url: 'smtp://127.0.0.1', mail_from: hub@example.com}}")
    assert "needs `mail_to`" in hub("check", status=2).err
    hub.configure(LATE, top=alerts_to(f"http://127.0.0.1:{free_port()}/"))
    assert [bool(check["error"]) for check in hub.json("check", "--connect", status=2)] == [False] * 4 + [True]

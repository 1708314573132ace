"""Bulk actions go in short transactions. Each test has the store refuse an action's last row, and sees how much
is undone with it."""
import pytest

from client import Client
from manifests import house

N, MOST = 700, 200
AIR = "air: {kind: air, from: {url: in, settle: 0s}, to: %s, quiet: 0s, short_masters: send}"


def houses(n, **fields):
    return "".join(house(f"H{i:04}", **fields) for i in range(n))


def refuse_change(hub, table, condition):
    """Has the store refuse to update the row that meets `condition`."""
    (row,), = hub.sql(f"SELECT id FROM {table} WHERE {condition}")
    if hub.postgres:
        hub.sql(f"ALTER TABLE {table} ADD CONSTRAINT refusal CHECK (id <> {row}) NOT VALID")
    else:
        hub.sql(f"CREATE TRIGGER refusal BEFORE UPDATE ON {table} WHEN old.id = {row} "
                "BEGIN SELECT RAISE(ABORT, 'refused'); END")


def allow_change(hub, table):
    hub.sql(f"ALTER TABLE {table} DROP CONSTRAINT refusal" if hub.postgres else "DROP TRIGGER refusal")


def count(hub, table, condition):
    return int(hub.sql(f"SELECT COUNT(*) FROM {table} WHERE {condition}")[0][0])


def queue_deliveries(hub, n):
    hub.configure(AIR % "old")
    hub("pause", "air")
    hub.drop("in/houses.txt", houses(n))
    hub.run(1)


@pytest.fixture
def cases(hub):
    hub.configure(AIR % "out")
    hub.drop("in/houses.txt", houses(N, origin="XYZ"))
    hub.run(1)
    refuse_change(hub, "messages", f"key LIKE '%H{N - 1:04}'")


@pytest.mark.parametrize("action, done", [("retry", "Queued"), ("discard", "Discarded")])
def test_all_cases_are_repaired_a_few_at_a_time(hub, cases, action, done):
    error = hub("hospital", action, "--all", status=2).err
    left = count(hub, "messages", "state = 'hospital'")
    assert 0 < left <= MOST and f"stopped after {N - left}, which stay done" in error
    allow_change(hub, "messages")
    assert hub("hospital", action, "--all").out.startswith(f"{done} {left} case")
    assert count(hub, "history", "1 = 1") == N


def test_a_group_is_repaired_a_few_at_a_time(hub, cases):
    client = Client(hub.serve(), hub.token())
    group = {"flow": "air", "code": "unknown-airport", "detail": "XYZ"}
    client("POST", "cases/discard", group, 500)
    left = count(hub, "messages", "state = 'hospital'")
    assert 0 < left <= MOST
    assert [line["action"] for line in client.items("audit")] == [f"discarded {N - left} cases (unknown-airport)"]


def test_a_long_repair_has_one_line_of_audit_for_each_code(hub):
    hub.configure(AIR % "out")
    hub.drop("in/houses.txt", houses(N, origin="XYZ") + house("LAST", pieces="x"))
    hub.run(1)
    odd, = (case for case in hub.json("hospital", "list") if case["code"] != "unknown-airport")
    hub("hospital", "retry", "--all")
    assert sorted(action for action, in hub.sql("SELECT action FROM audit WHERE flow = 'air'")) == [
        f"retried {N} cases (unknown-airport)", f"retried case {odd['id']} ({odd['code']})"]


@pytest.mark.parametrize("action", ["move", "discard", "discard by number"])
def test_deliveries_are_cleared_a_few_at_a_time(hub, action):
    queue_deliveries(hub, N)
    hub.configure(AIR % "new")
    waiting = sorted(hub.json("deliveries", "list"), key=lambda delivery: delivery["key"])
    refuse_change(hub, "deliveries", f"id = {waiting[-1]['id']}")
    arguments = {"move": ["move", "--flow", "air", "--from", "old", "--to", "new"],
                 "discard": ["discard", "--flow", "air", "--from", "old"],
                 "discard by number": ["discard", *(str(delivery["id"]) for delivery in waiting)]}[action]
    hub("deliveries", *arguments, status=2)
    assert 0 < sum(delivery["to"] == "old" for delivery in hub.json("deliveries", "list")) <= MOST


def test_resuming_an_endpoint_clears_all_its_timers_a_thousand_at_a_time(hub):
    queue_deliveries(hub, 2100)
    client = Client(hub.serve(), hub.token())
    hub.sql("UPDATE deliveries SET due = 9000000000000000 + id")
    refuse_change(hub, "deliveries", "id = (SELECT MAX(id) FROM deliveries)")
    endpoint = hub.json("status")["flows"]["air"]["endpoints"][-1]["id"]
    client("POST", f"flows/air/endpoints/{endpoint}/resume", status=500)
    assert count(hub, "deliveries", "due > 0") == 100
    allow_change(hub, "deliveries")
    client("POST", f"flows/air/endpoints/{endpoint}/resume")
    assert count(hub, "deliveries", "due > 0") == 0

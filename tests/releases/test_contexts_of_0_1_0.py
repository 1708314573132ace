"""Up to version 2 of the engine's tables, what split noted of a message had a form of each flow's own."""
import json
from pathlib import Path

import pytest

from release import Release

SECOND_SCRIPT = Path(__file__).parents[2] / "src/engine/tables/schema/02-origins.sql"

# Only version 2 has messages out of archives.
STORES = pytest.mark.parametrize("version, start, inner", [
    (1, "", ""), (2, "", ""), (2, "in=%2Fa%20b.txt ", "/a b.txt"), (2, "in=%2Fb.txt repeats=K%201 ", "/b.txt")])


def load(hub, version):
    Release("0.1.0").load(hub)
    if version == 1:
        return
    script = "\n".join(line for line in SECOND_SCRIPT.read_text().splitlines() if not line.startswith("--"))
    if hub.postgres:
        script = script.replace(" WITHOUT ROWID", "").replace("INTEGER", "BIGINT")
    for statement in script.split(";")[:-1]:
        hub.sql(statement)
    hub.sql("UPDATE versions SET version = 2 WHERE component = 'engine'")


def run_ocean_message(hub, context):
    """Returns its state, note and problems."""
    (number,), = hub.sql("SELECT MAX(id) FROM messages WHERE flow = 'empties'")
    hub.sql(f"UPDATE messages SET state = 'waiting', context = '{context}' WHERE id = {number}")
    hub.run(1)
    return hub.sql(f"SELECT state, note, problems FROM messages WHERE id = {number}")[0]


@STORES
def test_a_routed_case_still_knows_its_line(hub, version, start, inner):
    load(hub, version)
    hub.sql(f"UPDATE messages SET context = '{start}41' WHERE flow = 'work-orders' AND state = 'hospital'")
    case, = hub.json("hospital", "list", "--flow", "work-orders")
    hub("hospital", "retry", case["id"])
    hub.run(1)
    problem, = hub.json("hospital", "show", case["id"])["problems"]
    assert (problem["code"], problem["file"], problem["line"]) == ("unknown-facility", case["file"] + inner, 41)


@STORES
def test_a_waiting_message_of_ocean_warnings_still_gives_them(hub, version, start, inner):
    load(hub, version)
    warning = {"severity": "warning", "code": "wrong-count", "file": "a b.edi", "line": 7, "field": "UNT",
               "value": "9", "message": "Only 90% of it = there, in Málaga."}
    state, _, problems = run_ocean_message(hub, f"{start}warnings {json.dumps([warning], ensure_ascii=False)}")
    assert state != "waiting"
    assert [{name: problem[name] for name in warning} for problem in json.loads(problems)] == [warning]


@pytest.mark.parametrize("start", ["", "in=%2Fa.edi "])
def test_a_waiting_list_of_containers_is_still_passed_over(hub, start):
    load(hub, 2)
    reason = "Its message is marked as a test."
    assert run_ocean_message(hub, f"{start}passed over {reason}")[:2] == ["filtered", reason]

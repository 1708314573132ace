"""Release 0.1.0 stored what split noted of a message in a form of each flow's own."""
import json

from release import Release


def test_a_routed_case_still_knows_its_line(hub):
    Release("0.1.0").load(hub)
    hub.sql("UPDATE messages SET context = '41' WHERE flow = 'work-orders' AND state = 'hospital'")
    case, = hub.json("hospital", "list", "--flow", "work-orders")
    hub("hospital", "retry", case["id"])
    hub.run(1)
    problem, = hub.json("hospital", "show", case["id"])["problems"]
    assert (problem["code"], problem["line"]) == ("unknown-facility", 41)


def test_a_waiting_message_of_ocean_warnings_still_gives_them(hub):
    Release("0.1.0").load(hub)
    warning = {"severity": "warning", "code": "wrong-count", "file": "a b.edi", "line": 7, "field": "UNT",
               "value": "9", "message": "Only 90% of it = there, in Málaga."}
    (number,), = hub.sql("SELECT MAX(id) FROM messages WHERE flow = 'empties'")
    hub.sql(f"UPDATE messages SET state = 'waiting', context = 'warnings {json.dumps([warning], ensure_ascii=False)}' "
            f"WHERE id = {number}")
    hub.run(1)
    (state, problems), = hub.sql(f"SELECT state, problems FROM messages WHERE id = {number}")
    assert state != "waiting"
    assert [{name: problem[name] for name in warning} for problem in json.loads(problems)] == [warning]

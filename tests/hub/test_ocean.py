"""The ocean flow in a hub: batches, news, the hospital and sealing."""
import itertools
import random

import pytest

from faults.inject import Run
from sailings import KINDS, MOVES, STORY, STORY_AS_OF, move, reconcile, rows, simulated
from support import EXAMPLES


def configure(hub, as_of=STORY_AS_OF, more=""):
    hub.configure(f"sea: {{kind: ocean, from: {{url: in, settle: 0s}}, to: out, as_of: {as_of}{more}}}")


def drop_story(hub, *kinds):
    for kind in kinds or (*KINDS, "moves"):
        hub.drop(f"in/{kind}.csv", (STORY / f"{kind}.csv").read_bytes())


def news(hub, table):
    return [row for name, body in hub.files("out").items() if name.endswith(f"_{table}.csv") for row in rows(body)]


def received(hub, table):
    """What a receiver has that applies each change in turn."""
    held = {}
    for row in news(hub, table):
        key, change = (row["ott_id"],
                       row["equipment_type"]) if table == "otts" else row["OTTReconciliationID"], row.pop("change")
        assert (key in held) == (change != "added"), (change, row)
        held[key] = row
        if change == "removed":
            del held[key]
    return sorted(tuple(row.values()) for row in held.values())


def assert_equal_to(hub, tables):
    for table in ("otts", "baseline"):
        assert received(hub, table) == sorted(tuple(row.values()) for row in rows(tables[table]))


def test_fed_in_any_batches_the_hub_ends_equal_to_the_command(hub, tmp_path):
    seed = 4 if hub.postgres else 5
    dice, as_of = random.Random(seed), simulated(tmp_path / "all", seed)
    configure(hub, as_of, ", baseline_months: 99")
    batches = []
    for kind, n in [("moves", 7), ("schedules", 2), ("plans", 2), ("sites", 1)]:
        head, *lines = (tmp_path / f"all/{kind}.csv").read_text().splitlines(keepends=True)
        dice.shuffle(lines)
        batches += [head + "".join(lines[at::n]) for at in range(n)]
    batches += dice.sample(batches, 3)
    dice.shuffle(batches)
    for number, batch in enumerate(batches):
        hub.drop(f"in/{number:02}", batch)
        if dice.random() < 0.6:
            hub.run()
    hub.run()
    assert_equal_to(hub, reconcile(tmp_path, tmp_path / "all/moves.csv", inputs=tmp_path / "all", as_of=as_of,
                                   flags=["--baseline-months", 99]))
    assert {row["change"] for row in news(hub, "baseline")} == {"added", "updated", "removed"}
    sent, stored = hub.files("out"), hub.sql("SELECT COUNT(*) FROM ocean_facts")
    hub.drop("in/again", next(batch for batch in batches if batch.startswith("container")))
    hub.run()
    assert (hub.files("out"), hub.sql("SELECT COUNT(*) FROM ocean_facts")) == (sent, stored)


def test_a_large_result_that_is_cut_short_is_finished_by_the_next_run(hub, tmp_path):
    configure(hub)
    drop_story(hub, "schedules", "sites", "moves")
    hub.run()
    plans = (STORY / "plans.csv").read_text() + "".join(f"X{n},KEL,ALBA,A,B,2026-03-03,,20DRY,1,1,N,N\n"
                                                        for n in range(9000))
    hub.drop("in/plans.csv", plans)
    for step in itertools.count(1):
        assert Run(hub, "crash-after", "sync commit", step).struck, "no run was cut short in the middle"
        if hub.sql("SELECT written FROM ocean_flows") != [["0"]]:
            break
    hub.run()
    assert_equal_to(hub, reconcile(tmp_path, STORY / "moves.csv", plans=plans))


def test_a_discharge_moves_boxes_and_the_ott_keeps_the_history(hub):
    configure(hub, "2026-05-10")
    drop_story(hub)
    hub.run()
    hub.drop("in/discharge.edi", (EXAMPLES / "ocean/coarri/discharge.edi").read_text().replace("UNT+16", "UNT+15"))
    hub.run()
    assert received(hub, "otts") == sorted(
        tuple(row.values()) for row in rows((EXAMPLES / "ocean/coarri/expected/otts.csv").read_text()))
    assert hub.sql("SELECT ott, words FROM ocean_history WHERE ott IN ('OTT-3', 'AUTO-KEL-A6') ORDER BY id") == [
        ["AUTO-KEL-A6", "40HIGH: L 1, D 0."], ["OTT-3", "40HIGH: S 1, A 1, L 1, D 0."],
        ["AUTO-KEL-A6", "40HIGH: the line has gone. 1 went to OTT-3."], ["OTT-3", "40HIGH: L 1 → 2, D 0 → 2."]]
    assert "discharge.edi came to sea" in hub("find", "KELU1000163").out
    assert "wrong-count" in hub.sql("SELECT problems FROM messages WHERE state = 'filtered'")[0][0]


def test_a_bad_row_waits_alone_and_counts_once_it_is_mended(hub):
    configure(hub)
    drop_story(hub, *KINDS)
    good, bad = move("B1", "LOAD", "03-03 09:00", "NLRTMNOR"), move("B2", "LIFT", "03-03 09:00", "NLRTMNOR")
    hub.drop("in/moves.csv", MOVES + good + bad + good.replace("B1", "B3"))
    hub.drop("in/cut.edi", (EXAMPLES / "ocean/coarri/discharge.edi").read_text()[:200])
    hub.drop("in/letter.txt", "Dear all\n")
    hub.run(1)
    hub.drop("in/moves.csv", MOVES + good + good)
    hub.run(1)
    cases = {case["code"]: case for case in hub.cases()}
    assert set(cases) == {"not-listed", "cut-short", "no-header"} and "Line 3, move" in hub("find", "B2").out
    hub("hospital", "edit", cases["not-listed"]["id"], "--file", hub.drop("edit", MOVES + bad.replace("LIFT", "LOAD")))
    hub.run(1)
    assert [row["loaded"] for row in news(hub, "otts") if row["approved"] == "5"] == ["2", "3"]


def test_cases_stay_open_where_a_file_is_all_one_line(hub):
    configure(hub)
    text = (EXAMPLES / "ocean/coarri/discharge.edi").read_text().replace("\n", "")
    hub.drop("in/flat.edi", text.replace("202605050910", "2026") + text)
    hub.drop("in/odd.json", '[{"eventID": "E", "isRetracted": true}, 7]')
    hub.run(1)
    assert sorted(case["code"] for case in hub.cases()) == ["bad-date", "not-dcsa"]


@pytest.mark.parametrize("event, time", [("", "03-03 10:00"), ("E1", "03-05 10:00")])
def test_a_change_cannot_take_a_sealed_load_past_the_seal(hub, event, time):
    head = MOVES.replace("cancelled", "cancelled,changed_at,dcsa_event")
    configure(hub, "2027-01-01", ", seal_after: 0s")
    drop_story(hub, *KINDS)
    hub.drop("in/z.csv", head + move("B1", "LOAD", "03-03 09:00", "NLRTMNOR")[:-1] + f",,{event}\n")
    hub.run()
    sent = hub.files("out")
    hub.drop("in/change.csv", head + move("B1", "LOAD", time, "NLRTMNOR")[:-1] + f",2026-12-30,{event}\n")
    hub.run(1)
    assert [case["code"] for case in hub.cases()] == ["older-than-seal"] and hub.files("out") == sent


@pytest.mark.parametrize("later", ["2026-09-06", "2027-06-01"])
def test_ageing_changes_no_total_and_sends_no_removal(hub, later):
    configure(hub)
    drop_story(hub)
    hub.run()
    sent = hub.files("out")
    configure(hub, later)
    hub.run()
    assert hub.sql("SELECT seal FROM ocean_flows") == [["0"]], "what has only just come must not be sealed"
    configure(hub, later, ", seal_after: 0s")
    for _ in range(2):
        hub.run()
    assert hub.files("out") == sent and hub.sql("SELECT seal FROM ocean_flows") != [["0"]]

    late = move("KELU1000190", "DISCHARGE", "04-14 09:00", "CNSHAEST") + move("NEW", "LOAD", "03-03 09:00", "NLRTMNOR")
    hub.drop("in/again.csv", MOVES + move("KELU1000013", "LOAD", "03-03 09:00", "NLRTMNOR") + late)
    for _ in range(2):
        hub.run(1)
    case, = hub.cases()
    assert case["code"] == "older-than-seal" and "again.csv:4" in hub("hospital", "show", case["id"]).out
    assert hub.files("out") == sent


def test_moves_go_once_no_open_leg_can_need_them(hub):
    configure(hub, "2028-01-01", ", seal_after: 0s")
    drop_story(hub)
    hub.drop("in/later.csv", "call_id,vessel,site,arrival,departure\nZ,ALBA,NLRTMNOR,2026-12-01,2026-12-01\n")
    hub.drop("in/z.csv", MOVES + move("B1", "LOAD", "12-01 09:00", "NLRTMNOR"))
    hub.run()
    sent = hub.files("out")
    hub.run()
    assert hub.sql("SELECT file FROM ocean_facts WHERE kind = 0") == [["z.csv"]] and hub.files("out") == sent
    assert sum(int(row["loaded"]) for row in news(hub, "otts")) == 16 and news(hub, "baseline") == []

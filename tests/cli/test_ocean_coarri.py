"""`ocean reconcile`: the shapes of terminals' COARRI, and their corrections."""
import itertools
import random
from datetime import date, timedelta

import pytest

from sailings import CALLS, MOVES, PLANS, coarri, corrections, move, reconcile

FIRST = coarri(9, "ABC", 10)


@pytest.mark.parametrize("heading, own, site", [
    ("", "LOC+165+NLRTM:139:6+ZUI", "NLRTMZUI"),
    ("LOC+9+ESALG+SUR", "LOC+9+NLRTM+NOR'LOC+11+SGSIN", "NLRTMNOR"),
    ("LOC+9+NLRTM+NOR", "LOC+9+ESALG'LOC+165+NLRTM", "NLRTMNOR"),
    ("LOC+9+NLRTM+NOR", "LOC+9+NLRTM+ZUI", "NLRTMZUI"),
    ("LOC+9+ESALG+SUR", "LOC+9+NLRTM", "NLRTM"),
    ("LOC+9+NLRTM+NOR", "TDT+30++8'LOC+9+DEDUI'LOC+165+DEDUI", "NLRTMNOR"),
    ("LOC+9+ESALG'LOC+165+NLRTM+NOR", "", "NLRTMNOR"),
    ("LOC+9+NLRTM+NOR'LOC+165+T1", "", "NLRTMNOR")])
def test_a_containers_own_site_outranks_the_headings(tmp_path, heading, own, site):
    tables = reconcile(tmp_path, coarri(9, "A", 10, heading=f"{heading}'NAD+CF+KEL", own=own))
    assert tables.rows("baseline", "LoadSiteCode") == [(site,)] and tables.err == ""


def test_a_discharge_whose_heading_names_the_next_port(tmp_path):
    discharge = coarri(9, "A", 11, moved="03260900", document=98, own="LOC+11+SGSIN'LOC+9+NLRTM",
                       heading="LOC+11+CNSHA'LOC+9+SGSIN+ONE'NAD+CF+KEL")
    tables = reconcile(tmp_path, FIRST, discharge)
    assert tables.rows("legs", "destination_call", "destination_rule")[0] == ("A4", "site")


@pytest.mark.parametrize("nad, flags, operator, warnings", [
    ("NAD+CA+KEL", ["--operator", "OWN"], "KEL", 0), ("NAD+MS+TERM", ["--operator", "OWN"], "OWN", 0),
    ("", [], "SUD", 1)])
def test_the_operator_is_the_named_one_or_the_setting_or_the_vessels(tmp_path, nad, flags, operator, warnings):
    text = "".join(coarri(9, boxes, 10, boxes, heading=f"LOC+9+NLRTM'{nad}") for boxes in ("AB", "C"))
    tables = reconcile(tmp_path, text, plans=PLANS, flags=flags)
    assert tables.rows("otts", "operator", "loaded") == [(operator, "3")]
    assert tables.err.count("[assumed-operator]") == warnings


SAME_MINUTE = [coarri(function, "ABC", 10, f"N{n}", "N1").replace("+10'", f"+{n + 7}'")
               for n, function in [(1, 9), (2, 1), (3, 9)]]


@pytest.mark.parametrize("files, boxes", [
    ([FIRST, coarri(1, "ABC", 11), coarri(9, "ABC", 12)], "ABC"),
    ([FIRST, coarri(1, "C", 11), coarri(9, "C", 16, moved="03031500")], "ABC"),
    ([FIRST, coarri(1, "C", 17), coarri(9, "C", 16, moved="03031500")], "ABC"),
    ([FIRST, coarri(3, "C", 11)], "AB"),
    ([FIRST, coarri(5, "AB", 11)], "AB"),
    ([FIRST, coarri(1, "", 11)], ""),
    ([FIRST, coarri(1, "", 11, "R10", None)], ""),
    ([FIRST, coarri(1, "C", 11, refers=None, moved="03030905")], "AB"),
    ([FIRST, coarri(1, "C", 11, heading="").replace("+45G1:102:5++2+4'\nDTM+203:202603030900:203", "'CNT+16:1")], "AB"),
    ([FIRST, coarri(2, "D", 11), coarri(1, "", 12, refers="R11")], "ABC"),
    ([FIRST, coarri(5, "AD", 11), coarri(1, "", 12, refers="R11")], ""),
    ([FIRST, coarri(4, "C", 11, moved="03050900")], "ABC"),
    ([FIRST, coarri(1, "", 11), coarri(7, "ABC", 12, refers=None)], ""),
    ([coarri(31, "ABC", 12, "R10", None), coarri(3, "A", 11)], "BC"),
    ([FIRST, coarri(9, "ABC", 11), coarri(1, "", 12)], "ABC"),
    ([FIRST, coarri(9, "D", 10, sender="OTHER"), coarri(1, "", 11)], "D"),
    ([FIRST, coarri(9, "D", 11, "R10", voyage="611E"), coarri(1, "", 12, voyage="611E")], "ABC"),
    ([MOVES + move("C", "LOAD", "03-03 09:02", "NLRTMNOR"), coarri(1, "C", 11)], ""),
    (SAME_MINUTE, "ABC"),
], ids=["sent-again", "loaded-later", "cancelled-after-that", "deleted", "replaced", "by-reference", "by-number",
        "no-reference", "bare-box", "an-addition", "a-chain", "days-later", "a-copy", "only-the-copy", "a-double",
        "another-sender", "number-reused", "of-a-sheet", "same-minute"])
def test_what_was_issued_last_stands(tmp_path, files, boxes):
    for order in (files, files[::-1]):
        tables = reconcile(tmp_path, *order)
        assert ("".join(box for box, in tables.rows("legs", "container")), tables.err) == (boxes, "")
        assert not tables.rows("exceptions", "code")


def test_corrections_give_the_terminals_last_word_in_any_order(tmp_path):
    dice = random.Random(1)
    reports = [corrections(dice, f"T{n}") for n in range(300)]
    messages = [message for its, _ in reports for message in its]
    aboard = {box: kind for _, its in reports for box, kind in its.items()}
    results = []
    for _ in range(6):
        sent = messages + dice.sample(messages, 50)
        dice.shuffle(sent)
        tables = reconcile(tmp_path, "".join(sent[::2]), "".join(sent[1::2]), plans=PLANS)
        assert sorted(box for box, in tables.rows("legs", "container")) == sorted(aboard) and tables.err == ""
        assert dict(tables.rows("otts", "equipment_type", "loaded")) == {
            kind: str(len(list(its))) for kind, its in itertools.groupby(sorted(aboard.values()))}
        results.append(tables.figures)
    assert results == results[:1] * 6


@pytest.mark.parametrize("text, code", [
    (coarri(1, "", 11, refers="R9"), "unknown-reference"), (coarri(3, "C", 11, refers="R9"), "unknown-reference"),
    (coarri(2, "D", 11, refers="R9"), "unknown-reference"), (coarri(5, "D", 11, refers="R9"), "unknown-reference"),
    (coarri(1, "", 11, sender="OTHER"), "unknown-reference"), (coarri(22, "D", 11), "unknown-function"),
    (coarri(4, "", 11), "bad-coarri")],
    ids=["cancel", "delete", "add", "replace", "sender", "function", "no-box"])
def test_what_cannot_be_applied_is_an_error_and_changes_nothing(tmp_path, text, code):
    tables = reconcile(tmp_path, FIRST, text, status=1)
    assert tables.rows("exceptions", "file", "line", "code") == [("moves1", "2", code)]
    assert len(tables.rows("legs", "container")) == 3


def test_to_cancel_a_box_that_was_never_reported_warns(tmp_path):
    assert 'warning: EQD "D"' in reconcile(tmp_path, FIRST, coarri(1, "D", 11)).err


def test_a_test_interchange_counts_for_nothing(tmp_path):
    tables = reconcile(tmp_path, coarri(1, "A", 11, unb="++++++1") + FIRST + coarri(9, "D", 12, unb="++++++1"))
    assert tables.rows("legs", "container") == [("A",), ("B",), ("C",)]
    assert tables.err.count("[test-interchange]") == 2


GROUPED = FIRST.replace("UNH", "UNG+COARRI'UNH").replace("UNZ", "UNE+1'UNZ")


@pytest.mark.parametrize("text, severity, code", [
    (FIRST.replace("UNZ+1+10'", ""), "error", "cut-short"),
    (FIRST.replace("UNZ+1+10'", "") + FIRST, "error", "cut-short"),
    (FIRST.replace("UNZ+1", "UNZ+2"), "error", "cut-short"), (GROUPED.replace("UNE+1", "UNE+3"), "error", "cut-short"),
    (FIRST.replace("UNZ+1+10", "UNZ+1+11"), "warning", "wrong-reference"),
    (FIRST.replace("UNH+1", "UNH+2"), "warning", "wrong-reference"),
    (GROUPED.replace("UNZ+1+10", "UNZ+01+0010"), "", "")],
    ids=["no-unz", "no-unz-before-unb", "count", "group-count", "unz-reference", "unt-reference", "sound"])
def test_whole_messages_count_whatever_the_trailers_say(tmp_path, text, severity, code):
    tables = reconcile(tmp_path, text, status=int(severity == "error"))
    assert len(tables.rows("legs", "container")) == 3 and len(tables.err.splitlines()) == bool(code)
    assert not code or (f" {severity}: " in tables.err and f"[{code}]" in tables.err)


def test_older_and_group_codes_name_the_same_boxes(tmp_path):
    types = {"40HIGH": "4510 45GP 4500", "20DRY": "2210 22GP 2200", "40DRY": "4310 42GP 4300 4210",
             "45HIGH": "L5GP 9510", "REEFER": "4532 45RT 45R1", "22U1": "2251 22UT", "40HC": "40HC",
             "20GP": "20GP", "40GP": "40GP", "42UT": "42UT 42U1 4251"}
    text = "".join(coarri(9, [f"B{code}"], 10, code, kind=code) for codes in types.values() for code in codes.split())
    aliases = "kind,alias,name\nequipment_type,45R1,REEFER\nequipment_type,42U1,42UT\n"
    tables = reconcile(tmp_path, text, plans=PLANS, aliases=aliases)
    assert dict(tables.rows("otts", "equipment_type", "loaded")) == {
        name: str(len(codes.split())) for name, codes in types.items()}


def with_marks(text, marks):
    return text.translate(str.maketrans(":+'", marks))


def test_each_interchange_may_have_its_own_marks(tmp_path):
    a, b, c, d = (coarri(9, box, 10, box) for box in "ABCD")
    text = f"UNA:+.? '{a}UNA>*.? ~{with_marks(b, '>*~')}{c}" + with_marks(d, "\x1f\x1d\x1c")
    tables = reconcile(tmp_path, text)
    assert ("".join(box for box, in tables.rows("legs", "container")), tables.err) == ("ABCD", "")


@pytest.mark.parametrize("own, status", [("NAD+CN+++SOCIÉTÉ", 0), ("LOC+9+NLRTM:139:6:HAVÉN", 0), ("RFF+BN:É1", 1)])
def test_a_bad_byte_refuses_a_message_only_where_it_is_used(tmp_path, own, status):
    tables = reconcile(tmp_path, coarri(9, "A", 10, own=own).encode("latin-1"), status=status)
    assert "[bad-encoding]" in tables.err and len(tables.rows("legs", "container")) == 1 - status


def test_each_of_thousands_of_corrections_for_one_container_finds_its_own_move(tmp_path):
    days = [f"{date(2026, 1, 1) - timedelta(days=2 * n):%Y%m%d}" for n in range(4000)]
    text = "".join(coarri(9, "A", 10, f"N{n}").replace("203:20260303", f"203:{day}") for n, day in enumerate(days))
    text += "".join(coarri(1, "A", 11, f"X{n}", f"N{n}") for n in range(1, 4000, 2))
    tables = reconcile(tmp_path, text, schedules=CALLS + "C,ALBA,NLRTMNOR,2026-01-01,2026-01-02,,,,,\n")
    assert [time[:10].replace("-", "") for time, in tables.rows("legs", "load_time")] == days[::2][::-1]

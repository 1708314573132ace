"""`ocean reconcile`: legs, calls, OTTs and the baseline."""
import random
from collections import Counter

import openpyxl
import pytest

from sailings import CALLS, MOVES, PINS, PLANS, STORY, move, reconcile, rows, simulated
from support import EXAMPLES, crossdock

OCEAN = EXAMPLES / "ocean"
STORY_FLAGS = "--schedules ../story/schedules.csv --plans ../story/plans.csv --sites ../story/sites.csv"
MATCH = "origin_call", "origin_rule", "destination_call", "destination_rule"
FIGURES = "ott_id", "equipment_type", "loaded", "discharged"


@pytest.mark.parametrize("folder, words", [
    ("deltas", "deltas.csv --schedules schedules.csv --plans plans.csv --as-of 2019-01-15"),
    ("story", f"moves.csv {STORY_FLAGS} --as-of 2026-04-15"),
    ("coarri", f"../story/moves.csv discharge.edi {STORY_FLAGS} --as-of 2026-05-10")])
def test_the_examples(tmp_path, folder, words):
    crossdock("ocean", "reconcile", *words.split(), "--out", tmp_path, cwd=OCEAN / folder)
    expected = {path.name: path.read_text() for path in (OCEAN / folder / "expected").iterdir()}
    assert expected and expected == {name: (tmp_path / name).read_text() for name in expected}


def call(name, site, day, voyage="1E", actual=None, omitted="N"):
    stay = [f"2026-{day} 06:00", f"2026-{day} 18:00"]
    actuals = [f"2026-{actual} 06:00", f"2026-{actual} 18:00"] if actual else ["", ""]
    return ",".join([name, "ALBA", site, *stay, *actuals, voyage, voyage, omitted]) + "\n"


@pytest.mark.parametrize(
    "calls, voyage, expected",
    [([call("A", "XXAAAT2", "03-10"), call("B", "XXAAAT1", "03-11")], "", ("B", "site")),
     ([call("A", "XXAAAT2", "03-10", actual="03-10"),
       call("B", "XXAAAT1", "03-16", actual="03-16")], "", ("A", "pool")),
     ([call("A", "XXAAAT1", "03-10", omitted="Y"),
       call("B", "XXAAAT2", "03-15")], "", ("B", "pool")),
     ([call("A", "XXAAAT1", "03-12", omitted="Y"),
       call("B", "XXAAAT2", "03-10", omitted="Y")], "", ("A", "omitted-site")),
     ([call("A", "XXAAAT1", "03-08", "1E"), call("B", "XXAAAT1", "03-15", "2E")], " 02 e", ("B", "site")),
     ([call("A", "XXAAAT1", "03-01", "1E", actual="03-10"),
       call("B", "XXAAAT1", "03-09", "2E", "03-19")], "2E", ("A", "site")),
     ([call("A", "XXAAAT1", "03-25")], "1E", ("A", "site")), ([call("A", "XXAAAT1", "03-25")], "", ("", "")),
     ([call("B", "XXAAAT1", "03-10"), call("A", "XXAAAT1", "03-10")], "", ("A", "site"))])
def test_which_call_a_load_gets(tmp_path, calls, voyage, expected):
    tables = reconcile(tmp_path, MOVES + move("B1", "LOAD", "03-10 12:00", "XXAAAT1", voyage),
                       schedules=CALLS + "".join(calls))
    assert tables.rows("legs", *MATCH[:2]) == [expected]


def test_a_late_vessel_is_matched_by_the_delay_of_its_other_stops(tmp_path):
    ports = [("XXAAAT1", 1), ("XXBBBT1", 4), ("XXCCCT1", 7), ("XXDDDT1", 10), ("XXCCCT1", 13), ("XXEEET1", 16)]
    calls = CALLS + "".join(call(f"C{day}", site, f"03-{day:02}") for site, day in ports)
    moves = MOVES + "".join(move(f"B{day:02}", "LOAD", f"03-{day + 6:02} 12:00", site) for site, day in ports)
    assert reconcile(tmp_path, moves, schedules=calls).rows("legs", "origin_call") == [(f"C{day}",) for _, day in ports]


@pytest.mark.parametrize("times", [
    ("03-10 07:00", "03-10", "03-11 09:00", "03-11"), ("03-10", "03-10 09:00", "03-11", "03-11 15:00"),
    ("03-10 07:00", "03-10 09:00", "03-10", "03-10"), ("03-10", "03-10", "03-11", "03-11")])
def test_a_date_alone_falls_where_it_fits_in_its_day(tmp_path, times):
    steps = ("GATE-IN", "XXAAAT1"), ("LOAD", "XXAAAT1"), ("DISCHARGE", "XXBBBT1"), ("GATE-OUT", "XXBBBT1")
    moves = MOVES + "".join(move("B1", what, time, site) for (what, site), time in zip(steps, times))
    tables = reconcile(tmp_path, moves, schedules=CALLS + call("A", "XXAAAT1", "03-10") + call("B", "XXBBBT1", "03-11"))
    assert tables.rows("legs", *MATCH[::2]) == [("A", "B")] and not tables.rows("exceptions", "code")


def test_lines_fill_in_order_and_the_surplus_shows_on_the_first(tmp_path):
    plans = PLANS + "".join(f"{ott},KEL,ALBA,NLRTMNOR,{site},2026-03-03,40HIGH,{suggested},{approved}\n"
                            for ott, site, suggested, approved in [("A", "CNSHAWST", 9, 1), ("B", "CNSHAEST", 9, 7),
                                                                   ("C", "CNSHAEST", 2, ""), ("B", "CNSHAEST", 9, 1)])
    moves = MOVES + "".join(
        move(f"B{n}", "LOAD", f"03-03 09:0{n}", "NLRTMNOR") + move(f"B{n}", "DISCHARGE", "04-02 09:00", "CNSHAEST")
        for n in range(5))
    assert reconcile(tmp_path, moves, plans=plans).rows("legs", "ott_id") == [(ott,) for ott in "BCCAB"]


def test_a_pin_overrides_the_rules_until_it_is_taken_out(tmp_path):
    pins = "container,load_time,end,pinned_call\nKELU 100020-3,2026-02-28,origin,A1\n" \
           "KELU1000013,2026-03-03,destination,A4\n" \
           "KELU1000029,2026-03-03,origin,NONE\nKELU1000034,2026-03-03,origin,A2\nKELU1000034,2026-03-03,origin,\n"
    tables = reconcile(tmp_path, STORY / "moves.csv", pins=pins)
    legs = {box[-3:]: match for box, *match in tables.rows("legs", "container", *MATCH, "ott_id")}
    assert legs["203"] == ["A1", "pinned", "A4", "site", "OTT-2"
                           ] and legs["013"] == ["A1", "site", "A4", "pinned", "OTT-2"]
    assert legs["034"][:2] == ["A1", "pool"] and ("KELU1000029", "bad-pin") in tables.rows(
        "exceptions", "container", "code")


@pytest.mark.parametrize("port", ["", "NLRTM"], ids=["between ports", "within one"])
def test_a_pin_changes_only_its_own_leg_of_two_in_a_day(tmp_path, port):
    calls = CALLS + "".join(f"{name},ALBA,{port}{site},2026-03-03 {hour}:00,2026-03-03 {hour}:50,,,,,\n"
                            for name, site, hour in [("C1", "AAAAA", "08"), ("C2", "BBBBB", "12"),
                                                     ("C3", "CCCCC", "16"), ("C4", "DDDDD", "20")])
    moves = MOVES + "".join(move("B1", what, f"03-03 {time}", port + site) for what, time, site in [
        ("LOAD", "08:10", "AAAAA"), ("DISCHARGE", "12:10", "BBBBB"), ("LOAD", "12:40", "BBBBB"),
        ("LOAD", "12:50", "BBBBB"), ("DISCHARGE", "16:10", "CCCCC")])

    def ends(pins):
        tables = reconcile(tmp_path, moves, schedules=calls, pins=PINS + pins)
        destinations = [call for call, in tables.rows("legs", "destination_call")]
        return destinations, tables.rows("exceptions", "code"), tables.err
    assert ends("B1,2026-03-03T08:10Z,destination,C4\n") == (["C4", "C3"], [], "")
    assert ends("B1,2026-03-03T12:45Z,destination,C4\n") == (["C2", "C4"], [], "")
    for call in ("C1", "C2"):
        assert ends(f"B1,2026-03-03T12:40Z,destination,{call}\n") == (["C2", "C3"], [("bad-pin",)], "")
    assert "B1 has no leg that was loaded then" in ends("B1,2026-03-09,destination,C4\n")[2]


def test_a_row_issued_after_a_cancellation_stands(tmp_path):
    def loaded(*issued):
        head = MOVES.replace("cancelled", "cancelled,changed_at")
        return len(reconcile(tmp_path, head + "".join(
            move("B1", "LOAD", "03-03 09:00", "NLRTMNOR", cancelled=f"{cancelled},{time}")
            for cancelled, time in issued)).rows("legs", "container"))
    assert loaded(("Y", "2026-03-04"), ("N", "2026-03-05")) == 1
    assert loaded(("Y", "2026-03-04"), ("N", "2026-03-03")) == loaded(("Y", ""), ("N", "2026-03-05")) == 0


def test_settings_aliases_and_the_as_of_time(tmp_path):
    def total(moves=STORY / "moves.csv", **options):
        return sum(int(loaded) for loaded, in reconcile(tmp_path, moves, **options).rows("otts", "loaded"))
    assert [total(flags=["--cargo", cargo]) for cargo in ("empty", "full", "all")] == [15, 1, 16]
    assert [total(as_of=time) for time in ("2026-03-02", "2026-03-03T08:06Z", "2026-03-03")] == [0, 2, 10]
    renamed = (STORY / "moves.csv").read_text().replace("ALBA", "9300001").replace("40HIGH",
                                                                                   "40hc").replace("NLRTMNOR", "RTM")
    aliases = "kind,alias,name\nvessel,9300001,Alba\nequipment_type,40HC,45G1\nsite,rtm,NLRTMNOR\n"
    assert reconcile(tmp_path, renamed, aliases=aliases).figures == reconcile(tmp_path, STORY / "moves.csv").figures


def test_old_legs_leave_the_baseline_and_no_total(tmp_path):
    young, old = (reconcile(tmp_path, STORY / "moves.csv", as_of=day) for day in ("2026-09-03", "2026-09-09"))
    assert young["otts"] == old["otts"] and young["legs"] == old["legs"]
    assert ("03-03-2026", ) in young.rows("baseline", "LoadDate") and set(old.rows("baseline",
                                                                                   "LoadDate")) == {("12-04-2026", )}


def test_deltas_replace_each_other_and_the_rest_of_a_load_delta_is_afloat(tmp_path):
    deltas = (OCEAN / "deltas/deltas.csv").read_text()
    head, _, discharge = deltas.splitlines(keepends=True)
    tables = reconcile(tmp_path, deltas, head + discharge.replace("MSK,20", "MSK,12"), inputs=OCEAN / "deltas",
                       sites="site\nX\n", as_of="2019-01-15", flags=["--date-order", "mdy"])
    assert tables.rows("otts", *FIGURES) == [("OTT-1", "45HIGH", "20", "12")]
    assert Counter(tables.rows("legs", "container", "destination_call")) == {("", "C2"): 12, ("", ""): 8}


def test_the_baseline_read_back_as_deltas_gives_the_same_lines(tmp_path):
    first = reconcile(tmp_path, STORY / "moves.csv")
    assert reconcile(tmp_path, first["baseline"])["otts"] == first["otts"]


def test_a_workbook_has_the_same_cells_and_no_cell_is_a_formula(tmp_path):
    plans = (STORY / "plans.csv").read_text().replace("OTT-2", '"=1+1,""x"""')
    tables = reconcile(tmp_path, STORY / "moves.csv", plans=plans)
    assert tables.rows("otts", "ott_id")[0] == ("'=1+1,\"x\"",) and "\"'=1+1" in tables["legs"]
    reconcile(tmp_path, STORY / "moves.csv", plans=plans, flags=["--xlsx"])
    book = openpyxl.load_workbook(tmp_path / "result/ocean.xlsx")
    assert book.sheetnames == ["otts", "legs", "baseline", "exceptions"]
    assert (book["otts"]["A2"].data_type, book["otts"]["K2"].value) == ("s", 3)
    for sheet in book:
        assert [["" if cell is None else str(cell) for cell in row] for row in sheet.values][1:] == \
               [[cell.lstrip("'") for cell in row.values()] for row in rows(tables[sheet.title])]


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_shuffling_repeating_or_splitting_changes_nothing_and_each_leg_counts_once(tmp_path, seed):
    options = {"inputs": tmp_path / "in", "as_of": simulated(tmp_path / "in", seed), "flags": ["--baseline-months", 99]}
    head, *moves = (tmp_path / "in/moves.csv").read_text().splitlines(keepends=True)
    dice, plain = random.Random(seed), reconcile(tmp_path, tmp_path / "in/moves.csv", **options)
    moves += dice.sample(moves, 500)
    dice.shuffle(moves)
    assert reconcile(tmp_path, *(head + "".join(moves[n::4]) for n in range(4)), **options).figures == plain.figures

    legs = [(ott, bool(destination)) for ott, origin, destination in plain.rows("legs", "ott_id", *MATCH[::2])
            if origin]
    loaded, discharged = Counter(), Counter()
    for ott, _, its_loaded, its_discharged in plain.rows("otts", *FIGURES):
        loaded[ott] += int(its_loaded)
        discharged[ott] += int(its_discharged)
    assert +loaded == Counter(ott for ott, _ in legs) and +discharged == Counter(ott for ott, done in legs if done)
    units = Counter(status[-1] for status, count in plain.rows("baseline", "OTT_Status", "UnitCount")
                    for _ in range(int(count)))
    assert (units["t"], units["e"]) == (len(legs), discharged.total()) and len(legs) > 1300
    assert len(set(plain.rows("legs", "container", "load_time"))) == len(rows(plain["legs"]))

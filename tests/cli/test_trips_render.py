"""`trips render`, and the rules that it shares with the hub."""
import csv
import datetime
import io
import json
import re

import openpyxl
import pytest

from support import crossdock
from tripping import CUSTOMERS, HEADER, TRIPS, contents, deletion, parse, row, sheet

SAMPLE = (TRIPS / "trips-1.csv").read_text()
EARLY = "2099-01-12 06:00"
FIRST_FILE = (TRIPS / "expected/CTMS_EXELBAWT_TRIP_DTL_00000001.txt").read_text()


@pytest.fixture
def render(tmp_path):
    def call(text, *flags, status=0, customers=CUSTOMERS):
        (tmp_path / "customers.csv").write_text(customers)
        result = crossdock("trips", "render", "-", "--customers", "customers.csv", "--depot", "d", *flags,
                           stdin=text.encode(), cwd=tmp_path, status=status)
        found = re.findall(r"^-:(?:(\d+):)? error: (\w*).* \[(.+)\]$", result.err, re.MULTILINE)
        result.errors = [(int(line or 0), field, code) for line, field, code in found]
        return result
    return call


def render_sample(data, *flags):
    return crossdock("trips", "render", "-", "-c", TRIPS / "crossdock.yaml", *flags, stdin=data).out


def workbook():
    book, out = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["Trips for Tuesday"])
    for n, cells in enumerate(csv.reader(SAMPLE.splitlines())):
        if n > 0:
            cells[0], cells[3], cells[4] = int(cells[0]), datetime.datetime.fromisoformat(cells[3]), int(cells[4])
        book.active.append(cells)
    book.save(out)
    return out.getvalue()


@pytest.mark.parametrize("resave, flags", [
    (lambda: SAMPLE.encode(), []),
    (lambda: SAMPLE.replace(",", ";").replace("\n", "\r\n").encode("utf-8-sig") + b"\x1a", []),
    (lambda: SAMPLE.replace(",", "\t").encode("utf-16"), ["--encoding", "UTF-16"]),
    (lambda: SAMPLE.replace("trip_id", "Trip ID").replace("BRAMBLE", " bramble ").encode(), []),
    (lambda: "".join(",".join(["x", *line.split(",")[::-1]]) + "\n\n" for line in SAMPLE.splitlines()).encode(), []),
    (lambda: re.sub(r",2027-01-(\d\d)", r",\1/01/2027", SAMPLE).encode(), ["--date-order", "dmy"]),
    (workbook, []),
])
def test_the_sample_gives_its_file_however_it_is_saved(resave, flags):
    assert render_sample(resave(), *flags) == FIRST_FILE


def test_empty_and_deleted_trips_get_the_present_time(render):
    text = sheet(row("T1"), deletion("T2"), "S,T3,X,,,,,,Y\n", row("T4", 1, customer="NONE"), row("T5", depot="X"))
    assert parse(render(text, "--now", "2027-01-12T09:30").out) == [(t, "202701120930", []) for t in ("T1", "T2", "T4")]
    assert contents(render("schedule,trip_id,deleted\nS,T1,y\n").out) == [("T1",)]


def test_orders_sort_by_stop_and_then_bytewise(render):
    text = sheet(row("T", "a", 10), row("T", "b", "02"), row("T", "B", 2), row("T", 9, 2, "FAR"), row("T", 10, 2))
    assert parse(render(text).out)[0][2] == [("AAAR10", "001"), ("AAARB", "002"), ("AAARb", "003"), ("AAARa", "004")]
    assert [drop for _, drop in parse(render(text, "--drop-sequence", "stop").out)[0][2]] == ["002"] * 3 + ["010"]
    assert render(text, "--line-end", "crlf").out.count("\r\n") == 5


@pytest.mark.parametrize("depart, written", [
    ("2027-07-01T23:30Z", "202707020030"), ("2027-01-01T09:00:59+02:00", "202701010700"),
    ("2027-03-28 01:30", "202703280130"), ("25/03/2027 2:05 PM", "202703251405")])
def test_a_departure_is_local_time(render, depart, written):
    assert parse(render(sheet(row("T", 1, depart=depart)), "--zone", "Europe/London").out)[0][1] == written


@pytest.mark.parametrize("bad, field, code", [
    (row("BAD", 3, stop="x"), "stop", "not-a-number"),
    (row("BAD", 3, stop=""), "stop", "required"),
    (row("BAD", 3, customer=""), "customer", "required"),
    (row("BAD", 3, depot=""), "owning_depot", "required"),
    (row("BAD", 3, depot="X"), "owning_depot", "rows-differ"),
    (row("BAD", 3, depart="2099-01-12 14:31"), "depart", "rows-differ"),
    (row("BAD", 3, depart="2099-01-12"), "depart", "no-time"),
    (row("BAD", 3, depart="03/04/2099 10:00"), "depart", "ambiguous-date"),
    (deletion("BAD"), "deleted", "rows-differ"),
    (row("BAD", 1, stop=2), "oms_ref", "order-twice"),
    (row("BAD", 3, ref="a,b,c"), "", "too-many-fields"),
    (row("BAD", 3, ref='"open'), "The", "bad-quote"),
    (row("BAD", 3, ref="4.17E+13"), "external_ref", "exponent"),
    (row("BAD", "1.2E+11", ref="R"), "oms_ref", "exponent"),
    (row("BAD", 3, ref=""), "external_ref", "blank-reference"),
    (row("BAD", 3, ref="Größe"), "external_ref", "not-ascii"),
])
def test_a_bad_row_refuses_only_its_trip(render, bad, field, code):
    result = render(sheet(row("BAD", 1), row("GOOD", 2), bad), status=1)
    assert contents(result.out) == [("GOOD", "AAAR2")]
    assert [(line, its_code) for line, _, its_code in result.errors] == [(4, code)]
    assert code in ("too-many-fields", "bad-quote") or result.errors[0][1] == field
    assert code != "ambiguous-date" or "date_order" in result.err


@pytest.mark.parametrize("first, second", [
    (("A", "12345678901234567-1"), ("A", "12345678901234567-2")),
    (("A", "1234567890123456"), ("A", "1234567890123456 X")),
    (("B", "B1"), ("C", "1"))])
def test_references_that_would_become_one_order_number_fail_their_trip(render, first, second):
    text = sheet(row("T", 1, 1, *first), row("T", 2, 1, *second))
    result = render(text, status=1, customers=CUSTOMERS + "C,BBB,D\n")
    assert (result.out, result.errors) == ("", [(3, "external_ref", "same-order-number")])


def test_of_two_trips_with_one_order_number_the_later_fails_unless_one_has_left(render):
    text = sheet(row("LATE", 1, ref="12345678901234567-1"), row("EARLY", 2, ref="12345678901234567-2", depart=EARLY))
    result = render(text, "--now", "2099-01-12T09:59", status=1)
    assert (contents(result.out)[0][0], result.errors) == ("EARLY", [(2, "external_ref", "same-order-number")])
    assert len(contents(render(text, "--now", "2099-01-12T10:00").out)) == 2
    assert len(contents(render(text, "--now", "2099-01-12T07:00", "--left-after", "1h").out)) == 2


def test_of_trips_with_one_id_only_the_next_to_depart_is_given(render):
    text = sheet(row("V", 2, schedule="TUE"), row("V", 1, schedule="MON", depart=EARLY), deletion("V", "SUN"))
    result = render(text, status=1)
    assert (contents(result.out), result.errors) == ([("V", "AAAR1")], [(2, "trip_id", "same-trip-id")])
    result = render(text, "--now", "2099-01-12T10:00")
    assert contents(result.out) == [("V", "AAAR2")] and result.err.count("[trip-id-passed-on]") == 2


def test_what_is_not_eligible_or_only_repeated_fails_nothing(render):
    result = render(sheet(row("T", 1, ref="X"), row("T", 2, ref="X"), row("T", 1, ref="X"), row("T", 3, 1, "NONE", ""),
                          row("T", 4, 1, "WHO", "é")))
    assert contents(result.out) == [("T", "AAAX", "AAAX")]
    assert re.fullmatch(r'-:6: warning: customer "WHO".*\[unknown-customer\]\n', result.err)


def test_a_reference_that_was_exported_as_a_number_warns(render):
    result = render(sheet(row("T", 1, stop="1.0", ref="918.0"), row("T", 2, ref="918.01"), row("T", 3, ref="V1.0")))
    assert contents(result.out) == [("T", "AAA918.0", "AAA918.01", "AAAV1.0")]
    assert re.fullmatch(r'-:2: warning: external_ref "918.0".*\[added-point\]\n', result.err)


def test_customers_who_are_all_located_elsewhere_warn(render):
    text = sheet(row("T", 1, customer="FAR"), row("T", 2), row("U", 3, depot="X"))
    assert render(text).err == ""
    result = render(text, customers=CUSTOMERS.replace(",D", ",Depot D"))
    assert contents(result.out) == [("T",)]
    assert re.fullmatch(r"-:2: warning: No customer is located at D.*\[no-customer-here\]\n", result.err)


def test_codes_match_however_their_letters_are_composed(render):
    text = sheet(row("T", 1, customer="cafe\u0301"), row("T", 2, depot="\uff24"))
    assert contents(render(text, customers=CUSTOMERS + "CAF\u00c9,C,D\n").out) == [("T", "CR1", "AAAR2")]


def test_an_id_that_is_not_ascii_is_named_with_its_line(render):
    assert render(sheet(row("T", 1), row("É", 2)), status=1).errors == [(3, "trip_id", "not-ascii")]


def test_a_drop_sequence_past_999_fails(render):
    rows = [row("T", n) for n in range(1000)]
    assert len(parse(render(sheet(*rows[1:])).out)[0][2]) == 999
    assert render(sheet(*rows), status=1).errors[0][2] == "too-many-drops"
    assert render(sheet(row("T", 1, 1000)), "--drop-sequence", "stop", status=1).errors[0][2] == "too-many-drops"


def test_an_order_named_again_moves_within_its_schedule(render):
    result = render(sheet(row("T1", 1), row("T1", 2), row("T2", 1), row("T3", 2, schedule="OTHER")))
    assert contents(result.out) == [("T1", "AAAR2"), ("T2", "AAAR1"), ("T3", "AAAR2")]
    assert "[order-on-two-trips]" in result.err


@pytest.mark.parametrize("text, code", [
    (HEADER.replace("external_ref", "ext") + row("T", 1), "missing-column"),
    ("schedule,trip_id,owning_depot,depart\nS,T,D,2099-01-12 14:30\n", "missing-column"),
    (HEADER.replace("trip_id", "trip") + row("T", 1), "missing-column"), ("", "no-records")])
def test_a_sheet_that_lacks_a_column_empties_no_trip(render, text, code):
    result = render(text, status=1)
    assert result.out == "" and {its_code for _, _, its_code in result.errors} == {code}


def test_other_layouts_replace_the_file_and_the_headers(render, tmp_path):
    (tmp_path / "out.yaml").write_text("""
date_order: dmy
common: [{name: Type, width: 1}]
records:
  H: [{name: TripId, width: 4}, {name: Filler, width: 1}, {name: Depart, width: 16, type: date}]
  D: [{name: DropSequence, width: 2}, {name: Unit, width: 3, default: PAL}, {name: OrderNumber, width: 6}]
""")
    theirs = crossdock("layout", "show", "trip-sheet").out.replace("column: oms_ref", "column: Order No")
    (tmp_path / "in.yaml").write_text(theirs)
    text = sheet(row("T", 12345)).replace("oms_ref", "Order No")
    result = render(text, "--layout", "out.yaml", "--sheet-layout", "in.yaml")
    assert result.out == "HT    12/01/2099 14:30\nD01PALAAAR12\n"


def test_a_sheet_layout_may_not_bring_words_for_deleted_that_would_be_ignored(render, tmp_path):
    (tmp_path / "in.yaml").write_text(crossdock("layout", "show", "trip-sheet").out.replace("[Y, N,", "[DEL, N,"))
    assert "field deleted" in render(sheet(row("T", 1)), "--sheet-layout", "in.yaml", status=2).err


def test_the_file_reads_back_by_its_layout():
    lines = crossdock("convert", "-", "--layout", "trips", "--to", "jsonl", stdin=FIRST_FILE.encode()).out.splitlines()
    assert json.loads(lines[2]) == {"Type": "O001", "Owner": "KF", "OrderNumber": "KF000918", "DropSequence": "002"}


@pytest.mark.parametrize("flags, customers, says", [
    (["--zone", "Europe/Londn"], CUSTOMERS, "no time zone"), (["--now", "2027-01-12"], CUSTOMERS, "--now"),
    (["--layout", "air"], CUSTOMERS, "two types"), (["--sheet-layout", "trip-customers"], CUSTOMERS, "field schedule"),
    ([], CUSTOMERS + "C,LONG,D\n", "customers.csv:6"), ([], CUSTOMERS + "a,AAB,D\n", "customer-twice")])
def test_a_wrong_setting_is_named(render, flags, customers, says):
    assert says in render(sheet(row("T", 1)), *flags, customers=customers, status=2).err

"""xlsx files: those of openpyxl, and parts of them as other programs write them."""
import csv
import datetime
import io
import zipfile

import pytest
from openpyxl.utils.datetime import CALENDAR_MAC_1904

from reading import BY_HOUSES, HOUSES, MANIFEST, SAMPLE, convert, errors, records, saved, workbook

ROWS = list(csv.reader(io.StringIO(MANIFEST), delimiter="|"))
KEY = ["ACME", "020", "12345675", "H1"]
SHEET = "xl/worksheets/sheet1.xml"


def with_part(name, content):
    """The sample as a workbook, with one part replaced, or left out if `content` is None."""
    old, out = zipfile.ZipFile(io.BytesIO(saved(workbook(ROWS)))), io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as new:
        for part, text in ({part: old.read(part) for part in old.namelist()} | {name: content}).items():
            if text is not None:
                new.writestr(part, text)
    return out.getvalue()


def with_rows(xml, prolog=""):
    return with_part(SHEET, f'{prolog}<x:worksheet xmlns:x="x"><x:sheetData>{xml}</x:sheetData></x:worksheet>')


def test_a_number_is_in_no_doubt_beside_decimal_commas():
    weights = [1.125, 42.5, "1,5"]
    read = records(saved(workbook([["GDS", *KEY, 1, weight] for weight in weights])), "--decimal", "comma")
    assert [record["Weight"] for record in read] == ["1.125", "42.5", "1.5"]
    assert errors(saved(workbook([["GDS", *KEY, 1, "1.125"]])), "--decimal", "comma") == [(1, "ambiguous-number")]


def test_a_record_a_row_below_titles_and_beside_notes():
    assert records(saved(workbook([["Notes"]], [["Manifest"], [], *ROWS]))) == SAMPLE


def test_records_need_not_start_in_the_first_column():
    assert records(saved(workbook([["", "", *row] for row in ROWS]))) == SAMPLE


def test_a_house_a_row_with_a_note_in_the_margin():
    header, *rows = csv.reader(io.StringIO(HOUSES))
    book = workbook([header, rows[0] + ["", "call first"], *rows[1:]])
    assert records(saved(book), *BY_HOUSES) == records(HOUSES, *BY_HOUSES)


def test_numbers_are_what_the_sheet_shows():
    book = workbook([["GDS", "ACME", 20, 12345675, "H1", 3.0, 0.1 + 0.2, 1e-7]])
    assert errors(saved(book)) == [(1, "too-few-digits")]
    book.active["C1"].number_format = "000"
    (gds,) = records(saved(book))
    assert [gds[name] for name in ("AirlinePrefix", "Pieces", "Weight", "Value")] == ["020", "3", "0.3", "0.0000001"]


@pytest.mark.parametrize("from_1904", [False, True])
def test_date_cells(from_1904):
    book = workbook([ROWS[0][:9] + [datetime.datetime(2026, 3, 4, 14, 35), datetime.date(2026, 3, 5)] + ROWS[0][11:]])
    if from_1904:
        book.epoch = CALENDAR_MAC_1904
    (man,) = records(saved(book))
    assert (man["AirportArrivalDate"], man["AirportPTPDestinationDate"]) == ("2026-03-04T14:35", "2026-03-05")


def test_a_line_is_a_row_and_a_formula_without_a_result_is_no_blank():
    rows = [["GDS", *KEY, 1, 2, "", "", "two\nlines"], [], ["GDS", *KEY, 1, 2, "=1+1"]]
    assert errors(saved(workbook(rows))) == [(3, "spreadsheet-error")]


def test_inline_and_rich_text_in_cells_without_references():
    cells = "".join(f'<x:c t="inlineStr"><x:is><x:t>{text}</x:t></x:is></x:c>' for text in ["GDS", *KEY])
    cells += "<x:c><x:f>1+1</x:f><x:v>2</x:v></x:c><x:c><x:v>1.5</x:v></x:c><x:c/><x:c/>"
    cells += ('<x:c t="inlineStr"><x:is><x:r><x:t>Nuts &amp;_x000D_\n</x:t></x:r><x:r><x:t>bolts</x:t></x:r>'
              "<x:rPh><x:t>reading aid</x:t></x:rPh></x:is></x:c>")
    (gds,) = records(with_rows(f"<x:row>{cells}</x:row>"))
    assert (gds["Pieces"], gds["Weight"], gds["FullDescription"]) == ("2", "1.5", "Nuts & bolts")


def test_records_on_a_second_sheet_are_read_unless_it_is_hidden():
    book = workbook(ROWS, ROWS)
    assert records(saved(book)) == SAMPLE * 2
    book.worksheets[1].sheet_state = "hidden"
    assert records(saved(book)) == SAMPLE


HEADER, *HOUSE_ROWS = csv.reader(io.StringIO(HOUSES))
BY_TRIPS = ("--layout", "trip-sheet")
TRIP = [["schedule", "trip_id", "depart", "stop", "oms_ref"], *(["S", "T", "2027-01-12", n, 5000 + n] for n in (1, 2))]


@pytest.mark.parametrize("second, expected, lack", [
    ([[name.replace("Pieces", "Colli") for name in HEADER], HOUSE_ROWS[2]], (1, "missing-column"), "Pieces"),
    ([["Continued"], HOUSE_ROWS[2]], (2, "no-header"), "header"),
    ([["", "", *HOUSE_ROWS[2]]], (1, "no-header"), "header"),
    ([[f"Spalte {n}" for n in range(30)], HOUSE_ROWS[2]], (2, "no-header"), "header"),
], ids=["renamed column", "no header", "indented", "other names"])
def test_a_sheet_that_nearly_fits_is_an_error(second, expected, lack):
    for sheets in ([HEADER, *HOUSE_ROWS[:2]], second), (second, [HEADER, *HOUSE_ROWS[:2]]):
        book = workbook(*sheets)
        book.worksheets[sheets.index(second)].title = "Tue"
        assert errors(saved(book), *BY_HOUSES) == [expected]
    result = convert(saved(book), *BY_HOUSES, status=1)
    assert result.out == "" and 'sheet "Tue"' in result.err and lack in result.err


def test_covers_lists_and_templates_are_passed_over():
    cover = [["Schedule", 270112], ["Made in", "Mainz", "on", "2026-03-12"], ["Call us"]]
    codes = [["Code", "Name", "Currency"], ["FRA", "Frankfurt", "EUR"], ["JFK", "New York", "USD"]]
    book = workbook(cover, [HEADER], [HEADER, *HOUSE_ROWS], codes, [HEADER[1:]])
    assert records(saved(book), *BY_HOUSES) == records(HOUSES, *BY_HOUSES)
    assert len(records(saved(workbook(cover, TRIP, codes)), *BY_TRIPS)) == 2
    assert errors(saved(workbook([HEADER], [HEADER])), *BY_HOUSES) == [(0, "no-records")]


def test_where_no_sheet_fits_the_closest_is_named():
    book = workbook([["Notes"]], [HEADER[1:], HOUSE_ROWS[0][1:]])
    assert 'It is on the sheet "Sheet1". [missing-column]' in convert(saved(book), *BY_HOUSES, status=1).err


def test_each_row_of_a_merge_has_its_value():
    book = workbook([["Houses"], [], HEADER, *HOUSE_ROWS], merged="A1:H2 A4:A6 D4:D5 E5:F6 M5:M6")
    book.active["D4"], book.active["M5"] = "MUC", "L"
    assert [(one["AWBSerialNumber"], one["AirportOrigin"], one["AirportArrival"], one["AirportPTPDestination"],
             one["WeightCode"]) for one in records(saved(book), *BY_HOUSES) if one["RecordType"] == "MAN"] == [
        ("41736520", "MUC", "JFK", "", "K"), ("41736520", "MUC", "JFK", "", "L"), ("41736520", "FRA", "JFK", "", "L")]


def test_a_merge_hides_what_its_other_cells_hold():
    rows = "".join("<row>" + "".join(f'<c t="str"><v>{cell}</v></c>' for cell in row) + "</row>" for row in TRIP)
    merges = '<mergeCell ref="D2:D3"/><mergeCell ref="E3:E1"/><mergeCell/><mergeCell ref="E2"/>'
    book = with_part(SHEET, f"<worksheet><sheetData>{rows}</sheetData><mergeCells>{merges}</mergeCells></worksheet>")
    assert [(one["stop"], one["oms_ref"]) for one in records(book, *BY_TRIPS)] == [("1", "5001"), ("1", "5002")]


@pytest.mark.parametrize("rows, merged", [
    ([["schedule", "trip_id", "Size"], ["", "", "Length", "Width"]], "A1:A2 B1:B2 C1:D1"),
    ([["schedule", "Trip"], ["", "trip_id", "Length"]], "A1:A2 B1:C1"),
], ids=["names above", "names below"])
def test_a_header_may_be_two_rows_high(rows, merged):
    book = workbook([*rows, ["S", "T", 1, 2]], merged=merged)
    assert [(one["schedule"], one["trip_id"]) for one in records(saved(book), *BY_TRIPS)] == [("S", "T")]


def test_a_record_that_is_two_rows_high_is_one_record():
    book = workbook([["GDS", *KEY, 1, 2]], merged=" ".join(f"{column}1:{column}2" for column in "ABCDEFG"))
    assert [record["Weight"] for record in records(saved(book))] == ["2"]


@pytest.mark.parametrize("rows, merged, flags", [
    ([HEADER, *HOUSE_ROWS], "K2:K3", BY_HOUSES),
    ([HEADER, *HOUSE_ROWS], "L2:L3", BY_HOUSES),
    ([["Title"], *(["", "GDS", *KEY[:3], house, 1, 2] for house in ("H1", "H2", "H3"))], "H2:H3", ()),
    ([["load_id", "driver", "job_id", "type", "quantity"], *[["L", "d", "J", "D", 5]] * 3], "E2:E3",
     ("--layout", "loads")),
], ids=["pieces", "weight", "records", "quantity"])
def test_an_amount_merged_over_several_records_is_an_error_in_each(rows, merged, flags):
    assert errors(saved(workbook(rows, merged=merged)), *flags) == [(2, "merged-amount"), (3, "merged-amount")]


def test_one_house_on_two_rows_may_merge_its_weight():
    book = workbook([HEADER, HOUSE_ROWS[0], HOUSE_ROWS[0]], merged="B2:B3 K2:K3 L2:L3")
    assert {one["Weight"] for one in records(saved(book), *BY_HOUSES) if "Weight" in one} == {"42.45"}


def test_a_layout_says_what_is_an_amount(tmp_path):
    (tmp_path / "own.yaml").write_text("columns: [id, {name: price, type: number, amount: false},"
                                       " {name: load, amount: true}]")
    rows, layout = [["id", "price", "load"], ["a", 1, "2 t"], ["b", 3, "4 t"]], ("--layout", tmp_path / "own.yaml")
    assert [one["price"] for one in records(saved(workbook(rows, merged="B2:B3")), *layout)] == ["1", "1"]
    assert errors(saved(workbook(rows, merged="C2:C3")), *layout) == [(2, "merged-amount"), (3, "merged-amount")]


DAMAGE = {
    "cut short": (lambda: saved(workbook(ROWS))[:3000], "bad-workbook"),
    "xls": (lambda: b"\xd0\xcf\x11\xe0" + bytes(100), "bad-workbook"),
    "another zip": (lambda: with_part("xl/workbook.xml", None), "bad-workbook"),
    "rows out of order": (lambda: with_rows('<x:row r="2"/><x:row r="1"/>'), "bad-workbook"),
    "lost string": (lambda: with_rows('<x:row><x:c t="s"><x:v>99999</x:v></x:c></x:row>'), "bad-workbook"),
    "malformed": (lambda: with_rows("<x:row>"), "bad-xml"),
    "dtd": (lambda: with_rows("", '<!DOCTYPE a [<!ENTITY b "c">]>'), "bad-xml"),
    "deep": (lambda: with_rows("<a>" * 70 + "</a>" * 70), "bad-xml"),
    "empty": (lambda: with_rows(""), "no-records"),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_workbook_is_refused(damage):
    make, code = DAMAGE[damage]
    assert errors(make()) == [(0, code)]


def test_a_workbook_that_expands_too_far_is_refused():
    assert "`max_unzipped`" in convert(with_rows(" " * 2_000_000), "--max-unzipped", "1MB", status=1).err

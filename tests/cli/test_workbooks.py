"""xlsx files: those of openpyxl, and parts of them as other programs write them."""
import csv
import datetime
import io
import zipfile

import openpyxl
import pytest
from openpyxl.utils.datetime import CALENDAR_MAC_1904

from reading import BY_HOUSES, HOUSES, MANIFEST, SAMPLE, convert, errors, records

ROWS = list(csv.reader(io.StringIO(MANIFEST), delimiter="|"))
KEY = ["ACME", "020", "12345675", "H1"]
SHEET = "xl/worksheets/sheet1.xml"


def workbook(*sheets):
    book = openpyxl.Workbook()
    for number, rows in enumerate(sheets):
        sheet = book.create_sheet() if number else book.active
        for row in rows:
            sheet.append([None if cell == "" else cell for cell in row])
    return book


def saved(book):
    out = io.BytesIO()
    book.save(out)
    return out.getvalue()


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


def test_records_on_a_second_sheet_are_refused_unless_it_is_hidden():
    book = workbook(ROWS, ROWS)
    assert errors(saved(book)) == [(0, "several-sheets")]
    book.worksheets[1].sheet_state = "hidden"
    assert records(saved(book)) == SAMPLE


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

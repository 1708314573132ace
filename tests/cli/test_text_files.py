"""Delimited and fixed files as people save them."""
import csv
import io

import pytest

from reading import AIR, MANIFEST, SAMPLE, convert, errors, records
from support import crossdock

FIXED = (AIR / "manifest.dat").read_text()
QUOTED = (AIR / "manifest.csv").read_text()
GDS = "GDS|ACME|020|12345675|H1|1|10"
PRT = "PRT|ACME|020|12345675|H1|SH||{}|Kai 2|Kiel||DE\n"

SAVINGS = {
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "bom": lambda text: "\ufeff" + text,
    "joined files": lambda text: "\ufeff" + text.replace("\n", "\n\ufeff", 1),
    "ctrl-z": lambda text: text + "\x1a",
    "ctrl-z on the last line": lambda text: text.rstrip("\n") + "\x1a",
    "no last line end": lambda text: text.rstrip("\n"),
    "blank lines": lambda text: "\n" + text.replace("\n", "\n \n"),
    "titles": lambda text: "MANIFEST of 12 March, \"final\nsep=;\n\n" + text,
    "header": lambda text: "RecordType,CorporateCode,AirlinePrefix,AWBSerialNumber,HouseAirWayBill\n" + text,
    "trimmed lines": lambda text: "".join(line.rstrip() + "\n" for line in text.splitlines()),
    "lower-case codes": lambda text: text.replace("RF26001", "rf26001").replace("MAN", "man").replace("JFK", "jfk"),
}


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize("text", [MANIFEST, QUOTED, FIXED], ids=["delimited", "quoted", "fixed"])
def test_how_a_file_was_saved_changes_nothing(text, saving):
    assert records(SAVINGS[saving](text)) == SAMPLE


@pytest.mark.parametrize("delimiter", ",;\t|")
def test_any_delimiter_with_a_spreadsheets_padding(delimiter):
    out = io.StringIO()
    rows = [[], *csv.reader(io.StringIO(QUOTED)), []]
    csv.writer(out, delimiter=delimiter).writerows([""] + row + [""] * (25 - len(row)) for row in rows)
    assert records(out.getvalue()) == SAMPLE


@pytest.mark.parametrize("text", ["MNA" + MANIFEST[3:], "MNA" + FIXED[3:], MANIFEST[3:], f"||GSD{GDS[3:]}\n||{GDS}"],
                         ids=["delimited", "fixed", "blank", "behind blank columns"])
def test_a_mistyped_first_record_is_not_taken_for_a_title(text):
    assert errors(text) == [(1, "unknown-record-type")]


def test_a_line_with_another_delimiter_says_so():
    assert "another delimiter" in convert(f"{GDS}\n{GDS.replace('|', ',')}", status=1).err


def test_lines_are_counted_through_titles_and_quoted_line_breaks():
    text = "Title\r\n\r\n" + PRT.format('"Alpha\r\nGmbH"') + PRT.format("")
    assert errors(text) == [(5, "required")]
    assert records(text, status=1)[0]["PartyName"] == "Alpha GmbH"


def test_an_open_quote_spoils_only_its_own_record():
    text = PRT.format('"Alpha') + MANIFEST
    assert errors(text) == [(1, "bad-quote")]
    assert records(text, status=1) == SAMPLE


def test_a_record_has_all_its_fields_and_no_more():
    assert errors(f"{GDS}||||extra\n{GDS[:-3]}\n{GDS}|||||\n") == [(1, "too-many-fields"), (2, "too-few-fields")]
    assert errors(FIXED.replace("\n", "extra\n", 1)) == [(1, "line-too-long")]


def test_fixed_fields_counted_in_characters_need_the_setting_and_say_so():
    text = convert(MANIFEST, "--widths", "characters", to="fixed").out
    assert records(text, "--widths", "characters") == SAMPLE
    assert (4, "other-widths") in errors(text)


def test_padding_of_no_break_spaces_is_counted_in_characters_too():
    text = convert(GDS, to="fixed").out.replace(" ", "\u00a0")
    assert records(text, "--widths", "characters") == records(GDS)
    assert (2, "other-widths") in errors(convert(GDS, to="fixed").out + text)


def test_the_order_of_dates_can_be_set():
    text = MANIFEST.splitlines()[0].replace("03/12/2026", "19/03/2026")
    assert errors(text) == [(1, "swapped-date")]
    assert records(text, "--date-order", "dmy")[0]["AirportArrivalDate"] == "2026-03-19T14:35"


def test_a_point_that_may_separate_thousands_needs_decimal_where_decimal_commas_are_usual():
    text = "GDS|ACME|020|12345675|H1|1.000|1.250|0.250"
    assert convert(text).err == ""
    text = text.replace("|", ";")
    assert errors(text) == [(1, "ambiguous-number")] * 2 and "`decimal`" in convert(text, status=1).err
    stated = convert(text, "--decimal", "point")
    assert stated.err == "" and '"Pieces":"1","Weight":"1.250"' in stated.out


@pytest.mark.parametrize("encoding, name", [("windows-1252", "Müller €"), ("UTF-16", "Łódź"), ("IBM037", "Müller"),
                                            ("SHIFT_JIS", "ポンプ")])
def test_a_named_encoding(encoding, name):
    assert records(PRT.format(name).encode(encoding), "--encoding", encoding)[0]["PartyName"] == name


def test_fixed_fields_are_cut_before_they_are_decoded():
    line = convert(PRT.format("Muller"), to="fixed").stdout.replace(b"Muller", b"M\xfcller")
    assert records(line, "--encoding", "ISO-8859-1") == records(PRT.format("Müller"))


@pytest.mark.parametrize("saved_as, flags, line", [("cp1252", [], 2), ("utf-8", ["--encoding", "ASCII"], 2)])
def test_bytes_that_do_not_fit_name_the_line_and_the_setting(saved_as, flags, line):
    content = (PRT.format("Alpha") + PRT.format("Müller")).encode(saved_as)
    assert errors(content, *flags) == [(line, "bad-encoding")]
    assert "`encoding`" in convert(content, *flags, status=1).err


def test_an_unknown_encoding_is_a_wrong_call():
    assert "no character set ANSI-7" in convert(MANIFEST, "--encoding", "ANSI-7", status=2).err


@pytest.mark.parametrize("content", ["", "\ufeff\n\n", "Dear all,\nsee attached.\n", "%PDF-1.7\n" + "\0\1\n" * 500])
def test_a_file_without_records_is_refused(content):
    assert errors(content) == [(0, "no-records")]


def test_limits():
    assert errors(MANIFEST, "--max-file", "1KB") == [(0, "file-too-big")]
    assert errors(MANIFEST, "--max-record", "140") == [(6, "record-too-long")]
    assert errors(GDS + "\nx" * 9, "--max-errors", "1")[1:] == [(3, "unknown-record-type"), (3, "too-many-errors")]


def test_a_huge_file_is_refused_unread(tmp_path):
    with open(tmp_path / "huge.txt", "wb") as sparse:
        sparse.truncate(1 << 40)
    assert "`max_file`" in crossdock("convert", tmp_path / "huge.txt", "--to", "jsonl", status=1).err


def test_csv_holds_no_formula_and_still_reads_back():
    written = convert(PRT.format("=1+1"), to="csv").out
    assert next(csv.reader([written]))[7] == "'=1+1"
    assert records(written)[0]["PartyName"] == "=1+1"


@pytest.mark.parametrize("form, sample", [("fixed", FIXED), ("csv", QUOTED)], ids=["fixed", "csv"])
def test_the_writers_give_the_bytes_of_the_samples(form, sample):
    sample = sample.replace("03/12/2026 ", "2026-03-12T")
    assert convert(MANIFEST, to=form).out.split("\r\n")[:5] == sample.splitlines()[:5]


@pytest.mark.parametrize("line", ["MNA|ACME|20|2345675|H-1|1|10", "|AC ME|20|1.23E+07|H-1|1|10",
                                  "MANIFEST|A B|20|1|H-1",
                                  "PTR|ACME|||H-1|SH||Alpha|Kai|Kiel||DE", '"MAN|ACME|20|2345675|H-1|1|10',
                                  "M,N|ACME|20|2345675|H-1|1|10"])
def test_a_badly_damaged_first_record_is_reported(line):
    text = f"Manifest\n{line}\n{MANIFEST}"
    assert {number for number, _ in errors(text)} == {2}
    assert records(text, status=1) == SAMPLE


@pytest.mark.parametrize("line", [f"MNA{'ACME':20}20 2345675 {'H-1':12}{1:<14}10", FIXED.splitlines()[0][2:]])
def test_a_badly_damaged_first_fixed_record_is_reported(line):
    text = f"{line}\n{FIXED}"
    assert {number for number, _ in errors(text)} == {1}
    assert records(text, status=1) == SAMPLE


@pytest.mark.parametrize("title", ["Type|Code|Prefix|Serial|House|Party|Company|Name|Address1|City",
                                   "Manifest|2026||||||||",
                                   "Manifest|ACME|12/03/2026|Flight|LH400|Page|1", "MNA,ACME,20,2345675,H-1,1,10",
                                   "ACME FREIGHT MANIFEST  20260312 1200  PAGE 1 OF 3, FINAL"])
@pytest.mark.parametrize("text", [MANIFEST, FIXED], ids=["delimited", "fixed"])
def test_a_title_with_cells_or_figures_changes_nothing(text, title):
    assert records(f"{title}\n{text}") == SAMPLE


@pytest.mark.parametrize("saved_as", ["utf-16-le", "utf-16-be"])
def test_the_mark_of_utf_16_outranks_the_setting(saved_as):
    text = PRT.format("Łódź")
    assert records(f"\ufeff{text}".encode(saved_as), "--encoding", "windows-1252") == records(text)

"""Files with a header row."""
import csv
import io
import json
import re

import pytest

from reading import AIR, BY_HOUSES, HOUSES, convert, errors, records
from support import PUBLIC, crossdock, needs_public

HEADER, *ROWS = csv.reader(io.StringIO(HOUSES))


def sheet(rows, delimiter=","):
    out = io.StringIO()
    csv.writer(out, delimiter=delimiter).writerows(rows)
    return out.getvalue()


def with_cells(**cells):
    """The header and the first row, changed. Underscores stand for spaces."""
    return sheet([HEADER, [cells.get(name.replace(" ", "_"), cell) for name, cell in zip(HEADER, ROWS[0])]])


def plain_layout(tmp_path, columns):
    (tmp_path / "plain.yaml").write_text(f"columns: {columns}")
    return "--layout", tmp_path / "plain.yaml"


def test_the_example_gives_the_fhls_of_the_manifest(tmp_path):
    crossdock("air", "fhl", AIR / "houses.csv", *BY_HOUSES, "--out", tmp_path)
    for name in "020-41736520_RF26002.fhl", "020-41736520_RF26003.fhl":
        assert (tmp_path / name).read_bytes() == (AIR / "fhl4" / name).read_bytes()


@pytest.mark.parametrize("text", [
    sheet([row[::-1] for row in [HEADER, *ROWS]], ";"),
    sheet([[f" {name.upper().replace(' ', '_')} " for name in HEADER], *ROWS], "\t"),
    "\ufeff" + sheet([["Houses", "March"], [], HEADER, [""] * 9, *ROWS]) + "\x1a",
    sheet([["Notes", *HEADER, ""], *(["urgent", *row, "x"] for row in ROWS)], "|"),
    HOUSES.replace("020-41736520", "020 4173 6520"),
    HOUSES.replace("020-41736520", "02041736520"),
], ids=["reversed", "respelled", "titles", "extra columns", "spaced master", "packed master"])
def test_the_look_of_a_sheet_changes_nothing(text):
    assert records(text, *BY_HOUSES) == records(HOUSES, *BY_HOUSES)


def test_constants_and_defaults():
    man = records(HOUSES, *BY_HOUSES)[6]
    assert (man["CorporateCode"], man["AirportOrigin"], man["WeightCode"]) == ("RHEINFRACHT", "FRA", "K")


@pytest.mark.parametrize("text, expected", [
    (HOUSES.replace("Pieces", "Colli"), [(1, "missing-column")]),
    (HOUSES.replace("Tracking", "weight"), [(1, "repeated-column")]),
    (sheet(ROWS), [(0, "no-header")]),
    (sheet([HEADER]), [(0, "no-records")]),
    (with_cells(Master="2041736520"), [(2, "too-few-digits")]),
    (HOUSES.replace("Pump parts", "Pumps, parts"), [(2, "too-many-fields")]),
], ids=["missing", "repeated", "no header", "no rows", "lost zero", "shifted"])
def test_a_fault_is_reported_once(text, expected):
    assert errors(text, *BY_HOUSES) == expected


def test_a_problem_names_the_senders_column():
    assert 'in the column "Shipper country"' in convert(with_cells(Shipper_country="UK"), *BY_HOUSES, status=1).err


def test_a_record_whose_columns_are_all_blank_is_left_out():
    found = records(with_cells(Pieces="", Weight="", Value="", Tariff_code=""), *BY_HOUSES)
    assert [record["RecordType"] for record in found] == ["MAN"] + ["PRT"] * 4


def test_a_plain_sheet_asks_for_the_order_of_an_ambiguous_date(tmp_path):
    layout = plain_layout(tmp_path, "[trip, {name: depart, type: date}]")
    text = "Depart;Trip\n03/04/2026;020\n"
    assert "`date_order`" in convert(text, *layout, status=1).err
    assert records(text, *layout, "--date-order", "dmy") == [{"trip": "020", "depart": "2026-04-03"}]
    assert convert(text, *layout, "--date-order", "dmy", to="csv").out == '"trip","depart"\r\n"020","03/04/2026"\r\n'


@needs_public
@pytest.mark.parametrize("path", [pytest.param(path, id=path.stem) for path in sorted(PUBLIC.glob("csv/*.csv"))])
def test_csv_spectrum(tmp_path, path):
    expected = [{name: re.sub(r"\r?\n", " ", value) for name, value in row.items()}
                for row in json.loads(path.with_suffix(".json").read_bytes())]
    assert records(path.read_bytes(), *plain_layout(tmp_path, list(expected[0]))) == expected

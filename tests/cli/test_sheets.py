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
    (HOUSES.replace("Tracking", "Weight"), [(1, "repeated-column")]),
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
    assert convert(text, *layout, "--date-order", "dmy", to="csv").out == '"trip","depart"\r\n"020","2026-04-03"\r\n'


def test_a_header_in_another_encoding_is_said_to_be(tmp_path):
    layout = plain_layout(tmp_path, "[Ort, Straße]")
    text = "Ort;Straße\nMainz;Ring 1\n".encode("cp1252")
    assert errors(text, *layout) == [(1, "bad-encoding"), (1, "missing-column")]
    assert records(text, *layout, "--encoding", "windows-1252") == [{"Ort": "Mainz", "Straße": "Ring 1"}]


def test_decimal_commas(tmp_path):
    layout = plain_layout(tmp_path, "[id, {name: kg, type: number}]")
    good = {"42,5": "42.5", "1.118,25": "1118.25", "1,118": "1.118", "1118": "1118", "42.5": "42.5", "0.125": "0.125",
            "1\u202f118,5": "1118.5", "1.118.250": "1118250"}
    bad = ["1.118", "1,118.5", "11.18,5", "1,2,3", ",", ".118,5", "1 118.5", "11 18"]
    good_text, bad_text = (sheet([["id", "kg"], *enumerate(figures)], ";") for figures in (good, bad))
    assert [row["kg"] for row in records(good_text, *layout, "--decimal", "comma")] == list(good.values())
    assert [code for _, code in errors(bad_text, *layout, "--decimal", "comma")] == [
        "ambiguous-number", *["not-a-number"] * 7]
    assert convert(good_text, *layout, status=1).err.count("set `decimal` to comma") == 5


def test_full_width_punctuation_is_plain_except_in_text(tmp_path):
    layout = plain_layout(tmp_path, "[{name: kg, type: number}, {name: due, type: date}, note]")
    assert records("kg,due,note\n４２．４５,２０２６－０３－１２ １４：３５,泵，阀\n", *layout) == [
        {"kg": "42.45", "due": "2026-03-12T14:35", "note": "泵，阀"}]


def test_a_sheet_as_it_is_pasted_together(tmp_path):
    layout = plain_layout(tmp_path, "[site, {name: zip code, omittable: true}]")
    header = "site,\u200bzip\u00a0code\n"
    assert records(f'{header}Kai\u00a02,="01067"\n\ufeff{header}Kai 3,"=""04109"""\n', *layout) == [
        {"site": "Kai 2", "zip code": "01067"}, {"site": "Kai 3", "zip code": "04109"}]


@pytest.mark.parametrize("text, said", [
    (sheet([line] for line in HOUSES.splitlines()), "all of its values in one cell"),
    (with_cells(Arrives="46093.6"), "a spreadsheet's number for a day"),
    (with_cells(Shipper="A\tB"), "It holds a tab"),
    ("\ufeff<HTML><table>", "a web page"),
    ('<?xml version="1.0"?>\n<Workbook/>', "This is XML"),
])
def test_what_another_program_made_of_a_sheet_is_named(text, said):
    assert said in convert(text, *BY_HOUSES, status=1).err


def test_a_layout_that_was_copied_from_a_web_page(tmp_path):
    assert records(HOUSES, *houses_layout(tmp_path, " ", "\u00a0")) == records(HOUSES, *BY_HOUSES)


def houses_layout(tmp_path, old, new):
    (tmp_path / "own.yaml").write_text((AIR / "houses.yaml").read_text().replace(old, new))
    return "--layout", tmp_path / "own.yaml"


def test_a_partners_words_are_mapped(tmp_path):
    layout = houses_layout(tmp_path, ": Unit", ": {column: Unit, map: {KG: K, LBS: L, K: L, '-': '', фунт: L}}")
    units = [records(with_cells(Unit=unit), *layout)[0]["WeightCode"]
             for unit in ["KG", " lbs ", "K", "L", "-", "ФУНТ"]]
    assert units == ["K", "L", "L", "L", "K", "L"]
    assert errors(with_cells(Unit="T"), *layout) == [(2, "not-listed")]


@pytest.mark.parametrize("flight, parts", [
    ("LH400", ["LH", "400"]), ("lh 0400", ["LH", "0400"]), ("5X214", ["5X", "214"]), ("U2-8431A", ["U2", "8431A"]),
    ("DLH400", ["DLH", "400"]), ("400", ["", "400"]), ("LH", ["LH", ""]), ("L", ["", "L"]),
])
def test_a_flight_is_split_into_its_carrier_and_its_number(tmp_path, flight, parts):
    (tmp_path / "flights.yaml").write_text("""
        common: [Type]
        records: {FLT: [{name: Carrier, type: code}, {name: Number, type: code}]}
        sheet:
          records: [FLT: {Carrier: {column: Flight, flight: carrier}, Number: {column: Flight, flight: number}}]
    """)
    record, = records(f"Flight\n{flight}\n", "--layout", tmp_path / "flights.yaml")
    assert [record["Carrier"], record["Number"]] == parts


def headers_layout(tmp_path, text):
    (tmp_path / "headers.yaml").write_text(f"columns: [a, {{name: b, omittable: true}}]\n{text}")
    return "--layout", tmp_path / "headers.yaml"


@pytest.mark.parametrize("cell, text, values", [
    ("{column: [Day, Hour]}", "Hour,Day\n14:30, Mon \n,Tue\n9,\n", ["Mon 14:30", "Tue", "9"]),
    ("{column: City, nth: 2}", "City,b,city\nMainz,,Albany\n", ["Albany"]),
    ("{column: Via, before: ' to '}", "Via\nHKG to ANC to LAX\nHKG\n", ["HKG", "HKG"]),
    ("{column: Via, after: '-', default: none}", "Via\nHKG-ANC - LAX\nHKG\n", ["LAX", "none"]),
    ("{column: House, drop: '-/', map: {X1: Y}}", "House\nPRL-27/1\nX-1\n", ["PRL271", "Y"]),
], ids=["joined", "nth", "before", "after", "drop"])
def test_a_field_takes_several_columns_or_part_of_one(tmp_path, cell, text, values):
    assert [record["a"] for record in records(text, *headers_layout(tmp_path, f"headers: {{a: {cell}}}"))] == values


def test_part_of_a_failed_formula_is_no_value(tmp_path):
    layout = headers_layout(tmp_path, "headers: {a: {column: Via, before: /}}")
    assert "[spreadsheet-error]" in convert("Via\n#N/A\n", *layout, status=1).err


def test_rows_of_totals_are_skipped(tmp_path):
    layout = headers_layout(tmp_path, "skip_rows: {Note: [Total, Übertrag]}")
    found = records("a,Note\n1,\n1, ÜBERTRAG\n2,Totally\n3,total\n", *layout)
    assert [record["a"] for record in found] == ["1", "2"]


@pytest.mark.parametrize("text, said", [
    ("extends: air\nheaders: {City: Ort}", "use `sheet`"),
    ("extends: air\nskip_rows: {MAWB: Total}", "for a sheet with a header"),
    ("extends: moves\nsheet: {records: [ROW: {site: Terminal}]}", "under `headers`"),
    ("extends: loads\nheaders: {lorry: LKW}", "no field lorry here. The fields are load_id, driver"),
    ("extends: sites\nheaders: {site: {column: [A, B], nth: 2}}", "`nth` counts from 1"),
    ("extends: sites\nheaders: {site: {column: [[A]]}}", "Name the `column`"),
])
def test_headers_that_cannot_work_are_refused(tmp_path, text, said):
    (tmp_path / "bad.yaml").write_text(text)
    assert said in convert(HOUSES, "--layout", tmp_path / "bad.yaml", status=2).err


def test_free_text_is_cut_between_characters(tmp_path):
    layout = houses_layout(tmp_path, ": Goods", ": {column: Goods, cut: true}")
    assert records(with_cells(Goods="Öl für Getriebeöfen"), *layout)[0]["DescriptionOfGoods"] == "Öl für Getriebe"


@pytest.mark.parametrize("old, new, said", [
    (": House", ": {column: House, cut: true}", "only for free text"),
    (": To\n", ": {column: To, cut: true}\n", "only for free text"),
    (": Unit", ": {column: Unit, map: {KG: KILO}}", "Use K or L"),
    (": Unit", ": {column: Unit, map: [KG, K]}", "Write `map` as"),
    (": Unit", ": {column: Unit, map: {K: [KG]}}", "Write `map` as"),
])
def test_a_cut_or_a_map_that_cannot_work_is_refused(tmp_path, old, new, said):
    assert said in convert(HOUSES, *houses_layout(tmp_path, old, new), status=2).err


@needs_public
@pytest.mark.parametrize("path", [pytest.param(path, id=path.stem) for path in sorted(PUBLIC.glob("csv/*.csv"))])
def test_csv_spectrum(tmp_path, path):
    expected = [{name: re.sub(r"\r?\n", " ", value) for name, value in row.items()}
                for row in json.loads(path.with_suffix(".json").read_bytes())]
    assert records(path.read_bytes(), *plain_layout(tmp_path, list(expected[0]))) == expected


LOADS = ("--layout", "loads")
JOBS = "load_id,driver,job_id,type,name,address,instructions\n"


@pytest.mark.parametrize("rows, bad, good", [
    (['L,d,J1,D,Inn,Leeds,"', 'L,d,J2,D,Bar,York,"'], [2, 3], []),
    (['",d,J1,D,Inn,Leeds,', "L,d,J2,D,Bar,York,", '",d,J3,D,Pub,Hull,'], [2, 4], ["J2"]),
    (['L,d,J1,D,Inn,"1 High St, Leeds","urgent', "", 'L,d,J2,D,Bar,York,pipe 12"'], [2], ["J2"]),
    (['L,d,J1,D,"Inn,Leeds,', 'L,d,J2,D,Bar,York,pipe 12"'], [2], ["J2"]),
    (['L,d,J1,D,"', 'L,d,J2,D,"'], [2, 3], []),
    (['L,d,J1,D,",",ring', "L,d,J2,D,Bar,York,"], [2], ["J2"]),
], ids=["ditto", "first column", "inch mark", "other column", "short rows", "side by side"])
@pytest.mark.parametrize("end", ["\n", "\r\n"], ids=["lf", "crlf"])
def test_a_stray_quote_swallows_no_row(rows, bad, good, end):
    result = convert((JOBS + "\n".join(rows) + "\n").replace("\n", end), *LOADS, status=1)
    assert [int(line) for line in re.findall(r"^-:(\d+): .*\[bad-quote\]$", result.err, re.MULTILINE)] == bad
    assert [json.loads(line)["job_id"] for line in result.out.splitlines()] == good


@pytest.mark.parametrize("cells", [
    ["L", "d", "J", "D", "Inn", "1 High St,\nLeeds, West Yorkshire,\nUK", "Ring"],
    ["L", "d", "J", "D", "Inn", "Leeds", "Not on:\nMon, Tue, Wed, Thu, Fri, Sat, Sun\nat night"],
    ["L\n1", "d", "J", "D", "Inn", "Leeds", "Ring\nfirst"],
], ids=["address", "many commas", "first and last"])
def test_a_real_line_break_in_quotes_still_reads(cells):
    (job,) = records(JOBS + sheet([cells]), *LOADS)
    assert [job[name] for name in JOBS.strip().split(",")] == [cell.replace("\n", " ") for cell in cells]


def test_a_stray_quote_swallows_no_record_of_a_manifest():
    text = 'GDS,ACME,020,12345675,H1,1,2,,,"pipes\nGDS,ACME,020,12345675,H2,1,2,,,pipes 12"\n'
    assert errors(text) == [(1, "bad-quote")]
    assert [record["FullDescription"] for record in records(text, status=1)] == ['pipes 12"']


def test_quotes_count_after_a_space():
    (job,) = records(JOBS + 'L1, d1, J1, D, "Anchor Inn",  "1 High St, Leeds", \n', *LOADS)
    assert (job["name"], job["address"], job["instructions"]) == ("Anchor Inn", "1 High St, Leeds", "")


def test_a_null_date_is_blank(tmp_path):
    text = "id,due\na,1899-12-30 00:00:00.000\nb,01/01/1900\nc,1970-01-01T00:00:00Z\nd,1970-01-01 08:00\n"
    layout = plain_layout(tmp_path, "[id, {name: due, type: date}]")
    assert [record["due"] for record in records(text, *layout)] == ["", "", "", "1970-01-01T08:00"]
    layout = plain_layout(tmp_path, "[id, {name: due, type: date, required: true}]")
    assert errors(text, *layout) == [(line, "required") for line in (2, 3, 4)]


def test_the_exact_name_of_a_column_wins(tmp_path):
    layout = plain_layout(tmp_path, "[Drop_Place, DropPlace]")
    assert records("DropPlace,drop place,Drop_Place\na,b,c\n", *layout) == [{"Drop_Place": "c", "DropPlace": "a"}]
    assert errors("DropPlace,drop place\na,b\n", *layout) == [(1, "repeated-column")]

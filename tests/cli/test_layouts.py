"""Partners' layouts and code tables."""
import csv

import pytest

from reading import MANIFEST, SAMPLE, convert, errors, records
from support import PUBLIC, ROOT, crossdock, needs_public

MAN = MANIFEST.splitlines()[0] + "\n"


@pytest.fixture
def file(tmp_path):
    def write(text, name="partner.yaml"):
        (tmp_path / name).write_text(text)
        return tmp_path / name
    return write


def test_a_shown_layout_is_one_to_start_from(file):
    shown = crossdock("layout", "show", "air").out
    assert shown == (ROOT / "data/layouts/air.yaml").read_text()
    assert records(MANIFEST, "--layout", file(shown)) == SAMPLE


def test_an_unknown_layout_lists_the_known_ones():
    assert "are: air" in crossdock("layout", "show", "sea", status=2).err
    assert "are: air" in convert(MAN, "--layout", "sea", status=2).err


def test_a_layout_adds_and_replaces_types(file):
    layout = file("""
        extends: air
        records:
          REF: [{name: Order, width: 6}]
          PRT: {common_widths: {HouseAirWayBill: 8}, fields: [{name: PartyType, width: 2}]}
    """)
    key = "ACME".ljust(20) + "02012345675"
    found = records(f"PRT{key}H1      SH\nREF{key}H1          A-1\n", "--layout", layout)
    assert (found[0]["PartyType"], found[1]["Order"]) == ("SH", "A-1")
    assert records(MAN, "--layout", layout) == SAMPLE[:1]


@pytest.mark.parametrize("text, named", [
    ("columns: [{name: a, widht: 3}]", "width"),
    ("columns: [{name: a, type: digits}]", "needs a `width`"),
    ("columns: [{name: a, lookup: ports}]", "no table ports"),
    ("columns: [{name: a, values: [K], default: P}]", "Use K"),
    ("columns: [a, a]", "a field a already"),
    ("common: [type]", "needs `common` and `records`"),
    ("extends: sea", "built-in layout: air"),
    ("{extends: air, records: {NOTE: [a]}}", "the most allowed is 3"),
    ("{extends: air, sheet: {common: {Prefix: A}, records: [GDS: {}]}}", "no field Prefix"),
    ("{extends: air, sheet: {common: {CorporateCode: A}, records: [GDS: {}]}}",
     "`value`: AirlinePrefix, AWBSerialNumber, HouseAirWayBill."),
])
def test_a_faulty_layout_is_named_with_its_line(file, text, named):
    message = convert(MAN, "--layout", file("# Ours\n" + text), status=2).err
    assert "partner.yaml:2: " in message and named in message


def test_a_sheet_adds_to_a_table_or_replaces_it(file):
    codes = file("Our airfields\nName;CODE\nWorks; qq1\n", "more.csv")
    text = MAN.replace("JFK", "QQ1")
    assert errors(text) == [(1, "unknown-airport")]
    assert records(text, "--tables", f"airports={codes}")[0]["AirportArrival"] == "QQ1"
    assert '"FRA"' in convert(text, "--tables", f"{{airports: {{file: {codes}, replace: true}}}}", status=1).err


def test_a_miss_warns_in_a_partial_table_and_is_an_error_in_one_that_replaces_it(file):
    text = MAN.replace("|LH|", "|Q0|")
    assert "warning: ImportingCarrier" in convert(text).err
    codes = file("code\nLH\n", "ours.csv")
    assert errors(text, "--tables", f"{{airlines: {{file: {codes}, replace: true}}}}") == [(1, "unknown-airline")]


def test_paths_start_from_the_configuration_and_a_layout_may_have_tables_of_its_own(file):
    file("columns: [{name: depot, lookup: depots}]")
    file("code\nLeeds-North\n", "depots.csv")
    config = file("flows: {a: {kind: air, layout: partner.yaml, tables: {depots: depots.csv}}}", "crossdock.yaml")
    assert errors("depot\nleeds-north\nYork\n", "-c", config) == [(3, "unknown-code")]


@pytest.mark.parametrize("table, text, named", [("airport", "code\nQQ1\n", "looks up a table airport."),
                                                ("airports", "iata\nQQ1\n", "names the column code")])
def test_a_table_that_would_do_nothing_is_refused(file, table, text, named):
    assert named in convert(MAN, "--tables", f"{table}={file(text, 'more.csv')}", status=2).err


@needs_public
def test_opentraveldatas_airlines_as_published():
    tables = "--tables", f"{{airlines: {{file: {PUBLIC / 'optd_airlines.csv'}, replace: true}}}}"
    klm, nine_air = MAN.replace("|020|", "|074|"), MAN.replace("|020|", "|902|").replace("|LH|", "|AQ|")
    assert convert(klm + nine_air, *tables).err == ""
    assert "warning: AirlinePrefix" in convert(MAN.replace("|020|", "|000|"), *tables).err


@needs_public
def test_iatas_city_codes_are_built_in():
    with open(PUBLIC / "iata_macs.csv", encoding="utf-8") as table:
        cities = {row["City Code"] for row in csv.DictReader(table)}
    assert len(records("".join(MAN.replace("JFK", city) for city in cities))) == len(cities) > 30

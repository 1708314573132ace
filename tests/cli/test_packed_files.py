"""Files that hold files, as archives and workbooks of several sheets do; and JSON Lines. In commands and in hubs."""
import csv
import gzip
import io
import json
import zipfile

import pytest

from hubs import Hub
from reading import AIR, BY_HOUSES, HOUSES, MANIFEST, SAMPLE, convert, errors, records, saved, workbook
from sailings import STORY, reconcile
from support import EXAMPLES, crossdock

TRIPS, ROUTE = EXAMPLES / "trips", EXAMPLES / "route"
TRIP_SHEET, LOAD_SHEET = (TRIPS / "trips-1.csv").read_text(), (EXAMPLES / "epod/load.csv").read_text()
MOVES = (STORY / "moves.csv").read_text()
HEADER, FIRST, SECOND, *OTHERS = csv.reader(io.StringIO(HOUSES))
FLOWS = {"air": "", "trips": f", depot: EXELBAWT, customers: {TRIPS}/customers.csv", "epod": ", site: S", "ocean": "",
         "route": ", facilities: {10: 1, 20: 2, 30: 3}", "relay": ""}
SHEETS = {"trips": ("trip-sheet", TRIP_SHEET), "epod": ("loads", LOAD_SHEET), "ocean": ("moves", MOVES),
          "air": ("air", MANIFEST)}


def zipped(files):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return out.getvalue()


def cells(text):
    return list(csv.reader(io.StringIO(text)))


def changed(row, header, **values):
    return [values.get(name, cell) for name, cell in zip(header, row)]


def hub_of(folder, kind, files, more="", status=0):
    hub = Hub(folder)
    hub.configure(f"f: {{kind: {kind}, from: {{url: in, settle: 0s}}, to: out{FLOWS[kind]}{more}}}")
    for name, content in files.items():
        hub.drop(f"in/{name}", content)
    hub.run(status=status)
    return hub


def case_errors(hub):
    stored = hub.sql("SELECT problems FROM messages WHERE state = 'hospital' ORDER BY id")
    firsts = [next(one for one in json.loads(text) if one["severity"] == "error") for text, in stored]
    return [(one["file"], one["line"], one["code"]) for one in firsts]


def render(content, status=0):
    return crossdock("trips", "render", "-", "-c", TRIPS / "crossdock.yaml", stdin=content, status=status)


# Archives

def test_each_file_of_an_archive_is_read():
    first, *rest = MANIFEST.splitlines(keepends=True)
    book = saved(workbook(csv.reader(rest, delimiter="|")))
    assert records(zipped({"day/": "", "./day/A.": first, "day\\b.xlsx": book, "__MACOSX/day/a.txt": "\0",
                           "day/.DS_Store": "\0"})) == SAMPLE
    assert records(gzip.compress(first.encode()) + gzip.compress("".join(rest).encode())) == SAMPLE
    assert records(gzip.compress(saved(workbook(csv.reader([first, *rest], delimiter="|"))))) == SAMPLE


def test_an_archive_in_an_archive_is_refused_by_its_name():
    result = convert(zipped({"a.zip": zipped({"a.txt": MANIFEST}), "b.txt": MANIFEST}), status=1)
    assert result.err.startswith("-/a.zip: error: This is an archive") and len(result.out.splitlines()) == len(SAMPLE)


@pytest.mark.parametrize("content, flags, code", [
    (gzip.compress(MANIFEST.encode())[:-9], [], "bad-archive"),
    (zipped({"a": MANIFEST}) + zipped({"b": MANIFEST}), [], "bad-archive"),
    (zipped({".hidden": MANIFEST}), [], "no-records"),
    (zipped({"a": " " * 40_000, "b": " " * 40_000}), ["--max-unzipped", "64KB"], "unzips-too-far"),
    (gzip.compress(b" " * 80_000), ["--max-file", "64KB"], "file-too-big")],
    ids=["cut", "joined", "empty", "in-all", "one"])
def test_an_archive_that_cannot_be_read(content, flags, code):
    assert errors(content, *flags) == [(0, code)]


def test_a_zip_with_a_wrong_checksum_gives_no_records():
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        archive.writestr("a.txt", MANIFEST)
    result = convert(out.getvalue().replace(b"|FRA|", b"|HAM|"), status=1)
    assert result.out == "" and "[bad-archive]" in result.err


def test_commands_read_archives(tmp_path):
    assert render(zipped({"t.csv": TRIP_SHEET})).out == render(TRIP_SHEET.encode()).out
    assert reconcile(tmp_path, gzip.compress(MOVES.encode()))["otts"] == reconcile(tmp_path, MOVES)["otts"]
    order = (ROUTE / "in/1-create.xml").read_bytes()
    (tmp_path / "day.zip").write_bytes(zipped({"../a.xml": order}))
    (tmp_path / "b.xml.gz").write_bytes(gzip.compress(order))
    crossdock("route", "day.zip", "b.xml.gz", "-c", ROUTE / "crossdock.yaml", "--out", "out", cwd=tmp_path)
    assert {path.name for path in tmp_path.glob("out/*/*")} == {"a.xml", "b.xml"}


@pytest.mark.parametrize("kind", [*SHEETS, "route"])
def test_a_flow_reads_an_archive_but_for_the_file_that_it_cannot(tmp_path, kind):
    content = (ROUTE / "in/1-create.xml").read_bytes() if kind == "route" else SHEETS[kind][1]
    plain = hub_of(tmp_path / "plain", kind, {"a": content})
    hub = hub_of(tmp_path / "packed", kind, {"day.zip": zipped({"note.pdf": "%PDF-1.4", "in/a": content})}, status=1)
    assert case_errors(hub) == [("day.zip/note.pdf", 0, "no-records")]
    assert hub.counts("f") == {**plain.counts("f"), "hospital": 1}
    assert sorted(hub.files("out").values()) == sorted(plain.files("out").values())


def test_bad_rows_on_the_same_line_of_two_files_are_two_cases(tmp_path):
    header, good, *_ = MOVES.splitlines(keepends=True)
    bad = header + good.replace("2026", "soon")
    hub = hub_of(tmp_path, "ocean", {"d.zip": zipped({"a": bad, "b": bad, "c": header + good})}, status=1)
    assert case_errors(hub) == [("d.zip/a", 2, "bad-date"), ("d.zip/b", 2, "bad-date")]

    for day in ("Monday", "Tuesday"):
        hub.drop("in/e.zip", zipped({"a": day, "c": header + good}))
        hub.run(status=1)
    (tmp_path / "mended").write_text(header + good)
    hub("hospital", "edit", hub.sql("SELECT max(id) FROM messages WHERE state = 'hospital'")[0][0],
        "--file", tmp_path / "mended")
    hub.run(status=1)
    assert case_errors(hub)[2:] == [("e.zip/a", 0, "no-header")]


def test_a_later_file_of_an_archive_corrects_an_earlier(tmp_path):
    def corrected(text):
        short = "".join(text.splitlines(keepends=True)[:2])
        return short, zipped({zipfile.ZipInfo("a", (2027, 1, 2, 0, 0, 0)): short,
                              zipfile.ZipInfo("b", (2027, 1, 1, 0, 0, 0)): "".join(text.splitlines(keepends=True)[:3])})

    short, archive = corrected(TRIP_SHEET)
    assert render(archive).out == render(short.encode()).out
    assert [*hub_of(tmp_path / "trips", "trips", {"z": archive}).files("out").values()] == [
        render(short.encode()).out.encode()]
    hub = hub_of(tmp_path / "epod", "epod", {"z": corrected(LOAD_SHEET)[1]})
    assert hub.counts("f") == {"done": 2}

    for kind, column in (("trips", "depart"), ("epod", "date")):
        header, first, second, *_ = SHEETS[kind][1].splitlines(keepends=True)
        spoilt = ",".join(changed(cells(first)[0], cells(header)[0], **{column: "soon"}))
        hub = hub_of(tmp_path / f"edited-{kind}", kind,
                     {"z": zipped({"a": header + first + second, "b": header + spoilt})}, status=1)
        (tmp_path / "mended").write_text(header + first)
        hub("hospital", "edit", hub.sql("SELECT max(id) FROM messages")[0][0], "--file", tmp_path / "mended")
        hub.run()
        assert hub.counts("f") == {"done": 2}
        if kind == "trips":
            assert max(hub.files("out").items())[1].count(b"\n") == render(short.encode()).out.count("\n")


def test_a_trip_that_is_split_over_two_files_warns_of_the_orders_that_it_loses(tmp_path):
    header, first, second, *_ = TRIP_SHEET.splitlines(keepends=True)
    order = cells(first)[0][cells(header)[0].index("oms_ref")]
    split = zipped({"a": header + first, "b": header + second})
    warning, = render(split).err.splitlines()
    assert "/b:2: warning" in warning and f"order {order} is taken off" in warning and "[trip-in-two-files]" in warning
    assert render(zipped({"a": header + first, "b": header + first + second})).err == ""
    hub = hub_of(tmp_path, "trips", {"z": split})
    assert [f"order {order} is taken off" in problems for problems, in
            hub.sql("SELECT problems FROM messages WHERE state = 'done' ORDER BY id")] == [False, True]


def test_a_relay_passes_an_archive_on(tmp_path):
    archive = zipped({"a.txt": MANIFEST})
    assert hub_of(tmp_path, "relay", {"a.zip": archive}).files("out") == {"a.zip": archive}


# Several sheets

def test_each_sheet_that_fits_is_read_by_its_own_header():
    book = saved(workbook([["Cover"]], [["Monday"], HEADER, FIRST + ["", "a note"]], [HEADER],
                          [row[::-1] for row in (HEADER, SECOND, *OTHERS)]))
    everything = records(HOUSES, *BY_HOUSES)
    assert records(book, *BY_HOUSES) == everything
    assert records(book, *BY_HOUSES, "--sheets", "sheet1") == [
        record for record in everything if record["HouseAirWayBill"] == FIRST[1]]
    assert errors(book, *BY_HOUSES, "--sheets", "Sheet1,Tuesday") == [(0, "missing-sheet")]
    assert errors(book, *BY_HOUSES, "--sheets", "Sheet,Sheet1") == [(0, "no-header")]


def test_a_problem_names_its_sheet_and_row():
    book = saved(workbook([HEADER, FIRST], [[], HEADER, [], changed(SECOND, HEADER, Pieces="some")]))
    assert convert(book, *BY_HOUSES, status=1).err.startswith("-[Sheet1]:4: error: Pieces")


def test_a_house_may_be_repeated_or_spread_over_sheets_but_not_given_differently():
    def check(*sheets, flags=BY_HOUSES, status=0):
        return crossdock("air", "check", "-", *flags, stdin=saved(workbook(*sheets)), status=status).out

    whole = check([HEADER, FIRST, SECOND]).splitlines()[-1]
    assert check([HEADER, FIRST, SECOND], [HEADER, FIRST]).splitlines()[-1].split(":")[-1] == whole.split(":")[-1]
    said = check([HEADER, FIRST, SECOND], [HEADER, changed(FIRST, HEADER, Pieces="4")], status=1)
    assert said.count("[sheets-disagree]") == 2 and "1 complete" in said and "1 rejected" in said
    rows = list(csv.reader(io.StringIO(MANIFEST), delimiter="|"))
    by_type = [[row for row in rows if row[0] == name] for name in sorted({row[0] for row in rows})]
    assert check(*by_type, flags=()).splitlines()[-1] == check(rows, flags=()).splitlines()[-1]


@pytest.mark.parametrize("kind, key, other", [("trips", "trip_id", "oms_ref"), ("epod", "load_id", "job_id")])
def test_a_trip_or_load_that_two_sheets_give_differently_is_a_case(tmp_path, kind, key, other):
    header, row, *_ = cells(SHEETS[kind][1])
    sound = changed(row, header, **{key: "SOUND", other: "7", "external_ref": "E7"})
    book = saved(workbook([header, row, sound], [header, sound, changed(row, header, **{other: "8"})]))
    hub = hub_of(tmp_path, kind, {"w.xlsx": book}, status=1)
    assert case_errors(hub) == [("w.xlsx[Sheet]", 2, "sheets-disagree"), ("w.xlsx[Sheet1]", 3, "sheets-disagree")]
    assert hub.sql("SELECT 1 FROM messages WHERE state = 'done' AND key LIKE '%SOUND%'")
    if kind == "trips":
        assert render(book, status=1).out == render(saved(workbook([header, sound]))).out != ""


def test_moves_on_several_sheets(tmp_path):
    header, *rows = cells(MOVES)
    book = saved(workbook([header, *rows[:9]], [header, *rows[9:]]))
    assert reconcile(tmp_path, book)["otts"] == reconcile(tmp_path, MOVES)["otts"]
    assert hub_of(tmp_path / "hub", "ocean", {"w.xlsx": book}).counts("f") == {"done": 2}

    moves, plans = [header, *rows], cells((STORY / "plans.csv").read_text())
    sites = [["site", "pool"], ["NLRTM", "NL"]]
    hub = hub_of(tmp_path / "mixed", "ocean", {
        "a.xlsx": saved(workbook(moves, moves, plans)),
        "b.zip": zipped({"b.xlsx": saved(workbook(sites, moves)), "moves.csv": MOVES}),
        "c.xlsx": saved(workbook([["Site"], ["Rotterdam"]], moves, plans[:1])),
        "d.xlsx": saved(workbook([header], plans))}, status=1)
    assert sorted(case_errors(hub)) == [("a.xlsx", 0, "mixed-sheets"), ("b.zip/b.xlsx", 0, "mixed-sheets")]
    assert hub.counts("f") == {"done": 3, "hospital": 2}


# JSON Lines

LINES = (AIR / "manifest.jsonl").read_text()


@pytest.mark.parametrize("flags", [(), BY_HOUSES, ("--decimal", "comma", "--encoding", "UTF-16")])
def test_json_lines_read_back_whatever_the_partners_files_look_like(flags):
    assert records(LINES, *flags) == SAMPLE


def test_json_lines_by_hand():
    key = '"CorporateCode": "ACME", "AirlinePrefix": "020", "AWBSerialNumber": 12345675, "HouseAirWayBill": "H1"'
    good = f'{{"RecordType": "GDS", {key}, "Pieces": 2, "Weight": 1.125, "FullDescription": null}}\n'
    assert [(one["Pieces"], one["Weight"]) for one in records(good, "--decimal", "comma")] == [("2", "1.125")]
    text = good + good.replace("FullD", "D") + good[:40] + "\n" + good.replace("GDS", "X") + good.replace("null", "[]")
    assert errors(text) == [(2, "unknown-member"), (3, "bad-json"), (4, "unknown-record-type"), (5, "bad-json")]


def test_a_line_without_an_orders_members_does_not_empty_its_trip():
    heading = {"schedule": "270112", "trip_id": "T1", "owning_depot": "EXELBAWT", "depart": "2027-01-12 14:30"}
    result = render(f"{json.dumps(heading)}\n".encode() * 2, status=1)
    assert result.out == "" and "[missing-column]" in result.err


@pytest.mark.parametrize("kind", SHEETS)
def test_a_flow_takes_json_lines_of_many_records_or_of_one(tmp_path, kind):
    layout, text = SHEETS[kind]
    lines = convert(text, "--layout", layout).out
    plain = hub_of(tmp_path / "plain", kind, {"a": text})
    hub = hub_of(tmp_path / "lines", kind, {"a": lines})
    assert hub.counts("f") == plain.counts("f")
    assert sorted(hub.files("out").values()) == sorted(plain.files("out").values())
    assert hub_of(tmp_path / "one", kind, {"a": lines.splitlines()[0]}).counts("f") == {"done": 1}


# Other formats

def open_document():
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
    return out.getvalue()


@pytest.mark.parametrize("content, name", [
    (open_document(), "an OpenDocument sheet"), (b"%PDF-1.7", "a PDF"), (b"\x89PNG\r\n", "a picture"),
    (b'{\n "houses": []\n}', "JSON, but not JSON Lines"), (b'[{"house": 1}]', "JSON, but not JSON Lines"),
    (b"ISA*00*          *00*", "an X12"), (b"FWB/16\r\n020-12345675FRAJFK/T1K1\r\n", "an FWB"),
    (b"QK FRAFMLH\r\n.HDQFMXX 121200\r\nFWB/16\r\n", "an FWB"),
    (b"UNB+UNOA:2+A+B'", "EDIFACT")], ids=lambda value: value if isinstance(value, str) else "")
def test_a_format_that_is_not_read_is_named(content, name):
    assert f"This is {name}" in render(content, status=1).err
    assert name.split()[-1] in crossdock("air", "check", "-", stdin=content, status=1).out

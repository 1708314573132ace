"""Input far past each limit is refused in plain words, under a cap on memory and on processor time."""
import gzip
import io
import shutil
import zipfile
from contextlib import closing

import openpyxl
import pytest

from depots import Depot
from hubs import Hub
from support import EXAMPLES, PROGRAM, SANITIZED, crossdock

CAPS = ["--cpu=60", *([] if SANITIZED else [f"--data={2**30}"])]
about_memory = pytest.mark.skipif(SANITIZED, reason="a sanitizer cannot run under a cap on memory")
LONG, DEEP = 50 * 10**6, 100_000
LINK_TO_STRINGS = b'<Relationship Id="s" Type="/sharedStrings" Target="/xl/strings.xml"/>'

STORY, TRIPS = EXAMPLES / "ocean/story", EXAMPLES / "trips"
COMMANDS = {
    "air": ["air", "check"],
    "convert": ["convert", "--layout", "air", "--to", "jsonl"],
    "trips": ["trips", "render", "--customers", TRIPS / "customers.csv", "--depot", "D"],
    "ocean": ["ocean", "reconcile", "--schedules", STORY / "schedules.csv", "--plans", STORY / "plans.csv",
              "--out", "out"],
    "route": ["route", "--facilities", "{10: 1}", "--out", "out"],
    "layout": ["convert", EXAMPLES / "air/manifest.txt", "--to", "jsonl", "--layout"],
    "rules": ["route", EXAMPLES / "route/in/1-create.xml", "--facilities", "{10: 1}", "--out", "out", "--rules"],
    "configuration": ["check", "-c"],
}
FLOWS = {"air": "", "trips": f", depot: D, customers: {TRIPS}/customers.csv", "epod": ", site: S", "ocean": "",
         "route": ", facilities: {10: 1}"}
SHEETS, YAML = "air convert trips epod ocean", "layout rules configuration"


def capped(folder, *args, **options):
    return crossdock(*CAPS, PROGRAM, *args, program="prlimit", cwd=folder, status=None, **options)


def assert_command_refuses(folder, file, reader, words):
    shutil.rmtree(folder / "out", ignore_errors=True)
    result = capped(folder, *COMMANDS[reader], file)
    said = result.out + result.err + "".join(path.read_text() for path in folder.glob("out/exceptions.csv"))
    said = said.replace(str(folder), "")  # It is named after the test.
    assert result.returncode == (2 if reader in YAML.split() else 1) and words in said, f"{reader}: {said[-500:]}"


def assert_flow_refuses(folder, file, kind, words):
    hub = Hub(folder / kind)
    hub.configure(f"f: {{kind: {kind}, from: {{url: in, settle: 0s}}, to: out{FLOWS[kind]}}}")
    (hub.folder / "in").mkdir()
    (hub.folder / "in/file").hardlink_to(file)
    assert capped(hub.folder, "run").returncode == 1
    said = str(hub.cases()) + str(hub.alerts())
    assert words in said, f"{kind}: {said[-500:]}"


def assert_refused(folder, file, readers, words):
    """By each of `readers`, both as a command and as a flow of a hub, where it is one."""
    for reader in readers.split():
        assert reader in COMMANDS | FLOWS
        if reader in COMMANDS:
            assert_command_refuses(folder, file, reader, words)
        if reader in FLOWS:
            assert_flow_refuses(folder, file, reader, words)


def written(folder, text):
    (folder / "file").write_text(text)
    return folder / "file"


def workbook(folder, chunks, strings="<sst/>"):
    """A workbook that has `chunks` as its sheet."""
    path, plain, sheet = folder / "file", io.BytesIO(), "xl/worksheets/sheet1.xml"
    openpyxl.Workbook().save(plain)
    with zipfile.ZipFile(plain) as old, zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as new:
        for name in set(old.namelist()) - {sheet}:
            new.writestr(name, old.read(name).replace(b"</Relationships>", LINK_TO_STRINGS + b"</Relationships>"))
        new.writestr("xl/strings.xml", strings)
        with new.open(sheet, "w") as stream:
            stream.writelines(chunks)
    return path


def test_a_file_of_3_gb(tmp_path):
    with (tmp_path / "file").open("wb") as file:
        file.truncate(3 * 2**30)
    assert_refused(tmp_path, tmp_path / "file", f"{SHEETS} route", "max_file")
    assert_refused(tmp_path, tmp_path / "file", YAML, "over the limit")


@about_memory
@pytest.mark.parametrize("reader, words", [
    ("air", "max_record"), ("convert", "max_record"), ("trips", "max_record"), ("ocean", "max_file"),
    ("route", "XML"), ("configuration", "over the limit")])
def test_a_stream_without_end(tmp_path, reader, words):
    assert_command_refuses(tmp_path, "/dev/zero", reader, words)


@pytest.mark.thorough
@about_memory
@pytest.mark.parametrize("head, filling, tail, readers, words", [
    ("MAN,", "x", "\n", SHEETS, "max_record"),
    ('MAN,"', "x", "", SHEETS, "max_record"),
    ("FHL/4\nMBI/", "x", "\n", "air", "max_record"),
    ("UNH+1+COARRI'FTX+", "x", "'", "ocean", "max_record"),
    ("UNH+1+COARRI'", "A+B'", "", "ocean", "a million values"),
    ("<RibMessages><ribMessage><messageData>", "x", "</messageData></ribMessage>", "route", "max_message"),
    ('{"id": "', "x", '"}', "epod", "max_record"),
], ids=["sheet", "quote", "fhl", "segment", "edifact", "xml", "json"])
def test_a_record_of_50_mb(tmp_path, head, filling, tail, readers, words):
    assert_refused(tmp_path, written(tmp_path, head + filling * (LONG // len(filling)) + tail), readers, words)


@pytest.mark.thorough
@about_memory
def test_millions_of_bad_records(tmp_path):
    good = (EXAMPLES / "air/manifest.txt").read_text()
    result = capped(tmp_path, "air", "check", written(tmp_path, good + "MAN,x,y,z\n" * (LONG // 10)))
    assert result.returncode == 1 and "max_errors" in result.out[-1000:]


@pytest.mark.parametrize("text", ["UNH+1+COARRI'" * 50, '[{"eventID": "E"}' + ",7" * 50 + "]"], ids=["coarri", "dcsa"])
def test_max_errors_holds_for_messages_too(tmp_path, text):
    result = capped(tmp_path, *COMMANDS["ocean"], "--max-errors", 20, written(tmp_path, text))
    assert result.returncode == 1 and "`max_errors`" in (tmp_path / "out/exceptions.csv").read_text()


@pytest.mark.thorough
@about_memory
def test_a_sheet_that_expands_past_a_gigabyte(tmp_path):
    file = workbook(tmp_path, [b"<worksheet>", *[b" " * 2**20] * 1100, b"</worksheet>"])
    assert_refused(tmp_path, file, "air ocean", "max_unzipped")


@pytest.mark.thorough
@about_memory
def test_an_archive_that_expands_past_a_gigabyte(tmp_path):
    """Both are quickly made: gzips that are joined are one file, and a zip is believed before it is expanded."""
    (tmp_path / "gzip").write_bytes(gzip.compress(b" " * 2**20) * 1100)
    assert_refused(tmp_path, tmp_path / "gzip", "convert", "max_unzipped")
    with zipfile.ZipFile(tmp_path / "zip", "w") as archive:
        for name in "abcdef":
            archive.writestr(name, "")
            archive.getinfo(name).file_size = 200 * 2**20
    assert_refused(tmp_path, tmp_path / "zip", f"{SHEETS} route", "max_unzipped")


def test_a_zip_that_holds_more_than_it_claims(tmp_path):
    with zipfile.ZipFile(tmp_path / "zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a", " " * 2**22)
        archive.getinfo("a").file_size = 100
    assert_refused(tmp_path, tmp_path / "zip", "air", "cannot be unpacked")


def test_a_cell_past_the_limit_of_excel(tmp_path):
    sheet = b"<worksheet><sheetData><row><c t='s'><v>0</v></c></row></sheetData></worksheet>"
    file = workbook(tmp_path, [sheet], f"<sst><si><t>{'x' * 2**20}</t></si></sst>")
    assert_refused(tmp_path, file, "air", "longer than Excel allows")


@pytest.mark.parametrize("text, readers", [
    ("<RibMessages>" + "<a>" * DEEP, "route"),
    ('{"events":' * DEEP, "epod ocean"),
    ("flows: " + "[" * DEEP, YAML),
], ids=["xml", "json", "yaml"])
def test_nesting_100_000_deep(tmp_path, text, readers):
    assert_refused(tmp_path, written(tmp_path, text), readers, "nested more than 64")


def test_requests_nested_100_000_deep(tmp_path):
    with closing(Hub(tmp_path)) as hub:
        depot = Depot(hub)
        device = depot.device()
        assert "nested too deep" in device.post(device.message("SIGN_ON_REQUEST", "<a>" * DEEP)).findtext("ERROR")
        assert "maximum parsing depth" in depot.put("L1", '{"jobs":' * DEEP, 400)["error"]
        assert device.sign_on().loads() == []


def test_a_sheet_nested_100_000_deep(tmp_path):
    file = workbook(tmp_path, [b"<worksheet>", b"<a>" * DEEP])
    assert_refused(tmp_path, file, "air", "nested more than 64")


def test_a_tag_with_100_000_attributes(tmp_path):
    attributes = " ".join(f"a{n}=''" for n in range(DEEP))
    assert_refused(tmp_path, written(tmp_path, f"<RibMessages {attributes}/>"), "route", "1,000 attributes")
    file = workbook(tmp_path, [f"<worksheet {attributes}/>".encode()])
    assert_refused(tmp_path, file, "air", "1,000 attributes")


def test_a_map_with_500_000_keys(tmp_path):
    text = "".join(f"k{n}: 1\n" for n in range(500_000)) + "k7: 2\n"
    assert_refused(tmp_path, written(tmp_path, text), "configuration", "repeated from line 8")

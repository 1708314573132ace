"""`air check` on manifests."""
import json
import random
import re
import subprocess
import sys

import pytest

from manifests import AIR, gds, house, man, parties, prt, record
from support import ROOT, crossdock


@pytest.fixture
def check(tmp_path):
    def run(*texts, flags=(), status=0):
        names = [f"{i}.txt" for i in range(len(texts))]
        for name, text in zip(names, texts):
            (tmp_path / name).write_text(text)
        return json.loads(crossdock("air", "check", *names, "--json", *flags, status=status, cwd=tmp_path).out)
    return run


def counts(report):
    return tuple(report["houses"][state] for state in ("complete", "incomplete", "rejected"))


def places(report):
    return [(problem["file"], problem["line"], problem["code"]) for problem in report["problems"]]


def layout_with(tmp_path, old, new):
    text = crossdock("layout", "show", "air").out
    assert old in text
    (tmp_path / "partner.yaml").write_text(text.replace(old, new))
    return tmp_path / "partner.yaml"


@pytest.mark.parametrize("name", ["manifest.txt", "manifest.csv", "manifest.dat"])
def test_the_sample_is_clean(name):
    report = json.loads(crossdock("air", "check", AIR / name, "--json").out)
    assert report == {"records": 33, "houses": {"complete": 5, "incomplete": 0, "rejected": 0}, "problems": []}


def test_the_mistakes_are_those_that_their_page_lists():
    listed = re.findall(r"^\| (\d+) \| ?(\w*) \| (\w+) \|", (AIR / "mistakes.md").read_text(), re.M)
    report = json.loads(crossdock("air", "check", AIR / "mistakes.txt", "--json", status=1).out)
    assert [(str(p["line"]), p["field"], p["severity"]) for p in report["problems"]] == listed
    assert (report["records"], counts(report)) == (17, (1, 1, 4))


def test_the_plain_report_names_file_and_line():
    lines = crossdock("air", "check", "mistakes.txt", status=1, cwd=AIR).out.splitlines()
    assert lines[0].startswith('mistakes.txt:7: error: AirportArrival "JF7": ')
    assert lines[-1] == "17 records. Houses: 1 complete, 1 incomplete, 4 rejected. 14 errors, 3 warnings."


def test_order_and_files_do_not_matter(check):
    lines = "".join(house(f"H{i}") for i in range(50)).splitlines(keepends=True)
    random.Random(1).shuffle(lines)
    report = check("".join(lines[:100]), "".join(lines[100:]))
    assert (report["records"], counts(report), report["problems"]) == (300, (50, 0, 0), [])


def test_an_error_rejects_the_house_in_that_file_only(check):
    report = check(man("H1") + gds("H1", pieces=0), parties("H1") + gds("H1"), status=1)
    assert counts(report) == (0, 1, 0)
    assert places(report)[1] == ("1.txt", 1, "incomplete-house")
    assert "lacks a manifest record (MAN)." in report["problems"][1]["message"]


def test_a_bad_correction_leaves_the_house_as_it_was(check):
    assert counts(check(house("H1"), gds("H1", weight="1,5"), status=1)) == (1, 0, 0)


def test_house_numbers_fold_and_masters_keep_them_apart(check):
    report = check(man("h1") + parties("H1") + gds("h1") + house("H1", master="020-12345686"))
    assert counts(report) == (2, 0, 0)


def test_warnings_about_a_key_come_once_for_each_house(check):
    one, two = (house(number, master="020-12345670").splitlines(keepends=True) for number in ("H1", "H2"))
    interleaved = [line for pair in zip(one, two) for line in pair]
    report = check("".join(interleaved[:6]), "".join(interleaved[6:]))
    assert places(report) == [("0.txt", 1, "check-digit"), ("0.txt", 2, "check-digit")]


def test_required_parties(check):
    text = man("H1") + gds("H1") + prt("H1", "SH") + prt("H1", "CO")
    assert "lacks an import forwarder (IF) and an export forwarder (EF)." in check(text)["problems"][0]["message"]
    assert counts(check(text, flags=["--required-parties", "sh,CO"])) == (1, 0, 0)
    wrong = crossdock("air", "check", AIR / "manifest.txt", "--required-parties", "XX", status=2)
    assert '"XX" is not a party type' in wrong.err


def test_corporate_codes(check):
    report = check(house("H1") + house("H2").replace("ACME", "OTHER", 1), flags=["--corporate-codes", "acme"], status=1)
    assert counts(report) == (1, 0, 1)
    assert places(report) == [("0.txt", 7, "unknown-corporate-code")]


def test_settings_come_from_a_configuration_and_flags_override_them(check, tmp_path):
    (tmp_path / "hub.yaml").write_text("flows:\n  m: {kind: air, to: out, quiet: 1s, required_parties: [SH]}\n")
    text = man("H1") + gds("H1") + prt("H1", "SH")
    assert counts(check(text, flags=["-c", "hub.yaml"])) == (1, 0, 0)
    assert counts(check(text, flags=["-c", "hub.yaml", "--required-parties", "CO"])) == (0, 1, 0)


def test_a_partners_record_type_is_checked_with_its_house(check, tmp_path):
    layout = layout_with(tmp_path, "records:\n", "records:\n  DIM:\n    - {name: Length, width: 4, type: whole}\n")
    text = house("H1") + record("DIM", "H1", 120) + house("H2") + record("DIM", "H2", "1m")
    assert counts(check(text, flags=["--layout", layout], status=1)) == (1, 0, 1)


@pytest.mark.parametrize("old, new, named", [
    ("HouseAirWayBill, width: 12, type: code", "HouseAirWayBill, width: 12", "HouseAirWayBill"),
    ("name: Weight,", "name: Mass,", "Weight"),
])
def test_a_layout_that_the_flow_cannot_rely_on_is_refused(tmp_path, old, new, named):
    result = crossdock("air", "check", AIR / "manifest.txt", "--layout", layout_with(tmp_path, old, new), status=2)
    assert f"an air layout needs the field {named}" in result.err


def test_no_house_of_a_refused_file_loads():
    text = "".join(house(f"H{i}") for i in range(2000)).encode()
    result = crossdock("air", "check", "-", "--json", "--max-file", "512KB", stdin=text, status=1)
    assert counts(json.loads(result.out))[:2] == (0, 0)
    assert "file-too-big" in result.out


def test_an_empty_file_is_refused_and_a_missing_one_is_a_wrong_call(check, tmp_path):
    assert check("", status=1)["problems"][0]["severity"] == "error"
    assert "gone.txt" in crossdock("air", "check", tmp_path / "gone.txt", status=2).err


@pytest.mark.parametrize("setting", ["max_record: 0", "max_file: 0MB", "max_unzipped: 0", "max_file: 10",
                                     "max_record: 1", 'corporate_codes: ["A B"]', 'corporate_codes: [ACME, ""]',
                                     f"corporate_codes: {'A' * 21}"])
def test_a_setting_that_can_never_work_is_refused(tmp_path, setting):
    (tmp_path / "crossdock.yaml").write_text(f"flows:\n  m:\n    kind: air\n    to: out\n    {setting}\n")
    assert re.search(f"crossdock.yaml:5.*{setting.split(':')[0]}", crossdock("check", cwd=tmp_path, status=2).err)


@pytest.mark.parametrize("old, new, words", [("[IF, EF, SH, CO]", "[SH, CO]", "no PRT record of type IF"),
                                             ("min: 1, max: 9999", "min: 2, max: 1", "`max` must be at least")])
def test_a_layout_by_which_no_house_can_be_complete_is_refused(tmp_path, old, new, words):
    flags = ["--layout", layout_with(tmp_path, old, new), "--required-parties", "IF"]
    assert words in crossdock("air", "check", AIR / "manifest.txt", *flags, status=2).err


@pytest.mark.parametrize("flags", [[], ["--fixed"]])
def test_a_big_file_read_in_slices_gives_what_a_pipe_does(tmp_path, flags):
    subprocess.run([sys.executable, ROOT / "bench/air/generate.py", "25000", tmp_path / "-", *flags], check=True,
                   stdout=subprocess.DEVNULL)
    lines = (tmp_path / "-").read_bytes().replace(b"020", b"998").splitlines(keepends=True)
    random.Random(1).shuffle(lines)
    (tmp_path / "big").write_bytes(b"".join(lines))
    piped = crossdock("air", "check", "-", stdin=b"".join(lines), status=1).out
    assert crossdock("air", "check", "big", cwd=tmp_path, status=1).out.replace("big:", "-:") == piped
    assert 'warning: AirlinePrefix "998"' in piped and "[not-listed]" in piped


def test_two_different_gds_are_found_however_far_apart_in_a_file_that_is_read_in_slices(tmp_path):
    filler = "".join(house(f"F{n}") for n in range(8000))
    (tmp_path / "big.txt").write_text(house("H1") + house("H2") + filler + gds("H1", 2) * 2 + gds("H2"))
    assert (tmp_path / "big.txt").stat().st_size > 2 << 20
    report = json.loads(crossdock("air", "check", tmp_path / "big.txt", "--json", status=1).out)
    assert [(problem["line"], problem["code"]) for problem in report["problems"]] == [(48013, "repeated-record")]
    assert report["houses"] == {"complete": 8001, "incomplete": 0, "rejected": 1}

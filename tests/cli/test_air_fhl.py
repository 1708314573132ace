"""`air fhl`: the messages that come out."""
import json

import pytest

from manifests import AIR, MASTER, gds, house, man, parties, prt, record
from support import crossdock

OTHER_MASTER = "020-12345686"


@pytest.fixture
def fhl(tmp_path):
    def run(text, *flags, status=0):
        """Gives each house's lines, and the problems."""
        out = tmp_path / "out"
        result = crossdock("air", "fhl", "-", "--out", out, "--json", *flags, stdin=text.encode(), status=status)
        report = json.loads(result.out)
        assert sorted(path.name for path in out.iterdir()) == report["written"]
        return {path.stem.split("_")[1]: path.read_text().splitlines() for path in out.iterdir()}, report["problems"]
    return run


def causes(problems):
    return [(problem["line"], problem["field"], problem["code"]) for problem in problems]


@pytest.mark.parametrize("version", [4, 5])
@pytest.mark.parametrize("name", ["manifest.txt", "manifest.csv", "manifest.dat"])
def test_the_samples_come_out_byte_for_byte(tmp_path, name, version):
    crossdock("air", "fhl", AIR / name, "--out", tmp_path, "--fhl-version", version)
    assert len(list(tmp_path.iterdir())) == 5
    for sample in (AIR / f"fhl{version}").iterdir():
        assert (tmp_path / sample.name).read_bytes() == sample.read_bytes()


def test_totals_are_rounded_once(fhl):
    messages, _ = fhl("".join(house(f"H{i}", weight="1.04") for i in range(10)))
    assert messages["H3"][1:3] == [f"MBI/{MASTER}FRAJFK/T10K10.4", "HBS/H3/FRAJFK/1/K1//PUMPS"]


def test_the_master_has_its_first_houses_unit_and_no_onward_airport(fhl):
    messages, _ = fhl(house("H9", weight=10) + house("H10", weight=10, unit="L", onward="BOS"))
    assert messages["H10"][1:3] == [f"MBI/{MASTER}FRAJFK/T2L32", "HBS/H10/FRABOS/1/L10//PUMPS"]


def test_houses_that_differ_in_their_route_stop_only_their_master(fhl):
    text = house("H9") + house("H10", origin="HAM", arrival="BOS") + house("H11") + house("H3", master=OTHER_MASTER)
    messages, problems = fhl(text, status=1)
    assert list(messages) == ["H3"] and causes(problems) == [(13, "", "master-route-differs")]
    assert "HAMBOS (house H10), FRAJFK (house H11)." in problems[0]["message"]


def test_an_incomplete_house_counts_if_it_has_figures_but_gets_no_fhl(fhl):
    messages, _ = fhl(house("H1") + man("H2") + gds("H2", 2, 5), status=1)
    assert list(messages) == ["H1"]
    assert messages["H1"][1].endswith("/T3K15")


def test_later_records_take_the_place_of_earlier_ones(fhl):
    customs = [("US", "CNE", "CT", "1"), ("", "", "D", "2"), ("US", "CNE", "CT", "3")]
    messages, _ = fhl(house("H1", 7, 70) + "".join(record("OCI", "H1", *values) for values in customs)
                      + prt("H1", "CO", "Beta"))
    assert messages["H1"][2:5] == ["HBS/H1/FRAJFK/7/K70//PUMPS", "OCI/US/CNE/CT/3", "///D/2"]
    assert [messages["H1"][5], messages["H1"][9]] == ["SHP/ALPHA GMBH", "CNE/BETA"]


def test_long_text_is_cut_every_65_untrimmed(fhl):
    messages, _ = fhl(house("H1", description="a" * 64 + " " + "b" * 65 + " c"))
    assert messages["H1"][3:6] == ["TXT/" + "A" * 64 + " ", "/" + "B" * 65, "/ C"]


def test_text_that_grows_is_cut_with_a_warning(fhl):
    messages, problems = fhl(house("H1", goods="Große Maßstäbe"))
    assert messages["H1"][2].endswith("//GROSSE MASSSTAB")
    assert causes(problems) == [(1, "DescriptionOfGoods", "fhl-text-cut")]


def test_letters_without_a_latin_spelling(fhl):
    text = house("H1") + prt("H1", "CO", "東京 Ltd") + house("H2") + prt("H2", "CO", "東京")
    messages, problems = fhl(text, status=1)
    assert "CNE/LTD" in messages["H1"] and "H2" not in messages
    assert causes(problems) == [(7, "PartyName", "fhl-letters-lost"), (14, "PartyName", "fhl-text-empty")]


@pytest.mark.parametrize("weight, written", [("99999.94", "K99999.9"), ("9999999.04", "K9999999")])
def test_the_largest_weights_fit(fhl, weight, written):
    assert fhl(house("H1", weight=weight))[0]["H1"][1].endswith(written)


@pytest.mark.parametrize("text, field", [
    (house("H1", weight="123456.7"), "Weight"),
    (house("H1", weight="99999.9") + house("H2", weight="0.2"), "Weight"),
    (house("H1", pieces=9999) + house("H2"), "Pieces"),
], ids=["house", "master's weight", "master's pieces"])
def test_a_figure_that_does_not_fit_stops_only_that_masters_fhls(fhl, text, field):
    messages, problems = fhl(text + house("H3", master=OTHER_MASTER), status=1)
    assert list(messages) == ["H3"]
    assert set(causes(problems)) == {(6, field, "fhl-figure-too-big")}


def test_a_party_that_is_not_required_may_be_missing(fhl):
    messages, _ = fhl(man("H1") + gds("H1") + prt("H1", "CO", phone="n/a"), "--required-parties", "CO")
    assert messages["H1"][3:] == ["CNE/ALPHA GMBH", "/RINGSTR 1", "/MAINZ", "/DE"]


@pytest.mark.parametrize("missing, words", [
    (house("H2", arrival="J7K"), "house H2 (refused)"),
    (house("H-2"), "house H-2 (refused)"),
    (house(""), "house with no number in"),
    (man("H2") + parties("H2"), "house H2 (no pieces and weight)"),
    (gds("H2"), "house H2 (no MAN)"),
], ids=["refused", "bad number", "no number", "no GDS", "no MAN"])
def test_a_master_that_lacks_a_house_gets_no_fhls(fhl, missing, words):
    text = house("H1") + missing + house("H3", master=OTHER_MASTER)
    messages, problems = fhl(text, status=1)
    short, = [problem for problem in problems if problem["code"] == "short-master"]
    assert list(messages) == ["H3"] and short["message"].count("house ") == 1 and words in short["message"]
    checked = crossdock("air", "check", "-", "--json", stdin=text.encode(), status=None)
    assert json.loads(checked.out)["problems"] == [problem for problem in problems if problem != short]
    assert fhl(text, "--short-masters", "send", status=1)[0]["H1"][1].endswith("/T1K10")


@pytest.mark.parametrize("written, sent", [("20-12345675", ["H3"]), ("020-1234567S", ["H3"]), ("020-123456755", ["H3"]),
                                           ("-", ["H1"]), ("020-7654321", ["H1", "H3"])])
def test_the_file_tells_which_master_a_house_with_no_readable_one_leaves_short(fhl, written, sent):
    messages, _ = fhl(house("H1") + house("H3", master=OTHER_MASTER) + house("H2", master=written), status=1)
    assert sorted(messages) == sent


def test_a_later_file_corrects_a_house_and_a_refused_correction_holds_nothing(tmp_path):
    files = {"1": house("H1") + house("H2"), "2": gds("H1", 7, 70) + gds("H2", "many") + gds("H-2")}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    crossdock("air", "fhl", *files, "--out", "out", cwd=tmp_path, status=1)
    assert [path.read_text().split()[1][-6:] for path in (tmp_path / "out").iterdir()] == ["/T8K80"] * 2


def test_two_different_gds_in_one_file_refuse_the_house(fhl):
    messages, problems = fhl(house("H1") + gds("H1", 5, 50) + house("H2", master=OTHER_MASTER)
                             + gds("H2", "01", "10.0", master=OTHER_MASTER), status=1)
    assert list(messages) == ["H2"] and causes(problems) == [(7, "HouseAirWayBill", "repeated-record")]


def test_a_rewritten_fhl_keeps_its_masters_route_and_totals(fhl):
    messages, _ = fhl(f"FHL/5\nMBI/{MASTER}FRAJFK/T9K300\nHBS/H1/FRABOS/3/K42.5//PUMPS\nHBS/H2/FRAJFK/1/K1//SEALS\n")
    assert [lines[:2] for lines in messages.values()] == [["FHL/4", f"MBI/{MASTER}FRAJFK/T9K300"]] * 2


def test_an_fhl_can_be_written_in_the_other_version(tmp_path):
    crossdock("air", "fhl", *(AIR / "fhl4").iterdir(), "--out", tmp_path, "--fhl-version", 5)
    sample = AIR / "fhl5" / "016-08254175_RF26005.fhl"
    assert (tmp_path / sample.name).read_text() == sample.read_text()


def test_a_sheet_with_a_row_for_each_house_gives_the_samples_fhls(tmp_path):
    crossdock("air", "fhl", AIR / "houses.csv", "--layout", AIR / "houses.yaml", "--out", tmp_path)
    for name in ("020-41736520_RF26002.fhl", "020-41736520_RF26003.fhl"):
        assert (tmp_path / name).read_bytes() == (AIR / "fhl4" / name).read_bytes()

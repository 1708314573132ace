"""`convert`."""
import json

import pytest

from manifests import AIR, gds, prt
from support import crossdock


def records(text):
    return [json.loads(line) for line in text.splitlines()]


def convert(source, form, **options):
    return crossdock("convert", source, "--layout", "air", "--to", form, **options)


SAMPLE = records((AIR / "manifest.jsonl").read_text())


@pytest.mark.parametrize("name", ["manifest.txt", "manifest.csv", "manifest.dat"])
def test_every_form_of_the_sample_gives_its_json_lines(name):
    assert records(convert(AIR / name, "jsonl").out) == SAMPLE


@pytest.mark.parametrize("form", ["csv", "fixed"])
def test_what_is_written_reads_back(form):
    assert records(convert("-", "jsonl", stdin=convert(AIR / "manifest.txt", form).stdout).out) == SAMPLE


@pytest.mark.parametrize("order", ["dmy", "mdy"])
@pytest.mark.parametrize("form", ["csv", "fixed"])
def test_written_dates_read_back_the_same_in_any_order(form, order):
    written = convert(AIR / "manifest.txt", form).stdout
    assert records(crossdock("convert", "-", "--date-order", order, "--to", "jsonl", stdin=written).out) == SAMPLE


def test_good_records_go_to_standard_output_and_problems_to_standard_error():
    result = convert("mistakes.txt", "jsonl", status=1, cwd=AIR)
    assert [record["HouseAirWayBill"] for record in records(result.out)] == ["RF26011"] * 6 + ["RF26012", "RF26017"]
    assert result.err.startswith("mistakes.txt:7: error: ")


def test_a_value_too_wide_for_a_fixed_field_is_refused_not_cut():
    result = convert("-", "fixed", stdin=(prt("H1", "SH", "Ü" * 35) + gds("H1")).encode(), status=1)
    assert [line[:3] for line in result.out.splitlines()] == ["GDS"]
    assert ":1: error: PartyName" in result.err


def test_a_long_file_comes_out_whole_and_in_order():
    text = "".join(gds(f"H{i}") for i in range(5000))
    converted = records(convert("-", "jsonl", stdin=text.encode()).out)
    assert [record["HouseAirWayBill"] for record in converted] == [f"H{i}" for i in range(5000)]


def test_the_form_must_be_named():
    assert "--to" in crossdock("convert", AIR / "manifest.txt", status=2).err

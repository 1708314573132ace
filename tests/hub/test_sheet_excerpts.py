"""Untidy sheets in a hub, where each message is an excerpt of its file and is read again on its own."""
import csv
import io
import json

import pytest

from reading import AIR, HOUSES, saved, workbook
from tripping import HEADER, Depot, row, sheet

HOUSE_ROWS = list(csv.reader(io.StringIO(HOUSES)))


def configure_air(hub, **settings):
    flow = {"kind": "air", "layout": str(AIR / "houses.yaml"), "from": {"url": "in", "settle": "0s"}, "to": "out",
            "quiet": "0s", **settings}
    hub.configure(json.dumps({"air": flow}))


def send(hub, name, data, status=0):
    hub.drop(f"in/{name}", data)
    hub.run(status)


def house_lines(hub):
    return sorted(line for fhl in hub.files("out").values() for line in fhl.decode().split("\r\n") if line[:3] == "HBS")


def codes(hub):
    return sorted(case["code"] for case in hub.cases())


def test_merged_cells_reach_each_house_and_a_template_is_passed_over(hub):
    configure_air(hub)
    book = workbook(HOUSE_ROWS[:3], HOUSE_ROWS[:1], merged="D2:D3 M2:M3")
    book.active["D2"], book.active["M2"] = "MUC", "L"
    send(hub, "1.xlsx", saved(book))
    assert house_lines(hub) == ["HBS/RF26001/MUCJFK/3/L42.5//PUMP PARTS", "HBS/RF26002/MUCBOS/12/L118//LAB GLASSWARE"]


def test_a_merged_weight_stays_an_error_until_each_house_has_its_own(hub):
    configure_air(hub)
    send(hub, "1.xlsx", saved(workbook(HOUSE_ROWS[:3], merged="L2:L3")), status=1)
    assert codes(hub) == ["merged-amount"] * 2 and house_lines(hub) == []
    for case in hub.cases():
        body = hub("hospital", "show", case["id"], "--body").out.replace("#MERGED! 42.45", "21")
        hub("hospital", "edit", case["id"], "--file", "-", stdin=body.encode())
    hub.run()
    assert [line.split("/")[4] for line in house_lines(hub)] == ["K21", "K21"]


@pytest.mark.parametrize("settings, status, weights", [({}, 1, []), ({"decimal": "point"}, 0, ["K1.8"])])
def test_a_point_among_semicolons_needs_decimal(hub, settings, status, weights):
    configure_air(hub, **settings)
    send(hub, "1.csv", "\n".join(";".join(cells) for cells in HOUSE_ROWS[:2]).replace("42.45", "1.830"), status)
    assert [line.split("/")[4] for line in house_lines(hub)] == weights
    assert codes(hub) == ["ambiguous-number"] * status


def test_workbooks_of_trips(hub):
    depot = Depot(hub)
    rows = list(csv.reader(io.StringIO(sheet(row("T", 1), row("T", 2), row("T", 3, 2)))))
    send(hub, "1.xlsx", saved(workbook(rows[:3], rows[3:])), status=1)
    assert codes(hub) == ["no-header"] and depot.news() == []
    send(hub, "2.xlsx", saved(workbook(rows, merged="A2:A4 B2:B4 C2:C4 D2:D4 E2:E3")), status=1)
    assert [sorted(trip) for file in depot.news() for trip in file] == [["AAAR1", "AAAR2", "AAAR3", "T"]]


def test_text_files_of_trips(hub):
    depot = Depot(hub)
    rows = (row("DITTO", 1), row("DITTO", 2, ref='"'), row("DITTO", 3, ref='"'), row("OPEN", 4, ref='"R4'),
            row("INCH", 6, ref='R6"'), row("SPACE", 5, ref=' "R5"'), row("NULL", 7, depart="1899-12-30"))
    send(hub, "1.csv", sheet(*rows), status=1)
    send(hub, "2.csv", HEADER.replace("deleted", "ExternalRef") + row("TWIN", 8).replace(",\n", ",X\n"), status=1)
    assert codes(hub) == ["bad-quote", "bad-quote", "required"]
    assert sorted(trip for file in depot.news() for trip in file) == [
        ("INCH", 'AAAR6"'), ("SPACE", "AAAR5"), ("TWIN", "AAAR8")]

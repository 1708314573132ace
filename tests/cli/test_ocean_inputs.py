"""`ocean reconcile`: sheets, COARRI, DCSA, and what cannot be read."""
import json
import re

import pytest

from sailings import MOVES, PLANS, STORY, move, reconcile
from support import EXAMPLES, PUBLIC, crossdock, needs_public

DISCHARGE = (EXAMPLES / "ocean/coarri/discharge.edi").read_text()
LOAD = move("B1", "LOAD", "03-03 09:00", "NLRTMNOR")
PLACE = "file", "line", "code"


def test_an_unreadable_row_is_listed_and_the_rest_count(tmp_path):
    bad = [LOAD.replace("03-03", "13-45"), LOAD.replace("LOAD", "LIFT"), LOAD.replace("2026", "0026"), "B2,LOAD\n"]
    tables = reconcile(tmp_path, MOVES + "".join(bad) + LOAD, "nonsense\n",
                       MOVES.replace("operator", "op") + LOAD, MOVES,
                       sites="site,zone\nA,Mars/Olympus\nB,/etc/passwd\n",
                       plans=PLANS + "AUTO-1,KEL,ALBA,A,B,2026-03-03,40HIGH,1,1\n", status=1)
    assert list(dict.fromkeys(tables.rows("exceptions", *PLACE))) == [("moves0", "2", "bad-date"),
                                                                      ("moves0", "3", "not-listed"),
                                                                      ("moves0", "4", "bad-date"),
                                                                      ("moves0", "5", "required"),
                                                                      ("moves1", "", "no-header"),
                                                                      ("moves2", "1", "missing-column"),
                                                                      ("plans", "2", "reserved-id"),
                                                                      ("sites", "2", "unknown-zone"),
                                                                      ("sites", "3", "unknown-zone")]
    assert tables.rows("otts", "loaded") == [("1",)] and 'moves0:3: error: move "LIFT"' in tables.err


@pytest.mark.parametrize("note", ["x", '"a\nb"', '"never closed'])
def test_a_big_sheet_is_read_in_slices_with_the_lines_of_one(tmp_path, note):
    padding = note if "\n" in note else "x"
    lines = [
        move(f"B{n}", "LOAD", "03-03 09:00", "NLRTMNOR")[:-1] + f",{padding},{'y' * 100}\r\n" for n in range(20000)
    ]
    lines[19000] = lines[19000].replace("LOAD", "DISCHARGE")
    lines[19500] = lines[19500].replace("LOAD", "LIFT")
    lines[19999] = lines[19999].replace(padding, note)
    tables = reconcile(tmp_path, "Moves in March\n\n" + MOVES[:-1] + ",note,more\n" + "".join(lines), status=1)
    height, unclosed = 1 + note.count("\n"), "never" in note
    assert tables.rows("exceptions", "line", "code")[:2] == [(str(4 + 19000 * height), "no-load"),
                                                             (str(4 + 19500 * height), "not-listed")]
    assert len(tables.rows("legs", "container")) == 19998 - unclosed


def test_a_partners_headers_are_mapped_by_a_layout(tmp_path):
    layout = crossdock("layout", "show", "sites").out.replace("columns:", "common: [Type]\nrecords:\n ROW:")
    (tmp_path / "theirs.yaml").write_text(layout +
                                          "sheet: {records: [{ROW: {site: Code, pool: Port, zone: TZ, kind: Use}}]}")
    theirs = (STORY / "sites.csv").read_text().replace("site,pool,zone,kind", "Code,Port,TZ,Use")
    assert reconcile(tmp_path, STORY / "moves.csv", sites=theirs, flags=["--layout", "theirs.yaml"]).figures == \
           reconcile(tmp_path, STORY / "moves.csv").figures
    assert "fields of a built-in one" in reconcile(tmp_path, MOVES, flags=["--layout", "air"], status=2).err


@pytest.mark.parametrize("headers, ours, theirs", [
    ("container: Cntr No, time: When", "container,move,time", "Cntr No,move,When"),
    ("move: {column: move, map: {LD: LOAD}}", ",LOAD,", ",LD,")], ids=["names", "words"])
def test_a_partners_moves_need_only_what_differs(tmp_path, headers, ours, theirs):
    (tmp_path / "theirs.yaml").write_text(f"extends: moves\nheaders: {{{headers}}}")
    theirs = (STORY / "moves.csv").read_text().replace(ours, theirs)
    assert reconcile(tmp_path, theirs, flags=["--layout", "theirs.yaml"]).figures == \
           reconcile(tmp_path, STORY / "moves.csv").figures


def test_a_sheet_with_unknown_headers_is_told_to_get_a_layout(tmp_path):
    assert "needs a `layout`" in reconcile(tmp_path, "Cntr No,Terminal\nKELU1000013,NLRTM\n", status=1).err


def discharged(tmp_path, *files, **options):
    tables = reconcile(tmp_path, STORY / "moves.csv", *files, as_of="2026-05-10", **options)
    return dict(tables.rows("otts", "ott_id", "discharged"))["OTT-3"], tables


@pytest.mark.parametrize("text", [
    DISCHARGE.replace("\n", ""), "\ufeff" + DISCHARGE.replace("\n", "\r\n"),
    "\n".join(DISCHARGE.replace("\n", "")[at:at + 7] for at in range(0, len(DISCHARGE), 7)).replace("\n", "\r\n"),
    "UNA>*.! ~" + DISCHARGE.translate(str.maketrans(":+?'", ">*!~")),
    DISCHARGE.replace("ALBA?'S PRIDE'", "PRIDE??'").replace("LOC+11+", "LOC+165+").replace("DTM+203", "DTM+7"),
    DISCHARGE.replace("UNOA", "UNOC").replace("PRIDE", "FIERTÉ").encode("latin-1"),
    DISCHARGE.replace("NAD+CA+KEL", "NAD+CF+KEL").replace("0910:203", "0810?+01:303")])
def test_coarri_as_it_may_be_written(tmp_path, text):
    count, tables = discharged(tmp_path, text)
    assert (count, tables.err) == ("2", "")


@pytest.mark.parametrize("name", [b"FIERT\xc9E", b"PRI\0DE", b"PRI\0\xc9"])
def test_coarri_with_bytes_outside_its_character_set_is_refused(tmp_path, name):
    count, tables = discharged(tmp_path, DISCHARGE.encode().replace(b"PRIDE", name), status=1)
    assert count == "0" and "[bad-encoding]" in tables.err


def test_the_time_of_another_leg_overrides_nothing(tmp_path):
    text = DISCHARGE.replace("PUNT9:103'", "PUNT9:103'DTM+203:202606200900:203'").replace("UNT+16", "UNT+17")
    assert discharged(tmp_path, text)[0] == "2"


def test_a_cancellation_and_a_change_stand_whichever_comes_first(tmp_path):
    cancel = DISCHARGE.replace("DIS771+9", "DIS771+1").replace("KELU1000163", "KELU1000999")
    assert discharged(tmp_path, cancel, DISCHARGE)[0] == discharged(tmp_path, DISCHARGE, cancel)[0] == "1"
    load = DISCHARGE.replace("BGM+98", "BGM+270").replace("LOC+11", "LOC+9").replace("KELU", "NEWU")
    change, last = (load.replace("DIS771+9", "DIS771+5").replace("45G1", kind).replace("1300", sent)
                    for kind, sent in [("22G1", "1400"), ("42G1", "1500")])
    for files in ([load, change, last], [last, load, change]):
        assert ("AUTO-KEL-A7", "40DRY", "2") in discharged(tmp_path,
                                                           *files)[1].rows("otts", "ott_id", "equipment_type", "loaded")


def test_a_bad_message_spoils_no_other(tmp_path):
    message = "".join(DISCHARGE.splitlines(keepends=True)[1:-1])
    text = "".join([
        message.replace("COARRI", "BAPLIE"),
        message.replace("UNT+16+1'\n", ""),
        message.replace("UNT+16", "UNT+9"),
        message.replace("BGM+98", "BGM+1"),
        message.replace("202605050910", "2026"), message[:40]
    ])
    count, tables = discharged(tmp_path, text, status=1)
    assert [row[1:] for row in tables.rows("exceptions", *PLACE) if row[0] == "moves1"] == [
        ("1", "other-message"), ("17", "cut-short"), ("48", "bad-coarri"), ("70", "bad-date"), ("80", "cut-short")]
    assert count == "2" and "BAPLIE" in tables.err and "moves1:47: warning" in tables.err


def event_2(name, code="LOAD", **changes):
    return {"eventID": name, "eventType": "EQUIPMENT", "eventClassifierCode": "ACT", "equipmentEventTypeCode": code,
            "eventDateTime": "2026-03-03T09:00:00+01:00", "equipmentReference": name, "ISOEquipmentCode": "45G1",
            "emptyIndicatorCode": "EMPTY", "eventLocation": {"UNLocationCode": "NLRTM"},
            "transportCall": {"UNLocationCode": "NLRTM", "facilityCode": "NOR", "modeOfTransport": "VESSEL",
                              "vessel": {"vesselIMONumber": "9300001", "vesselOperatorCarrierCode": "KEL"}}, **changes}


def event_3(name, time, updated):
    return {
        "eventID": name,
        "eventDateTime": time,
        "eventUpdatedDateTime": updated,
        "eventLocation": {
            "UNLocationCode": "CNSHA",
            "facility": {
                "facilityCode": "EST"
            }
        },
        "eventClassification": {
            "eventTypeCode": "EQUIPMENT",
            "eventClassifierCode": "ACT",
            "equipmentEventTypeCode": "DISC"
        },
        "equipmentDetails": {
            "equipmentReference": "B1",
            "ISOEquipmentCode": "45G1",
            "emptyIndicatorCode": "EMPTY"
        },
        "transportDetails": {
            "transportCall": {
                "vesselTransport": {
                    "vesselIMONumber": "9300001",
                    "operatorCarrierCode": "KEL"
                }
            }
        }
    }


def transport_call(name, port, terminal, time, **more):
    return {"transportCallReference": name, "location": {"UNLocationCode": port, "facilitySMDGCode": terminal},
            "carrierExportVoyageNumber": "9999R",
            "timestamps": [{"eventTypeCode": "ARRI", "eventClassifierCode": "PLN", "eventDateTime": time}], **more}


def test_dcsa_events_and_schedules(tmp_path):
    schedules = json.dumps([{
        "carrierServiceCode":
        "FE1",
        "vesselSchedules": [{
            "vesselIMONumber":
            "9300001",
            "transportCalls": [
                transport_call("C1", "NLRTM", "NOR", "2026-03-03T06:00:00+01:00", statusCode="OMIT",
                               statusCodes=["SLID"]),
                transport_call("C2", "CNSHA", "EST", "2026-04-02T06:00:00+08:00", statusCodes=[" BLNK"])
            ]
        }]
    }])
    old = json.dumps([
        event_2("B1"),
        event_2("B2"),
        event_2("B3", eventClassifierCode="EST"),
        event_2("B4", "GTIN"),
        event_2("B5", transportCall={"modeOfTransport": "TRUCK"}),
        event_2("B6", emptyIndicatorCode="LADEN")
    ])
    new = json.dumps({
        "events": [
            event_3("E", "2026-04-02T01:00:00Z", "2026-04-03T00:00:00Z"), {
                "eventID": "B2",
                "isRetracted": True
            },
            event_3("E", "2026-03-02T01:00:00Z", "2026-04-02T00:00:00Z")
        ]
    })
    tables = reconcile(tmp_path, new, old, schedules=schedules, plans=PLANS)
    assert tables.rows("legs", "container", "load_time", "origin_rule", "destination_rule", "ott_id") == [
        ("B1", "2026-03-03T08:00:00Z", "site", "omitted-site", "AUTO-KEL-C1-C2")]
    assert set(tables.rows("baseline", "ServiceCode", "OriginDepVoy")) == {("FE1", "?")
                                                                           } and not tables.rows("exceptions", "code")
    assert reconcile(tmp_path, old, schedules=schedules, plans=PLANS,
                     flags=["--operator", "SUD"]).rows("otts", "operator") == [("SUD", )]
    bad = reconcile(tmp_path, json.dumps([event_2("B1"), event_2("B2", eventDateTime="soon")]), '{"a": 1}',
                    '{"events": [', schedules=schedules, status=1)
    assert bad.rows("exceptions", *PLACE) == [("moves0", "2", "bad-date"), ("moves1", "", "not-dcsa"),
                                              ("moves2", "1", "bad-json")]


def test_dcsa_codes_in_any_case_and_a_retraction_as_text(tmp_path):
    lower = event_2("B1", "Load\u00a0", eventClassifierCode="ａｃｔ", emptyIndicatorCode="empty")
    lower["transportCall"]["modeOfTransport"] = "Vessel"
    events = json.dumps([lower, event_2("B2"), {"eventID": "B2", "isRetracted": "true"}])
    tables = reconcile(tmp_path, events, aliases="kind,alias,name\nvessel,9300001,ALBA\n")
    assert tables.rows("legs", "container") == [("B1",)]


def test_dcsa_keys_in_any_case_a_vessel_by_its_name_and_a_barge(tmp_path):
    named, barge = event_2("B2"), event_2("B3")
    named["transportCall"]["vessel"] = {"vesselName": "Alba", "vesselIMONumber": None}
    barge["transportCall"].update(modeOfTransport="BARGE", vessel=None, barge={"bargeName": "Alba"})
    events = json.dumps([event_2("B1"), named, barge]).replace("UNLoc", "unLoc").replace("ISOEq", "isoEq")
    tables = reconcile(tmp_path, events, aliases="kind,alias,name\nvessel,9300001,ALBA\n", flags=["--operator", "KEL"])
    assert tables.rows("legs", "container", "origin_rule") == [("B1", "site"), ("B2", "site"), ("B3", "site")]


def test_a_move_that_may_or_may_not_have_happened_is_refused(tmp_path):
    events = [event_2("B1", eventClassifierCode="ATC"), event_2("B2", "DISC", eventClassifierCode=None)]
    tables = reconcile(tmp_path, json.dumps(events), status=1)
    assert tables.rows("exceptions", "line", "code") == [("1", "not-dcsa"), ("2", "not-dcsa")]
    assert tables.err.count("eventClassifierCode") == 2


def test_a_retraction_of_no_event_is_refused(tmp_path):
    tables = reconcile(tmp_path, json.dumps([event_2("B1", eventID=None, isRetracted=True)]), status=1)
    assert tables.rows("exceptions", "code") == [("not-dcsa",)] and "no eventID" in tables.err


def test_an_id_that_a_spreadsheet_changed_is_noticed(tmp_path):
    header, delta, *_ = (EXAMPLES / "ocean/deltas/deltas.csv").read_text().splitlines(keepends=True)
    deltas = header + "".join(f"{name},{delta.partition(',')[2]}" for name in ("1.0", "4.17E+17"))
    tables = reconcile(tmp_path, deltas, plans=PLANS + "7.0,KEL,ALBA,A,B,2026-03-03,40HIGH,1,1\n", status=1)
    assert re.findall(r'(\w+) "(.*?)".*\[(.*)\]', tables.err) == [
        ("ott_id", "7.0", "added-point"), ("OTTReconciliationID", "1.0", "added-point"),
        ("OTTReconciliationID", "4.17E+17", "exponent")]


def test_an_odd_item_of_json_spoils_no_other(tmp_path):
    tables = reconcile(tmp_path, json.dumps([event_2("B1"), None, {"a": 1}, event_2("B2", "LOAD ")]),
                       aliases="kind,alias,name\nvessel,9300001,ALBA\n", status=1)
    assert tables.rows("exceptions", "line", "code") == [("2", "not-dcsa"), ("3", "not-dcsa")]
    assert tables.rows("legs", "container") == [("B1",), ("B2",)]


@needs_public
def test_published_files(tmp_path):
    schedule = "call_id,vessel,site,arrival,departure\nC,3ERX3,ITGOAVTE,2016-02-02,2016-02-04\n"
    tables = reconcile(tmp_path, PUBLIC / "edifact/D95BCOARRI.edi", *PUBLIC.glob("dcsa/*.json"), schedules=schedule,
                       plans=PLANS, flags=["--cargo", "all"])
    assert tables.rows("otts", "operator", "equipment_type", "loaded") == [("COE", "20DRY", "2"), ("COE", "40DRY", "7"),
                                                                           ("COE", "40HIGH", "10")]
    assert tables.rows("exceptions", "code") == [("no-load",)] * 2 and tables.err == ""
    for path in {*PUBLIC.glob("edifact/*")} - {PUBLIC / "edifact/D95BCOARRI.edi"}:
        assert set(reconcile(tmp_path, path, status=1).rows("exceptions", "code")) == {("other-message",)}, path

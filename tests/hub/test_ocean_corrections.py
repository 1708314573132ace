"""The ocean flow in a hub: corrections in any order, replays, pins, and changes after the seal."""
import json
import random
from contextlib import closing

import pytest

from client import Client
from hubs import Hub
from sailings import (CALLS, KINDS, MOVES, OCEAN, PINS, PLANS, STORY, coarri, corrections, move, reconcile, rows,
                      send_all, serve_story)

DELTAS = ("OTTReconciliationID,LoadSiteCode,VesselCode,DepartureVoyageCode,ArrivalVoyageCode,DischargeSiteCode,"
          "BookingNumber,OTT_Status,EquipmentType,LoadDate,DischargeDate,ContainerCondition,Operator,UnitCount\n")
EVENTS = MOVES.replace("cancelled", "cancelled,changed_at,dcsa_event")


@pytest.fixture
def sqlite_hub(tmp_path):
    with closing(Hub(tmp_path / "hub")) as hub:
        yield hub


def serve_calls(hub, **options):
    client = serve_story(hub, None, **options)
    send_all(client, (STORY / "sites.csv").read_text(), (STORY / "schedules.csv").read_text())
    return client


def totals(client):
    lines = rows(client.get(f"{OCEAN}/sheets/otts"))
    return sum(int(line["loaded"]) for line in lines), sum(int(line["discharged"]) for line in lines)


def codes(hub):
    return sorted(case["code"] for case in hub.cases())


def why_filtered(client):
    return {message["arrival"]: message["note"] for message in client.items("messages", flow="sea", state="filtered")}


def test_corrections_in_any_order_end_as_the_command_does(hub, tmp_path):
    dice = random.Random(2 if hub.postgres else 3)
    reports = [corrections(dice, f"T{n}") for n in range(40)]
    messages = [message for its, _ in reports for message in its]
    sent = messages + dice.sample(messages, 20)
    dice.shuffle(sent)
    client = serve_calls(hub)
    send_all(client, "".join(sent[::8]))
    assert "unknown-reference" in codes(hub)
    for n in range(1, 8):
        send_all(client, "".join(sent[n::8]))

    tables = reconcile(tmp_path, "".join(messages), plans=PLANS)
    for name in ("otts", "legs", "baseline"):
        assert sorted(map(str, rows(client.get(f"{OCEAN}/sheets/{name}")))) == sorted(map(str, rows(tables[name])))
    assert totals(client)[0] == sum(len(aboard) for _, aboard in reports) and codes(hub) == []


def test_what_cannot_be_applied_is_a_case_until_it_can(sqlite_hub):
    hub, client = sqlite_hub, serve_calls(sqlite_hub)
    send_all(client, coarri(3, "CD", 11), coarri(6, "E", 12), coarri(9, "F", 13).replace("UNZ+1", "UNZ+4"),
             PINS + "A,2026-03-03,origin,A2\n")
    waiting = ["bad-pin", "cut-short", "unknown-function", "unknown-reference"]
    assert (codes(hub), totals(client)) == (waiting, (1, 0))
    hub("hospital", "retry", *(case["id"] for case in hub.cases()))
    send_all(client, MOVES)
    assert (codes(hub), totals(client)) == (waiting, (1, 0))
    send_all(client, coarri(9, "ABC", 10))
    assert (codes(hub), totals(client)) == (["cut-short", "nothing-to-cancel", "unknown-function"], (3, 0))
    assert client.items(f"{OCEAN}/containers/A")[0]["origin"]["rule"] == "pinned"


def test_find_says_why_a_move_is_left_out(hub):
    client = serve_calls(hub)
    estimate = {"eventID": "E", "eventClassifierCode": "EST", "equipmentEventTypeCode": "LOAD",
                "equipmentReference": "EST1"}
    send_all(client, MOVES + move("FULL1", "LOAD", "03-03", "NLRTMNOR").replace(",Y,", ",N,") +
             move("SOON1", "LOAD", "05-05 09:00", "NLRTMNOR"), coarri(9, ["GONE1", "GONE2", "KEPT1"], 10),
             coarri(5, ["GONE1", "KEPT1"], 11), coarri(1, ["GONE1"], 12), coarri(9, ["TEST1"], 13, unb="++++++1"),
             coarri(9, ["SHIFT1"], 14).replace("++2+4", "++4+4"), json.dumps([estimate]))
    send_all(client, MOVES + move("STRAY1", "LOAD", "03-03", "NLRTMNOR", cancelled="Y"), "retracted_dcsa_event\nE9\n")
    assert totals(client) == (1, 0) and not hub.cases()
    for box, why in [("full-1", "load at NLRTMNOR, 2026-03-03, is left out. The box was full"),
                     ("SOON1", "so it waits"),
                     ("GONE1", "It has been cancelled"), ("GONE2", "has replaced it"), ("TEST1", "test indicator"),
                     ("SHIFT1", "shifted or restowed"), ("EST1", "estimated"), ("STRAY1", "fits no move"),
                     ("STRAY1", "with 1 cancellation"), ("E9", "move if there is one")]:
        assert why in hub("find", box).out, box
    assert [(one["reason"], one["date"]) for one in client.get(f"{OCEAN}/containers/FULL1")["left_out"]] == [
        ("cargo", "2026-03-03")]


def test_a_replay_or_a_repair_undoes_nothing_later_and_says_so(hub):
    client = serve_calls(hub)

    def sheets(n, call):
        return [PLANS + f"P,KEL,ALBA,NLRTMNOR,SGSINONE,2026-03-03,40HIGH,{n},{n}\n",
                CALLS + f"Z,ZEBU,NLRTMNOR,2026-03-0{n},2026-03-09,,,,,\n",
                DELTAS + f"7,NLRTMNOR,ALBA,?,?,?,?,Empty on Vessel Current,20DRY,2026-03-03,?,?,KEL,{n}\n",
                PINS + f"A,2026-03-03,origin,{call}\n"]
    old = [client.send("sea", sheet) for sheet in [coarri(9, "AB", 10), *sheets(1, "A2")]]
    mended = sheets(5, "")[0]
    refused = client.send("sea", mended.replace("5,5", "5,five"))
    send_all(client, *sheets(2, ""), coarri(1, "B", 11))

    def figures():
        send_all(client)
        return [client.get(f"{OCEAN}/{path}") for path in ("sheets/otts", "sheets/legs", "vessels/ZEBU/calls", "pins")]
    before = figures()
    replays = [client.submit("POST", f"arrivals/{arrival}/replay") for arrival in old]
    assert [why_filtered(client)[replay] for replay in replays[1:]] == [
        f"1 row of {kind}. Left alone, since later data stands: {what}" for kind, what in [
            ("plans", "line 40HIGH of P"), ("schedules", "call Z"), ("deltas", "delta 7"), ("pins", "the pin of A")]]
    case, = hub.cases()
    hub("hospital", "edit", case["id"], "--file", hub.drop("mended", mended))
    client.settle(refused)
    assert "Left alone" in why_filtered(client)[refused]
    assert figures() == before and totals(client) == (3, 0) and not hub.cases()


def test_a_pin_is_an_operators_and_can_always_be_taken_out(hub):
    client = serve_story(hub)
    sheet = PINS + "KELU1000013,2026-03-03,destination,A4\nKELU1000029,2026-03-03 09:00,destination,A1\n" \
                   "KELU1000034,2026-01-01,origin,A1\n"
    partner = Client(client, hub.token("terminal", "partner", "--flow", "sea"))
    client.settle(partner("POST", "flows/sea/arrivals", sheet, 202, name="pins.csv")["id"])
    assert codes(hub) == ["not-allowed"] and client.items(f"{OCEAN}/pins") == []

    send_all(client, sheet)
    pins = client.items(f"{OCEAN}/pins", limit=1)
    assert {pin["container"][-2:]: pin["state"] for pin in pins} == {"13": "applied", "29": "bad-pin", "34": "no-leg"}
    leg = {"container": "KELU1000013", "load_time": next(pin["leg"] for pin in pins if pin["state"] == "applied")}
    for end, call in [("destination", "A1"), ("origin", "A4"), ("origin", "A5")]:
        assert "must come" in client("POST", f"{OCEAN}/pins", {**leg, "end": end, "call": call}, 422)["error"]
    for pin in pins:
        named = {name: pin[name] for name in ("container", "load_time", "end")}
        client.submit("POST", f"{OCEAN}/pins", {**named, "call": ""})
    send_all(client)
    assert client.items(f"{OCEAN}/pins") == [] and codes(hub) == ["not-allowed"]
    assert sum("pinned the" in line["action"] for line in client.items("audit")) == 4


def test_an_ott_is_under_each_filter_that_it_fits(hub):
    client = serve_calls(hub, as_of="2026-03-05")
    lines = [("BOTH", "NLRTMNOR", "03-03", "20DRY"), ("BOTH", "NLRTMNOR", "03-03", "40HIGH"),
             ("SAILED", "NLRTMNOR", "03-03", "40DRY"), ("TO-COME", "ESALGSUR", "03-07", "40DRY")]
    plans = "".join(f"{ott},KEL,ALBA,{origin},SGSINONE,2026-{day},{kind},1,1\n" for ott, origin, day, kind in lines)
    moves = "".join(move(box, "LOAD", "03-03 09:00", "NLRTMNOR") + move(box, "DISCHARGE", "03-04 09:00", "SGSINONE")
                    for box in "AB")
    send_all(client, PLANS + plans, CALLS + "X,ALBA,SGSINONE,2026-03-04,2026-03-04,,,,,\n", MOVES + moves)
    for more in ({}, {"vessel": "alba"}):
        assert {standing: [ott["id"] for ott in client.items(f"{OCEAN}/otts", standing=standing, limit=1, **more)]
                for standing in ("short", "over", "nothing-loaded")} == {
            "short": ["SAILED", "BOTH"], "over": ["BOTH"], "nothing-loaded": ["TO-COME"]}
    assert client.get(OCEAN)["short_and_over"] == 1

    hub.nodes[0].stop()
    client = serve_story(hub, None, "2026-03-20", token="later")
    send_all(client, MOVES + move("C", "GATE-IN", "03-01", "NLRTMNOR"))
    assert client.get(f"{OCEAN}/otts/TO-COME")["standing"] == "short"


def serve_sealed(hub, *sheets, as_of="2026-09-10"):
    """Its seal is just after the last load that is before 9 March."""
    client = serve_story(hub, None, as_of, ", seal_after: 0s")
    send_all(client, *((STORY / f"{kind}.csv").read_text() for kind in KINDS), *sheets)
    assert hub.sql("SELECT seal FROM ocean_flows") != [["0"]]
    return client


def test_a_delta_never_crosses_the_seal(hub):
    def delta(name, day, units):
        return DELTAS + f"{name},ESALGSUR,ALBA,?,?,?,?,Empty on Vessel Current,20DRY,2026-03-{day},?,?,KEL,{units}\n"
    sealed, still_open = delta(1, "07", 20), delta(2, "10", 3)
    client = serve_sealed(hub, sealed, still_open)
    for sheets, loaded, n_cases in [
            ([sealed, still_open], 23, 0), ([delta(1, "11", 20)], 23, 1), ([delta(1, "12", 20)], 23, 1),
            ([delta(2, "11", 4)], 24, 1), ([delta(2, "06", 4)], 24, 2), ([sealed, still_open], 23, 0)]:
        send_all(client, *sheets)
        assert (totals(client)[0], codes(hub)) == (loaded, ["older-than-seal"] * n_cases), sheets


@pytest.mark.parametrize("change", ["site,zone\nP,America/Los_Angeles\n", "site,zone\nP,Asia/Tokyo\n",
                                    "kind,alias,name\nsite,P,CNSHAEST\n"], ids=["west", "east", "alias"])
def test_a_new_zone_takes_no_load_across_the_seal(sqlite_hub, change):
    hub = sqlite_hub
    moves = MOVES + "".join(move(f"B{n}", "LOAD", f"03-{7 + n // 24:02} {n % 24:02}:30", "P", vessel="V")
                            for n in range(144))
    client = serve_sealed(hub, CALLS + "C,V,P,2026-03-07,2026-03-13,,,,,\n", moves)
    send_all(client, change)
    assert totals(client)[0] == 144
    for as_of, more in [("2026-09-11", "site,zone\nP,Pacific/Auckland\n"), ("2026-09-14", change)]:
        hub.nodes[-1].stop()
        client = serve_story(hub, None, as_of, ", seal_after: 0s", token=f"t{as_of}")
        for sheet in (MOVES + move("G", "GATE-IN", "09-01", "P"), more):
            send_all(client, sheet)
            assert totals(client)[0] == 144
    assert not hub.cases()


def test_a_correction_of_what_is_sealed_is_a_case_and_loses_no_box(sqlite_hub):
    hub = sqlite_hub

    def event(name, box, what, time, site, changed="2026-04-01"):
        return move(box, what, time, site, cancelled=f",{changed},{name}")
    client = serve_sealed(hub, coarri(9, "ABC", 10), EVENTS + event("E1", "X", "LOAD", "03-07 20:00", "ESALGSUR") +
                          event("E2", "X", "DISCHARGE", "03-26 09:00", "SGSINONE") +
                          event("E3", "Y", "LOAD", "03-26 09:00", "SGSINONE"),
                          coarri(9, "D", 11, moved="03260900", heading="LOC+9+SGSIN+ONE'NAD+CF+KEL"))
    assert totals(client) == (6, 1)
    for n, sheet in enumerate([
            "retracted_dcsa_event\nE1\n", "retracted_dcsa_event\nE2\n", coarri(1, "", 12),
            MOVES + move("X", "DISCHARGE", "03-26 09:00", "SGSINONE", cancelled="Y"),
            EVENTS + event("E3", "Y", "LOAD", "03-03 09:00", "NLRTMNOR", "2026-05-01"),
            coarri(4, "A", 11, moved="03260900"), coarri(5, "D", 13, refers="R11"),
            PINS + "B,2026-03-03,origin,A2\n"], 1):
        send_all(client, sheet)
        assert (totals(client), codes(hub)) == ((6, 1), ["older-than-seal"] * n), sheet
    send_all(client, "retracted_dcsa_event\nE3\n")
    assert totals(client) == (5, 1)


def test_taking_out_a_pin_that_was_sealed_is_a_case(sqlite_hub):
    hub, pin = sqlite_hub, PINS + "A,2026-03-03,origin,{}\n"
    client = serve_sealed(hub, pin.format("A2"), coarri(9, "AB", 10))
    for sheet, causes in [(pin.format("A2"), []), (pin.format(""), ["taking out the pin of A"]), (pin.format("A2"), []),
                          (PINS + "B,2026-03-03,origin,A2\n", ["and the pin of B"]),
                          (PINS + "B,2026-03-03,origin,\n", [])]:
        send_all(client, sheet)
        cases = hub.cases()
        assert len(cases) == len(causes) and all(cause in str(cases) for cause in causes), sheet
    assert [(pin["container"], pin["state"]) for pin in client.items(f"{OCEAN}/pins")] == [("A", "sealed")]

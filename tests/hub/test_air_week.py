"""What a real week brings to an air flow: missing houses, repeats, late files, replies and operators' acts."""
import json

import pytest

from air_office import MASTERS, Office
from client import Client
from manifests import MASTER, gds, house, man, parties, prt, reply
from servers import wait_for

OTHER = "020-12345686"

# The model test plays the same rules on both stores.
on_sqlite = pytest.mark.parametrize("new_hub", ["sqlite"], indirect=True)


def codes(message):
    return [problem["code"] for problem in message["problems"]]


@on_sqlite
def test_a_master_has_one_route(hub):
    office = Office(hub)
    sheet = house("H9", onward="BOS") + house("H10", origin="HAM", arrival="BOS") + house("H11")
    for _ in range(2):
        office.send(sheet)
        master = office.master()
        case, = master["cases"]
        assert (master["state"], master["origin"], master["routes"]) == ("blocked", None, ["HAMBOS", "FRAJFK"])
        assert case["code"] == "master-route-differs" and "HAMBOS (house H10), FRAJFK (house H11)" in case["cause"]
    office.act("send")
    assert office.sent() == {}

    refusal = office.api("PUT", f"{MASTERS}/{MASTER}/route", {"origin": "J7K"}, 422)
    assert [problem["field"] for problem in refusal["problems"]] == ["origin", "destination"]
    first = office.act("route", {"origin": "ham", "destination": "JFK"})
    assert office.sent()["H9"] == "HAMJFK/T3K30 FRABOS/1/K10" and office.master()["cases"] == []
    office.act("route", {"origin": "FRA", "destination": "JFK"})
    assert len(office.sent()) == 3
    office.replay(first)
    office.send(house("H12", origin="MUC"))
    assert office.sent()["H12"] == "FRAJFK/T4K40 MUCJFK/1/K10"
    assert f"chose the route HAMJFK for master {MASTER} (arrival {first})" in [
        line["action"] for line in office.api.items("audit")]


@on_sqlite
def test_the_case_of_differing_routes_is_mended_in_its_mans(hub):
    office = Office(hub)
    sheet = house("H1") + house("H2", origin="HAM")
    office.send(sheet)
    case, = office.master()["cases"]
    body = office.api.get(f"cases/{case['id']}")["body"]
    office.api("PUT", f"cases/{case['id']}/body", body.replace('"HAM"', '"FRA"'))
    assert wait_for(office.sent)["H2"] == "FRAJFK/T2K20 FRAJFK/1/K10"
    office.send(sheet)
    assert office.sent() == {} and office.master()["state"] == "ready"


def test_a_house_that_is_refused_for_its_number_holds_its_master_until_it_is_mended(hub):
    office = Office(hub)
    office.send(house("H1") + gds("H/2", 5, 50) + house("H3", master=OTHER))
    assert list(office.sent(OTHER)) == ["H3"] and office.states() == {"H1": "held"}
    assert office.alerts() == {f"{MASTER} held": f"The FHLs of master {MASTER} wait for house H/2 (refused)"}
    assert [found["master"] for found in office.api.items(MASTERS, blocked="true")] == [MASTER]
    case, = office.master()["cases"]
    office.repair("retry", case)
    assert office.sent() == {} and "waits for its master" in hub("find", "H1").out

    office.api("PUT", f"cases/{case['id']}/body", house("H2", 5, 50, master=OTHER))
    wait_for(lambda: office.master()["state"] == "ready" and office.master(OTHER)["pieces"] == 6)
    assert office.sent()["H1"] == "FRAJFK/T1K10 FRAJFK/1/K10" and office.alerts() == {}


@on_sqlite
def test_a_house_whose_master_is_mistyped_holds_the_master_that_its_file_tells(hub):
    office = Office(hub)
    office.send(house("H2", master="020-1234567") + house("H1") + house("H3", master=OTHER)
                + gds("H4", master="020-9999"))
    assert list(office.sent(OTHER)) == ["H3"] and office.master()["waits_for"] == "house H2 (refused)"
    assert [case["key"] for case in office.master()["cases"]] == [f"{MASTER}_H2"]
    office.send(house("H2"))
    assert list(office.sent()) == ["H1", "H2"] and office.master()["state"] == "ready"


@on_sqlite
def test_send_now_frees_a_master_until_another_house_is_missing(hub):
    office = Office(hub)
    sheet = house("H1") + house("H2", weight="heavy")
    office.send(sheet)
    assert office.master()["summary"] == "1 house is in the hospital. Its FHLs wait for house H2 (refused)."
    office.act("send")
    assert list(office.sent()) == ["H1"] and office.alerts() == {}
    office.send(sheet + house("H3"))
    assert list(office.sent()) == ["H1", "H3"]

    office.send(man("H4") + gds("H1", 2) + gds("H3", "some"))
    assert office.sent() == {} and "house H4 (no pieces and weight)" in office.master()["waits_for"]
    office.act("houses/H4/cancel")
    assert office.sent()["H3"] == "FRAJFK/T3K20 FRAJFK/1/K10"


@on_sqlite
def test_a_house_that_never_loaded_is_cancelled_or_discarded(hub):
    office = Office(hub)
    sheet = house("H1") + house("H2", weight="heavy")
    office.send(sheet + house("H3") + gds("H3", 5))
    office.act("houses/H2/cancel")
    case, = office.master()["cases"]
    assert case["code"] == "repeated-record" and office.sent() == {}
    hub("hospital", "discard", case["id"])
    assert list(office.sent()) == ["H1"]
    office.send(sheet)
    assert office.master()["state"] == "ready" and office.api.items(MASTERS, blocked="true") == []


@on_sqlite
def test_an_operators_word_outlasts_repeats(hub):
    office = Office(hub)
    sheet = house("H1", 2, 20) + house("H2")
    first = office.send(sheet)
    office.act("houses/H1/goods", {"pieces": 2, "weight": 26.5})
    office.act("houses/H2/cancel")
    assert office.house("H1")["weight"] == "26.5"
    office.seen |= set(hub.files("out"))
    office.send(sheet)
    assert office.outcome(office.send(gds("H1", "02", "20.0")))["note"] == "Nothing new"
    notes = [message["note"] for message in office.outcomes(office.replay(first))]
    assert "Left alone, since later data stands: GDS" in notes[0]
    assert office.sent() == {} and office.alerts() == {}

    assert codes(office.outcome(office.send(gds("H1", 3, 20)))) == []
    assert office.sent() == {"H1": "FRAJFK/T3K26.5 FRAJFK/3/K26.5"}
    assert codes(office.outcome(office.send(gds("H1", 3, 21)))) == ["edit-replaced"]
    assert office.sent() == {"H1": "FRAJFK/T3K21 FRAJFK/3/K21"}

    office.act("houses/H1/goods", {"pieces": 3, "weight": 22})
    assert len(office.sent()) == 1
    confirmation = office.outcome(office.send(gds("H1", 3, "22.00")))
    assert (confirmation["note"], codes(confirmation)) == ("Nothing new", [])

    assert codes(office.outcome(office.send(gds("H2", 4)))) == ["house-cancelled"]
    assert office.sent() == {} and list(office.alerts()) == [f"{MASTER}_H2 amended"]
    office.act("houses/H2/keep")
    assert office.alerts() == {}
    office.act("houses/H2/restore")
    assert office.sent()["H2"] == "FRAJFK/T7K32 FRAJFK/4/K10"


@on_sqlite
def test_an_older_file_is_a_case_that_only_a_retry_by_id_applies(hub):
    office = Office(hub)
    office.drop(house("H1", 12, 300))
    assert list(office.sent()) == ["H1"]
    office.drop(house("H1", 10, 250.5), hours_old=48)
    case, = office.master()["cases"]
    office.api("POST", "cases/retry", {"flow": "air", "code": "older-file", "detail": case["detail"]})
    assert office.sent() == {} and office.master()["cases"] == [case] and office.master()["state"] == "ready"
    office.repair("retry", case)
    assert office.sent() == {"H1": "FRAJFK/T10K250.5 FRAJFK/10/K250.5"}


@on_sqlite
def test_an_entered_weight_keeps_its_unit(hub):
    office = Office(hub)
    office.send(parties("H1") + man("H2", unit="L") + parties("H2") + man("H3", unit="L") + parties("H3"))
    office.api("PUT", f"{MASTERS}/{MASTER}/houses/H1/goods", {"pieces": 1, "weight": 1, "unit": "t"}, 422)
    entered = office.act("houses/H1/goods", {"pieces": 1, "weight": 45.4})
    office.act("houses/H2/goods", {"pieces": 1, "weight": 100})
    office.act("houses/H3/goods", {"pieces": 1, "weight": 10, "unit": "K"})
    office.send(man("H1", unit="L"))
    office.replay(entered)
    assert office.sent() == {"H1": "FRAJFK/T3K100.8 FRAJFK/1/K45.4", "H2": "FRAJFK/T3K100.8 FRAJFK/1/L100",
                             "H3": "FRAJFK/T3K100.8 FRAJFK/1/K10"}
    office.send(gds("H1", 1, 45.4))
    assert office.sent()["H1"].endswith("/1/L45.4")


def test_a_house_number_on_a_second_master_raises_an_alert(new_hub):
    office = Office(new_hub())
    office.send(house("H1") + house("H2") + house("H3") + house("H4"))
    office.send("".join(house(f"H{n}", master=OTHER) for n in (1, 2, 3))
                + house("H4", master=OTHER).replace("ACME", "BETA"))
    assert sorted(office.alerts()) == [f"{OTHER}_H{n} reused" for n in (1, 2, 3)]
    assert (office.house("H1")["also_on"], office.house("H1", OTHER)["also_on"]) == ([OTHER], [MASTER])
    office.act("houses/H1/cancel")
    office.act("houses/H2/cancel", master=OTHER)
    office.act("houses/H3/keep")
    office.send(house("H3", 2, master=OTHER))
    assert office.alerts() == {}

    office.hub.sql(f"UPDATE air_houses SET received = received - {31 * 86400 * 10**6}")
    office.send(house("H4", master="074-12345675"))
    assert office.alerts() == {}

    office = Office(new_hub(), house_reuse="allow")
    office.send(house("H1") + house("H1", master=OTHER))
    assert office.alerts() == {}


@on_sqlite
def test_a_rejection_stands_until_it_is_answered(hub):
    office = Office(hub)
    office.send(house("H1") + house("H2"))
    first = office.house("H1")["fhl"]["text"]
    office.send(reply("FNA", first, "NO PHONE"))
    office.send(gds("H2", 2))
    office.send(reply("FMA", first))
    found = office.house("H1")
    assert (found["state"], found["reply"]["text"], office.master()["state"]) == ("rejected", "NO PHONE", "blocked")
    assert [earlier["reply"]["rejected"] for earlier in found["earlier_fhls"]] == [False]
    office.send(gds("H2", 3))
    found = office.house("H1")
    assert (found["state"], found["earlier_fhls"][0]["reply"]) == ("rejected", None)
    office.send(reply("FMA", found["fhl"]["text"].replace("K10/", "K10.0/")))
    assert office.states()["H1"] == "accepted" and office.alerts() == {}

    rejection = office.send(reply("FNA", found["fhl"]["text"]))
    office.send(prt("H1", "CO", phone="555"))
    assert office.states()["H1"] == "sent"
    office.replay(rejection)
    office.send(reply("FNA", first))
    assert office.states()["H1"] == "sent" and office.alerts() == {}

    rejection = office.send(reply("FNA", office.house("H1")["fhl"]["text"]))
    office.act("houses/H1/clear")
    office.replay(rejection)
    assert office.master()["state"] == "ready" and office.alerts() == {}

    assert codes(office.outcome(office.send(reply("FMA", first.replace("/1/K10", "/9/K90"))))) == ["reply-unmatched"]
    assert office.states()["H1"] == "sent"

    office.send(gds("H1", 4, 40))
    assert office.states()["H1"] == "sent"
    office.send(reply("FNA", first.replace("T2K20", "T7K77")))
    assert office.states()["H1"] == "sent", "its HBS line is that of a replaced FHL"
    office.send(reply("FNA", first.replace("/1/K10", "/4/L88.2")))
    assert office.states()["H1"] == "rejected", "its figures are the airline's own"


def test_a_rejection_of_the_master_blocks_it_until_it_is_cleared(hub):
    office = Office(hub)
    office.send(house("H1"))
    mbi, fwb = f"FHL/4\nMBI/{MASTER}FRAJFK/T1K10\n", f"FWB/16\n{MASTER}FRAJFK/T1K10\n"
    for text, why in [(f"FMA\nACK/OK\n{fwb}", "answers an FWB"), (f"FMA\nACK/OK\n{mbi}", "names no house"),
                      (f"FNA\nACK/NO\n{fwb}".replace(MASTER, OTHER), "answers an FWB"),
                      (f"FNA\nACK/NO\n{mbi}".replace(MASTER, OTHER), f"no master {OTHER}")]:
        message = office.outcome(office.send(text))
        assert message["state"] == "filtered" and why in message["note"]
    assert office.master()["state"] == "ready"

    rejection = office.send(f"FNA\nACK/INVALID WEIGHT IN HBS LINE\n{mbi}FNA\nACK/NO FLIGHT\n{fwb}")
    office.send(gds("H1", 2))
    assert office.master()["rejection"]["reasons"] == ["INVALID WEIGHT IN HBS LINE", "NO FLIGHT (of the FWB)"]
    assert [found["state"] for found in office.api.items(MASTERS, blocked="true")] == ["blocked"]
    assert list(office.alerts()) == [f"{MASTER} rejected"] and "rejected the master" in hub("find", MASTER).out
    office.act("clear")
    office.replay(rejection)
    assert office.master()["state"] == "ready" and office.alerts() == {}


@on_sqlite
def test_only_an_operator_acts_and_a_partner_does_not_reply(hub):
    office = Office(hub)
    office.send(house("H1"))
    fhl = office.house("H1")["fhl"]["text"]
    office.send(reply("FNA", fhl))
    partner = Client(office.node, hub.token("acme", "partner", "--flow", "air"))
    acts = [json.dumps({"action": action, "master": MASTER, "house": "H2", "pieces": 1, "weight": 1})
            for action in ("cancel", "enter", "clear", "route", "send", "keep")]
    for arrival in [office.drop(acts[0]), *(partner.send("air", text) for text in [*acts, reply("FMA", fhl)])]:
        assert codes(office.outcome(arrival)) == ["not-allowed"]
    assert codes(office.outcome(office.send(acts[1]))) == ["bad-action"], "an operator's, for a house that is not there"
    office.send(house("H3"))
    assert office.states() == {"H1": "rejected", "H3": "sent"} and office.master()["cases"] == []


def test_an_fhl_is_sent_only_once_it_is_delivered(hub, sink):
    sink.answer = lambda name, body: 503
    office = Office(hub, to={"url": sink.url, "max_backoff": "20ms"})
    office.send(house("H1"))

    def standing():
        master, found = (office.api.get(f"{MASTERS}/{MASTER}{path}") for path in ("", "/houses/H1"))
        return master["state"], master["houses"]["sent"], found["state"], found["fhl"]["delivery"]["state"]

    def is_listed():
        return [len(office.api.items(MASTERS + path, blocked="true")) for path in ("", f"/{MASTER}/houses")] == [1, 1]
    wait_for(lambda: sink.posts)
    assert standing() == ("waiting", 0, "waiting", "waiting")
    sink.answer = lambda name, body: 400
    wait_for(lambda: standing() == ("blocked", 0, "undelivered", "refused"))
    assert is_listed()
    tries = len(sink.posts)
    office.act("send")
    wait_for(lambda: len(sink.posts) > tries and standing()[3] == "refused")
    office.api("POST", "cases/discard", {"ids": [office.house("H1")["fhl"]["delivery"]["id"]]})
    assert standing() == ("blocked", 0, "undelivered", "discarded") and is_listed()
    assert "was discarded" in hub("find", "H1").out

    sink.answer = lambda name, body: 200
    office.act("send")
    wait_for(lambda: standing() == ("ready", 1, "sent", "delivered"))
    assert len(sink.taken()) == 1 and office.api.items(MASTERS, blocked="true") == []


def test_a_flow_with_no_destination_has_sent_nothing(hub):
    office = Office(hub, to=None)
    office.send(house("H1"))
    found = office.house("H1")
    assert (found["state"], found["fhl"]["delivery"]) == ("undelivered", {"state": "unsent"})
    assert [one["summary"] for one in office.api.items(MASTERS, blocked="true")] == ["1 FHL was not delivered."]
    assert "went nowhere" in hub("find", "H1").out

    office.node.stop()
    office.start(to="out")
    office.act("send")
    assert list(office.sent()) == ["H1"] and office.master()["state"] == "ready"


@on_sqlite
def test_a_house_that_is_cancelled_twice_still_has_its_fhl(hub):
    office = Office(hub, quiet="1h")
    office.send(house("H1"))
    office.act("send")
    fhl = office.house("H1")["fhl"]
    for act in ("cancel", "restore", "cancel"):
        office.act(f"houses/H1/{act}")
    assert office.api.get(f"{MASTERS}/{MASTER}/houses/H1")["fhl"] == fhl

"""An air flow with many partners: agents who share masters, and airlines who take FHLs and reply."""
import json
import re
from datetime import datetime, timezone

import pytest

from client import Client
from manifests import MASTER, gds, house, man, prt, reply
from servers import wait_for

UNITED, FRENCH = "016-12345675", "057-12345675"
TYPE_B = {"to": "FRAFMLH", "from": "HAMNLXH"}
on_sqlite = pytest.mark.parametrize("new_hub", ["sqlite"], indirect=True)

# A sheet with no CorporateCode, and a MAN that has little in common with the built-in one.
SHEET_LAYOUT = """
common:
  - {name: RecordType, width: 3}
  - {name: AirlinePrefix, width: 3, type: digits, required: true}
  - {name: AWBSerialNumber, width: 8, type: digits, required: true}
  - {name: HouseAirWayBill, width: 12, type: code, required: true}
records:
  MAN:
    - {name: AirportOrigin, width: 3, required: true}
    - {name: AirportArrival, width: 3, required: true}
    - {name: DescriptionOfGoods, required: true}
    - {name: WeightCode, width: 1}
    - {name: Dock}
  GDS:
    - {name: Pieces, type: whole, required: true}
    - {name: Weight, type: number, required: true}
sheet:
  common:
    AirlinePrefix: {column: MAWB, waybill: prefix}
    AWBSerialNumber: {column: MAWB, waybill: serial}
    HouseAirWayBill: HAWB
  records:
    - MAN: {AirportOrigin: Von, AirportArrival: Nach, DescriptionOfGoods: Ware, WeightCode: Einheit, Dock: {value: D7}}
    - GDS: {Pieces: Stück, Weight: Gewicht}
"""


def sheet(*rows):
    lines = ["MAWB;HAWB;Von;Nach;Ware;Stück;Gewicht;Einheit", *(f"{MASTER};{row}" for row in rows), ""]
    return "\n".join(lines).encode("windows-1252")


def flown_by(carrier, text):
    return text.replace("|LH|", f"|{carrier}|")


class Forwarder:
    """A hub with one air flow. Each side reads in/NAME and reports to reports/NAME; ours is called `us`."""

    def __init__(self, hub, flow=None, **sides):
        self.hub, self.seen, self.dropped = hub, set(), 0
        self.configure(flow, **sides)

    def configure(self, flow=None, **sides):
        """A side with `takes` delivers to out/NAME."""
        def written(name, side):
            (self.hub.folder / "in" / name).mkdir(parents=True, exist_ok=True)
            return {"from": {"url": f"in/{name}", "settle": "0s"}, "report_to": f"reports/{name}",
                    **({"to": f"out/{name}"} if "takes" in side else {}), **side}
        own = written("us", {"kind": "air", "quiet": "0s", "to": "out/us", **(flow or {})})
        partners = {name: {"flows": {"air": written(name, side)}} for name, side in sides.items()}
        self.hub.configure(f"air: {json.dumps(own)}", top=f"partners: {json.dumps(partners)}")

    def new_fhls(self):
        """By side and house, as in lh/H1."""
        paths = sorted(set((self.hub.folder / "out").glob("*/*.fhl")) - self.seen)
        self.seen.update(paths)
        found = {f"{path.parent.name}/{path.stem.split('_')[2]}": path.read_bytes().decode() for path in paths}
        assert len(found) == len(paths), paths
        return found

    def run(self):
        self.hub.run(None)
        return self.new_fhls()

    def send(self, **files):
        self.dropped += 1
        for sender, data in files.items():
            self.hub.drop(f"in/{sender}/{self.dropped}.txt", data)
        return self.run()

    def report(self, name):
        return max(self.hub.files(f"reports/{name}").items())[1].decode()

    def cases(self):
        return sorted((case["code"], case["key"]) for case in self.hub.cases())

    def case(self, code):
        found, = [case["id"] for case in self.hub.cases() if case["code"] == code]
        return found

    def edit(self, code, old, new):
        body = self.hub("hospital", "show", self.case(code), "--body").out
        assert old in body, body
        self.hub("hospital", "edit", self.case(code), "--file", self.hub.drop("edit.txt", body.replace(old, new)))
        return self.run()

    def retry(self, code):
        self.hub("hospital", "retry", self.case(code))
        return self.run()

    def subject(self, number):
        found, = [one for one in self.hub.json("find", number)["subjects"] if one["key"].endswith(f"_{number}")]
        return found


class Desk(Forwarder):
    """The same hub as it serves, with an operator's token and one for each partner that posts."""

    def __init__(self, hub, flow=None, **sides):
        super().__init__(hub, flow, **sides)
        token = hub.token("olga")
        self.node = hub.serve()
        self.api, self.clients = Client(self.node, token), {}
        self.clients["us"] = self.api

    def post(self, sender, text):
        """Gives what the sender is told."""
        if sender not in self.clients:
            self.clients[sender] = Client(self.node, self.hub.token(sender, "partner", "--flow", "air"))
        client = self.clients[sender]
        return client.get(f"arrivals/{client.send('air', text)}/report").decode().split("\n\n", 1)[1]

    def master(self, number=MASTER):
        def settled():
            found = self.api.get(f"flows/air/masters/{number}")
            return not found["pending"] and not found["houses"]["waiting"] and found
        return wait_for(settled)

    def house(self, number, master=MASTER):
        self.master(master)
        return self.api.get(f"flows/air/masters/{master}/houses/{number}")

    def sent(self, master=MASTER):
        self.master(master)
        wait_for(lambda: not self.api.get("deliveries", flow="air", state="waiting", limit=1)["items"])
        return self.new_fhls()

    def act(self, path):
        self.api.submit("POST", f"flows/air/masters/{MASTER}/{path}")

    def alerts(self):
        return [alert["text"] for alert in self.api.items("alerts", flow="air")
                if not alert["ended"] and alert["kind"][0].isdigit()]


def totals(fhls):
    return {re.search(r"MBI/.{12}(\S+)", fhl)[1] for fhl in fhls.values()}


def test_agents_with_their_own_layouts_share_a_master(hub):
    hub.drop("nord.yaml", SHEET_LAYOUT)
    nord = {"layout": "nord.yaml", "encoding": "windows-1252", "decimal": "comma", "required_parties": [],
            "to": "out/nord"}
    office = Forwarder(hub, nord=nord, acme={"corporate_codes": ["ACME"]}, scales={"may_change": "all"})
    sent = office.send(nord=sheet("N1;FRA;JFK;Röhren;2;1,118;L"), acme=house("A1", 1, 10))
    assert sorted(sent) == ["nord/N1", "us/A1", "us/N1"] and totals(sent) == {"FRAJFK/T3K10.5"}
    assert office.subject("N1")["owner"] == "nord"

    # The warehouse's GDS has a CorporateCode that the owner's side refuses, and a field that nord's layout lacks.
    office.send(scales=gds("N1", 2, "1.125", "Glass tubes", sender="SCALES") + gds("A1", 1, 12, sender="SCALES"),
                acme=prt("A1", "SH", name="北京"))
    assert office.cases() == [("fhl-text-empty", f"{MASTER}_A1")] and office.subject("A1")["owner"] == "acme"
    assert "ALPHA" in office.edit("fhl-text-empty", "北京", "Alpha")["us/A1"]
    office.send(nord=sheet("N1;FRA;JFK;!!!;2;1,118;L"))
    assert office.retry("fhl-text-empty") == {}
    assert "L1.1//TUBES\r\nTXT/GLASS TUBES" in office.edit("fhl-text-empty", "!!!", "Tubes")["nord/N1"]

    # The master's case is in the flow's layout, by which nord's MAN lacks most of what is required.
    assert office.send(nord=sheet("N2;HAM;JFK;Pumpen;1;5;K")) == {}
    assert office.cases() == [("master-route-differs", MASTER)] and office.retry("master-route-differs") == {}
    assert not re.search("A1|FRA|route", office.report("nord"))
    assert totals(office.edit("master-route-differs", '"HAM"', '"FRA"')) == {"FRAJFK/T4K17.5"}
    assert office.cases() == [] and "Dock=D7" in hub.sql("SELECT records FROM air_houses WHERE key LIKE '%N2'")[0][0]


def test_a_partner_neither_changes_nor_stalls_what_is_another_s(hub):
    desk = Desk(hub, a={}, b={"required_parties": ["SH"], "to": "out/b"}, mute={"sends": ["replies"]})
    desk.post("a", house("H1") + house("H2") + man("H3") + gds("H3") + prt("H3", "SH"))
    desk.sent()
    desk.act("houses/H2/cancel")
    desk.sent()

    told = desk.post("b", house("H1") + house("H2", 9))
    assert told.count("is not yours to change") == 2 and "cancel" not in told and "belongs" not in told
    desk.post("b", house("H1", "many") + gds("H-3"))
    assert "may not send manifests" in desk.post("mute", house("H7", "many"))
    desk.post("b", house("H4", "many"))
    desk.post("a", house("H4"))
    assert sorted(desk.sent()) == ["us/H1", "us/H4"] and desk.master()["summary"] == "1 house is incomplete."

    # A house is complete by its owner's settings, and the owner gets a copy.
    desk.post("b", prt("H3", "SH"))
    cases = desk.api.items("messages", flow="air", state="hospital")
    case, = [one["id"] for one in cases if one["key"].endswith("_H3")]
    desk.api("POST", "cases/give", {"ids": [case]})
    wait_for(lambda: desk.house("H3")["owner"] == "b")
    assert sorted(desk.sent()) == ["b/H3", "us/H3"]
    assert desk.master()["summary"] == "1 house is in the hospital.", "b's H-3 now names a house of its own"
    assert "is not yours" in desk.post("a", gds("H3", 5))
    desk.post("us", gds("H3", 5))
    assert desk.house("H3")["owner"] == "b" and desk.house("H3")["pieces"] == "5"

    # Each has its own house numbers, even under one CorporateCode.
    assert "Warning" not in desk.post("b", house("H1", master=UNITED))
    assert f"on master {MASTER} too" in desk.post("a", house("H1", master=FRENCH))


@on_sqlite
def test_no_repeat_of_an_agent_or_a_warehouse_undoes_the_other_s_word(hub):
    office = Forwarder(hub, a={}, scales={"may_change": "all"}, ramp={"may_change": "all"})
    filed, weighed = house("H1", 2, 20, description="Impellers"), gds("H1", 2, 26.5)
    office.send(a=filed)
    assert "/2/K26.5//PUMPS\r\nTXT/IMPELLERS" in office.send(scales=weighed)["us/H1"]
    assert office.send(a=filed) == {}
    assert "/3/K21/" in office.send(a=house("H1", 3, 21))["us/H1"]
    assert 'It replaces "26.5", which another sender had set' in office.report("a")
    assert office.send(scales=weighed) == {}
    assert "/3/K22/" in office.send(ramp=gds("H1", 3, 22))["us/H1"]
    assert office.send(scales=weighed) == {}, "each warehouse has its own last word"


@on_sqlite
def test_a_warehouse_s_weight_and_an_agent_s_each_keep_their_unit(hub):
    hub.drop("kilos.yaml", SHEET_LAYOUT.split("sheet:")[0] + "    - {name: WeightCode, width: 1, default: K}\n")
    office = Forwarder(hub, a={}, scales={"may_change": "all"},
                       ramp={"may_change": "all", "layout": "kilos.yaml", "required_parties": []})
    office.send(a=house("H1", 1, 100, unit="L"))
    weighed = man("H1", unit="", sender="SCALES") + gds("H1", 1, 50, sender="SCALES")
    assert totals(office.send(scales=weighed)) == {"FRAJFK/T1K50"}
    assert totals(office.send(a=house("H1", 1, 120, unit="L"))) == {"FRAJFK/T1L120"}
    assert totals(office.send(scales=gds("H1", 1, 55))) == {"FRAJFK/T1K55"}
    assert totals(office.send(ramp="GDS|020|12345675|H1|1|56|K\n")) == {"FRAJFK/T1K56"}
    office.send(a=house("H1", master=UNITED))
    assert f"on master {MASTER} too" in office.report("a"), "the house still has the agent's CorporateCode"


@on_sqlite
def test_a_warehouse_that_weighs_first_owns_nothing_and_learns_nothing(hub):
    office = Forwarder(hub, a={}, b={}, scales={"may_change": "all"})
    office.send(a=man("H2") + gds("H2"))
    office.send(scales=gds("H1", 1, 33) + gds("H2", 1, 12))
    assert office.subject("H1")["owner"] is None and "lacks" not in office.report("scales")
    assert totals(office.send(a=house("H1", 1, 33))) == {"FRAJFK/T2K45"} and office.subject("H1")["owner"] == "a"
    assert office.send(b=gds("H1")) == {} and office.cases() == [("not-yours", f"{MASTER}_H1")]


@on_sqlite
def test_a_house_that_is_given_has_its_new_owner_s_data_in_spite_of_repeats(hub):
    office = Forwarder(hub, a={}, b={"to": "out/b"})
    office.send(a=house("H1", 1, 10))
    office.send(b=house("H1", 2, 20, goods="Valves"))
    office.send(a=house("H1", 1, 10))
    hub("hospital", "give", office.case("not-yours"))
    assert "HBS/H1/FRAJFK/2/K20//VALVES" in office.run()["b/H1"]


@on_sqlite
def test_an_fhl_that_has_not_reached_its_fallback_is_not_called_sent(hub):
    hub.drop("down", "a file where a folder should be")
    lh = {"takes": {"prefix": "020"}}
    office = Forwarder(hub, {"to": ["down/archive", {"url": "down/gateway", "fallback": True}]}, lh=lh)
    office.send(us=house("U1", master=UNITED))
    assert "yet to reach down/gateway" in office.subject("U1")["summary"]
    office.configure({"to": "out/us"}, lh=lh)
    assert "yet to reach down/" in office.subject("U1")["summary"]


def test_a_master_waits_while_its_fhl_is_left_behind_by_a_side_that_has_gone(hub):
    hub.drop("down", "a file where a folder should be")
    Forwarder(hub, lh={"takes": {"prefix": "020"}, "to": "down/lh"}).send(us=house("H1"))
    found = Desk(hub).api.get(f"flows/air/masters/{MASTER}")
    assert (found["state"], found["summary"]) == ("waiting", "1 FHL has yet to leave.")


@on_sqlite
def test_an_earlier_fhl_was_sent_only_if_a_receiver_had_it(hub):
    desk = Desk(hub, {"to": []}, lh={"takes": {"prefix": "020"}}, a={"to": "out/a"})
    for pieces in (1, 2):
        desk.post("a", house("H1", pieces) + house("U1", pieces, master=UNITED))
        desk.master(UNITED)
        desk.sent()
    assert [desk.house(*key)["earlier_fhls"][0]["delivery"]["state"] for key in [("H1",), ("U1", UNITED)]] == [
        "delivered", "unsent"]


@on_sqlite
def test_a_case_that_a_retry_refuses_for_its_rights_frees_its_master(hub):
    office = Forwarder(hub, a={}, b={})
    assert office.send(a=house("H1"), b=house("H2", "many")) == {}
    office.configure(a={}, b={"sends": ["replies"]})
    assert list(office.retry("not-a-number")) == ["us/H1"] and office.cases() == [("not-allowed", f"{MASTER}_H2")]


def test_each_receiver_gets_its_own_fhl_and_none_is_a_case(hub):
    lh = {"takes": {"carrier": ["lh"]}, "fhl_version": 5, "type_b": TYPE_B}
    sides = {"lh": lh, "ua": {"takes": {"carrier": "UA"}}, "boston": {"takes": {"destination": "BOS", "partner": "a"}},
             "a": {"to": "out/a"}, "b": {}}
    office = Forwarder(hub, **sides)
    before = datetime.now(timezone.utc)
    sent = office.send(a=house("A1", onward="BOS"), b=house("B1"))
    assert sorted(sent) == ["a/A1", "lh/A1", "lh/B1", "us/A1", "us/B1"] and sent["a/A1"] == sent["us/A1"]
    stamp = re.match(r"QD FRAFMLH\r\n\.HAMNLXH (\d{6})\r\nFHL/5\r\n", sent["lh/A1"])[1]
    assert stamp in {time.strftime("%d%H%M") for time in (before, datetime.now(timezone.utc))}
    hub.sql("UPDATE air_copies SET header = replace(header, '.HAMNLXH ', '.HAMNLXH 0')")
    assert list(office.send(b=house("B1", goods="Valves"))) == ["lh/B1", "us/B1"], "the time is no change"

    # One agent cannot move the other's house to another airline. Both can, though no FHL shows the carrier.
    assert office.send(a=flown_by("UA", house("A1", onward="BOS"))) == {}
    assert "go by the carrier LH, but house A1 names UA" in hub.alerts()[0]
    assert list(office.send(b=flown_by("UA", house("B1", goods="Valves")))) == ["ua/A1", "ua/B1"] and hub.alerts() == []
    assert "Partner lh no longer gets it" in office.subject("A1")["summary"]

    french = flown_by("AF", house("A2", master=FRENCH))
    assert list(office.send(a=french)) == ["a/A2", "us/A2"]
    assert "not sent, since it has no receiver" in office.subject("A2")["summary"]
    assert office.send(a=french) == {} and office.retry("no-receiver") == {}
    assert office.cases() == [("no-receiver", f"{FRENCH}_A2")] and "takes" not in office.report("a")
    assert list(office.edit("no-receiver", '"AF"', '"UA"')) == ["ua/A2"] and office.cases() == []

    assert list(office.send(b=flown_by("KL", house("B2", master=UNITED)))) == ["us/B2"]
    office.configure({"to": ["out/us", {"url": "out/other", "fallback": True}]}, **sides)
    assert list(office.retry("no-receiver")) == ["other/B2"] and office.cases() == []


@on_sqlite
def test_a_changed_side_gets_no_history_and_what_waited_still_goes(hub):
    office = Forwarder(hub, a={})
    first = office.send(a=house("H1") + house("H2") + house("U1", master=UNITED) + house("U2", master=UNITED)
                        + man("F1", master=FRENCH) + gds("F1", master=FRENCH))
    lh = {"takes": {"prefix": ["020", "057"]}}
    office.configure(a={"required_parties": []}, lh=lh)
    assert list(office.run()) == ["lh/F1", "us/F1"]

    office.send(lh=reply("FNA", first["us/H2"], "NO PHONE"))
    assert list(office.send(a=house("H1", goods="Valves"))) == ["lh/H1", "lh/H2", "us/H1"]
    assert hub.alerts() == [f"Partner lh rejected house H2 of master {MASTER}: NO PHONE"]
    office.send(a=house("U1", goods="Valves", master=UNITED))
    assert office.cases() == [("no-receiver", f"{UNITED}_U1")], "U2 was sent before any side had `takes`"

    office.configure(a={}, lh={**lh, "type_b": {**TYPE_B, "priority": "QK"}})
    assert office.run() == {}
    sent = office.send(a=house("H2"))
    assert list(sent) == ["lh/H1", "lh/H2"] and sent["lh/H1"].startswith("QK FRAFMLH\r\n")


def test_each_receiver_replies_for_itself(hub):
    desk = Desk(hub, lh={"takes": {"carrier": "LH"}, "fhl_version": 5, "type_b": TYPE_B},
                ua={"takes": {"carrier": "UA"}}, broker={"takes": {"partner": "a"}}, a={"to": "out/a"},
                gateway={"sends": ["replies"]})
    desk.post("a", house("A1"))
    desk.post("b", house("B1"))
    desk.master()
    fhls = {number: {one["partner"]: one["fhl"]["text"] for one in desk.house(number)["receivers"]}
            for number in ("A1", "B1")}
    of_master = f"FNA\nACK/NO BOOKING\nFHL/4\nMBI/{MASTER}FRAJFK/T2K20\n"

    for sender, text in [("a", reply("FNA", fhls["A1"]["a"])), ("ua", reply("FNA", fhls["A1"]["a"])),
                         ("ua", of_master), ("broker", of_master)]:
        told = desk.post(sender, text)
        assert told.startswith("1 reply was not accepted.") and "Nothing was changed" in told
    probe = reply("FMA", fhls["A1"]["a"])
    for sender in ("broker", "gateway"):
        for text in (probe.replace("/K10/", "/K11/"), probe.replace("FMA", "FNA")):
            there, absent = (desk.post(sender, text.replace("/A1/", f"/{number}/")) for number in ("B1", "B9"))
            assert there == absent.replace("B9", "B1")
    desk.act("clear")
    desk.post("gateway", probe.replace("/A1/", "/B1/"))
    assert desk.master()["state"] == "ready" and desk.house("B1")["state"] == "accepted"

    desk.post("lh", "FNA\r\nACK/NO PHONE\r\n" + "".join(fhls["A1"]["lh"].splitlines(keepends=True)[:5]))
    for sender in ("broker", "gateway"):
        desk.post(sender, probe)
    found = desk.house("A1")
    assert (found["state"], found["reply"]["partner"]) == ("rejected", "lh")
    assert [one["house"] for one in desk.api.items(f"flows/air/masters/{MASTER}/houses", blocked="true")] == ["A1"]
    desk.post("broker", reply("FNA", fhls["A1"]["broker"], "NO TARIFF"))
    desk.post("lh", probe)
    assert desk.alerts() == [f"Partner broker rejected house A1 of master {MASTER}: NO TARIFF"]
    desk.act("houses/A1/clear")
    assert desk.master()["houses"]["accepted"] == 2 and desk.alerts() == []

    # What the old airline said, or says late, has no bearing once the master has moved.
    desk.post("lh", reply("FNA", fhls["A1"]["a"]))
    desk.post("us", flown_by("UA", house("A1") + house("B1")))
    desk.master()
    desk.post("lh", reply("FNA", fhls["A1"]["a"].replace("/A1/", "/B1/")))
    assert desk.house("B1")["state"] == "sent" and desk.master()["state"] == "ready" and desk.alerts() == []
    desk.post("ua", of_master)
    assert desk.master()["rejection"]["reasons"] == ["NO BOOKING (from ua)"]


@on_sqlite
def test_only_a_receiver_s_delivery_counts_and_only_it_is_sent_again(hub, sink):
    sink.answer = lambda name, body: 400
    desk = Desk(hub, {"to": sink.url}, lh={"takes": {"prefix": "020"}}, ua={"takes": {"prefix": "016"}, "to": sink.url},
                a={"to": "out/a"})
    desk.post("a", house("H1") + house("U1", master=UNITED) + house("F1", master=FRENCH))
    assert [desk.house(*key)["state"] for key in [("H1",), ("U1", UNITED), ("F1", FRENCH)]] == [
        "sent", "undelivered", "undelivered"]
    assert desk.house("F1", FRENCH)["fhl"]["delivery"]["state"] == "unsent"
    desk.sent()

    desk.api("POST", "cases/discard", {"ids": [desk.house("U1", UNITED)["fhl"]["delivery"]["id"]]})
    assert {one["master"] for one in desk.api.items("flows/air/masters", blocked="true")} == {UNITED, FRENCH}
    sink.answer = lambda name, body: 200
    desk.api.submit("POST", f"flows/air/masters/{UNITED}/send")
    assert desk.sent(UNITED) == {} and desk.house("U1", UNITED)["state"] == "sent"


@on_sqlite
def test_type_b_is_checked_and_the_command_writes_it(hub):
    hub.drop("m.txt", house("H1"))

    def configure(type_b):
        hub.configure("air: {kind: air, type_b: {to: [frafmlh, FRAKKXH], from: HAMNLXH}}",
                      top=f"partners:\n  lh:\n    flows:\n      air:\n        type_b: {type_b}")
    for type_b, words in [("{to: FRAFM, from: HAMNLXH}", '"FRAFM" is no Type B address'), ("FRAFMLH", "must be `none`"),
                          ("{to: FRAFMLH}", "from is missing"), ("{to: FRAFMLH, from: HAMNLXH, priority: 1}", "Q and")]:
        configure(type_b)
        assert re.search(rf"crossdock.yaml:9: .*{words}", hub("check", status=2).err)

    def written(*flags):
        hub("air", "fhl", "m.txt", "--out", "fhl", *flags)
        return hub.files("fhl")[f"{MASTER}_H1.fhl"].decode()
    configure("none")
    assert re.match(r"QD FRAFMLH FRAKKXH\r\n\.HAMNLXH \d{6}\r\nFHL/4\r\n", written("-c", "crossdock.yaml"))
    assert written("-c", "crossdock.yaml", "--partner", "lh").startswith("FHL/4")
    assert written("--type-b", json.dumps(TYPE_B)).startswith("QD FRAFMLH\r\n")
    assert "1 complete" in hub("air", "check", f"fhl/{MASTER}_H1.fhl").out

"""The air flow in a hub: from a manifest in a folder to FHLs, cases and a report."""
import json
import re

import openpyxl
import pytest

from manifests import AIR, MASTER, gds, house, man, parties, prt
from servers import wait_for
from test_retention import prune

OTHER_MASTER = "020-12345686"


class AirHub:
    """A hub with one air flow, as its sender, its airline and its operator see it."""

    def __init__(self, hub, settings):
        self.hub, self.seen = hub, set()
        flow = {"kind": "air", "from": {"url": "in", "settle": "0s"}, "to": "out", "report_to": "reports", **settings}
        hub.configure(f"manifests: {json.dumps(flow)}")

    def run(self, status):
        """Gives the new FHLs by their houses' keys."""
        self.hub.run(status)
        new = {name: fhl for name, fhl in self.hub.files("out").items() if name not in self.seen}
        self.seen |= set(new)
        return {re.fullmatch(r"\d+_(.+)\.fhl", name)[1]: fhl for name, fhl in new.items()}

    def send(self, text, name="manifest.txt", status=0):
        self.hub.drop(f"in/{name}", text)
        return self.run(status)

    def repair(self, key, text):
        self.hub("hospital", "edit", self.cases()[key]["id"], "--file", self.hub.drop("edit.txt", text))
        return self.run(0)

    def cases(self):
        return {case["key"]: case for case in self.hub.cases()}

    def show(self, key):
        return self.hub("hospital", "show", self.cases()[key]["id"]).out

    def report(self):
        return max(self.hub.files("reports").items())[1].decode()

    def alerts(self):
        return "\n".join(self.hub.alerts())

    def find(self, reference):
        return self.hub("find", reference).out


@pytest.fixture
def air(hub):
    return lambda **settings: AirHub(hub, settings)


@pytest.mark.parametrize("name", ["manifest.txt", "manifest.csv", "manifest.dat"])
def test_the_samples_come_out_byte_for_byte(air, name):
    hub = air()
    assert hub.send((AIR / name).read_bytes()) == {path.stem: path.read_bytes() for path in (AIR / "fhl4").iterdir()}


def test_a_sheet_gives_version_5(air):
    hub = air(layout=str(AIR / "houses.yaml"), fhl_version=5)
    sent = hub.send((AIR / "houses.csv").read_bytes())
    assert len(sent) == 3 and all(b"\r\nSHP\r\nNAM/" in fhl for fhl in sent.values())


def test_only_fhls_that_differ_are_sent_again(air):
    hub = air()
    text = house("H1") + house("H2") + house("H3", master=OTHER_MASTER)
    assert len(hub.send(text)) == 3
    assert hub.send(text) == {}
    assert list(hub.send(prt("H2", "CO", "Beta"))) == [f"{MASTER}_H2"]
    renewed = hub.send(gds("H1", pieces=5))
    assert list(renewed) == [f"{MASTER}_H1", f"{MASTER}_H2"]
    assert all(b"/T6K20\r\n" in fhl for fhl in renewed.values())
    assert b"/T2K20\r\n" in hub.send(text)[f"{MASTER}_H2"]


def test_a_master_with_more_houses_than_one_commit_takes(air):
    sent = air().send("".join(house(f"H{i}") for i in range(1100)))
    assert len(sent) == 1100 and all(b"/T1100K11000\r\n" in fhl for fhl in sent.values())


def test_the_mistakes_are_cases_with_the_lines_of_their_file(air):
    hub = air()
    assert hub.send((AIR / "mistakes.txt").read_bytes(), "mistakes.txt", status=1) == {}
    assert "020-41736531 wait for house RF-26015 (refused), house RF26012 (refused)," in hub.alerts()
    cases = hub.cases()
    assert sorted(cases) == [*(f"020-41736531_RF260{n}" for n in (12, 13, 14, 16)),
                             "mistakes.txt:15", "mistakes.txt:16"]
    assert "JF7" in cases["020-41736531_RF26012"]["cause"]

    report = hub.report()
    assert "2 houses loaded, 1 of them incomplete. 4 houses did not." in report
    for words in ('line 7, AirportArrival "JF7"', 'line 12, Weight "1,250.5"', 'line 15, AirlinePrefix "20"',
                  'line 17, RecordType "PTR"', "Warning in line 18: House RF26017 is incomplete"):
        assert words in report


def test_a_stray_line_has_the_cause_that_air_check_gives(air):
    hub = air()
    assert len(hub.send(house("H1") + "Total: 1 house\n", status=1)) == 1
    assert 'line 7, RecordType "Total: 1 house"' in hub.report()


@pytest.mark.parametrize("line", [gds("H2").replace("|", ","), "||" + gds("H2"), "FMA\n", "PK\x03\x04\n",
                                  f"GDS{'ACME':20}02012345675{'H2':12}{1:<14}10\n"],
                         ids=["commas", "indented", "like a reply", "like a workbook", "fixed"])
def test_a_line_in_another_form_than_its_file_is_refused_as_air_check_does(air, hub, line):
    flow = air(short_masters="send")
    text = house("H1") + man("H2") + parties("H2") + line
    assert list(flow.send(text, status=1)) == [f"{MASTER}_H1"]
    checked = hub.json("air", "check", "-", stdin=text.encode(), status=1)["problems"]
    errors = [problem for problem in checked if problem["severity"] == "error"]
    assert errors and all(f'line 12, {error["field"]}' in flow.report() and error["message"] in flow.report()
                          for error in errors)
    hub("hospital", "retry", "--all")
    assert flow.run(1) == {}
    assert f"{MASTER}_H2" in flow.repair("manifest.txt:12", gds("H2").replace("|", ";"))


def test_blank_columns_before_the_records(air):
    assert len(air().send("".join(f"||{line}\n" for line in (house("H1") + house("H2")).splitlines()))) == 2


def test_a_file_with_no_record_is_one_case(air):
    hub = air()
    hub.send("Dear all,\nthe manifest follows tomorrow.\n", status=1)
    assert len(hub.cases()) == 1
    assert "The whole file" in hub.report()


def test_a_later_file_closes_the_case_of_its_house(air):
    hub = air()
    hub.send(house("H1", arrival="J7K"), status=1)
    assert list(hub.send(house("H1"))) == [f"{MASTER}_H1"]
    assert hub.cases() == {}


def test_an_edit_mends_a_key_and_leaves_later_records_alone(air):
    hub = air()
    hub.send(man("H1", goods="Old").replace("|020|", "|20|") + gds("H1", pieces=2), "a.txt", status=1)
    hub.send(man("H1", goods="New"), status=1)
    sent = hub.repair("a.txt:1", man("H1", goods="Old") + parties("H1"))
    assert b"/2/K10//NEW\r\n" in sent[f"{MASTER}_H1"]


def test_a_house_in_another_encoding(air):
    sent = air(encoding="windows-1252").send(house("H1", goods="Größe").encode("cp1252"))
    assert b"//GROSSE\r\n" in sent[f"{MASTER}_H1"]


def test_a_house_that_fits_no_fhl_is_repaired_from_its_stored_records(air):
    hub = air()
    assert list(hub.send(house("H1") + house("H2", goods="東京"), status=1)) == [f"{MASTER}_H1"]
    assert "DescriptionOfGoods" in hub.cases()[f"{MASTER}_H2"]["cause"]
    assert '"MAN","ACME","020","12345675","H2"' in hub.show(f"{MASTER}_H2")
    hub.hub("hospital", "retry", "--all")
    assert hub.run(1) == {} and hub.send(house("H2", goods="東京"), status=1) == {}
    assert list(hub.repair(f"{MASTER}_H2", man("H2"))) == [f"{MASTER}_H2"]
    assert hub.cases() == {}
    assert hub.send(house("H2", goods="東京")) == {}, "the repair outlasts a repeat"


def test_a_master_whose_totals_do_not_fit_is_one_case(air):
    hub = air()
    assert hub.send(house("H1", pieces=9999) + house("H2"), status=1) == {}
    assert list(hub.cases()) == [MASTER]
    assert "10000 pieces" in hub.find("H2")
    assert len(hub.send(gds("H1", pieces=99))) == 2
    assert hub.cases() == {}


def test_an_incomplete_house_alerts_until_the_rest_comes(air):
    hub = air(incomplete_after="0s")
    assert hub.send(man("H1", tracking="1Z99") + parties("H1"), "first.txt") == {}
    assert "lacks pieces and weight (GDS)" in hub.find("H1")
    assert "H1 of master 020-12345675 still lacks" in hub.alerts()
    assert len(hub.send(gds("H1"), "second.txt")) == 1
    assert hub.alerts() == ""
    for reference in (MASTER, "h1", "1Z99"):
        found = hub.find(reference)
        assert "first.txt" in found and "second.txt" in found and f"_{MASTER}_H1.fhl" in found


def test_serve_sends_once_the_master_has_gone_quiet(hub):
    AirHub(hub, {"quiet": "200ms"})
    hub.serve()
    hub.drop("in/manifest.txt", house("H1"))
    fhl, = wait_for(lambda: hub.files("out"), "the FHL").values()
    assert b"HBS/H1/" in fhl


def test_each_flow_has_its_own_houses(hub):
    hub.configure("""
        one: {kind: air, from: {url: in1, settle: 0s}, to: out1}
        two: {kind: air, from: {url: in2, settle: 0s}, to: out2}""")
    hub.drop("in1/manifest.txt", house("H1") + man("H2", master=OTHER_MASTER))
    hub.drop("in2/manifest.txt", house("H1", pieces=7) + parties("H2", master=OTHER_MASTER)
             + gds("H2", master=OTHER_MASTER))
    hub.run()
    assert [[fhl.split()[1] for fhl in hub.files(out).values()] for out in ("out1", "out2")] == [
        [b"MBI/020-12345675FRAJFK/T1K10"], [b"MBI/020-12345675FRAJFK/T7K10"]]


def test_a_workbook_is_read_house_by_house(air, tmp_path):
    book = openpyxl.Workbook()
    for line in (house("H1", goods="Größe") + house("H2", arrival="J7K")).splitlines():
        book.active.append(line.split("|"))
    book.save(tmp_path / "manifest.xlsx")
    hub = air(encoding="windows-1252", short_masters="send")
    sent = hub.send((tmp_path / "manifest.xlsx").read_bytes(), "manifest.xlsx", status=1)
    assert b"//GROSSE\r\n" in sent[f"{MASTER}_H1"]
    assert 'line 7, AirportArrival "J7K"' in hub.report()


def test_a_house_has_time_to_become_complete(air):
    hub = air()
    hub.send(man("H1"))
    assert hub.alerts() == ""


def test_an_fhl_is_stored_and_not_sent_on(air):
    hub = air()
    assert hub.send((AIR / "fhl5" / "020-41736520_RF26001.fhl").read_bytes()) == {}
    assert "as an FHL; not sent on" in hub.find("RF26001")


def test_replies_show_on_their_houses_and_a_rejection_alerts(air):
    hub = air()
    hub.send((AIR / "manifest.txt").read_bytes())
    for name in ("reply.fma", "reply.fna"):
        assert hub.send((AIR / name).read_bytes()) == {}
    assert "received it (FMA)" in hub.find("RF26001")
    assert "rejected it (FNA)" in hub.find("RF26005")
    assert "TELEPHONE NUMBER MISSING" in hub.alerts()
    assert "5 houses loaded." in hub.report()

    assert len(hub.send(prt("RF26005", "CO", phone="555", master="016-08254175"))) == 1
    assert hub.alerts() == ""


def test_a_reply_about_an_unknown_house_is_filtered(air):
    hub = air()
    hub.send((AIR / "reply.fna").read_bytes())
    assert "This flow has no master 016-08254175" in hub.find("RF26005")
    assert hub.cases() == {}


def test_a_reply_that_names_no_house_is_a_case_and_gets_no_report(air, hub):
    flow = air()
    flow.send("FNA\nACK/NO SUCH FLIGHT\n", "reply.txt", status=1)
    assert list(flow.cases()) == ["reply reply.txt:1"]
    assert hub.files("reports") == {}


def test_a_file_of_replies_and_fhls_loads_as_air_check_says(air):
    hub = air()
    fhl = f"FHL/4\nMBI/{MASTER}FRAJFK/T3K42.5\nHBS/H1/FRAJFK/3/K42.5//PUMPS\n"
    other = fhl.replace("H1", "H2")
    hub.send("FMA\nACK/FINE\n" + fhl + other.replace("/K", "/X") + fhl + other, status=1)
    assert "as an FHL; not sent on. The airline received it" in hub.find("H1")
    assert "1 house loaded. 1 house did not." in hub.report()
    assert "Line 8, Weight" in hub.cases()[f"{MASTER}_H2"]["cause"]


def test_corporate_codes(air):
    hub = air(corporate_codes=["ACME"])
    assert len(hub.send(house("H1") + house("H2", master=OTHER_MASTER).replace("ACME", "OTHER"), status=1)) == 1
    assert "OTHER" in hub.cases()[f"{OTHER_MASTER}_H2"]["cause"]


def without_forwarders(number, **key):
    return man(number, **key) + gds(number, **key) + prt(number, "SH", **key) + prt(number, "CO", **key)


def reconfigure(hub, **settings):
    changed = AirHub(hub.hub, settings)
    changed.seen = hub.seen
    return changed


def test_relaxing_required_parties_sends_the_houses_that_waited_and_no_others(air):
    hub = air(incomplete_after="0s")
    hub.hub.drop("in/m.txt", house("H1") + without_forwarders("H2") + man("H3", master="074-12345675")
                 + house("H4", master=OTHER_MASTER))
    assert len(hub.run(None)) == 2 and "House H2" in hub.alerts()

    hub = reconfigure(hub, incomplete_after="0s", required_parties="SH,CO", fhl_version=5)
    assert "until a hub has run with that setting" in hub.find("H2")
    sent = hub.run(None)
    assert list(sent) == [f"{MASTER}_H2"] and sent[f"{MASTER}_H2"].startswith(b"FHL/5")
    assert "not sent" not in hub.find("H2")
    assert "House H3" in hub.alerts() and "House H2" not in hub.alerts() and "forwarder" not in hub.alerts()
    assert hub.run(None) == {}
    assert list(hub.send(house("H1"), status=None)) == [f"{MASTER}_H1"]


def test_a_house_that_was_sent_catches_up_when_it_is_complete_again(air):
    hub = air(required_parties="SH,CO")
    assert len(hub.send(without_forwarders("H1"))) == 1
    hub = reconfigure(hub, incomplete_after="0s")
    assert "gets no new FHL" in hub.find("H1")
    assert list(hub.send(house("H2"))) == [f"{MASTER}_H2"] and hub.alerts() == ""
    sent = reconfigure(hub, required_parties="SH,CO").run(0)
    assert list(sent) == [f"{MASTER}_H1"] and b"/T2K20" in sent[f"{MASTER}_H1"]


def test_short_masters_send_frees_the_masters_that_wait(air):
    hub = air()
    assert hub.send(house("H1") + man("H2")) == {}
    assert list(reconfigure(hub, short_masters="send").run(0)) == [f"{MASTER}_H1"] and hub.alerts() == ""


def test_a_shorter_incomplete_after_reaches_houses_that_wait(air):
    hub = air()
    hub.send(man("H1"))
    reconfigure(hub, incomplete_after="0s").run(None)
    assert "House H1" in hub.alerts()


def test_a_badly_damaged_first_record_is_a_case(air):
    hub = air()
    assert len(hub.send("Manifest\nMNA|ACME|20|2345675|H-1|1|10\n" + house("H1"), status=1)) == 1
    assert list(hub.cases()) == ["manifest.txt:2"]
    assert 'line 2, RecordType "MNA"' in hub.report()


def test_retention_forgets_replaced_fhls_and_closed_refusals(air, hub):
    flow = air()
    for text in (house("H2", weight="heavy", master=OTHER_MASTER), house("H1", "many"), house("H1"), house("H1", 2)):
        flow.send(text, status=1)

    def kept():
        return [sorted(hub.sql(query)) for query in ("SELECT key FROM air_fhls", "SELECT house FROM air_refusals")]
    assert kept() == [[[f"{MASTER}_H1"]], [["H1"], ["H2"]]]
    hub.sql("UPDATE air_fhls SET replaced = 1")
    prune(hub, 400)
    assert kept() == [[], [["H2"]]]

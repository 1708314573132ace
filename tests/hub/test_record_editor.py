"""A case's record: its problems in their places, and edits that change nothing else."""
import json

from client import Client
from manifests import AIR, house, man
from servers import wait_for
from tripping import CUSTOMERS, HEADER, row, sheet

TRIPS = "{kind: trips, depot: D, customers: customers.csv, to: trips}"


def serve(hub, flows):
    hub.drop("customers.csv", CUSTOMERS)
    hub.configure(flows)
    return Client(hub.serve(), hub.token("ana"))


class Case:
    """The one that these bytes make."""

    def __init__(self, client, flow, data):
        arrival = client.send(flow, data)
        [self.id] = [message["id"] for message in client.items("messages", flow=flow, state="hospital")
                     if message["arrival"] == arrival]
        self.client, self.path = client, f"cases/{self.id}/record"
        self.record = client.get(self.path)
        self.at = next(problem for problem in self.record["problems"] if problem["severity"] == "error").get("at")

    def marked(self):
        return self.record["text"][self.at["start"]:self.at["start"] + self.at["length"]]

    def cell(self):
        return self.record["records"][self.at["record"]]["cells"][self.at["cell"]]

    def body(self):
        return self.client.get(f"messages/{self.id}/body")

    def save(self, status=200, **edit):
        return self.client("PUT", self.path, {"version": self.record["version"], **edit}, status)

    def mend(self, value, status=200):
        return self.save(status, cells=[{"record": self.at["record"], "cell": self.at["cell"], "value": value}])

    def outcome(self):
        return wait_for(lambda: (state := self.client.get(f"cases/{self.id}")["state"]) != "waiting" and state)


def fixed_party(name, city):
    return f"PRT{'ACME':20}02012345675{'H1':12}SH{'':10}{name:35}{'Große Str 1':35}{city:17}{'':9}DE\r\n"


def test_an_edit_changes_its_cell_and_no_other_byte(hub):
    client = serve(hub, f"""
        air: {{kind: air, to: out}}
        latin: {{kind: air, to: out2, encoding: latin1}}
        sheets: {{kind: air, to: out3, layout: {AIR / "houses.yaml"}}}
        trips: {TRIPS}""")
    quoted = '"PRT","ACME","020","12345675","H2","SH",""," The ""Ark""\nLtd ","Weg 1","","","DE"\r\n'
    header, first = (AIR / "houses.csv").read_text().splitlines()[:2]
    for flow, data, name, value, old, new in [
        ("air", house("H0") + man("H1", arrival="JKF", goods=" Süß "), "AirportArrival", "JFK", "JKF", "JFK"),
        ("air", quoted, "City", 'A "B", C', '"Weg 1",""', '"Weg 1","A ""B"", C"'),
        ("air", "||" + man("H3", goods=""), "DescriptionOfGoods", "a|b", "||K", '|"a|b"|K'),
        ("latin", fixed_party("Müller", "").encode("latin1"), "City", "Köln", " " * 26 + "DE", f"{'Köln':26}DE"),
        ("latin", fixed_party("A", "B")[:-13].encode("latin1"), "Country", "DE", f"{'B':17}", f"{'B':26}DE"),
        ("sheets", f"{header}\n{first.replace('FRA', 'FR4', 1)}\n", "From", "FRA", "FR4", "FRA"),
        ("trips", sheet(row("T0", 9), row("T1", 1), row("T1", 2, stop="x")), "stop", "7", ",x,", ",7,"),
        ("trips", HEADER + "S,T2,D,2099-01-12 14:30,1,5,A", "external_ref", "R5", ",A\n", ",A,R5\n"),
    ]:
        case = Case(client, flow, data)
        before, encoding = case.body(), case.record["encoding"]
        assert case.cell()["name"] == name and case.record["text"].encode(encoding) == before
        case.mend(value)
        assert case.body() == before.replace(old.encode(encoding), new.encode(encoding), 1) != before
        assert case.outcome() == "done"
    assert client.items("audit")[-1]["action"].endswith('_H1: AirportArrival from "JKF" to "JFK"')


def test_edits_that_cannot_stand_are_refused(hub):
    client = serve(hub, "latin: {kind: air, to: out, encoding: latin1}")
    case = Case(client, "latin", fixed_party("A", "").encode("latin1"))
    before = case.body()
    for value, words in [("x" * 18, "room for 17 bytes"), ("Łódź", "lacks a character"), ("a\nb", "line break")]:
        assert words in case.mend(value, 400)["error"]
    for edit in ({}, {"text": ""}, {"cells": [{"record": 0, "cell": 99, "value": ""}]}, {"cells": [3]}):
        case.save(400, **edit)
    assert case.body() == before

    case.save(text="\n" + case.record["text"].replace("DE\n", "D?\n"))
    assert case.outcome() == "hospital"
    case.mend("Mainz", 409)
    assert [(problem["field"], problem["at"]["line"]) for problem in client.get(case.path)["problems"]] == [
        ("City", 2), ("Country", 2)]
    assert client.get(f"cases/{case.id}")["original_size"] == len(before)


def test_other_bodies_are_text_or_must_be_uploaded(hub):
    client = serve(hub, f"""
        air: {{kind: air, to: out}}
        rib: {{kind: route, facilities: {{10: 1}}, to: "rib/{{topic}}"}}
        trips: {TRIPS}""")
    trip = {"schedule": "S", "trip_id": "ÜT", "owning_depot": "D", "depart": "noon"}
    case = Case(client, "trips", json.dumps(trip, indent=1, ensure_ascii=False))
    assert (case.record["records"], case.at["line"], case.marked()) == ([], 5, "noon")
    case.save(text=case.record["text"].replace("noon", "2099-01-12 12:00"))
    assert case.outcome() == "done"

    assert Case(client, "rib", "<RibMessages>\n<ribMessage>\n</RibMessages>").at["line"] == 3
    for data, words in [(man("H1", goods="Süß").encode("latin1"), "not plain text in UTF-8"),
                        ("a line\n" * 40000, "larger than 256 KB")]:
        case = Case(client, "air", data)
        assert case.record["text"] is None and words in case.record["obstacle"]
        case.save(400, text="MAN")

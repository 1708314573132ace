"""What an air flow sends once its store has come from 0.1.0."""
import pytest

from client import Client
from manifests import AIR
from release import Release
from servers import wait_for

MASTER, OTHER = "020-41736520", "016-08254175"
MANIFEST = (AIR / "manifest.txt").read_text()


class Upgraded:
    """The release's store, in which both masters went with a wrong route, and changed as `edits` say."""

    def __init__(self, hub, *edits):
        token = Release("0.1.0").load(hub)["token"]
        for column, old, new in [("fhl", "FRAJFK/T17", "FRABOS/T17"), ("fhl", "ORDFRA/T5", "ORDWAW/T5"), *edits]:
            assert hub.sql(f"SELECT 1 FROM air_houses WHERE {column} LIKE '%{old}%'")
            hub.sql(f"UPDATE air_houses SET {column} = replace({column}, '{old}', '{new}')")
        hub.sql("UPDATE air_masters SET changed = 9000000000000000")
        self.hub, self.api = hub, Client(hub.serve(), token)
        wait_for(lambda: not hub.sql("SELECT 1 FROM air_masters WHERE unchecked = 1"))

    def master(self, number):
        def settled():
            found = self.api.get(f"flows/manifests/masters/{number}")
            return not found["pending"] and not found["houses"]["waiting"] and found
        return wait_for(settled)

    def sent(self):
        """The MBI line of each FHL that has gone since the upgrade."""
        for number in (MASTER, OTHER):
            self.master(number)
        return sorted(fhl.decode().split()[1] for fhl in self.hub.files("out/fhl").values())


def test_a_wrong_route_is_corrected_only_before_the_flight_arrives(hub):
    upgraded = Upgraded(hub, ("records", "AirportArrivalDate=2026-03-12", "AirportArrivalDate=2999-03-12"))
    corrected = [f"MBI/{MASTER}FRAJFK/T17K205.8"] * 3
    assert upgraded.sent() == corrected
    upgraded.api.send("manifests", MANIFEST.replace("03/12/2026", "03/12/2999"))
    assert upgraded.sent() == corrected, "the first export changes nothing"


@pytest.mark.parametrize("new_hub", ["sqlite"], indirect=True)
def test_discarding_an_old_case_sends_nothing_for_a_flight_that_has_arrived(hub):
    upgraded = Upgraded(hub)
    case = upgraded.api.items("messages", flow="manifests", state="hospital")[0]["id"]
    hub.sql(f"INSERT INTO air_refusals VALUES ({case}, '{MASTER}', 'RF26009', 'manifests', 'RF26009', NULL)")
    upgraded.api("POST", "cases/discard", {"ids": [case]})
    assert upgraded.sent() == []


@pytest.mark.parametrize("new_hub", ["sqlite"], indirect=True)
def test_an_operator_decides_where_no_house_says_when_the_flight_arrives(hub):
    upgraded = Upgraded(hub, ("records", "AirportArrivalDate=2026-03-12T14:35\t", ""))
    assert upgraded.sent() == [] and "a wrong route" in upgraded.master(MASTER)["waits_for"]
    upgraded.api.submit("POST", f"flows/manifests/masters/{MASTER}/send")
    assert len(upgraded.sent()) == 3 and upgraded.master(MASTER)["state"] == "ready"


@pytest.mark.parametrize("new_hub", ["sqlite"], indirect=True)
def test_a_weight_that_was_entered_outlasts_the_first_export(hub):
    upgraded = Upgraded(hub, ("records", "manifest.txt\tGDS\tCorporateCode=RHEINFRACHT\tPieces=12\tWeight=118.0",
                              "enter.json\tGDS\tPieces=12\tWeight=120\tCorporateCode=RHEINFRACHT"))
    arrival = upgraded.api.send("manifests", MANIFEST)
    assert b"that an operator entered stay" in upgraded.api.get(f"arrivals/{arrival}/report")
    house = f"flows/manifests/masters/{MASTER}/houses/RF26002"
    assert upgraded.api.get(house)["weight"] == "120" and upgraded.sent() == []
    upgraded.api.send("manifests", MANIFEST.replace("|118.0|", "|119|"))
    assert upgraded.api.get(house)["weight"] == "119"


def test_a_house_is_its_arrival_s_partner_s_or_else_the_first_to_send_it(hub):
    token = Release("0.1.0").load(hub)["token"]
    (arrival,), = hub.sql("SELECT m.arrival FROM air_houses h JOIN messages m ON m.id = h.message "
                          f"WHERE h.key = '{MASTER}_RF26001'")
    hub.sql(f"UPDATE arrivals SET partner = 'rhein' WHERE id = {arrival}")
    hub.sql(f"UPDATE air_houses SET records = replace(records, 'R{arrival}\t', 'R0\t'), message = 1 "
            f"WHERE master = '{OTHER}'")
    node = hub.serve()
    api, acme = Client(node, token), Client(node, hub.token("acme", "partner", "--flow", "manifests"))

    def owners():
        return [{one["owner"] for one in api.items(f"flows/manifests/masters/{master}/houses")}
                for master in (MASTER, OTHER)]
    assert owners() == [{"rhein"}, {None}]
    assert acme.get(f"arrivals/{acme.send('manifests', MANIFEST)}/report").count(b"is not yours") == 3
    assert owners() == [{"rhein"}, {"acme"}] and hub.files("out/fhl") == {}

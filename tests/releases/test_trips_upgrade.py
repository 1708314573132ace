"""Whose trips, orders and loads are once their store has come from 0.1.0."""
import pytest

from client import Client
from release import Release
from servers import wait_for

pytestmark = pytest.mark.empty_store

DRIVEN = "270111/MAN-00400"


class Upgraded:
    """The release's store, had its first two arrivals of trips come by Ann's token."""

    def __init__(self, hub):
        token = Release("0.1.0").load(hub)["token"]
        hub.sql("UPDATE arrivals SET partner = 'ann' WHERE flow = 'unison' AND name <> 'trips-2.csv'")
        node = hub.serve()
        self.office = Client(node, token)
        self.ann, self.bob = (Client(node, hub.token(name, "partner", "--flow", "unison")) for name in ("ann", "bob"))

    def trip(self, key):
        return self.office.get(f"flows/unison/trips/{key}")

    def owners(self, key):
        trip = self.trip(key)
        return trip["owner"], {order["owner"] for order in trip["orders"]}

    def change(self, caller, method, key, body=None):
        """Gives the code of the case that it becomes, if any."""
        arrival = self.office.settle(caller.request(method, f"flows/unison/trips/{key}", body).json["id"])
        wait_for(lambda: not self.office.items("messages", flow="pod", state="waiting"))
        cases = self.office.items("messages", flow="unison", arrival=arrival, state="hospital")
        return cases[0]["problems"][0]["code"] if cases else None

    def repeat(self, caller, key):
        trip = self.trip(key)
        body = {name: trip[name] for name in ("owning_depot", "depart", "driver", "vehicle") if name in trip}
        orders = [{name: value for name, value in order.items() if name not in ("owner", "left_out")}
                  for order in trip["orders"]]
        return self.change(caller, "PUT", key, {**body, "orders": orders})

    def loads(self):
        return {load["id"]: load["owner"] for load in self.office.items("flows/pod/loads", date="2027-01-11")}


def test_a_trip_is_its_arrivals_partners_or_else_the_first_to_send_it_again(hub):
    store = Upgraded(hub)
    anns, nobodys = "270112/MAN-00412", "270112/MAN-00413"
    assert (store.owners(anns), store.owners(nobodys)) == (("ann", {"ann"}), (None, {None}))
    assert store.repeat(store.bob, anns) == "not-yours"
    assert store.change(store.bob, "DELETE", nobodys) == "not-yours"
    assert store.change(store.bob, "PUT", "270112/NEW", {"owning_depot": "X", "depart": "2027-01-12 10:00", "orders": [
        {"oms_ref": "5005", "stop": 1, "customer": "KITEFOODS"}]}) == "not-yours"
    assert store.repeat(store.office, nobodys) is None and store.owners(nobodys) == (None, {None})
    assert store.repeat(store.bob, nobodys) is None and store.owners(nobodys) == ("bob", {"bob"})
    assert store.repeat(store.ann, nobodys) == "not-yours"

    assert store.loads()["270111-MAN-00400"] is None
    assert store.repeat(store.ann, DRIVEN) is None and store.loads()["270111-MAN-00400"] == "ann"


@pytest.mark.parametrize("new_hub", ["sqlite"], indirect=True)
def test_deleting_a_trip_deletes_its_load_though_that_has_no_owner(hub):
    store = Upgraded(hub)
    assert "270111-MAN-00400" in store.loads()
    assert store.change(store.ann, "DELETE", DRIVEN) is None and "270111-MAN-00400" not in store.loads()

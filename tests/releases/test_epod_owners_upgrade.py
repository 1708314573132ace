"""Whose loads and jobs are, once their store has come from 0.1.0."""
import pytest

from client import Client
from devices import sample_load
from release import Release

pytestmark = pytest.mark.empty_store


@pytest.mark.parametrize("named", [True, False], ids=["named", "unnamed"])
def test_a_load_is_its_arrivals_partners_or_else_goes_to_the_first_who_sends_it_again(hub, named):
    token = Release("0.1.0").load(hub)["token"]
    if named:
        hub.sql("UPDATE arrivals SET partner = 'acme' WHERE flow = 'pod' AND source = 'the API, as office'")
        hub.sql("UPDATE arrivals SET partner = 'bolt' WHERE flow = 'pod' AND source = 'the flow unison'")
    node = hub.serve()
    office = Client(node, token)
    acme, bolt = (Client(node, hub.token(name, "partner", "--flow", "pod")) for name in ("acme", "bolt"))
    path, load = "flows/pod/loads/L100", sample_load()
    found = [office.get(path, detail="true"), *(office.get(f"flows/pod/jobs/{job}") for job in ("J1001", "4001"))]
    assert [one["owner"] for one in found] == (["acme", "acme", "bolt"] if named else [None] * 3)

    bolt("DELETE", path, status=403)
    bolt("PUT", "flows/pod/loads/L2", {"jobs": load["jobs"][2:]}, 403)
    acme("PUT", path, {**load, "jobs": load["jobs"][:2]})
    bolt("PUT", path, load, 403)
    assert {job["id"]: job["owner"] for job in office.get(path)["jobs"]} == {"J1001": "acme", "J1002": "acme"}

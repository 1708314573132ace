"""Partners in one epod flow: whose loads and jobs are whose, what each is told, and who gets a proof."""
import json

import pytest

from client import Client
from depots import MON, TUE, WED, Depot, finish, rows
from devices import SITE
from papers import lines_of
from servers import wait_for
from tripping import CUSTOMERS

on_sqlite = pytest.mark.parametrize("new_hub", ["sqlite"], indirect=True)


class Partner:
    def __init__(self, depot, name):
        self.depot = depot
        self.client = Client(depot.node, depot.hub.token(name, "partner", "--flow", "pod"))

    def put(self, name, load, status=200, headers=None, **arguments):
        response = self.client.request("PUT", f"flows/pod/loads/{name}", load, headers, **arguments)
        assert response.status == status, response.body
        return response.json

    def delete(self, name, status=200):
        return self.client("DELETE", f"flows/pod/loads/{name}", status=status)

    def sheet(self, *lines):
        """Gives the report on it."""
        return self.client.get(f"arrivals/{self.client.send('pod', rows(*lines))}/report").decode()


def plan(*jobs, date=MON, driver="driver1", name="Inn", **more):
    return {"driver": driver, "date": date, **more,
            "jobs": [{"id": job, "type": "D", "name": name, "address": f"{name} Street"} for job in jobs]}


def owners(depot, name, **arguments):
    load = depot.get(name, detail="true", **arguments)
    return load["owner"], {job["id"]: job.get("owner") for job in load["load"]["jobs"]}


def test_no_partner_changes_or_hears_of_anothers_load_or_job(hub):
    depot = Depot(hub)
    acme, bolt, device = Partner(depot, "acme"), Partner(depot, "bolt"), depot.device()
    acme.put("LA", plan("open", "locked", "done", "failed", "gone", name="Secret"))
    acme.put("LA", plan("open", "locked", "done", "failed", name="Secret"))
    acme.put("DELETED", plan())
    acme.delete("DELETED")
    depot.put("OURS", plan("ours", name="Secret"))
    bolt.put("LB", plan("b", driver="bo"))
    device.lock("LA", "locked")
    finish(device, "LA", "done")
    finish(device, "LA", "failed", "X")
    before = depot.office.items("flows/pod/loads", date=MON)
    tag = {"If-Match": f'"{depot.get("LA", detail="true")["version"]}"'}

    told = [bolt.put("LA", depot.get("LA"), 403), bolt.delete("LA", 403), bolt.delete("DELETED", 403),
            bolt.put("DELETED", plan(), 403), bolt.put("OURS", plan(), 403),
            *(bolt.put("LA", plan(), 403, header) for header in [tag, {"If-Match": '"0"'}, {"If-None-Match": "*"}]),
            bolt.put("LB", plan("b"), 403, **{"from": "LA", "from_version": "0"}),
            *(bolt.put("LB", plan("new", job, date=day), 403)
              for job in ["open", "locked", "done", "failed", "gone", "ours"] for day in (MON, TUE)),
            *(bolt.put("LB", plan("open"), 403, {"Idempotency-Key": "once"}) for _ in range(2)),
            bolt.sheet(f"LA,bo,{MON},new", f"LC,bo,{TUE},locked", f"LD,bo,{TUE},done")]
    for word in ["acme", "Secret", "driver1", "complete", "progress", "retry"]:
        assert word not in json.dumps(told)
    assert told[-1].count("not-yours") == 3
    assert depot.office.items("flows/pod/loads", date=MON) == before and depot.day(TUE) == {}
    cases = depot.messages("hospital")
    assert len(cases) == len(told) + 1 and {case["problems"][0]["code"] for case in cases} == {"not-yours"}

    depot.repair("LC")
    assert depot.codes()["LC"] == "not-yours", "a retry keeps the sender's rights"
    assert depot.get("LA", detail="true")["cases"] == []
    assert owners(depot, "LA") == ("acme", dict.fromkeys(["done", "failed", "locked", "open"], "acme"))
    assert owners(depot, "OURS") == (None, {"ours": None}) and depot.job("gone")["owner"] == "acme"
    assert "It belongs to acme." in hub("find", "LA").out
    subjects = depot.office.get("search", q="done")["subjects"]
    assert {one["key"]: one["owner"] for one in subjects} == {"LA": "acme", "LB": "bolt", "job done": "acme"}
    for path in ["loads", "loads/LA", "jobs/open", "results", f"days/{MON}", "drivers"]:
        bolt.client("GET", f"flows/pod/{path}", status=403)


@on_sqlite
def test_what_the_office_does_to_a_load_neither_blocks_its_owner_nor_shows(hub):
    depot = Depot(hub)
    acme, bolt, device = Partner(depot, "acme"), Partner(depot, "bolt"), depot.device("secret-driver")
    acme.put("LA", plan("a1", "a2", "a3"))
    bolt.put("SECRET-LOAD", plan("secret-job", driver="secret-driver"))
    depot.sheet(rows(*(f"LA,secret-driver,{MON},{job},Inn" for job in ["a1", "a2", "a3", "secret-ours"])))
    depot.edit("LA", lambda load: load["jobs"].append(depot.job("secret-job")["job"]))
    depot.edit("SECRET-LOAD", lambda load: load["jobs"].extend(depot.job(job)["job"] for job in ["a2", "a3"]))
    assert owners(depot, "LA") == ("acme", {"a1": "acme", "secret-job": "bolt", "secret-ours": None})
    device.lock("LA", "secret-ours")
    device.lock("LA", "a1")
    finish(device, "SECRET-LOAD", "a3")

    told = [acme.put("LA", plan("a1", "a2", "a3", driver="al"), 409),
            acme.put("LA", plan("a2", "a3", driver="al"), 409),
            acme.put("LA2", plan("a2", "a3", date=TUE)), acme.sheet(f"LA,al,{MON},a1,Mill")]
    assert "It took a2 from another load" in told[2]["note"] and "a1 (in progress)" in told[3]
    bolt.put("LA,%20job%20a1", plan(), 422)
    assert set(depot.codes()) == {"LA, job a1", "LA, driver"}
    depot.post("jobs/a1/release")
    depot.post("jobs/secret-ours/release")
    depot.rest()
    assert (depot.job("a1")["job"]["name"], depot.job("a1")["driver"]) == ("Mill", "al")
    depot.edit("LA", lambda load: load.update(driver="secret-driver"))
    told += [acme.put("LA", plan("a1", driver="al", vehicle="VAN")), acme.put("LA", plan("a1", driver="cy")),
             acme.delete("LA")]
    assert told[-3]["note"] == "The load has 1 job, and keeps its driver" and told[-1]["note"] == "The load was deleted"
    for word in ["secret", "release", "operator", "hospital"]:
        assert word not in json.dumps(told).lower()
    assert depot.statuses("LA") == {"secret-job": "P", "secret-ours": "P"}


@on_sqlite
def test_records_change_hands_only_when_they_are_given_or_are_new(hub):
    depot = Depot(hub)
    acme, bolt, device = Partner(depot, "acme"), Partner(depot, "bolt"), depot.device()
    acme.put("LA", plan("failed", "done", "left", "held"))
    finish(device, "LA", "failed", "X")
    finish(device, "LA", "done")
    device.lock("LA", "held")
    acme.sheet(f"LT,driver1,{TUE},held,Inn")
    finish(device, "LA", "held", "X")
    depot.rest()
    assert owners(depot, "LT") == ("acme", {"held": "acme"}), "a plan that waited is still its sender's"

    depot.put("AGAIN", plan("failed", date=TUE))
    depot.office.send("pod", json.dumps({"id": "OURS", **plan("done", "left", date=TUE, name="Mill")}))
    assert owners(depot, "AGAIN") == (None, {"failed": "acme"})
    assert owners(depot, "OURS") == (None, {"done": None, "left": None})
    assert [depot.job(job, attempt=1)["owner"] for job in ("done", "left")] == ["acme", "acme"]
    assert "left was still open on the load LA" in depot.alerts()["taken left"]

    acme.put("LW", plan("w1", "w2", date=WED))
    bolt.put("LW", plan("w1", date=WED, name="Bolt"), 403)
    acme.put("LW", plan("w1", "w2", date=WED, vehicle="VAN"))
    depot.repair("LW", "give")
    assert owners(depot, "LW") == ("bolt", {"w1": "bolt", "w2": "bolt"})
    bolt.put("LW", plan("w1", date=WED, name="Bolt"))
    assert depot.day(WED) == {"LW": {"w1": "P"}}
    acme.put("LW", plan("w1", date=WED), 403)


@on_sqlite
def test_a_trips_load_is_its_owners_and_a_job_that_is_given_away_never_comes_back(hub):
    def send(trip, day, *orders):
        head = "schedule,trip_id,owning_depot,depart,stop,oms_ref,customer,external_ref,driver,name\n"
        shipper.send("wms", head + "".join(f"{trip},1,D,{day} 08:00,1,{order},A,R,driver1,Inn\n" for order in orders))
        depot.rest()
    hub.drop("customers.csv", CUSTOMERS)
    depot = Depot(hub, "}\nwms: {kind: trips, depot: D, customers: customers.csv, to: trips, loads_to: pod")
    shipper, bolt = Client(depot.node, hub.token("shipper", "partner", "--flow", "wms")), Partner(depot, "bolt")
    bolt.put("LB", plan("b"))
    send("B", MON, "b")
    send("M", MON, "1", "2")
    send("T", TUE, "1", "3")
    assert depot.codes() == {"B-1": "not-yours"} and set(depot.alerts()) == {"taken 1"}
    assert owners(depot, "T-1") == ("shipper", {"1": "shipper", "3": "shipper"})

    bolt.put("LB", plan("b", "1", date=WED), 403)
    depot.repair("LB", "give")
    assert owners(depot, "LB") == ("bolt", {"1": "bolt", "b": "bolt"}) and depot.alerts() == {}
    bolt.put("LB", plan("b", date=WED))
    shipper.submit("DELETE", "flows/wms/trips/T/1")
    depot.rest()
    assert (depot.day(MON), depot.day(TUE), depot.job("1")["load"]) == ({"M-1": {"2": "P"}}, {}, "")


@on_sqlite
def test_a_locked_job_follows_its_order_to_anothers_load_and_stays_its_owners(hub):
    def put(caller, path, body):
        caller.submit("PUT", f"flows/wms/trips/S/{path}", body)
        depot.rest()
    hub.drop("customers.csv", CUSTOMERS)
    depot = Depot(hub, "}\nwms: {kind: trips, depot: D, customers: customers.csv, to: trips, loads_to: pod")
    for name in "ann", "bob":
        order = {"stop": 1, "oms_ref": name, "customer": "A", "external_ref": name}
        put(Client(depot.node, hub.token(name, "partner", "--flow", "wms")), name,
            {"owning_depot": "D", "depart": f"{MON} 08:00", "driver": "driver1", "orders": [order]})
    depot.device().lock("S-ann", "ann")
    put(depot.office, "bob/orders/ann", {})
    assert set(depot.codes().values()) == {"job-locked"}
    depot.post("jobs/ann/release")
    depot.rest()
    assert (depot.codes(), owners(depot, "S-bob")) == ({}, ("bob", {"ann": "ann", "bob": "bob"}))


SIDES = """
partners:
  acme:
    flows:
      pod: {from: {url: in/acme, settle: 0s, poll: 50ms}, layout: acme.yaml, encoding: windows-1252,
            to: out/acme, company: Acme Home}
  bolt: {flows: {pod: {to: out/bolt}}}
  scales: {flows: {pod: {may_change: all}}}
  desk: {flows: {pod: {to: out/desk, takes: {outcome: [X], format: [pdf], customer: [%s]}, sends: []}}}
"""


class SharedDepot(Depot):
    def __init__(self, hub):
        self.hub = hub
        hub.drop("acme.yaml", "extends: loads\nheaders: {load_id: Tour, job_id: Auftrag}\n")
        self.configure("acme")
        self.node = hub.serve()
        self.office = Client(self.node, hub.token("office"))

    def configure(self, customers):
        self.hub.configure(f"pod: {{kind: epod, site: {SITE}, company: Haulage}}", top=SIDES % customers)

    def proofs(self, partner, count):
        """By their names, without the sequence."""
        wait_for(lambda: len(self.hub.files(f"out/{partner}")) >= count)
        return {name.split("_", 1)[1]: body for name, body in self.hub.files(f"out/{partner}").items()}


def test_each_side_is_read_by_its_own_settings_and_gets_its_own_proofs(hub):
    depot = SharedDepot(hub)
    device = depot.device()
    hub.drop("in/acme/tour.csv", f"Tour,driver,date,Auftrag,type,name\nLA,driver1,{MON},a,D,Müller\n".encode("cp1252"))
    wait_for(lambda: depot.day(MON))
    Partner(depot, "bolt").put("LB", plan("b", name="Boltman"))
    Partner(depot, "stray").put("LS", plan("s"))
    Partner(depot, "scales").put("LB", plan("b", name="Boltman", vehicle="VAN"))
    assert Partner(depot, "desk").put("LD", plan("d"), 403)["problems"][0]["code"] == "not-allowed"
    depot.edit("LA", lambda load: load["jobs"].append(depot.job("b")["job"]))
    assert owners(depot, "LB") == ("bolt", {})

    finish(device, "LS", "s", "X")
    device.result("LS", "s", "", "X")
    finish(device, "LA", "a", "X")
    finish(device, "LA", "b")
    acme, bolt, desk = depot.proofs("acme", 2), depot.proofs("bolt", 2), depot.proofs("desk", 1)
    assert (list(acme), list(bolt), list(desk)) == (["a.json", "a.pdf"], ["b.json", "b.pdf"], ["a.pdf"])
    for pdf, has, lacks in [(acme["a.pdf"], ["Acme Home", "Müller"], ["Haulage", "Boltman"]),
                            (desk["a.pdf"], ["Haulage", "Müller"], ["Acme"]),
                            (bolt["b.pdf"], ["Haulage", "Boltman"], ["Acme", "Müller"])]:
        text = " ".join(lines_of(pdf))
        assert [word for word in has + lacks if word in text] == has
    assert [one["owner"] for one in depot.office.items("flows/pod/results")] == ["bolt", "acme", "stray", "stray"]

    first, second = sorted(key for key, code in depot.codes().items() if code == "no-receiver")
    depot.repair(first)
    assert depot.codes()[first] == "no-receiver"
    depot.configure("acme, stray")
    depot.node.reload()
    depot.repair(first)
    assert set(depot.proofs("desk", 2)) == {"a.pdf", "s.pdf"} and set(depot.codes()) == {"LD", second}

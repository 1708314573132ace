"""The office edits at random while devices work over a bad network, the hub is killed and its clock steps back.

A device here treats a stub for a record that it does not know as a failure, since the hub should never send one.
"""
import http.client
import json
import random
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from depots import Depot
from devices import nak_of
from faults.inject import preloaded
from phones import Phone, job_in_office, job_on_phone
from servers import wait_for

DRIVERS, LOADS, STEPS = ("ana", "ben"), ("L1", "L2", "L3"), 500


class World:
    def __init__(self, hub, seed):
        self.hub, self.dice, self.depot = hub, random.Random(seed), Depot(hub, env=preloaded(hub))
        self.phones = [Phone(self.depot.node, name, hub.token(name, "driver")) for name in DRIVERS]
        self.delayed, self.results, self.step, self.clock, self.refusals = [], [], 0, 0, 0

    # The office

    def office(self):
        return {one["id"]: one["load"] for one in self.depot.office.items("flows/pod/loads", date="")}

    def products(self):
        return [{"line": line, "quantity": self.dice.randint(1, 2)} for line in (1, 2) if self.dice.random() < 0.6]

    def change_job(self, job):
        containers = [{"id": name, "description": self.dice.choice("xxy"), "products": self.products()}
                      for name in "AB" if self.dice.random() < 0.6]
        name, value = self.dice.choice([("name", f"N{self.step}"), ("products", self.products()),
                                        ("containers", containers), ("containers", job.get("containers", [])[1:])])
        job[name] = value

    def edited(self, load):
        jobs, roll = load["jobs"], self.dice.random()
        if roll < 0.25 or len(jobs) < 2:
            # It may be new, removed earlier, or on another load.
            name = f"J{self.dice.randint(self.step // 25, 6 + self.step // 25)}"
            jobs[:] = [job for job in jobs if job["id"] != name] + [{"id": name, "type": "D"}]
            self.change_job(jobs[-1])
        elif roll < 0.4:
            moved = self.dice.choice([job for other in self.office().values() for job in other["jobs"]])
            jobs[:] = [job for job in jobs if job["id"] != moved["id"]] + [moved]
        elif roll < 0.7:
            self.change_job(self.dice.choice(jobs))
        elif roll < 0.8:
            jobs.remove(self.dice.choice(jobs))
        else:
            load |= self.dice.choice([{"driver": self.dice.choice(DRIVERS)}, {"vehicle": f"V{self.step}"}])
        return load

    def edit(self):
        def jobs_of(loads):
            return {job["id"]: (name, load.get("driver"), job) for name, load in loads.items() for job in load["jobs"]}
        before, name = self.office(), self.dice.choice(LOADS)
        load = {"driver": self.dice.choice(DRIVERS), "jobs": [], **json.loads(json.dumps(before.get(name, {})))}
        method, body = ("DELETE", None) if name in before and self.dice.random() < 0.05 else ("PUT", self.edited(load))
        status = self.depot.office.request(method, f"flows/pod/loads/{name}", body).status
        after = self.office()
        assert status == 200 or (status == 409 and after == before)
        self.refusals += status == 409
        for job, was in jobs_of(before).items():
            now = jobs_of(after).get(job)
            assert now == was if was[2]["status"] == "I" else not now or now[2]["status"] == was[2]["status"]
        if status == 200 and body:
            assert {job["id"]: job_in_office(job)[1:] for job in after[name]["jobs"]} == \
                   {job["id"]: job_in_office({**job, "status": ""})[1:] for job in body["jobs"]}

    def override(self):
        if jobs := [(name, job["id"]) for name, load in self.office().items() for job in load["jobs"]]:
            load, job = self.dice.choice(jobs)
            self.depot.post(*self.dice.choice([(f"jobs/{job}/release",)] * 6 + [
                (f"jobs/{job}/status", {"status": "X"}), (f"loads/{load}/release",)]))

    # The devices

    def next_request(self, phone):
        roll, jobs = self.dice.random(), phone.jobs()
        if phone.queue and roll < 0.35:
            return phone.queued_request()
        if jobs and roll < 0.55:
            load, job, record = self.dice.choice(jobs)
            if roll < 0.45:
                return phone.lock_request(load, job)
            self.results.append(f"R{self.step}")
            phone.queue += [phone.lock_request(load, job, "N")[0], phone.message(
                "JOB_RESULT_REQUEST", RESULT_ID=self.results[-1], LOAD_ID=load, JOB_ID=job, OUTCOME="C",
                PLAN_STAMP=record["EPL_LAST_CHANGED"])]
        return phone.update_request(self.dice.choice(sorted(phone.held))) if phone.held and roll < 0.88 else \
            phone.list_request()

    def talk(self):
        """The phone hears the answer that it awaits; or gives that up, and asks something else."""
        phone = self.dice.choice(self.phones)
        awaited, phone.awaited = phone.awaited, None
        if awaited and self.dice.random() < 0.85:
            awaited[0](awaited[1])
        message, hear = self.next_request(phone)
        fate = self.dice.choices(["arrives", "is repeated", "is delayed", "is lost"], [14, 3, 2, 1])[0]
        if fate in ("is repeated", "is delayed"):
            self.delayed.append(message)
        if fate in ("arrives", "is repeated"):
            phone.awaited = hear, phone.post(message)

    def straggle(self):
        if self.delayed:
            message = self.delayed.pop(self.dice.randrange(len(self.delayed)))
            assert nak_of(self.phones[0].post(message)) in (None, "NOT_FOUND")

    def race(self):
        """A lock and an edit of its job at the same moment. Whichever wins, the driver has the job as it is."""
        phone, office = self.dice.choice(self.phones), self.office()
        jobs = [(load, job) for load, job, _ in phone.jobs() if office.get(load, {}).get("driver") == phone.user and
                job in [one["id"] for one in office[load]["jobs"] if one["status"] == "P"]]
        if not jobs:
            return
        load, job = self.dice.choice(jobs)
        next(one for one in office[load]["jobs"] if one["id"] == job)["name"] = f"raced {self.step}"
        phone.awaited, (message, hear) = None, phone.lock_request(load, job)
        with ThreadPoolExecutor() as pool:
            edit = pool.submit(self.depot.office.request, "PUT", f"flows/pod/loads/{load}", office[load])
            hear(pool.submit(phone.post, message).result())
        now, = [job_in_office(one) for one in self.depot.get(load)["jobs"] if one["id"] == job]
        assert now == ("I", *job_on_phone(phone.held[load]["EPOD_JOB", job])[1:])
        assert edit.result().status == (200 if now[1] == f"raced {self.step}" else 409)

    def kill(self):
        """With a message on its way, which may or may not take effect. The hub then wakes in the past."""
        phone = self.dice.choice(self.phones)
        with closing(http.client.HTTPConnection("127.0.0.1", self.depot.node.port)) as connection:
            connection.request("POST", "/epod", self.next_request(phone)[0])
            self.depot.node.kill()
        self.clock -= 3600
        self.depot.node = self.hub.serve(env=preloaded(self.hub, clock=self.clock))
        for client in [self.depot.office, *(phone.client for phone in self.phones)]:
            client.port = self.depot.node.port

    def come_to_rest(self):
        while self.delayed:
            self.straggle()
        for phone in self.phones:
            def exchange(message, hear):
                hear(phone.post(message))
            while phone.queue:
                exchange(*phone.queued_request())
        for phone in self.phones:
            exchange(*phone.list_request())
            for load in list(phone.held):
                exchange(*phone.update_request(load))


def test_at_rest_each_device_equals_the_office_and_every_proof_is_stored_once(hub):
    world = World(hub, seed=2 if hub.postgres else 1)
    for _ in range(12):
        world.edit()
    for world.step in range(1, STEPS):
        world.dice.choices([world.talk, world.edit, world.straggle, world.override, world.race], [64, 18, 8, 7, 3])[0]()
        if world.step % 110 == 0:
            world.kill()
        if world.step % 50 == 49:
            world.come_to_rest()
            office = world.office()
            for phone in world.phones:
                phone.awaited = None
                assert phone.view() == {
                    name: (load.get("vehicle", ""), {job["id"]: job_in_office(job) for job in load["jobs"]})
                    for name, load in office.items()
                    if load.get("driver") == phone.user and any(job["status"] in "PI" for job in load["jobs"])}

    def sent():
        return [json.loads(body) for name, body in hub.files("out").items() if name.endswith(".json")]
    wait_for(lambda: len(sent()) >= len(world.results))
    assert sorted(proof["id"] for proof in sent()) == sorted(world.results) and world.refusals > 0
    assert len(world.depot.office.items("flows/pod/results")) == len(world.results) > 5
    assert len({proof["received"][:13] for proof in sent()}) > 2, "the clock did not step"

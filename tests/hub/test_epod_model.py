"""Two seeded plays. In one the office edits at random while devices work over a bad network, the hub is killed and its
clock steps back. A device there treats a stub for a record that it does not know as a failure, since the hub should
never send one. In the other, weeks of exports, edits and results are held to the model in rounds.py.
"""
import http.client
import json
import random
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import date, timedelta

from depots import Depot, finish, rows
from devices import nak_of
from faults.inject import preloaded
from phones import Phone, job_in_office, job_on_phone
from rounds import Rounds
from servers import wait_for

DRIVERS, LOADS, STEPS = ("ana", "ben"), ("L1", "L2", "L3"), 500
DAYS, MOVES_A_DAY = 14, 10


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
            return {(job["id"], job.get("attempt")): (name, load.get("driver"), job)
                    for name, load in loads.items() for job in load["jobs"]}
        before, name = self.office(), self.dice.choice(LOADS)
        load = {"driver": self.dice.choice(DRIVERS), "jobs": [], **json.loads(json.dumps(before.get(name, {})))}
        method, body = ("DELETE", None) if name in before and self.dice.random() < 0.05 else ("PUT", self.edited(load))
        answer = self.depot.office.request(method, f"flows/pod/loads/{name}", body)
        after = self.office()
        assert answer.status == 200 or (answer.status == 409 and after == before)
        self.refusals += answer.status == 409
        for job, was in jobs_of(before).items():
            now = jobs_of(after).get(job)
            assert now == was if was[2]["status"] == "I" else not now or now[2]["status"] == was[2]["status"]
        if answer.status == 200 and body:
            left_out = {problem["value"] for problem in answer.json["problems"]}
            named = {job["id"]: job_in_office({**job, "status": ""})[1:]
                     for job in body["jobs"] if job["id"] not in left_out}
            assert named == {job["id"]: job_in_office(job)[1:] for job in after[name]["jobs"]
                             if job["id"] in named or job["status"] in "PI"}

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


class Weeks:
    """A planning system exports each day's two vans, under the same load ids every day."""

    def __init__(self, hub, seed):
        self.dice, self.depot, self.model = random.Random(seed), Depot(hub), Rounds()
        self.devices = {name: self.depot.device(name) for name in DRIVERS}
        self.day, self.vans, self.orders, self.exports, self.serial = date(2027, 1, 3), {}, {}, [], 0

    def fresh(self, prefix):
        self.serial += 1
        return f"{prefix}{self.serial}"

    def order(self, name=None):
        return {"load": self.dice.choice(sorted(self.vans)), "name": name or self.fresh("Shop "),
                "quantity": self.dice.randint(1, 9)}

    def pick(self, statuses):
        jobs = [(name, job) for name, job in sorted(self.model.jobs.items()) if job.load and job.status in statuses]
        return self.dice.choice(jobs) if jobs else (None, None)

    # The planning system

    def text(self):
        return rows(*(f"{van},{values['driver']},{self.day},{name},{order['name']},TEA,{order['quantity']},"
                      f"{values['vehicle']}" for van, values in self.vans.items()
                      for name, order in self.orders.items() if order["load"] == van))

    def export(self, send=None):
        self.exports.append(((send or self.depot.sheet)(self.text()), self.text()))
        self.model.export(self.vans, self.orders)

    def morning(self):
        ended = {name: job for name, job in self.model.jobs.items() if job.load and name.startswith("J")}
        self.day += timedelta(1)
        self.vans = {van: {"driver": driver, "vehicle": "V"} for van, driver in zip(("L1", "L2"), DRIVERS)}
        # A load needs a row, so each van has one job that no plan moves.
        self.orders = {self.fresh("Base"): {**self.order(), "load": van} for van in self.vans}
        self.orders |= {self.fresh("J"): self.order() for _ in range(4)}
        for name, job in sorted(ended.items()):
            if self.dice.random() < 0.5:
                self.orders[name] = self.order(self.dice.choice([job.name, job.name, None]))
        self.model.morning(str(self.day))
        self.export(self.depot.drop)

    def correct(self):
        free = [name for name in sorted(self.orders) if name.startswith("J") and self.model.may_be_planned(name)]
        awkward = [name for name in free if self.model.jobs[name].status == "I" or not self.model.jobs[name].load]
        roll, name = self.dice.random(), free and self.dice.choice(free + awkward * 8)
        if roll < 0.2 or not name:
            self.vans[self.dice.choice(sorted(self.vans))] |= self.dice.choice(
                [{"driver": self.dice.choice(DRIVERS)}, {"vehicle": self.fresh("V")}])
        elif roll < 0.27:
            self.orders[self.fresh("J")] = self.order()
        elif roll < 0.4:
            del self.orders[name]
        else:
            field = self.dice.choice(["load", "name", "quantity"])
            self.orders[name][field] = self.order()[field]
        self.export()

    def replay(self):
        self.depot.replay(self.dice.choice(self.exports[-8:])[0])

    def late_file(self):
        self.depot.drop(self.dice.choice(self.exports[-8:])[1], hours_old=3)
        for key, code in self.depot.codes().items():
            if key in self.vans:
                assert code in ("older-file", "earlier-day")
                self.depot.repair(key, "discard")

    # The dispatcher

    def dispatch(self):
        (name, job), roll = self.pick("P"), self.dice.random()
        if roll < 0.3 or not name or name.startswith("Base"):
            van = self.dice.choice(sorted(self.vans))
            change = self.dice.choice([{"vehicle": self.fresh("W")}, {"driver": self.dice.choice(DRIVERS)}])
            self.depot.edit(van, lambda load: load.update(change), 200 if self.model.edit_load(van, change) else 409)
            return
        load = self.depot.get(job.load)
        sent, = [one for one in load["jobs"] if one["id"] == name]
        if roll < 0.5:
            job.quantity = sent["products"][0]["quantity"] = self.dice.randint(10, 19)
            self.depot.put(job.load, load)
        elif roll < 0.75:
            job.load, = set(self.vans) - {job.load}
            self.depot.edit(job.load, lambda other: other["jobs"].append(sent))
        else:
            self.depot.put(job.load, {**load, "jobs": [one for one in load["jobs"] if one is not sent]})
            job.load = ""

    def release(self):
        name, job = self.pick("I")
        if name:
            self.depot.post(f"jobs/{name}/release")
            self.model.unlock(name, "P")

    # The drivers

    def device_for(self, job):
        return self.devices[self.model.loads[job.load]["driver"]]

    def start(self):
        name, job = self.pick("P")
        if name and not self.model.is_busy(job.load):
            assert nak_of(self.device_for(job).lock(job.load, name)) is None
            job.status = "I"

    def end(self):
        name, job = self.pick("I")
        if name:
            outcome = self.dice.choice("CCX")
            finish(self.device_for(job), job.load, name, outcome)
            self.model.unlock(name, outcome)

    def evening(self):
        while self.pick("I")[0]:
            self.end()
            self.depot.rest()
        while (found := self.pick("P"))[0]:
            outcome = self.dice.choice("CCX")
            finish(self.device_for(found[1]), found[1].load, found[0], outcome)
            self.model.unlock(found[0], outcome)
        self.check("the last result")
        if cases := [one["id"] for one in self.depot.messages("hospital")]:
            self.depot.office("POST", "cases/discard", {"ids": cases})

    def board(self, day):
        loads = self.depot.office.items("flows/pod/loads", date=day)
        cases = {case["job"] or one["id"] for one in loads for case in one["cases"]}
        return cases, {one["id"]: (one["load"]["driver"], one["load"]["vehicle"], {
            job["id"]: (job.get("attempt", 1), job["status"], job["name"], job["products"][0]["quantity"])
            for job in one["load"]["jobs"]}) for one in loads}

    def check(self, after):
        self.depot.rest()
        assert self.board(self.model.day) == (self.model.cases(), self.model.board()), after


def test_weeks_of_exports_edits_and_results_leave_each_day_as_the_model_has_it(hub):
    weeks = Weeks(hub, seed=4 if hub.postgres else 3)
    moves = {weeks.correct: 10, weeks.export: 3, weeks.replay: 2, weeks.late_file: 1, weeks.dispatch: 6, weeks.start: 7,
             weeks.end: 2, weeks.release: 3}
    days = {}
    for _ in range(DAYS):
        weeks.morning()
        weeks.start()
        weeks.check("the first export")
        for move in weeks.dice.choices(list(moves), moves.values(), k=MOVES_A_DAY):
            move()
            weeks.check(move.__name__)
        weeks.evening()
        days[weeks.model.day] = weeks.model.board()
    assert {day: weeks.board(day)[1] for day in days} == days
    assert weeks.depot.office.items("flows/pod/results", conflicts="true") == []
    assert weeks.model.met == {"waited", "released", "too late", "tried again", "id reused", "delivered", "came back"}

"""A model of two vans' loads, a day at a time, by the rules of docs/epod.md."""
from dataclasses import dataclass


@dataclass
class Attempt:
    load: str
    name: str
    quantity: int
    number: int = 1
    status: str = "P"
    filed: dict = None


def next_attempt(before, said):
    job = Attempt(**said, number=before.number + 1, filed=said)
    if before.status == "X" and (said["name"], said["quantity"]) == (before.name, before.filed["quantity"]):
        job.quantity = before.quantity
    return job


class Rounds:
    def __init__(self):
        self.earlier, self.jobs, self.met = {}, {}, set()

    def morning(self, day):
        """Every job of the day before has ended, or has been removed."""
        self.earlier |= self.jobs
        self.day, self.loads, self.jobs, self.replaced = day, {}, {}, []
        self.filed_loads, self.filed, self.waiting, self.stuck, self.next_drivers = {}, {}, {}, set(), {}

    def board(self):
        jobs = [*self.replaced, *self.jobs.items()]
        return {van: (load["driver"], load["vehicle"], {
            name: (job.number, job.status, job.name, job.quantity) for name, job in jobs if job.load == van})
            for van, load in self.loads.items()}

    def cases(self):
        return {*self.waiting, *self.stuck, *self.next_drivers}

    def is_busy(self, van):
        return any(job.load == van and job.status == "I" for job in self.jobs.values())

    def may_be_planned(self, name):
        return name in self.jobs and self.jobs[name].status in "PI" and name not in self.stuck

    def edit_load(self, van, change):
        """Whether it is allowed."""
        if self.is_busy(van) and change.get("driver") not in (None, self.loads[van]["driver"]):
            return False
        self.loads[van] |= change
        return True

    def export(self, vans, orders):
        for van, said in vans.items():
            self.export_load(van, said)
        for name in sorted({*orders, *self.filed} - self.stuck):
            self.export_job(name, orders.get(name) and dict(orders[name]))

    def export_load(self, van, said):
        load, filed = self.loads.setdefault(van, {}), self.filed_loads.setdefault(van, {})
        self.next_drivers.pop(van, None)
        for field, value in said.items():
            if value == filed.get(field):
                continue
            if field == "driver" and self.is_busy(van) and value != load[field]:
                self.next_drivers[van] = value
            else:
                load[field] = filed[field] = value

    def export_job(self, name, said):
        """`said` is None if the export leaves the job out."""
        job, was = self.jobs.get(name), self.filed.get(name)
        self.waiting.pop(name, None)
        if said == was:
            return
        if not job:
            self.add(name, said)
            return
        news = {field: value for field, value in said.items() if value != was[field]} if said else {"load": ""}
        if said and not job.load:
            news["load"] = said["load"]
            self.met.add("came back")
        if job.status == "I" and any(getattr(job, field) != value for field, value in news.items()):
            self.waiting[name] = said
            self.met.add("waited")
            return
        vars(job).update(news, filed=said or job.filed)
        self.filed[name] = said

    def add(self, name, said):
        before = self.earlier.get(name)
        if before and before.status == "C" and before.name == said["name"]:
            self.stuck.add(name)
            self.met.add("delivered")
            return
        if before:
            self.met.add("tried again" if before.status == "X" else "id reused")
        self.jobs[name] = next_attempt(before, said) if before else Attempt(**said, filed=said)
        self.filed[name] = said

    def unlock(self, name, status):
        job = self.jobs[name]
        van, job.status = job.load, status
        if van in self.next_drivers:
            self.loads[van]["driver"] = self.filed_loads[van]["driver"] = self.next_drivers.pop(van)
        if name not in self.waiting:
            return
        said = self.waiting.pop(name)
        if status == "P":
            self.met.add("released")
            self.export_job(name, said)
            return
        self.met.add("too late")
        self.stuck.add(name)
        if status == "X" and said and said["load"] not in (van, self.filed[name]["load"]):
            self.replaced.append((name, job))
            self.jobs[name] = next_attempt(job, said)

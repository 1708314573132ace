"""A serving hub with an epod flow, as its office drives it."""
import os
import time

from client import Client
from devices import SITE, Device
from servers import wait_for

LOOSE = "0" * 15
MON, TUE, WED = "2027-01-11", "2027-01-12", "2027-01-13"
FLOW = f"pod: {{kind: epod, site: {SITE}, from: {{url: in, settle: 0s, poll: 50ms}}, to: out"


class Depot:
    def __init__(self, hub, settings="", **options):
        hub.configure(f"{FLOW}{settings}}}")
        self.hub, self.node = hub, hub.serve(**options)
        self.office = Client(self.node, hub.token("office"))

    def device(self, name="driver1"):
        return Device(self.node, name, self.hub.token(name, "driver"))

    def put(self, name, load, status=200):
        return self.office("PUT", f"flows/pod/loads/{name}", load, status)

    def get(self, name, **arguments):
        return self.office.get(f"flows/pod/loads/{name}", **arguments)

    def post(self, path, body=None, status=200):
        return self.office("POST", f"flows/pod/{path}", body, status)

    def statuses(self, name):
        return {job["id"]: job["status"] for job in self.get(name)["jobs"]}

    def sheet(self, text):
        """Gives its arrival."""
        return self.office.send("pod", text)

    def drop(self, text, hours_old=0):
        """The same for a sheet that comes by the folder."""
        def newest():
            return [one["id"] for one in self.office.get("arrivals", flow="pod", limit=1)["items"]]
        before, draft = newest(), self.hub.drop("draft.csv", text)
        os.utime(draft, (time.time() - hours_old * 3600,) * 2)
        (self.hub.folder / "in").mkdir(exist_ok=True)
        draft.rename(self.hub.folder / f"in/after-{sum(before)}.csv")
        return self.office.settle(wait_for(lambda: newest() != before and newest())[0])

    def messages(self, state, **arguments):
        return self.office.items("messages", flow="pod", state=state, **arguments)

    def replay(self, arrival):
        return self.office.settle(self.office.request("POST", f"arrivals/{arrival}/replay").json["id"])

    def rest(self):
        """Waits for the cases that a release or a result has queued again."""
        wait_for(lambda: not self.messages("waiting"))

    def cases(self):
        """In full, by their keys."""
        return {one["key"]: self.office.get(f"cases/{one['id']}") for one in self.messages("hospital")}

    def codes(self):
        return {key: case["code"] for key, case in self.cases().items()}

    def repair(self, key, how="retry"):
        self.office("POST", f"cases/{how}", {"ids": [self.cases()[key]["id"]]})
        self.rest()

    def alerts(self):
        return {f"{one['kind']} {one['about']}": one["text"] for one in self.office.items("alerts")
                if one["kind"] not in ("hospital", "disk") and not one["ended"]}

    def day(self, date):
        """The statuses of each load's jobs."""
        return {one["id"]: {job["id"]: job["status"] for job in one["load"]["jobs"]}
                for one in self.office.items("flows/pod/loads", date=date)}

    def job(self, name, **arguments):
        return self.office.get(f"flows/pod/jobs/{name}", **arguments)

    def edit(self, name, change, status=200):
        """As a dispatcher does: `change` alters the load in place."""
        load = self.get(name)
        change(load)
        return self.put(name, load, status)


def small(*jobs, driver="driver1"):
    return {"driver": driver, "jobs": [{"id": job, "type": "D"} for job in jobs]}


def rows(*lines):
    """A sheet. A line may stop short of its last columns."""
    head = "load_id,driver,date,job_id,name,code,quantity,vehicle"
    return "".join(f"{kind},{line}{',' * (head.count(',') - line.count(','))}\n"
                   for kind, line in [("type", head), *(("D", line) for line in lines)])


def job_stamp(answer, job):
    return answer.findtext(f".//EPOD_JOB[EPL_JOB_ID='{job}']/EPL_LAST_CHANGED")


def finish(device, load, job, outcome="C", markup="", **texts):
    device.result(load, job, job_stamp(device.update(load), job), outcome, markup, **texts)


def items(*rows):
    """The markup of what a driver counted: rows of a container, a line, a quantity and a reason."""
    return "<ITEMS>" + "".join(f"<ITEM><CONTAINER_ID>{container}</CONTAINER_ID><LINE>{line}</LINE><QUANTITY>{quantity}"
                               f"</QUANTITY><REASON>{reason}</REASON></ITEM>"
                               for container, line, quantity, reason in rows) + "</ITEMS>"

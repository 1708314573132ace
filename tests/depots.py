"""A serving hub with an epod flow, as its office drives it."""
from client import Client
from devices import SITE, Device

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
        self.office.send("pod", text)


def small(*jobs, driver="driver1"):
    return {"driver": driver, "jobs": [{"id": job, "type": "D"} for job in jobs]}


def job_stamp(answer, job):
    return answer.findtext(f".//EPOD_JOB[EPL_JOB_ID='{job}']/EPL_LAST_CHANGED")

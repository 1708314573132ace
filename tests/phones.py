"""A model of what a device remembers, by the rules of docs/epod.md."""
from devices import Device, nak_of

KEYS = {"EPOD_JOB": "EPL_JOB_ID", "EPOD_CONTAINER": "EPL_CONTAINER_ID", "EPOD_PRODUCT": "EPL_LINE",
        "EPOD_SERVICE": "EPL_SERVICE_ID"}
# A record that lacks this element is a stub.
IN_FULL = {"EPOD_LOAD": "EPL_USER_ID", "EPOD_JOB": "EPL_NAME"}
LOOSE = "0" * 15


class UnknownStub(Exception):
    pass


def merged(known, element):
    """A record is a dict of its values by their elements, and of its children by their tags and keys."""
    if known is None and element.find(IN_FULL.get(element.tag, "EPL_DESCRIPTION")) is None:
        raise UnknownStub
    known = known or {}
    record = {name: value for name, value in known.items() if isinstance(name, str)}
    record |= {child.tag: child.text or "" for child in element if child.tag.startswith("EPL_")}
    for child in element.iterfind("*/*"):
        key = child.tag, child.findtext(KEYS[child.tag])
        record[key] = merged(known.get(key), child)
    return record


def children(record, tag):
    return {key[1]: child for key, child in record.items() if key[0] == tag}


def job_on_phone(job):
    return (job["EPL_STATUS"], job["EPL_NAME"],
            {name: (container["EPL_DESCRIPTION"], {int(line): int(product["EPL_PRODUCT_QTY_PLANNED"])
                                                   for line, product in children(container, "EPOD_PRODUCT").items()})
             for name, container in children(job, "EPOD_CONTAINER").items()})


def job_in_office(job):
    """In the form of job_on_phone."""
    loose = [{"id": LOOSE, "products": job["products"]}] if job.get("products") else []
    return (job["status"], job.get("name", ""),
            {container["id"]: (container.get("description", ""),
                               {product["line"]: product["quantity"] for product in container.get("products", [])})
             for container in job.get("containers", []) + loose})


class Phone(Device):
    """Each of its requests is a message, and a function for the answer."""

    def __init__(self, node, user, password):
        super().__init__(node, user, password)
        self.held, self.queue, self.awaited = {}, [], None

    def jobs(self):
        return [(name, job, record) for name, load in sorted(self.held.items())
                for job, record in sorted(children(load, "EPOD_JOB").items())]

    def cursor(self, load):
        return self.held[load].get("EPL_LAST_CHANGED", "")

    def view(self):
        return {name: (load["EPL_VEHICLE_ID"],
                       {job: job_on_phone(record) for job, record in children(load, "EPOD_JOB").items()})
                for name, load in self.held.items()}

    def list_request(self):
        def hear(answer):
            self.held = {load.text: self.held.get(load.text, {}) for load in answer.iter("EPL_LOAD_ID")}
        return self.message("LOAD_LIST_REQUEST"), hear

    def update_request(self, load):
        def hear(answer):
            element = answer.find("EPOD_LOAD")
            if element is not None and len(element) == 1:
                del self.held[load]
            elif element is not None:
                self.held[load] = merged(self.held[load] or None, element)
        return self.message("LOAD_UPDATE_REQUEST", LOAD_ID=load, LAST_UPDATE=self.cursor(load)), hear

    def lock_request(self, load, job, update="Y"):
        key = "EPOD_JOB", job

        def hear(answer):
            if answer.find("EPOD_JOB") is not None:
                self.held[load][key] = merged(self.held[load][key], answer.find("EPOD_JOB"))
        last = max(self.cursor(load), self.held[load][key]["EPL_LAST_CHANGED"])
        message = self.message("JOB_LOCK_REQUEST", UPDATE_REQUIRED=update, LOAD_ID=load, JOB_ID=job, LAST_UPDATE=last)
        return message, hear

    def queued_request(self):
        def hear(answer):
            assert nak_of(answer) is None or "JOB_LOCK" in self.queue[0]
            del self.queue[0]
        return self.queue[0], hear

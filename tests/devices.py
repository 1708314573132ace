"""A driver's device, speaking the XML of an epod flow."""
import json
import uuid
from xml.etree import ElementTree
from xml.sax.saxutils import escape, quoteattr

from client import Client
from support import EXAMPLES

EPOD = EXAMPLES / "epod"
SITE = "DEPOT1"


def sample_load():
    return json.loads((EPOD / "load.json").read_text())


def meaning(element):
    """What an element says, whatever its order, and without its empty lists."""
    children = [meaning(child) for child in element if len(child) or not child.tag.startswith("EPOD_")]
    return element.tag, sorted(element.attrib.items()), (element.text or "").strip(), sorted(children)


def nak_of(answer):
    """None for an ACK."""
    return None if answer.findtext("RESULT") == "ACK" else answer.find("ERROR").get("CODE")


class Device:
    def __init__(self, node, user, password, site=SITE):
        self.client, self.user, self.password, self.site = Client(node), user, password, site

    def post(self, body):
        return ElementTree.fromstring(self.client("POST", "/epod", body))

    def message(self, root, markup="", **texts):
        elements = "".join(f"<{name}>{escape(text)}</{name}>" for name, text in texts.items())
        return (f"<{root} ID='1' SITE={quoteattr(self.site)} USER={quoteattr(self.user)} "
                f"PASSWORD={quoteattr(self.password)}>{elements}{markup}</{root}>")

    def ask(self, root, markup="", **texts):
        return self.post(self.message(root, markup, **texts))

    def sign_on(self):
        self.password = self.ask("SIGN_ON_REQUEST").findtext("TOKEN")
        assert self.password
        return self

    def loads(self):
        return [load.text for load in self.ask("LOAD_LIST_REQUEST").iter("EPL_LOAD_ID")]

    def update(self, load, last=""):
        return self.ask("LOAD_UPDATE_REQUEST", LOAD_ID=load, LAST_UPDATE=last)

    def stamp(self, load):
        return self.update(load).findtext("EPOD_LOAD/EPL_LAST_CHANGED")

    def lock(self, load, job, last="", update="Y"):
        return self.ask("JOB_LOCK_REQUEST", UPDATE_REQUIRED=update, LOAD_ID=load, JOB_ID=job, LAST_UPDATE=last)

    def put_photo(self, digest, photo):
        return self.client.request("PUT", f"/epod/photos/{digest}", photo,
                                   {"Authorization": f"Bearer {self.password}"}).status

    def result(self, load, job, stamp, outcome="C", markup="", result_id=None, **texts):
        return self.ask("JOB_RESULT_REQUEST", markup, RESULT_ID=result_id or str(uuid.uuid4()), LOAD_ID=load,
                        JOB_ID=job, PLAN_STAMP=stamp, OUTCOME=outcome, **texts)

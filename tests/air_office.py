"""A running hub with one air flow, as its sender, its airline and its operator see it."""
import json
import os
import re
import time

from client import Client
from manifests import MASTER
from servers import wait_for

MASTERS = "flows/air/masters"


class Office:
    def __init__(self, hub, **settings):
        (hub.folder / "in").mkdir()
        self.hub, self.token, self.seen, self.dropped = hub, None, set(), 0
        self.start(**settings)

    def start(self, **settings):
        """A setting of None is left out."""
        flow = {"kind": "air", "from": {"url": "in", "settle": "0s", "poll": "10ms"}, "to": "out", "quiet": "0s"}
        flow = {name: value for name, value in {**flow, **settings}.items() if value is not None}
        self.hub.configure(f"air: {json.dumps(flow)}")
        self.token = self.token or self.hub.token("olga")
        self.node = self.hub.serve()
        self.api = Client(self.node, self.token)

    def send(self, text):
        """Gives the arrival, as do `drop`, `act` and `replay`."""
        return self.api.send("air", text)

    def drop(self, text, hours_old=0):
        self.dropped += 1
        name, hidden = f"{self.dropped}.txt", self.hub.drop("made.txt", text)
        os.utime(hidden, (time.time() - 3600 * hours_old,) * 2)
        os.replace(hidden, self.hub.folder / "in" / name)
        newest, = wait_for(lambda: [one for one in self.api.get("arrivals", limit=1)["items"] if one["name"] == name])
        return self.api.settle(newest["id"])

    def act(self, path, body=None, master=MASTER):
        return self.api.submit("PUT" if body else "POST", f"{MASTERS}/{master}/{path}", body)

    def replay(self, arrival):
        return self.api.settle(self.api.request("POST", f"arrivals/{arrival}/replay").json["id"])

    def repair(self, how, case):
        self.api("POST", f"cases/{how}", {"ids": [case["id"]]})
        wait_for(lambda: self.api.get(f"cases/{case['id']}")["state"] != "waiting")

    def master(self, number=MASTER):
        """Once its job has run, and its FHLs have left or failed."""
        def settled():
            found = self.api.get(f"{MASTERS}/{number}")
            return not found["pending"] and not found["houses"]["waiting"] and found
        return wait_for(settled)

    def house(self, number, master=MASTER):
        self.master(master)
        return self.api.get(f"{MASTERS}/{master}/houses/{number}")

    def states(self, master=MASTER):
        self.master(master)
        return {found["house"]: found["state"] for found in self.api.items(f"{MASTERS}/{master}/houses")}

    def new_fhls(self):
        """By their houses' keys."""
        wait_for(lambda: not self.api.get("deliveries", flow="air", state="waiting", limit=1)["items"])
        names = sorted({path.name for path in (self.hub.folder / "out").glob("*.fhl")} - self.seen)
        self.seen.update(names)
        found = {re.fullmatch(r"\d+_(.+)\.fhl", name)[1]: (self.hub.folder / "out" / name).read_bytes().decode()
                 for name in names}
        assert len(found) == len(names), names
        return found

    def sent(self, master=MASTER):
        """The new FHLs' figures by house, as in FRAJFK/T2K20 FRAJFK/1/K10."""
        self.master(master)
        return {key.split("_")[1]: " ".join(re.search(r"MBI/.{12}(\S+)\s+HBS/\w+/(\S+)//", fhl).groups())
                for key, fhl in self.new_fhls().items()}

    def alerts(self):
        """The flow's own that are up, by subject."""
        return {f"{alert['kind']} {alert['about']}": alert["text"] for alert in self.api.items("alerts", flow="air")
                if not alert["ended"] and alert["kind"][0].isdigit()}

    def outcomes(self, arrival):
        states = [state for state, n in self.api.get(f"arrivals/{arrival}")["counts"].items() if n]
        return [one for state in states for one in self.api.items("messages", flow="air", state=state, arrival=arrival)]

    def outcome(self, arrival):
        message, = self.outcomes(arrival)
        return message

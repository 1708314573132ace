"""What test_contract.py needs of a protocol. Each partner_*.py beside this lists its adapters in PARTNERS."""
import importlib
import json
import os
import re
from pathlib import Path

import pytest

from proxy import Proxy
from support import SANITIZED, THOROUGH

# The cases that any server on a network can show.
NETWORK = {"plain", "down", "hang", "cut", "dropped", "password", "untrusted", "names", "kill"}
# Those that need more of an adapter.
FILES = {"crowd", "unfinished", "taken"}

# A failure gives its cause, then a semicolon or a full stop, and then what to do.
NEXT_STEP = re.compile(r"[;.] (if [^,]+, )?(add|ask|change|check|give|make|put|raise|remove|set|start|take|use) ", re.I)


class Partner:
    """One endpoint, new for each test: a folder, a mailbox or a queue that nothing else uses.

    `role` is "from" or "to". Files that an endpoint's options name go in `hub.folder`."""

    name = ""
    roles = ("from", "to")
    cases = NETWORK
    server_type = None  # Called with a folder, once for each test process. It has `close()`.
    crowd = 10_000 if THOROUGH and not SANITIZED else 1000  # How many items the case "crowd" offers.
    repeats = True  # Whether a kill may make it receive its latest delivery again.
    check_signs_in = True  # Whether `check --connect` can tell a wrong password.
    proxy = None

    def __init__(self, server, hub, role):
        self.server, self.hub, self.role = server, hub, role

    def through_proxy(self, port, proxy_type=Proxy):
        """Gives the port for the endpoint's URL. The network's faults are made there."""
        self.proxy = proxy_type(port)
        return self.proxy.port

    def close(self):
        if self.proxy:
            self.proxy.close()

    def endpoint(self):
        """The map that stands in the configuration: `url` and options. A source must take what is offered at once."""
        raise NotImplementedError

    def wrong_password(self):
        """Options that replace the endpoint's own, so that the sign-in fails. None removes one."""
        self.hub.drop("wrong", "not-the-password")
        return {"password_file": "wrong"}

    def untrusted(self):
        """The same, so that the server's certificate or host key is not trusted."""
        return {"ca_file": None}

    def down(self):
        self.proxy.down()

    def mend(self):
        self.proxy.mend()

    def offer(self, name, data):
        """Has a source offer one whole item."""
        raise NotImplementedError

    def offer_all(self, items):
        for name, data in items.items():
            self.offer(name, data)

    def offer_crowd(self, names):
        self.offer_all({name: name.encode() for name in names})

    def unacknowledged(self):
        """How many offered items the server still holds for the hub; None if it cannot tell."""
        return None

    def received(self):
        """All that a destination has got whole, as (name, bytes), repeats included."""
        raise NotImplementedError

    def configure(self, **changes):
        """A relay between this endpoint and the folder `in` or `out`."""
        endpoint = {**self.endpoint(), "max_backoff": "50ms", **({"poll": "20ms"} if self.role == "from" else {})}
        endpoint = {key: value for key, value in {**endpoint, **changes}.items() if value is not None}
        flow = {"kind": "relay", "from": {"url": "in", "settle": "0s", "poll": "20ms"}, "to": "out"}
        self.hub.configure("files: " + json.dumps({**flow, self.role: endpoint}, ensure_ascii=False, default=str))

    def send(self, items):
        """Starts items on their way, whichever that is."""
        if self.role == "from":
            return self.offer_all(items)
        for name, data in items.items():
            self.hub.drop(f"in/{name}", data)

    def arrived(self):
        """What has come out at the other end, as sorted (name, bytes)."""
        return sorted(self.hub.files("out").items() if self.role == "from" else self.received())


class FilePartner(Partner):
    """One whose server keeps its files in `self.folder`, on this machine."""

    repeats = False
    folder = None

    def __init__(self, server, hub, role):
        super().__init__(server, hub, role)
        self.collected = []
        self.settling = {"settle": "0s"} if role == "from" else {}

    def visible(self):
        return [path for path in self.folder.glob("[!.]*") if path.is_file()]

    def offer(self, name, data):
        (self.folder / ".offering").write_bytes(data)
        os.replace(self.folder / ".offering", self.folder / name)

    def offer_crowd(self, names):
        """Names of one file, which a disk makes and removes far faster than files."""
        self.offer(names[0], b"one of many")
        for name in names[1:]:
            os.link(self.folder / names[0], self.folder / name)

    def unacknowledged(self):
        return len(self.visible())

    def received(self):
        """Takes the files away, as a reader does, so that one which is sent again shows."""
        for path in self.visible():
            self.collected.append((path.name, path.read_bytes()))
            path.unlink()
        return self.collected


def all_partners():
    modules = sorted(path.stem for path in Path(__file__).parent.glob("partner_*.py"))
    return [partner for module in modules for partner in importlib.import_module(module).PARTNERS]


def each(kinds, roles=("from", "to")):
    """Runs a test with each of these adapters as `partner`, in each of these roles that it has."""
    pairs = [(kind, role) for kind in kinds for role in kind.roles if role in roles]
    return pytest.mark.parametrize("partner", pairs, ids=[f"{role}-{kind.name}" for kind, role in pairs], indirect=True)


both_stores = pytest.mark.parametrize("hub", ["sqlite", "postgres"], indirect=True)

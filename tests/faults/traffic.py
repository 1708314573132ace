"""Partners who keep sending, by folder and by the API, and a reader who keeps taking, whatever befalls the hub."""
import http.client
import itertools
import random
import threading
from concurrent.futures import ThreadPoolExecutor

from faults.ledger import Ledger, destination, manifest, source
from servers import wait_for


class Traffic:
    """Flows from entering until leaving. Each partner sends versions of a name of its own, one after another."""

    def __init__(self, hub, sink, seed=1):
        self.hub, self.seed = hub, seed
        self.ledger = Ledger(hub, {
            "files": {"kind": "relay", "from": source("in/files"),
                      "to": [destination("out/files"), destination(sink.url)]},
            "air": {"kind": "air", "from": source("in/air", after="delete"), "quiet": "20ms", "house_reuse": "allow",
                    "to": [destination("out/air")], "report_to": destination("out/reports")},
        }, sink)
        self.token = hub.token()
        self.ending, self.ended = threading.Event(), threading.Event()
        self.ports, self.manifests = [], itertools.count()

    def serve(self, **options):
        """Starts a node, and tells the partners of it."""
        node = self.hub.serve(**options)
        self.ports = [each.port for each in self.hub.nodes if not each.ended]
        return node

    def _items(self, flow, partner):
        chance = random.Random(f"{self.seed} {flow} {partner}")
        for version in itertools.count():
            if self.ending.wait(chance.uniform(0, 0.3 if flow == "air" else 0.1)):
                return
            if flow == "air":
                yield f"{partner}{version}.txt", manifest(next(self.manifests), houses=3)
            else:
                size = 1_200_000 if version % 16 == 5 else chance.randrange(3000)
                yield f"{partner}.bin", f"version {version}\n".encode() + chance.randbytes(size)

    def _drop_all(self, flow, partner):
        for name, body in self._items(flow, partner):
            path = self.ledger.drop(flow, name, body)
            wait_for(lambda: self.ended.is_set() or not path.exists(), f"{name} to be taken")

    def _is_accepted(self, flow, name, body, key):
        connection = http.client.HTTPConnection("127.0.0.1", random.choice(self.ports), timeout=5)
        try:
            connection.request("POST", f"/api/v1/flows/{flow}/arrivals?name={name}", body,
                               {"Authorization": f"Bearer {self.token}", "Idempotency-Key": key})
            status = connection.getresponse().status
        except (OSError, http.client.HTTPException):
            return False
        finally:
            connection.close()
        assert status in (202, 503), f"{name} got {status}"
        return status == 202

    def _post_all(self, flow, partner):
        for number, (name, body) in enumerate(self._items(flow, partner)):
            self.ledger.expect(flow, name, body)
            wait_for(lambda: self.ended.is_set() or self.ports and
                     self._is_accepted(flow, name, body, f"{partner} {number}"), f"{name} to be accepted")

    def _read(self):
        while not self.ended.wait(0.003):
            self.ledger.take()

    def wait_for_progress(self):
        """Until each destination has had something more."""
        def counts():
            return [len(self.ledger.taken["out/files"]), len(self.ledger.taken["out/air"]), len(self.ledger.sink.posts)]
        before = counts()
        wait_for(lambda: all(now > then for now, then in zip(counts(), before)), "deliveries to go on")

    def __enter__(self):
        self.pool = ThreadPoolExecutor(8)
        self.reader = self.pool.submit(self._read)
        self.partners = [self.pool.submit(*partner) for partner in [
            (self._drop_all, "files", "dropped"), (self._drop_all, "air", "dropped"), (self._post_all, "air", "posted"),
            (self._post_all, "files", "posted-a"), (self._post_all, "files", "posted-b")]]
        return self

    def __exit__(self, failure, *details):
        """Needs a node that works, and leaves it with nothing to do."""
        self.ending.set()
        try:
            if not failure:
                for partner in self.partners:
                    partner.result()
                self.ledger.wait_until_idle()
        finally:
            self.ended.set()
            self.pool.shutdown()
        self.reader.result()

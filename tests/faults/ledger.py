"""The one checker: what a hub was given, against what came out of it and what its store holds."""
import functools
import itertools
import json
import math
import re
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

from manifests import house
from servers import wait_for
from support import crossdock

# What a store must not have once its work is done.
FLAWS = {
    "unfinished messages": "messages WHERE state NOT IN ('done', 'filtered') OR crashes > 0 OR whole > 0",
    "unfinished deliveries": "deliveries WHERE state <> 'delivered' OR due IS NOT NULL OR staged IS NOT NULL",
    "keys of finished bundles": "bundle_keys",
    "jobs": "marks WHERE patient = 0 OR crashes >= 3",
    "reports": "reports",
    # A node tells of an outage only after the store is back, and for some seconds. test_many_flows.py sees that end.
    "open alerts": "alerts WHERE ended IS NULL AND subject NOT LIKE 'hospital %' AND subject <> 'disk' "
                   "AND subject NOT LIKE 'node % store'",
    "arrivals without messages": "arrivals WHERE id NOT IN (SELECT arrival FROM messages)",
    "lost bodies": "(SELECT body FROM arrivals UNION SELECT body FROM messages UNION SELECT body FROM deliveries) u "
                   "WHERE body NOT IN (SELECT id FROM bodies)",
    "torn bodies": "bodies WHERE size <> length(tail) + "
                   "(SELECT COALESCE(SUM(length(bytes)), 0) FROM chunks WHERE body = id)",
    "ids that will come again": "(SELECT id FROM messages UNION SELECT id FROM deliveries UNION SELECT id FROM bodies) "
                                "u WHERE id > (SELECT last_id FROM store)",
}


def destination(url, **options):
    """An endpoint that keeps no test waiting."""
    return {"url": url, "max_backoff": "50ms", **options}


def source(url, **options):
    return destination(url, settle="0s", poll="20ms", **options)


def manifest(number, houses, per_master=50):
    """Each `number` gives masters of its own."""
    serials = (1000000 + number * 1000 + i // per_master for i in range(houses))
    return "".join(house(f"H{i}", master=f"020-{serial}{serial % 7}") for i, serial in enumerate(serials)).encode()


@functools.cache
def fhls_of(text):
    """What the one-shot command, which has no store, makes of a manifest."""
    with tempfile.TemporaryDirectory() as out:
        crossdock("air", "fhl", "-", "--out", out, stdin=text)
        return {path.name: path.read_bytes() for path in Path(out).iterdir()}


def brief(files):
    return [(name, body and body[:24], body and len(body)) for name, body in files]


class Ledger:
    """`flows` is the configuration, with each `to` a list of maps. Every HTTP destination is `sink`."""

    def __init__(self, hub, flows, sink=None):
        self.hub, self.flows, self.sink = hub, flows, sink
        self.owed = defaultdict(lambda: defaultdict(list))  # By destination and key: names and bodies, in order.
        self.taken, self.renames = defaultdict(list), {}
        self.meanings, self.facts = {}, {}
        self.arrivals, self.states = [], []
        hub.configure("\n".join(f"{name}: {json.dumps(flow)}" for name, flow in flows.items()))

    def note(self, flow, name, body, **states):
        """Notes an arrival, and how many of its messages must end in each state. One from another flow has no body."""
        self.arrivals.append(f"{flow} {name}" if body is None else f"{flow} {name} {len(body)}")
        self.states.extend(Counter(states).elements())

    def expect(self, flow, name, body):
        """Notes an arrival of a relay or an air flow, and its outputs. Those of a key must be noted in their order."""
        settings = self.flows[flow]
        outputs = fhls_of(body) if settings["kind"] == "air" else {name: body}
        self.note(flow, name, body, done=len(outputs))
        for to, (output, data) in itertools.product(settings["to"], outputs.items()):
            self.owed[to["url"]][flow if settings.get("key") == "flow" else output].append((output, data))
        if "report_to" in settings:
            self.owed[settings["report_to"]["url"]][name].append((f"{name}.report.txt", None))

    def expect_meaning(self, folder, read, meaning):
        """For outputs that a fault may divide differently among files: `read` must make `meaning` of the folder's
        names and bodies, which it gets in the order in which they came."""
        self.meanings[folder] = read, meaning

    def expect_facts(self, what, query, facts):
        """For what a flow keeps in its own tables. The query gives a text for each fact, in any order."""
        self.facts[what] = query, facts

    def drop(self, flow, name, body, **states):
        """With `states` it is only noted, and the caller says what must come of it."""
        if states:
            self.note(flow, name, body, **states)
        else:
            self.expect(flow, name, body)
        return self.hub.drop(f"{self.flows[flow]['from']['url']}/{name}", body)

    def witness(self, changes):
        """Notes the order in which a run put files in place, which their names would not show."""
        first = max(self.renames.values(), default=0) + 1
        self.renames |= {Path(change.to): n for n, change in enumerate(changes, first) if change.call == "rename"}

    def take(self):
        """Does as the reader of each folder: takes away what is there, as it was seen to come or else by name."""
        for url in [url for url in [*self.owed, *self.meanings] if "://" not in url]:
            folder, files = (self.hub.folder / url).resolve(), self.hub.files(url)
            for name in sorted(files, key=lambda name: self.renames.get(folder / name, math.inf)):
                self.taken[url].append((name, files[name]))
                (folder / name).unlink()

    def wait_until_idle(self):
        """For a hub that is being served, and that has been given all that it will get."""
        undone = ["messages WHERE state = 'waiting'", "deliveries WHERE state = 'waiting'", "marks WHERE patient = 0",
                  "reports", FLAWS["open alerts"]]
        query = f"SELECT 1 WHERE (SELECT COUNT(*) FROM arrivals) < {len(self.arrivals)}" + "".join(
            f" OR EXISTS (SELECT 1 FROM {rows})" for rows in undone)
        wait_for(lambda: not self._left_behind() and not self.hub.sql(query), "the hub to finish its work")

    def _left_behind(self):
        origins = [flow["from"] for flow in self.flows.values() if "from" in flow]
        return [path.name for origin in origins if origin.get("after") != "keep"
                for path in (self.hub.folder / origin["url"]).glob("[!.]*.*")]

    def _posted(self, late_repeats):
        """The sink's posts without their repeats. Only a key's latest may repeat, unless `late_repeats`."""
        keys = {name: key for key, files in self.owed[self.sink.url].items() for name, _ in files}
        first, latest = {}, {}
        for post in self.sink.taken():
            if post.id not in first:
                first[post.id], latest[keys.get(post.name)] = (post.name, post.body), post.id
            assert first[post.id] == (post.name, post.body), f"{post.id} came again with another name or other bytes"
            assert late_repeats or latest[keys[post.name]] == post.id, f"{post.id} came again after its key's next"
        return list(first.values())

    def _check_destination(self, url, files):
        places = {name: (key, body) for key, owed in self.owed[url].items() for name, body in owed}
        came = defaultdict(list)
        for full_name, body in files:
            name = re.sub(r"^\d{16}_", "", full_name)
            assert name in places, f"{url} got {full_name}, which nobody sent"
            key, known_body = places[name]
            came[key].append((name, None if known_body is None else body))
        for key, owed in self.owed[url].items():
            assert came[key] == owed, f"{url}, key {key}:\n got {brief(came[key])}\nowed {brief(owed)}"

    def _check_meaning(self, folder, files):
        read, meaning = self.meanings[folder]
        names = [name for name, _ in files]
        assert len(set(names)) == len(names), f"{folder} got a file twice: {names}"
        assert (got := read(files)) == meaning, f"{folder}, in {names}:\n got {got}\nowed {meaning}"

    def _check_store(self, delivered):
        queries = [f"SELECT 'flaw', '{flaw}' WHERE EXISTS (SELECT 1 FROM {rows})" for flaw, rows in FLAWS.items()] + [
            # What a flow hands over may be named after a sequence number, which no scene can foretell.
            "SELECT 'arrival', flow || ' ' || CASE WHEN sender <> 'flow' THEN name || ' ' || size "
            "WHEN name LIKE '0000%' THEN substr(name, 18) ELSE name END FROM arrivals",
            "SELECT 'message', state FROM messages",
            "SELECT 'delivery', name || ' ' || (SELECT size FROM bodies b WHERE b.id = d.body) FROM deliveries d",
            *(f"SELECT '{what}', facts.* FROM ({query}) facts" for what, (query, _) in self.facts.items())]
        if not self.hub.postgres:
            queries.append("SELECT 'flaw', integrity_check FROM pragma_integrity_check WHERE integrity_check <> 'ok'")
        found = Counter(map(tuple, self.hub.sql(" UNION ALL ".join(queries))))
        wanted = Counter([*(("message", each) for each in self.states), *(("arrival", each) for each in self.arrivals),
                          *((what, fact) for what, (_, facts) in self.facts.items() for fact in facts),
                          *(("delivery", f"{name} {len(body)}") for name, body in delivered)])
        assert found == wanted, f"the store has {list(found - wanted)[:9]} and lacks {list(wanted - found)[:9]}"

    def check(self, late_repeats=False):
        """For a hub that has nothing left to do. Each arrival was stored once and has left its source, each
        destination got each of its files once, whole and in order, and the store says the same.

        `late_repeats` is for a post that is given up while under way: the sink may get to it after its retry."""
        self.take()
        delivered = []
        for url in list(self.owed):
            files = self._posted(late_repeats) if "://" in url else self.taken[url]
            self._check_destination(url, files)
            delivered += files
        for folder in self.meanings:
            self._check_meaning(folder, self.taken[folder])
            delivered += self.taken[folder]
        assert not self._left_behind(), f"{self._left_behind()} stayed at the source"
        self._check_store(delivered)

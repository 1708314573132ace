"""What `retention` removes, and what it must leave."""
import json
import random

from client import Client
from manifests import gds, house, man, parties
from servers import wait_for
from tripping import CUSTOMERS, contents, row, sheet

DAY = 86400_000_000
TIMES = {"arrivals": "received", "messages": "changed", "deliveries": "changed", "alerts": "ended",
         "trip_records": "created"}
BODIES_IN_USE = ("SELECT body FROM arrivals UNION SELECT body FROM messages UNION SELECT body FROM deliveries "
                 "UNION SELECT original FROM messages WHERE original > 0 UNION SELECT body FROM history")
OWNERS = "SELECT id FROM arrivals UNION SELECT id FROM messages"
FLAWS = {
    "lost bodies": f"({BODIES_IN_USE}) u WHERE body > 0 AND body NOT IN (SELECT id FROM bodies)",
    "orphaned bodies": f"bodies WHERE id NOT IN ({BODIES_IN_USE})",
    "torn bodies": "bodies WHERE size <> length(tail) + "
                   "(SELECT COALESCE(SUM(length(bytes)), 0) FROM chunks WHERE body = id)",
    "orphaned chunks": "chunks WHERE body NOT IN (SELECT id FROM bodies UNION SELECT id FROM drafts)",
    "lost arrivals": "messages WHERE arrival NOT IN (SELECT id FROM arrivals)",
    "orphaned references": f"refs WHERE owner NOT IN ({OWNERS})",
    "orphaned history": f"history WHERE owner NOT IN ({OWNERS} UNION SELECT id FROM deliveries)",
    "orphaned links": f"carried WHERE cause NOT IN ({OWNERS}) "
                      "OR delivery NOT IN (SELECT id FROM deliveries UNION SELECT id FROM arrivals WHERE body > 0)",
    "untraced deliveries": "deliveries WHERE flow <> '' AND id NOT IN (SELECT delivery FROM carried)",
    "untraced state": "(SELECT message FROM air_houses UNION SELECT message FROM trips) u "
                      "WHERE message NOT IN (SELECT id FROM messages)",
    "orphaned trip files": "trip_files WHERE round NOT IN (SELECT round FROM trip_records)",
}
SPARED = ("SELECT m.id, m.body, a.body FROM messages m JOIN arrivals a ON a.id = m.arrival WHERE m.arrival IN "
          "(SELECT arrival FROM messages WHERE state IN ('waiting', 'held', 'hospital')) UNION ALL "
          "SELECT id, body, 0 FROM deliveries WHERE state IN ('waiting', 'hospital') ORDER BY 1")


def counts(hub, sources):
    found, = hub.sql("SELECT " + ", ".join(f"(SELECT COUNT(*) FROM {source})" for source in sources.values()))
    return {name: int(n) for name, n in zip(sources, found) if int(n)}


def sizes(hub):
    tables = [*TIMES, "bodies", "chunks", "refs", "carried", "history", "trip_files"]
    return counts(hub, dict(zip(tables, tables)))


def age(hub, days):
    for table, column in TIMES.items():
        hub.sql(f"UPDATE {table} SET {column} = {column} - {days * DAY}")


def prune(hub, days):
    """Lets so many days pass, and holds the store to the rules."""
    before = hub.sql(SPARED)
    age(hub, days)
    hub.run(None)
    assert hub.sql(SPARED) == before and counts(hub, FLAWS) == {}


def configure(hub, receiver="copy", top="retention: 30d", **air):
    def source(name):
        return {"url": f"in/{name}", "settle": "0s"}
    hub.drop("customers.csv", CUSTOMERS)
    hub.configure(json.dumps({
        "files": {"kind": "relay", "from": source("files"), "to": ["out/files", receiver]},
        "air": {"kind": "air", "from": source("air"), "to": ["out/air", "copy"], "report_to": "reports", **air},
        "wms": {"kind": "trips", "depot": "D", "customers": "customers.csv", "from": source("wms"), "to": "out/wms"},
    }), top=top)


def summary(hub, reference):
    return hub.json("find", reference)["subjects"][0]["summary"]


def test_random_traffic_is_pruned_with_nothing_harmed_or_orphaned(hub, sink):
    dice, sent = random.Random(7), {}
    sink.answer = lambda name, body: {"stuck": 503, "refused": 400}.get(name.split("-")[0], 200)
    configure(hub, sink.url)
    for day in range(6):
        for n in range(3):
            name = f"{dice.choice(['fine', 'fine', 'stuck', 'refused'])}-{day}-{n}"
            sent[name] = dice.randbytes(dice.choice([0, 10, 10, 2**20 + 5]))
            hub.drop(f"in/files/{name}", sent[name])
        hub.drop(f"in/air/{day}", "".join(house(f"H{n}", day + 1, origin=dice.choice(["FRA", "FRA", "XYZ"]))
                                          for n in dice.sample(range(9), 4)))
        hub.drop(f"in/air/junk{day}", "nonsense\n")
        hub.drop(f"in/wms/{day}.csv", sheet(*(row(f"T{dice.randrange(4)}", n) for n in dice.sample(range(9), 3))))
        hub.run(None)
        cases = hub.cases()
        for case in dice.sample(cases, min(2, len(cases))):
            if case["type"] == "message" and dice.random() < 0.7:
                hub("hospital", "edit", case["id"], "--file", "-", stdin=house(f"E{day}").encode())
            else:
                hub("hospital", "discard", case["id"])
        hub.run(None)
        prune(hub, dice.choice([12, 20, 40]))

    owed = {name for name, in hub.sql("SELECT name FROM deliveries WHERE state IN ('waiting', 'hospital')")}
    sink.answer, sink.posts = lambda name, body: 200, []
    hub("hospital", "retry", "--flow", "files")
    hub("hospital", "discard", "--flow", "air")
    hub.run()
    assert len(owed) > 3 and {post.name: post.body for post in sink.taken()} == {name: sent[name] for name in owed}
    prune(hub, 31)
    hub.run()
    assert counts(hub, {table: table for table in ["deliveries", "carried", "chunks", "messages WHERE flow = 'files'",
                                                   "arrivals WHERE body > 0", "alerts WHERE flow <> ''"]}) == {}


def test_steady_traffic_levels_off_and_what_is_young_stays(hub):
    configure(hub)
    seen = []
    for day in range(5):
        hub.drop(f"in/files/{day}", "x")
        hub.drop(f"in/air/{day}", house("H1", day + 1))
        hub.drop(f"in/wms/{day}.csv", sheet(row("T", 1, ref=f"R{day}")))
        hub.run()
        prune(hub, 14)
        seen.append(sizes(hub))
    assert seen[2] == seen[3] == seen[4] and seen[4]["arrivals"] == 6 and seen[4]["trip_records"] == 2


def test_old_houses_and_trips_are_found_and_go_on_working(hub):
    configure(hub)
    hub.drop("in/air/1", man("H1", "TRACK1") + parties("H1") + house("H2"))
    hub.drop("in/wms/1.csv", sheet(row("T", "ORDER1"), row("T", "ORDER2")))
    hub.run()
    hub.drop("in/wms/2.csv", sheet(row("U", "ORDER2")))
    hub.run()
    references = ["TRACK1", "H2", "ORDER1", "ORDER2"]
    before = [summary(hub, reference) for reference in references]
    prune(hub, 31)
    assert [summary(hub, reference) for reference in references] == before and "deliveries" not in sizes(hub)

    hub.drop("in/air/2", gds("H1"))
    hub.drop("in/wms/3.csv", sheet(row("V", "ORDER1")))
    hub.run()
    assert sorted(name.split("_")[-1] for name in hub.files("out/air")) == ["H1.fhl", "H2.fhl"]
    assert contents(max(hub.files("out/wms").items())[1]) == [("T",), ("V", "AAARORDER1")]


def test_an_idempotency_key_outlives_its_bytes(hub):
    configure(hub, top="retention: 1d")
    node, token = hub.serve(), hub.token()
    first = node.post("files", b"1", token, "a", key="k").json["id"]
    node.post("files", b"2", token, "b")
    wait_for(lambda: hub.counts("files", "deliveries") == {"delivered": 4})
    age(hub, 6)
    node.reload()
    wait_for(lambda: "bodies" not in sizes(hub))
    assert node.post("files", b"1", token, "a", key="k").json == {"id": first, "repeated": True}
    for method, what in [("GET", "body"), ("POST", "replay")]:
        assert "retention" in Client(node, token)(method, f"arrivals/{first}/{what}", status=404)["error"]
    prune(hub, 2)
    assert hub.sql("SELECT name FROM arrivals") == [["b"]]


def test_a_case_can_be_opened_for_an_arrival_that_is_gone(hub):
    configure(hub)
    hub.drop("in/wms/1.csv", sheet(row("T", 1, customer="NONE", ref="")))
    hub.run()
    hub.sql("UPDATE trips SET arrival = arrival - 1, headed_by = headed_by - 1, touched_by = touched_by - 1")
    hub.sql("UPDATE trip_orders SET arrival = arrival - 1")
    hub.drop("customers.csv", CUSTOMERS.replace("NONE,,", "NONE,NNN,"))
    hub.run(1)
    case, = hub.cases()
    hub("hospital", "retry", case["id"])
    hub.run(1)
    assert case["file"] == "stored data" and counts(hub, FLAWS) == {}


def test_a_retention_that_may_mean_months_or_for_ever_is_refused(hub):
    for wrong in ("6m", "0s"):
        configure(hub, top=f"retention: {wrong}")
        assert "days, hours or seconds" in hub("check", status=2).err


def test_a_short_retention_is_kept_to_while_serving(hub):
    configure(hub, top="retention: 1s")
    node, token = hub.serve(), hub.token()
    node.post("files", b"1", token, "a")
    wait_for(lambda: hub.files("copy") and "bodies" not in sizes(hub))

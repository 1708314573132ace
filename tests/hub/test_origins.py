"""Who sent an arrival decides what it may do, whatever is done to it afterwards."""
import json
import os

from client import Client, signed_in
from manifests import MASTER, house
from servers import wait_for

HOUSE = f"flows/air/masters/{MASTER}/houses/H1"
CANCEL = json.dumps({"action": "cancel", "master": MASTER, "house": "H1"})


def test_only_an_operator_acts_and_each_act_is_audited(hub):
    hub.configure("air: {kind: air, from: {url: in, settle: 0s, poll: 20ms}, to: out, quiet: 0s}")
    hub.user("olga", "operator")
    node = hub.serve()
    olga, script = signed_in(node, "olga"), Client(node, hub.token("script"))
    rival = Client(node, hub.token("rival", "partner", "--flow", "air"))
    script.send("air", house("H1"))

    posted = rival.send("air", CANCEL)
    rival.send("air", '\ufeff {"action": "explode"}')
    hub.drop("in/cancel.json", CANCEL)
    wait_for(lambda: len(hub.cases()) == 3)
    replay = olga.settle(olga("POST", f"arrivals/{posted}/replay", status=202)["id"])
    mended = rival.send("air", "no manifest")
    olga("PUT", f"cases/{mended}/body", CANCEL)
    olga.settle(mended)
    olga("POST", "cases/retry", {"ids": [case["id"] for case in hub.cases()]})
    wait_for(lambda: not hub.counts("air").get("waiting"))
    assert [(case["code"], case["key"]) for case in hub.cases()] == [("not-allowed", "")] * 5
    assert b"for an operator to do" in rival.get(f"arrivals/{posted}/report")
    assert rival.get(f"arrivals/{replay}")["origin"] | {"own_time": None} == {
        "sender": "partner", "partner": "rival", "actor": "rival", "format": "file", "own_time": None, "cause": None,
        "replay_of": posted}
    assert olga.get(HOUSE)["state"] != "cancelled" and olga.get(f"flows/air/masters/{MASTER}")["state"] != "blocked"

    cancelled = script.send("air", CANCEL)
    assert olga.get(HOUSE)["state"] == "cancelled"
    restored = script.submit("POST", f"{HOUSE}/restore")
    idle = olga.submit("POST", f"{HOUSE}/restore")
    assert [(line["who"], line["action"]) for line in olga.items("audit", flow="air") if "house" in line["action"]] == [
        ("olga", f"restored house {MASTER}_H1 (arrival {idle}), which changed nothing"),
        ("script", f"restored house {MASTER}_H1 (arrival {restored})"),
        ("script", f"cancelled house {MASTER}_H1 (arrival {cancelled})")]
    assert len(hub.cases()) == 5, "an act closes none of the refused ones"
    script.send("air", '{"action": "explode"}')
    assert hub.cases()[-1]["code"] == "bad-action"


def test_a_replay_closes_its_originals_case_and_none_that_came_later(hub):
    hub.configure("air: {kind: air, to: out}")
    client = Client(hub.serve(), hub.token())
    unknown = client.send("air", house("H1", arrival="XYZ"))
    client.send("air", house("H1", weight="heavy"))
    client("PUT", "flows/air/codes/airports/XYZ")
    client.settle(client("POST", f"arrivals/{unknown}/replay", status=202)["id"])
    assert [case["detail"] for case in hub.cases()] == ["Weight"]


def test_a_files_own_time_is_when_it_was_modified_and_at_most_when_it_came(hub):
    hub.configure("files: {kind: relay, from: {url: in, settle: 0s}, to: out}")
    os.utime(hub.drop("in/old", "1"), (1772440200, 1772440200))
    os.utime(hub.drop("in/ahead", "2"), (2**32, 2**32))
    hub.run()
    old, ahead = (hub.json("find", name)["arrivals"][0] for name in ("old", "ahead"))
    assert (old["origin"]["own_time"], old["origin"]["sender"]) == ("2026-03-02T08:30:00Z", "source")
    assert ahead["origin"]["own_time"] == ahead["received"]

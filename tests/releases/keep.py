"""Keeps the stores of this release, and what it says of them: PYTHONPATH=tests python3 tests/releases/keep.py

The release's folder must have its `crossdock.yaml`. A folder of an earlier release never changes.
"""
import hashlib
import itertools
import json
import re
import shutil
import tarfile
import tempfile
from contextlib import closing
from pathlib import Path
from urllib.parse import quote

from client import Client
from devices import Device, sample_load
from faults.inject import Run
from hubs import PASSWORD, Hub
from release import Release, answer, database_of, has_rows, names, save_store
from scenes import KILLED, mailbox
from servers import Postgres, wait_for
from support import EXAMPLES, crossdock

STATES = {"messages": ["waiting", "held", "hospital", "done", "filtered", "discarded"],
          "deliveries": ["waiting", "hospital", "delivered", "discarded"]}
REFERENCES = ["020-41736520", "RF26011", "1-create.xml", "L100", "J1001", "OTT-3", "order-1.csv"]
TRIP_WITH_A_DRIVER = ("schedule,trip_id,owning_depot,depart,stop,oms_ref,customer,external_ref,driver,name\n"
                      "270111,MAN-00400,EXELBAWT,2027-01-11 14:30,2,4001,BRAMBLE,SO-7001,driver2,Example Garden\n")


def rest(hub):
    """Waits until all has moved that can."""
    def is_busy(flow):
        return flow["jobs"] or flow["messages"]["waiting"] or (flow["deliveries"]["waiting"] and not flow["paused"])
    wait_for(lambda: not any(map(is_busy, hub.json("status")["flows"].values())), "the hub to rest")


def send(hub, office, flow, *paths):
    for path in paths:
        office("POST", f"flows/{flow}/arrivals", (EXAMPLES / path).read_bytes(), 202, name=Path(path).name)
        rest(hub)


def drive(hub, node, office):
    """A job is done, with a signature and a photo, and the next is begun."""
    office("PUT", "flows/pod/loads/L100", sample_load())
    device, photo = Device(node, "driver1", PASSWORD).sign_on(), b"\xff\xd8 not much of a photo"
    digest = hashlib.sha256(photo).hexdigest()
    assert device.put_photo(digest, photo) == 200
    stamp = device.lock("L100", "J1001").findtext(".//EPOD_JOB/EPL_LAST_CHANGED")
    sample = (EXAMPLES / "epod/08-result-request.xml").read_text()
    markup = re.search("<ITEMS>.*</SIGNATURE>", sample, re.S)[0] + f"<PHOTOS><PHOTO>{digest}</PHOTO></PHOTOS>"
    assert device.result("L100", "J1001", stamp, markup=markup).findtext("RESULT") == "ACK"
    assert device.lock("L100", "J1002").findtext("RESULT") == "ACK"
    rest(hub)


def fill(hub, token):
    """Gives each flow a history, and leaves work undone."""
    hub.user("ann", "admin")
    hub.user("driver1", "driver")
    hub.drop("in/air/manifest.txt", (EXAMPLES / "air/manifest.txt").read_bytes())
    hub.run()
    node = hub.serve()
    office = Client(node, token)
    send(hub, office, "manifests", "air/mistakes.txt", "air/reply.fma", "air/reply.fna")
    office("PUT", "flows/manifests/codes/airports/XYZ")
    hub("hospital", "discard", hub.cases()[-1]["id"])
    send(hub, office, "work-orders", *sorted((EXAMPLES / "route/in").iterdir()))
    office.send("unison", TRIP_WITH_A_DRIVER)
    rest(hub)
    send(hub, office, "unison", "trips/trips-1.csv")
    hub("pause", "unison")
    send(hub, office, "unison", "trips/trips-2.csv")
    send(hub, office, "empties", *(f"ocean/story/{name}.csv" for name in ("sites", "schedules", "plans", "moves")))
    drive(hub, node, office)
    hub("pause", "orders")
    assert node.post("orders", "order 1", token, "order-1.csv").status == 202
    hub.drop("in/orders/order-2.csv", "order 2\n" * 200_000)
    wait_for(lambda: hub.counts("orders") == {"done": 2})
    rest(hub)
    wait_for(lambda: any("still lacks" in text for text in hub.alerts()), "the alert of an incomplete house")
    node.stop()


def questions(office, flows):
    """Each path of the API that tells what is in the store."""
    def walk(path, key, *endings, under=None):
        yield path
        for item in office.get(path)["items"]:
            for ending in endings:
                yield f"{under or path}/{quote(str(item[key]), safe='')}{ending}"

    yield from ("users", "tokens", "audit", "flows/manifests/codes", "flows/unison/trips/records")
    yield from (f"search?q={reference}" for reference in REFERENCES)
    yield from walk("arrivals", "id", "", "/body")
    for flow in flows:
        for state in STATES["messages"]:
            yield from walk(f"messages?flow={flow}&state={state}", "id", "", "/body", under="messages")
        for state in STATES["deliveries"]:
            yield from walk(f"deliveries?flow={flow}&state={state}", "id", "/body", under="deliveries")
        yield from walk(f"messages?flow={flow}&state=hospital", "id", "", under="cases")
    yield from walk("flows/manifests/masters", "master", "", "/houses")
    for master in office.items("flows/manifests/masters"):
        yield from walk(f"flows/manifests/masters/{master['master']}/houses", "house", "")
    yield "flows/unison/trips"
    for trip in office.items("flows/unison/trips"):
        yield f"flows/unison/trips/{quote(trip['schedule'])}/{quote(trip['trip_id'])}"
    yield from walk("flows/pod/loads", "id", "")
    yield from walk("flows/pod/results", "id", "")
    for result in office.items("flows/pod/results"):
        path = f"flows/pod/results/{result['id']}"
        yield from (f"{path}/photos/{digest}" for digest in office.get(path)["proof"]["photos"])
    yield from walk("flows/empties/ocean/otts", "id", "", "/legs", "/history")
    yield "flows/empties/ocean/exceptions"


def keep(release, hub, kept):
    shutil.copytree(kept / "examples", hub.folder / "examples")
    release.configure(hub)
    token = hub.token("office", "admin")
    fill(hub, token)
    if not hub.postgres:
        hub("backup", kept / "backup.db")
    save_store(hub, kept)

    office, flows = Client(hub.serve(), token), hub.json("status")["flows"]
    notes = {"token": token, "answers": {path: answer(office, path) for path in questions(office, flows)},
             "counts": {name: {what: flow[what] for what in STATES} for name, flow in flows.items()}}
    (kept / f"{database_of(hub)}.json").write_text(json.dumps(notes, indent=1))


def keep_scene(hub, table, scenes):
    assert has_rows(hub, table)
    kept = scenes / f"{database_of(hub)}-{table}"
    shutil.copytree(hub.folder, kept, ignore=shutil.ignore_patterns("crossdock.db*"))
    settings = kept / "crossdock.yaml"
    settings.write_text(settings.read_text().removeprefix(f"store: {hub.store}\n"))
    save_store(hub, kept)
    return kept


def keep_killed(new_hub, scene, scenes):
    """Kills a run at the first commit that leaves rows in the scene's table. `expected` is what the next run makes."""
    for step in itertools.count(1):
        hub = new_hub()
        scene(hub)
        hub("status")  # Makes the store.
        assert Run(hub, "crash-after", "commit" if hub.postgres else "sync", step).struck, scene.__name__
        if has_rows(hub, scene.__name__):
            break
    kept = keep_scene(hub, scene.__name__, scenes)
    hub.run(None)
    shutil.copytree(hub.folder / "out", kept / "expected")


def keep_scenes(scratch, server, scenes):
    def new_hub():
        return Hub(Path(tempfile.mkdtemp(dir=scratch)), server)

    for scene in KILLED:
        keep_killed(new_hub, scene, scenes)
    hub = new_hub()
    with mailbox(hub, "old.csv"):
        hub.run()
    keep_scene(hub, "enclosures", scenes)


def without_owner(member):
    member.uid = member.gid = 0
    member.uname = member.gname = ""
    return member


def pack(folder, path):
    with tarfile.open(path, "w:xz") as archive:
        for item in sorted(folder.iterdir()):
            archive.add(item, item.name, filter=without_owner)


def main():
    release = Release(crossdock("--version").out.split()[-1])
    with tempfile.TemporaryDirectory() as scratch, closing(Postgres()) as postgres:
        kept, scenes = Path(scratch, "kept"), Path(scratch, "scenes")
        shutil.copytree(EXAMPLES, kept / "examples", ignore=shutil.ignore_patterns("*.md"))
        for name, server in [("sqlite", None), ("postgres", postgres)]:
            with closing(Hub(Path(scratch, name), server)) as hub:
                keep(release, hub, kept)
            keep_scenes(scratch, server, scenes)
        pack(kept, release.archive)
        pack(scenes, release.scenes)
    (release.folder / "names.txt").write_text("".join(f"{name}\n" for name in sorted(names())))


if __name__ == "__main__":
    main()

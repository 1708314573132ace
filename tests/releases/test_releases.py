"""What each release wrote, and what was written against it, goes on working."""
import os
import tarfile

import pytest

from breaks import amend_script, amended, exceptions_of
from client import Client, signed_in
from devices import Device, nak_of
from hubs import PASSWORD
from release import RELEASES, answer, has_rows, names, notes, tree
from scenes import KILLED, mailbox
from servers import wait_for
from support import BUILD, crossdock

pytestmark = [pytest.mark.parametrize("release", RELEASES, ids=lambda release: release.version),
              pytest.mark.empty_store]


def cut_to(new, old):
    """`new` without the members that `old` lacks, since a later release may add some."""
    if isinstance(new, dict) and isinstance(old, dict):
        return {key: cut_to(new[key], old[key]) for key in old if key in new}
    if isinstance(new, list) and isinstance(old, list) and len(new) == len(old):
        return list(map(cut_to, new, old))
    return new


def assert_all_is_found(release, hub, kept, but=()):
    assert cut_to(hub.json("status")["flows"], kept["counts"]) == kept["counts"]
    office = Client(hub.serve(), kept["token"])
    assert len(kept["answers"]) > 100
    for path, old in amended(kept["answers"], exceptions_of(release.version)).items():
        if not path.startswith(but):
            assert cut_to(answer(office, path), old) == old, path


def test_its_store_opens_whole(release, hub):
    assert_all_is_found(release, hub, release.load(hub))


def test_its_backup_is_restored_whole(release, hub):
    release.unpack(hub)
    hub("restore", "backup.db")
    # A restore is audited, and stamps loads anew so that phones fetch them again.
    assert_all_is_found(release, hub, notes(hub, "sqlite"), but=("audit", "flows/pod/loads"))


def test_the_work_in_its_store_goes_on(release, hub):
    release.load(hub)
    examples, node = hub.folder / "examples", hub.serve()
    office = signed_in(node, "ann")

    office("POST", "flows/orders/resume")
    wait_for(lambda: hub.counts("orders", "deliveries") == {"delivered": 4})
    assert hub.files("out/archive") == {"order-1.csv": b"order 1", "order-2.csv": b"order 2\n" * 200_000}

    office.send("unison", (examples / "trips/trips-3.csv").read_bytes())
    office("POST", "flows/unison/resume")
    wait_for(lambda: len(hub.files("out/trips")) == 2)
    assert list(hub.files("out/trips")) == [f"CTMS_EXELBAWT_TRIP_DTL_0000000{number}.txt" for number in (3, 4)]

    case, = hub.json("hospital", "list", "--flow", "work-orders")
    hub.drop("mended", hub("hospital", "show", case["id"], "--body").out.replace("99", "10"))
    hub("hospital", "edit", case["id"], "--file", "mended")
    wait_for(lambda: hub.files("out/etWOInFromRIBToWH1"))

    assert nak_of(Device(node, "driver1", PASSWORD).sign_on().result("L100", "J1002", "")) is None
    wait_for(lambda: len(hub.files("out/proofs")) == 2)

    office.send("empties", (examples / "ocean/coarri/discharge.edi").read_bytes())
    changed, = wait_for(lambda: [text for name, text in hub.files("out/ocean").items() if name.endswith("otts.csv")])
    assert b"OTT-3" in changed and b"OTT-1" not in changed
    assert hub.files("out/fhl") == {}, "nothing is sent twice"


@pytest.mark.parametrize("table", [scene.__name__ for scene in KILLED])
def test_the_work_in_which_it_was_killed_is_finished(release, hub, table):
    release.load_scene(hub, table)
    expected = tree(hub.folder / "expected")
    assert has_rows(hub, table) and tree(hub.folder / "out") != expected
    hub.run(1 if hub.cases() else 0)
    assert tree(hub.folder / "out") == expected


def test_the_mail_that_it_took_is_not_taken_again(release, hub):
    release.load_scene(hub, "enclosures")
    (hub.folder / "out/old.csv").unlink()
    with mailbox(hub, "old.csv", "new.csv"):
        hub.run()
    assert list(hub.files("out")) == ["new.csv"]


@pytest.mark.parametrize("new_hub", ["sqlite"], indirect=True)
def test_each_of_its_tables_has_kept_rows(release, hub):
    release.load(hub)
    tables = [name for name, in hub.sql("SELECT name FROM sqlite_schema WHERE type = 'table'")]
    with tarfile.open(release.scenes) as archive:
        scenes = archive.getnames()
    assert tables and [name for name in tables if not has_rows(hub, name) and f"sqlite-{name}" not in scenes] == []


def test_its_commands_and_configurations_work(release, hub):
    release.unpack(hub)
    amend_script(hub.folder / "commands.sh", exceptions_of(release.version))
    crossdock("-ex", "commands.sh", program="sh", cwd=hub.folder, env={"PATH": f"{BUILD}:{os.environ['PATH']}"})


def test_none_of_its_names_is_gone(release):
    assert set((release.folder / "names.txt").read_text().splitlines()) - names() == set()

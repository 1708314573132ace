"""Pausing, backups, and stores of other releases."""
import re
import threading
from contextlib import closing

import pytest

from client import Client
from hubs import Hub
from servers import wait_for

pytestmark = pytest.mark.empty_store
FLOW = "files: {kind: relay, from: {url: in, settle: 0s, poll: 20ms}, to: '%s', name: '{id}'}"


def test_a_paused_flow_takes_in_and_sends_nothing(hub):
    hub.configure(FLOW % "out")
    hub("pause", "files")
    hub.drop("in/a", "1")
    assert "paused" in hub.run(1).out and hub.files("out") == {}
    assert "the flow is paused" in hub("find", "a").out
    hub.serve()
    hub("resume", "files")
    assert list(wait_for(lambda: hub.files("out")).values()) == [b"1"]
    assert 'did you mean "files"' in hub("pause", "file", status=2).err


def test_run_works_beside_serve(hub):
    hub.configure((FLOW % "out").replace("20ms", "1h"))
    hub.serve()
    for i in range(3):
        hub.drop("in/a", str(i))
        hub.run()
        assert len(hub.files("out")) == i + 1


def test_one_hub_serves_an_sqlite_store(tmp_path):
    with closing(Hub(tmp_path)) as hub:
        hub.configure(FLOW % "out")
        hub.serve()
        assert "another hub is serving" in hub("serve", status=2).err


def test_promise_4_a_restored_hub_is_paused_and_reuses_no_id(new_hub, sink):
    lost, spare = new_hub(), new_hub()
    for hub in (lost, spare):
        hub.configure(FLOW % sink.url)
    sink.answer = lambda name, body: 503
    lost.drop("in/a", b"before" * 400000)
    lost.run(1)
    lost("backup", "copy.db")
    sink.answer = lambda name, body: 200
    lost.drop("in/b", "lost")
    lost.run()

    spare("restore", lost.folder / "copy.db")
    spare.drop("in/c", "after")
    spare.run(1)
    assert len(sink.taken()) == 2
    spare("resume", "files")
    spare.run()
    sent = sorted({(post.name, post.id, post.body[:6]) for post in sink.taken()})
    assert [body for _, _, body in sent] == [b"before", b"lost", b"after"]
    assert len(sink.taken()) == 4 and len({id for _, id, _ in sent}) == 3


@pytest.mark.parametrize("to_postgres", [False, True])
def test_a_backup_of_a_busy_hub_is_whole_and_restores_into_either_store(hub, postgres, tmp_path, to_postgres):
    hub.configure(FLOW % "out" + "\nair: {kind: air, from: {url: air, settle: 0s}, to: fhl}")
    hub.drop("air/m", "GDS|RF|020|41736520|GOOD|1|20\nGDS|RF|020|41736520|BAD|x|20\n")
    hub("pause", "files")
    hub.run(1)
    node, token, sent, done = hub.serve(), hub.token(), [], threading.Event()

    def send():
        while not done.is_set():
            sent.append(node.post("files", str(len(sent)).encode(), token).status)
    sender = threading.Thread(target=send)
    sender.start()
    try:
        before = wait_for(lambda: len(sent) > 30 and len(sent))
        hub("backup", "copy.db")
    finally:
        done.set()
        sender.join()
    assert "stop it first" in hub("restore", "copy.db", status=2).err
    assert "exists already" in hub("backup", "copy.db", status=2).err

    spare = Hub(tmp_path / "spare", postgres if to_postgres else None)
    spare.configure(FLOW % "out" + "\nair: {kind: air, to: fhl}")
    spare("restore", hub.folder / "copy.db")
    spare("resume", "files")
    spare.run(1)
    bodies = [int(body) for body in spare.files("out").values()]
    assert len(bodies) >= before and bodies == list(range(len(bodies)))
    assert spare.cases() == hub.cases() and spare.json("find", "GOOD") == hub.json("find", "GOOD")


def test_a_restore_loses_nothing_that_the_store_held(hub):
    hub.configure(FLOW % "out")
    assert "nothing to back up" in hub("backup", "early.db", status=2).err
    hub.run()
    hub("backup", "early.db")
    hub.drop("in/a", "1")
    hub.run()
    early = (hub.folder / "early.db").read_bytes()
    for junk in [b"", b"junk" * 1000, early[:9000], early[:-8192] + bytes(8192)]:
        said = hub("restore", hub.drop("junk.db", junk), status=2).err
        assert "nothing was changed" in said and "Crossdock backup" in said and ".tmp" not in said
    assert hub.counts("files") == {"done": 1}
    hub("restore", "early.db")
    assert hub.counts("files") == {}
    [saved] = hub.folder.glob("before-restore-*.db")
    hub("restore", saved)
    assert hub.counts("files") == {"done": 1}


def test_a_damaged_store_says_how_to_restore(hub):
    hub.configure(FLOW % "out")
    hub.run()
    hub("backup", "copy.db")
    if hub.postgres:
        hub.sql("DROP TABLE arrivals")
    else:
        hub.drop(hub.store, b"junk" * 1000)
        assert "restore a backup" in hub("status", status=2).err
    assert ("use an empty one" if hub.postgres else "move it away") in hub("restore", "copy.db", status=2).err


def test_a_backup_makes_its_folder_unless_that_may_be_a_missing_share(hub):
    hub.configure(FLOW % "out")
    hub.run()
    hub("backup", "backups/2027/monday.db")
    assert list(hub.files("backups/2027")) == ["monday.db"]
    assert "cannot write in" in hub("backup", hub.folder / "share/monday.db", status=2).err


@pytest.mark.parametrize("made, cause", [("", "make the user its owner"),
                                         ("ENCODING LATIN1 LOCALE 'C' TEMPLATE template0", "--encoding UTF8")])
def test_a_database_that_a_hub_could_not_use_is_refused(postgres, tmp_path, made, cause):
    name = f"unfit{len(made)}"
    for statement in f"CREATE USER {name}", f"CREATE DATABASE {name} {made}":
        postgres.sql(postgres.url("postgres"), statement)
    hub = Hub(tmp_path)
    hub.store = postgres.url(name).replace("crossdock@", f"{name}@")
    hub.configure(FLOW % "out")
    assert cause in hub("check", "--connect", status=2).out and cause in hub.run(2).err


def test_a_missing_password_is_cured_as_the_message_says(postgres, tmp_path):
    rules = postgres.folder / "data/pg_hba.conf"
    rules.write_text("host all guarded 127.0.0.1/32 scram-sha-256\n" + rules.read_text())
    for statement in ["SELECT pg_reload_conf()", "CREATE USER guarded PASSWORD 'secret'",
                      "CREATE DATABASE guarded OWNER guarded"]:
        postgres.sql(postgres.url("postgres"), statement)
    hub = Hub(tmp_path)
    hub.store = postgres.url("guarded").replace("crossdock@", "guarded@")
    hub.configure(FLOW % "out")
    home = {"HOME": str(tmp_path)}
    line, path = re.search(r"put the line (\S+) in (\S+), with mode 600", hub.run(2, env=home).err).groups()
    assert path == f"{tmp_path}/.pgpass"
    hub.drop(path, line.replace("PASSWORD", "secret")).chmod(0o600)
    hub.run(env=home)


def test_a_dash_is_standard_input_and_never_a_file(hub):
    hub.configure(FLOW % "out")
    hub.drop("in/a", "1")
    hub.run()
    assert "name a file" in hub("backup", "-", status=2).err
    hub("backup", "one.db")
    hub.drop("in/b", "2")
    hub.run()
    hub("restore", "-", stdin=(hub.folder / "one.db").read_bytes())
    assert hub.counts("files") == {"done": 1}


def test_a_store_of_a_newer_release_is_refused_untouched(hub):
    hub.configure(FLOW % "out")
    hub.run()
    hub.sql("UPDATE versions SET version = version + 1 WHERE component = 'engine'")
    hub.drop("in/a", "1")
    for command in ["run", "serve", "status"]:
        assert "newer release" in hub(command, status=2).err
    assert list(hub.files("in")) == ["a"]


def test_a_store_without_a_kinds_tables_is_migrated(hub):
    hub.configure(FLOW % "out")
    hub.drop("in/a", "1")
    hub.run()
    tables = "SELECT tablename AS name FROM pg_tables" if hub.postgres else "SELECT name FROM pragma_table_list"
    for name, in hub.sql(f"SELECT name FROM ({tables}) t WHERE name LIKE 'air%'"):
        hub.sql(f"DROP TABLE {name}")
    hub.sql("DELETE FROM versions WHERE component = 'air'")
    assert hub.counts("files") == {"done": 1} and hub.sql("SELECT COUNT(*) FROM air_houses") == [["0"]]
    assert len(list(hub.folder.glob("crossdock.db.before-*"))) == (0 if hub.postgres else 1)


def test_a_flow_keeps_its_kind_and_is_shown_while_it_has_work(hub):
    hub.configure(FLOW % "out")
    hub("pause", "files")
    hub.drop("in/a", "1")
    hub.run(1)
    hub.configure("files: {kind: air}")
    assert "another name" in hub.run(2).err
    hub.configure("other: {kind: air}")
    assert "no longer has this flow" in hub.run(1).out


def test_a_restore_gives_no_access_back(new_hub):
    hub = new_hub()
    hub.configure(FLOW % "out")
    tokens = {name: hub.token(name) for name in ("kept", "leaked", "rotated")}
    for name in ("ann", "bob", "eve"):
        hub.user(name, "operator")
    hub("backup", "monday.db")
    tokens["late"] = hub.token("late")
    hub("backup", "tuesday.db")
    for name in ("leaked", "rotated", "late"):
        hub("token", "revoke", name)
    hub.token("rotated")
    hub("user", "disable", "eve")
    hub("user", "passwd", "bob", "--password-stdin", stdin=b"another password\n")

    assert "now have it" not in hub("restore", "monday.db").out
    hub("restore", "tuesday.db")
    node = hub.serve()
    assert [name for name, token in tokens.items() if Client(node, token).request("GET", "overview").status == 200] == [
        "kept"]
    assert [Client(node).sign_in(name).status for name in ("ann", "bob", "eve")] == [200, 401, 401]

    elsewhere = new_hub()
    elsewhere.configure(FLOW % "out")
    elsewhere.user("newcomer", "admin")
    said = elsewhere("restore", hub.folder / "monday.db").out
    assert "the token leaked (operator)" in said and "the user eve (operator)" in said

"""What stands between a hub and its PostgreSQL sessions: PgBouncer, and limits on connections."""
import shutil
import subprocess
from contextlib import ExitStack, closing, contextmanager

import pytest

from faults.ledger import Ledger, destination, source
from hubs import Hub
from servers import Postgres, free_port, server_folder, wait_for, wait_to_listen

FLOW = "files: {kind: relay, from: {url: in, settle: 0s}, to: out}"


@pytest.fixture
def hub(postgres, tmp_path):
    with closing(Hub(tmp_path / "hub", postgres)) as hub:
        yield hub


@contextmanager
def pgbouncer_before(hub, mode, by_turns=False, size=40):
    server, port = hub.postgres, free_port()
    with server_folder() as folder:
        (folder / "users").write_text('"crossdock" ""\n')
        (folder / "ini").write_text(
            f"[databases]\n* = host=127.0.0.1 port={server.port}\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n"
            f"auth_type = trust\nauth_file = {folder}/users\ndefault_pool_size = {size}\n"
            f"pool_mode = {mode}\nserver_round_robin = {int(by_turns)}\n")
        program = shutil.which("pgbouncer") or "/usr/sbin/pgbouncer"
        with subprocess.Popen([program, "-q", folder / "ini"], user=server.user) as pooler:
            try:
                wait_to_listen(pooler, port)
                hub.store = hub.store.replace(f":{server.port}/", f":{port}/")
                yield
            finally:
                pooler.kill()


def open_sessions(stack, server, url, n):
    """Each stays in a transaction until the stack is closed."""
    for _ in range(n):
        session = stack.enter_context(subprocess.Popen([server.bin / "psql", "-XAtq", url], text=True,
                                                       stdin=subprocess.PIPE, stdout=subprocess.PIPE))
        print("BEGIN; SELECT 'in';", file=session.stdin, flush=True)
        assert session.stdout.readline() == "in\n"
        stack.callback(print, "COMMIT;", file=session.stdin, flush=True)


@pytest.mark.parametrize("mode, by_turns, n_idle", [
    ("transaction", False, 0), ("transaction", False, 3), ("transaction", True, 2), ("transaction", True, 3),
    ("statement", False, 0), ("statement", True, 0)])
def test_a_pooler_that_shares_sessions_is_refused(hub, mode, by_turns, n_idle):
    with pgbouncer_before(hub, mode, by_turns):
        with ExitStack() as stack:
            open_sessions(stack, hub.postgres, hub.store, n_idle)
        hub.configure(FLOW)
        hub.drop("in/a", "a")
        for said in (hub("check", "--connect", status=2).out, hub.run(2).err, hub("serve", status=2).err):
            assert "pooler in transaction or statement mode" in said and "put the pooler in session mode" in said
        assert hub.files("in") == {"a": b"a"}
        assert hub.sql("SHOW enable_seqscan") == [["on"]], "the pooler's other clients get the hub's settings"


@pytest.mark.parametrize("mode", ["transaction", "statement"])
def test_a_pooler_that_shares_its_only_session_is_refused(hub, mode):
    with pgbouncer_before(hub, mode, size=1):
        hub.configure(FLOW)
        assert "pooler in transaction or statement mode" in hub.run(2).err


def test_two_nodes_work_through_a_pooler_in_session_mode(hub, sink):
    with pgbouncer_before(hub, "session"), closing(hub):
        ledger = Ledger(hub, {"files": {"kind": "relay", "from": source("in"), "to": [destination(sink.url)]}}, sink)
        assert [check["error"] for check in hub.json("check", "--connect")] == [None] * 4
        hub.serve(), hub.serve()
        for number in range(30):
            ledger.drop("files", f"{number}.txt", b"a")
        ledger.wait_until_idle()
        ledger.check()
        assert len(sink.posts) == 30


def test_a_command_needs_only_one_session_of_a_pooler_in_session_mode(hub):
    hub.configure(FLOW)
    hub.run()
    with pgbouncer_before(hub, "session", size=1):
        hub.configure(FLOW)
        assert list(hub.json("status")["flows"]) == ["files"]


def test_check_warns_of_a_server_with_no_room_for_a_node_s_connections(tmp_path):
    small = ["max_connections=17", "superuser_reserved_connections=3", "fsync=off"]
    with closing(Postgres(*small)) as server, closing(Hub(tmp_path / "hub", server)) as hub:
        def warning():
            return hub.json("check", "--connect")[1].get("warning")
        hub.configure(FLOW)
        hub.serve()
        assert warning() is None
        with ExitStack() as stack:
            open_sessions(stack, server, server.url("postgres"), 3)
            assert "warning: the server's max_connections leaves room for 11 of the 12" in hub("check", "--connect").out
        wait_for(lambda: warning() is None)
        hub.sql("ALTER DATABASE hub1 CONNECTION LIMIT 9")
        wait_for(lambda: "the database's CONNECTION LIMIT leaves room for 9 of the 12" in warning())

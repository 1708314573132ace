"""A store is not upgraded under a node of the release before."""
import fcntl
import subprocess
from contextlib import contextmanager

from release import Release

# The lock by which the first node of 0.1.0 shows that it is at work.
FIRST_SEAT = 3102388075732370270


@contextmanager
def node_of_0_1_0(hub):
    if not hub.postgres:
        with open(hub.folder / f"{hub.store}-claims", "a") as claims:
            fcntl.lockf(claims, fcntl.LOCK_EX, 1, FIRST_SEAT)
            yield
        return
    with subprocess.Popen([hub.postgres.bin / "psql", "-XAtq", hub.store], stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE, text=True) as session:
        print(f"SELECT pg_try_advisory_lock({FIRST_SEAT});", file=session.stdin, flush=True)
        assert session.stdout.readline() == "t\n"
        yield
        session.communicate("SELECT pg_advisory_unlock_all();")


def test_an_upgrade_is_refused_while_an_older_node_is_connected(hub):
    Release("0.1.0").load(hub)
    versions = hub.sql("SELECT * FROM versions ORDER BY 1")
    with node_of_0_1_0(hub):
        for command in ("status", "run", "serve"):
            assert "an older release of Crossdock is at work on it" in hub(command, status=2).err
    assert hub.sql("SELECT * FROM versions ORDER BY 1") == versions
    hub("status", status=None)
    assert hub.sql("SELECT * FROM versions ORDER BY 1") != versions

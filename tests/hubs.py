"""A hub in a folder, driven as its users drive it."""
import functools
import http.client
import json
import os
import re
import signal
import sqlite3
import subprocess
import textwrap
from contextlib import closing
from urllib.parse import quote

from servers import wait_for
from support import ENVIRONMENT, PROGRAM, crossdock

PASSWORD = "correct horse"


class Node:
    """A running `serve`."""

    def __init__(self, hub, env=None, flags=(), **options):
        self.log = hub.folder / f"node{len(hub.nodes)}.log"
        with self.log.open("wb") as log:
            self.process = subprocess.Popen([hub.program, "serve", *flags], cwd=hub.folder, stderr=log,
                                            env={**ENVIRONMENT, **(env or {})}, **options)
        self.ended = False

    def wait_to_say(self, pattern):
        def said():
            alive = self.process.poll() is None
            found = re.search(pattern, self.log.read_text())
            assert found or alive, f"exit {self.process.returncode}\n{self.log.read_text()}"
            return found
        return wait_for(said, f"the log to say {pattern}")

    @functools.cached_property
    def port(self):
        return int(self.wait_to_say(r"listening on https?://127.0.0.1:(\d+)")[1])

    def count_threads(self):
        return len(os.listdir(f"/proc/{self.process.pid}/task"))

    def request(self, method, path, body=None, headers=None):
        with closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)) as connection:
            connection.request(method, path, body, headers or {})
            response = connection.getresponse()
            response.json = json.loads(response.read() or "null")
            return response

    def post(self, flow, body, token, name=None, key=None):
        headers = {"Authorization": f"Bearer {token}", **({"Idempotency-Key": key} if key else {})}
        query = "" if name is None else f"?name={quote(name, safe='')}"
        return self.request("POST", f"/api/v1/flows/{flow}/arrivals{query}", body, headers)

    def reload(self):
        """Gives the line in which it says how that went."""
        def verdicts():
            assert self.process.poll() is None, self.log.read_text()
            return re.findall(r".*(?:reloaded the|kept the old) configuration.*\n", self.log.read_text())
        before = len(verdicts())
        self.process.send_signal(signal.SIGHUP)
        return wait_for(lambda: verdicts()[before:], "a reload")[0]

    def kill(self):
        self.ended = True
        self.process.kill()
        assert self.process.wait() == -signal.SIGKILL, self.log.read_text()

    def stop(self):
        self.ended = True
        self.process.terminate()
        try:
            assert self.process.wait(60) == 0, self.log.read_text()
        finally:
            self.process.kill()


class Hub:
    def __init__(self, folder, postgres=None, program=PROGRAM, like=None):
        """`like` is a PostgreSQL store to start as a copy of."""
        self.folder, self.postgres, self.program, self.nodes = folder, postgres, program, []
        self.store = postgres.new_database(like) if postgres else "crossdock.db"
        if like:
            self.sql("UPDATE store SET tag = left(md5(current_database()), 8)")
        folder.mkdir(parents=True, exist_ok=True)

    def configure(self, flows, port=0, top=""):
        """`flows` is the YAML that stands under `flows:`, and `top` any that stands beside it."""
        flows = textwrap.indent(textwrap.dedent(flows), "  ")
        (self.folder / "crossdock.yaml").write_text(
            f"store: {self.store}\nlisten: 127.0.0.1:{port}\nflows:\n{flows}\n{textwrap.dedent(top)}\n")

    def __call__(self, *args, **options):
        return crossdock(*args, cwd=self.folder, program=self.program, **options)

    def json(self, *args, **options):
        return json.loads(self(*args, "--json", **options).out)

    def run(self, status=0, **options):
        return self("run", status=status, **options)

    def serve(self, wait=True, **options):
        self.nodes.append(Node(self, **options))
        if wait:
            self.nodes[-1].wait_to_say("serving")
        return self.nodes[-1]

    def make_tables(self):
        """Gives the store its tables, and puts nothing in them."""
        self("token", "list")

    def token(self, name="tester", role="operator", *flags):
        return self("token", "create", name, "--role", role, *flags).out.strip()

    def user(self, name, role, *flags):
        self("user", "add", name, "--role", role, "--password-stdin", *flags, stdin=f"{PASSWORD}\n".encode())

    def drop(self, path, data):
        """Puts a file in place whole, as a careful sender does."""
        target = self.folder / path
        target.parent.mkdir(parents=True, exist_ok=True)
        hidden = target.with_name(".dropping")
        hidden.write_bytes(data.encode() if isinstance(data, str) else data)
        os.replace(hidden, target)
        return target

    def files(self, folder):
        """What a reader of the folder sees, by name."""
        paths = sorted((self.folder / folder).glob("[!.]*"))
        return {path.name: path.read_bytes() for path in paths if path.is_file()}

    def counts(self, flow, what="messages"):
        return {state: n for state, n in self.json("status")["flows"][flow][what].items() if n}

    def cases(self):
        return self.json("hospital", "list")

    def alerts(self, kind=None):
        """With no `kind`, all but those that only echo the hospital or this machine's disk."""
        return [alert["text"] for alert in self.json("status")["alerts"]
                if (alert["kind"] == kind if kind else alert["kind"] not in ("hospital", "disk"))]

    def sql(self, statement):
        """Rows of text, for what no command shows or does."""
        if self.postgres:
            return self.postgres.sql(self.store, statement)
        with closing(sqlite3.connect(self.folder / self.store, timeout=30, isolation_level=None)) as db:
            return [[str(cell) for cell in row] for row in db.execute(statement)]

    def cut_connections(self):
        """Has PostgreSQL end the hub's sessions, and so its claims, as it does when a machine stops answering."""
        others = "FROM pg_stat_activity WHERE datname = current_database() AND application_name = 'crossdock'"
        self.sql(f"SELECT pg_terminate_backend(pid) {others}")

    def close(self):
        running = [node for node in self.nodes if not node.ended]
        try:
            for node in running:
                node.stop()
        finally:
            for node in running:
                node.process.kill()

"""Real servers on loopback, for the hub to talk to."""
import glob
import http.server
import os
import re
import shutil
import socket
import subprocess
import tempfile
import threading
import time
from collections import namedtuple
from pathlib import Path


def free_port():
    """A port below the range that the system hands out, so that no client takes it while a server is down."""
    while True:
        port = 10000 + int.from_bytes(os.urandom(2), "big") % 20000
        with socket.socket() as probe:
            try:
                probe.bind(("127.0.0.1", port))
            except OSError:
                continue
            return port


def wait_for(condition, what="the condition", timeout=60):
    deadline = time.monotonic() + timeout
    while not (result := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.03)
    return result


class Postgres:
    """A server of its own, in a temporary folder."""

    def __init__(self, *settings, parent=None):
        self.bin = Path(max(glob.glob("/usr/lib/postgresql/*/bin")))
        self.folder = Path(tempfile.mkdtemp(prefix="crossdock-pg-", dir=parent))
        self.user = "postgres" if os.getuid() == 0 else None
        if self.user:
            shutil.chown(self.folder, self.user)
        self.port, self.settings, self.databases = free_port(), settings, 0
        self._call("initdb", "-D", "data", "-U", "crossdock", "-A", "trust", "-E", "UTF8", "--no-sync")
        self.start()

    def _call(self, program, *args):
        return subprocess.run([self.bin / program, *args], cwd=self.folder, user=self.user, check=True,
                              capture_output=True, text=True).stdout

    def start(self):
        options = f"-p {self.port} -k {self.folder} -h 127.0.0.1 " + " ".join(f"-c {s}" for s in self.settings)
        self._call("pg_ctl", "-D", "data", "-l", "log", "-o", options, "start")

    def stop(self, mode="immediate"):
        self._call("pg_ctl", "-D", "data", "-m", mode, "stop")

    def sql(self, url, statement):
        return [line.split("|") for line in self._call("psql", "-XAtq", url, "-c", statement).splitlines()]

    def url(self, database):
        return f"postgresql://crossdock@127.0.0.1:{self.port}/{database}"

    def new_database(self):
        self.databases += 1
        self.sql(self.url("postgres"), f"CREATE DATABASE hub{self.databases}")
        return self.url(f"hub{self.databases}")

    def drop_database(self, url):
        """At once, so that its files never have to reach the disk."""
        self.sql(self.url("postgres"), f"DROP DATABASE {url.rsplit('/', 1)[1]} WITH (FORCE)")

    def close(self):
        if (self.folder / "data/postmaster.pid").exists():
            self.stop()
        shutil.rmtree(self.folder)


Post = namedtuple("Post", "id name body headers status")


class Sink:
    """Takes POSTs. `answer(name, body)` gives each one's status, or (status, text)."""

    def __init__(self, answer=lambda name, body: 200, port=0, tls=None, authorization=None):
        self.answer, self.posts, self.connections = answer, [], []
        sink = self

        class Handler(http.server.BaseHTTPRequestHandler):
            protocol_version = "HTTP/1.1"
            disable_nagle_algorithm = True

            def setup(self):
                super().setup()
                sink.connections.append(self.connection)

            def do_POST(self):
                size = int(self.headers["Content-Length"])
                body = self.rfile.read(size)
                if len(body) < size:
                    return
                name = re.search(r'filename="(.*)"', self.headers["Content-Disposition"])[1]
                signed_in = authorization in (None, self.headers["Authorization"])
                answer = sink.answer(name, body) if signed_in else 401
                status, text = answer if isinstance(answer, tuple) else (answer, "")
                sink.posts.append(Post(self.headers["Idempotency-Key"], name, body, self.headers, status))
                self.send_response(status)
                self.send_header("Location", "/elsewhere")
                self.send_header("Content-Length", str(len(text)))
                self.end_headers()
                self.wfile.write(text.encode())

            def log_message(self, *args):
                pass

        class Server(http.server.ThreadingHTTPServer):
            request_queue_size = 128

            def handle_error(self, request, address):
                pass

        self.server = Server(("127.0.0.1", port), Handler)
        if tls:
            self.server.socket = tls.wrap_socket(self.server.socket, server_side=True)
        self.url = f"http{'s' if tls else ''}://127.0.0.1:{self.server.server_port}/in"
        threading.Thread(target=self.server.serve_forever, args=(0.02,), daemon=True).start()

    def taken(self):
        return [post for post in self.posts if post.status // 100 == 2]

    def close(self):
        self.server.shutdown()
        self.server.server_close()

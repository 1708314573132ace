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
from contextlib import closing, contextmanager
from pathlib import Path

import psycopg2

# With no types registered, each value comes as the text that PostgreSQL sends.
psycopg2.extensions.string_types.clear()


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
    """Looks often at first, and then less so. A costly look, such as one that starts a program, leaves the processor
    to the hub for as long again."""
    start = looked = time.monotonic()
    while not (result := condition()):
        now = time.monotonic()
        assert now < start + timeout, f"gave up waiting for {what}"
        time.sleep(min(max(0.005, (now - start) / 8, now - looked), 0.1))
        looked = time.monotonic()
    return result


def wait_to_listen(process, port, log=None):
    def listens():
        assert process.poll() is None, log.read_text() if log else f"{process.args[0]} did not start"
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0
    wait_for(listens, f"{process.args[0]} to listen")


@contextmanager
def server_folder():
    """Not under pytest's own folder, which a server that drops its privileges could not enter."""
    with tempfile.TemporaryDirectory(prefix="crossdock-server-") as name:
        os.chmod(name, 0o755)
        yield Path(name)


def memory_folder():
    """A folder whose files never reach a disk, or None if there is none with room."""
    return "/dev/shm" if os.path.isdir("/dev/shm") and shutil.disk_usage("/dev/shm").free > 2**31 else None


class Postgres:
    """A server of its own, in a temporary folder. With `primary` it is a standby of that one."""

    def __init__(self, *settings, parent=None, primary=None):
        self.bin = Path(max(glob.glob("/usr/lib/postgresql/*/bin")))
        self.folder = Path(tempfile.mkdtemp(prefix="crossdock-pg-", dir=parent))
        self.user = "postgres" if os.getuid() == 0 else None
        if self.user:
            shutil.chown(self.folder, self.user)
        self.port, self.settings, self.databases = free_port(), settings, 0
        if primary:
            self._call("pg_basebackup", "-D", "data", "-d", primary.url("postgres"), "-R", "-c", "fast", "--no-sync")
        else:
            self._call("initdb", "-D", "data", "-U", "crossdock", "-A", "trust", "-E", "UTF8", "--no-sync")
        self.start()

    def _call(self, program, *args, stdin=""):
        return subprocess.run([self.bin / program, *args], cwd=self.folder, user=self.user, check=True, input=stdin,
                              capture_output=True, text=True).stdout

    def start(self):
        options = f"-p {self.port} -k {self.folder} -h 127.0.0.1 " + " ".join(f"-c {s}" for s in self.settings)
        self._call("pg_ctl", "-D", "data", "-l", "log", "-o", options, "start")

    def stop(self, mode="immediate"):
        self._call("pg_ctl", "-D", "data", "-m", mode, "stop")

    def promote(self):
        self._call("pg_ctl", "-D", "data", "promote")

    def set(self, name, value):
        """Changes a setting by a reload."""
        url = self.url("postgres")
        self.sql(url, f"ALTER SYSTEM SET {name} = '{value}'")
        self._call("pg_ctl", "-D", "data", "reload")
        wait_for(lambda: self.sql(url, f"SHOW {name}") == [[value]], f"{name} to change")

    def sql(self, url, statement):
        """The rows of the last statement, as text. NULL is empty."""
        with closing(psycopg2.connect(url)) as connection:
            connection.autocommit = True
            cursor = connection.cursor()
            cursor.execute(statement)
            return [[cell or "" for cell in row] for row in cursor] if cursor.description else []

    def dump(self, url):
        """As SQL, without the commands that only the newest psql knows."""
        return re.sub(r"(?m)^\\(un)?restrict .*\n", "", self._call("pg_dump", "--no-owner", url))

    def load(self, url, dump):
        """In place of all that the database has."""
        self.sql(url, "DROP SCHEMA public CASCADE; CREATE SCHEMA public")
        self._call("psql", "-Xq", "-v", "ON_ERROR_STOP=1", url, stdin=dump)

    def url(self, database):
        return f"postgresql://crossdock@127.0.0.1:{self.port}/{database}"

    def new_database(self, like=None):
        """An empty one, or a copy of the one at the URL `like`."""
        self.databases += 1
        template = like.rsplit("/", 1)[1] if like else "template1"
        self.sql(self.url("postgres"), f"CREATE DATABASE hub{self.databases} TEMPLATE {template} STRATEGY file_copy")
        return self.url(f"hub{self.databases}")

    def drop_database(self, url):
        """At once, so that its files never have to reach the disk."""
        self.sql(self.url("postgres"), f"DROP DATABASE {url.rsplit('/', 1)[1]} WITH (FORCE)")

    def close(self):
        if (self.folder / "data/postmaster.pid").exists():
            self.stop()
        shutil.rmtree(self.folder)


class WebServer(http.server.ThreadingHTTPServer):
    """Serves on a thread. `handle(request, body)` gives a status, bytes and a map of more headers."""

    request_queue_size = 128

    class Handler(http.server.BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def setup(self):
            super().setup()
            self.server.connections.append(self.connection)

        def do_POST(self):
            size = int(self.headers.get("Content-Length", 0))
            body = self.rfile.read(size)
            if len(body) < size:
                return
            status, answer, headers = self.server.handle(self, body)
            self.send_response(status)
            for name, value in {"Content-Length": len(answer), **headers}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(answer)

        do_GET = do_POST

        def log_message(self, *args):
            pass

    def __init__(self, handle, port=0, tls=None):
        super().__init__(("127.0.0.1", port), self.Handler)
        self.handle, self.connections = handle, []
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.origin = f"http{'s' if tls else ''}://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def handle_error(self, request, address):
        pass

    def close(self):
        self.shutdown()
        self.server_close()


Post = namedtuple("Post", "id name body headers status")


class Sink(WebServer):
    """Takes POSTs. `answer(name, body)` gives each one's status, or (status, text)."""

    def __init__(self, answer=lambda name, body: 200, port=0, tls=None, authorization=None):
        self.answer, self.authorization, self.posts = answer, authorization, []
        super().__init__(self.take, port, tls)
        self.url = f"{self.origin}/in"

    def take(self, request, body):
        assert request.command == "POST"
        name = re.search(r'filename="(.*)"', request.headers["Content-Disposition"])[1]
        answer = self.answer(name, body) if self.authorization in (None, request.headers["Authorization"]) else 401
        status, text = answer if isinstance(answer, tuple) else (answer, "")
        self.posts.append(Post(request.headers["Idempotency-Key"], name, body, request.headers, status))
        return status, text.encode(), {"Location": "/elsewhere"}

    def taken(self):
        return [post for post in self.posts if post.status // 100 == 2]

"""Small scenes, and a way to play one with a fault at each of its steps in turn."""
import itertools
import os
import shutil

from faults.disk import Disk
from faults.inject import Run
from faults.ledger import Ledger, destination, manifest, source


def files(hub, sink):
    ledger = Ledger(hub, {"files": {"kind": "relay", "key": "flow", "from": source("in"),
                                    "to": [destination("out/files")]}})
    ledger.drop("files", "1.txt", b"small")
    ledger.drop("files", "2.bin", bytes(range(256)) * 4100)  # More than a chunk.
    return ledger


def posts(hub, sink):
    ledger = Ledger(hub, {"posts": {"kind": "relay", "key": "flow", "from": source("in", after="delete"),
                                    "to": [destination(sink.url)]}}, sink)
    sink.posts.clear()
    for name in ("1.txt", "2.txt"):
        ledger.drop("posts", name, f"the body of {name}".encode())
    return ledger


def air(hub, sink):
    ledger = Ledger(hub, {"air": {"kind": "air", "from": source("in", after="keep"),
                                  "to": [destination("out", temp_dir="staging")],
                                  "report_to": destination("reports")}})
    ledger.drop("air", "manifest.txt", manifest(0, houses=2))
    return ledger


EMPTY_TABLES = """DO $$ DECLARE name TEXT; BEGIN
    FOR name IN SELECT tablename FROM pg_tables WHERE schemaname = 'public' AND tablename NOT IN ('store', 'versions')
    LOOP EXECUTE 'DELETE FROM ' || name; END LOOP; END $$"""


class Sweep:
    """Plays a scene again and again. On SQLite each time starts with no store; on PostgreSQL, with empty tables."""

    def __init__(self, hub, sink, scene):
        self.hub, self.sink, self.scene, self.n_checks = hub, sink, scene, 0
        scene(hub, sink)
        hub("status")

    def play(self, fault, calls, step):
        shutil.rmtree(self.hub.folder)
        self.hub.folder.mkdir()
        if self.hub.postgres:
            self.hub.sql(EMPTY_TABLES)
        self.ledger = self.scene(self.hub, self.sink)
        # With temp_dir the promise rests on the file system's rename.
        self.disk = Disk(self.hub.folder, whole_renames=self.scene is air)
        self.run = Run(self.hub, fault, calls, step)
        return self.run.frozen or self.run.struck

    def steps(self, fault, calls):
        """Goes on until the run has fewer steps than the one that is to go wrong."""
        for step in itertools.count(1, int(os.environ.get("FAULT_STRIDE", 1))):
            if not self.play(fault, calls, step):
                break
            yield step
        assert step > 1, "the library does not see the program's calls"
        print(f"{step - 1} steps, {self.n_checks} checks")

    def recover(self):
        """The reader takes what it finds first, so that a file which is sent again shows."""
        self.ledger.take()
        Run(self.hub)

    def check(self, step, **options):
        self.n_checks += 1
        try:
            self.ledger.check(**options)
        except AssertionError as failure:
            raise AssertionError(f"after step {step}, {self.run.struck}: {failure}") from None

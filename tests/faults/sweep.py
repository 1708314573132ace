"""Plays a scene with a fault at each of its steps in turn."""
import itertools
import os
import shutil
from contextlib import contextmanager

from faults.disk import Disk
from faults.inject import Run
from faults.scenes import air, files

EMPTY_TABLES = """DO $$ DECLARE name TEXT; BEGIN
    FOR name IN SELECT tablename FROM pg_tables WHERE schemaname = 'public' AND tablename NOT IN ('store', 'versions')
    LOOP EXECUTE 'DELETE FROM ' || name; END LOOP; END $$"""


class Sweep:
    """Plays a scene again and again, each time with empty tables.

    To make an SQLite store takes the same steps whatever the flow, so only the scene `files` starts with none."""

    def __init__(self, hub, sink, scene):
        self.hub, self.sink, self.scene, self.n_checks = hub, sink, scene, 0
        scene(hub, sink)
        hub.make_tables()
        self.first_store = None if hub.postgres or scene is files else (hub.folder / hub.store).read_bytes()

    def play(self, fault, calls, step):
        shutil.rmtree(self.hub.folder)
        self.hub.folder.mkdir()
        if self.hub.postgres:
            self.hub.sql(EMPTY_TABLES)
        elif self.first_store:
            self.hub.drop(self.hub.store, self.first_store)
        self.ledger = self.scene(self.hub, self.sink)
        # With temp_dir the promise rests on the file system's rename.
        self.disk = Disk(self.hub.folder, whole_renames=self.scene is air)
        self.step, self.run = step, Run(self.hub, fault, calls, step)
        if not self.run.frozen:
            self.ledger.witness(self.run.changes)
        return self.run.frozen or self.run.struck

    def steps(self, fault, calls):
        """Goes on until the run has fewer steps than the one that is to go wrong."""
        for step in itertools.count(1, int(os.environ.get("FAULT_STRIDE", 1))):
            if not self.play(fault, calls, step):
                break
            yield step
        assert step > 1, "the library does not see the program's calls"
        print(f"fewer than {step} steps, {self.n_checks} checks")

    def recover(self):
        """The reader takes what it finds first, so that a file which is sent again shows."""
        self.ledger.take()
        with self._naming_the_step():
            self.ledger.witness(Run(self.hub).changes)

    def check(self, **options):
        self.n_checks += 1
        with self._naming_the_step():
            self.ledger.check(**options)

    @contextmanager
    def _naming_the_step(self):
        try:
            yield
        except AssertionError as failure:
            raise AssertionError(f"after step {self.step}, {self.run.struck}: {failure}") from None

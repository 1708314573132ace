"""A release's folder: what was written against it, and an archive of what it wrote."""
import hashlib
import json
import shutil
import tarfile
from pathlib import Path

from client import OPERATIONS
from reference import COMMANDS, SETTINGS, options_of

HERE = Path(__file__).parent


class Release:
    def __init__(self, version):
        self.version, self.folder = version, HERE / version
        self.archive = self.folder / "kept.tar.xz"

    def configure(self, hub):
        settings = (self.folder / "crossdock.yaml").read_text()
        (hub.folder / "crossdock.yaml").write_text(f"store: {hub.store}\n{settings}")

    def unpack(self, hub):
        """Gives the hub this release's files and configuration, and no store yet."""
        shutil.copytree(self.folder, hub.folder, dirs_exist_ok=True)
        with tarfile.open(self.archive) as archive:
            archive.extractall(hub.folder)
        self.configure(hub)

    def load(self, hub):
        """Gives it the store too, as the release left it. Returns the notes on that store."""
        self.unpack(hub)
        if hub.postgres:
            hub.postgres.load(hub.store, (hub.folder / "postgres.sql").read_text())
        else:
            shutil.copy(hub.folder / "sqlite.db", hub.folder / hub.store)
        return notes(hub, "postgres" if hub.postgres else "sqlite")


def notes(hub, database):
    return json.loads((hub.folder / f"{database}.json").read_text())


def answer(client, path):
    """JSON as it is, and other bytes as their digest."""
    body = client.get(path)
    return hashlib.sha256(body).hexdigest() if isinstance(body, bytes) else body


def names():
    """Each command, option, setting and route that the program has now."""
    return {*(f"crossdock {command} {option}" for command in COMMANDS for option in options_of(command)),
            *(f"{table}: {setting}" for table, settings in SETTINGS.items() for setting in settings),
            *(f"{method} {path}" for method, path in OPERATIONS)}


RELEASES = [Release(path.name) for path in sorted(HERE.glob("[0-9]*"))]

"""A release's folder: what was written against it, and an archive of what it wrote."""
import hashlib
import json
import re
import shutil
import tarfile
from pathlib import Path

from client import OPERATIONS
from reference import COMMANDS, SETTINGS, options_of

HERE = Path(__file__).parent


class Release:
    def __init__(self, version):
        self.version, self.folder = version, HERE / version
        self.archive, self.scenes = self.folder / "kept.tar.xz", self.folder / "scenes.tar.xz"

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
        load_store(hub)
        return notes(hub, database_of(hub))

    def load_scene(self, hub, scene):
        """Gives the hub the files, the configuration and the store of a scene."""
        prefix = f"{database_of(hub)}-{scene}/"
        with tarfile.open(self.scenes) as archive:
            for member in archive:
                if member.name.startswith(prefix):
                    member.name = member.name.removeprefix(prefix)
                    archive.extract(member, hub.folder)
        settings = hub.folder / "crossdock.yaml"
        settings.write_text(f"store: {hub.store}\n{settings.read_text()}")
        load_store(hub)


def database_of(hub):
    return "postgres" if hub.postgres else "sqlite"


def save_store(hub, folder):
    if hub.postgres:
        (folder / "postgres.sql").write_text(hub.postgres.dump(hub.store))
    else:
        assert not list(hub.folder.glob("*-wal"))
        shutil.copy(hub.folder / hub.store, folder / "sqlite.db")


def load_store(hub):
    if hub.postgres:
        hub.postgres.load(hub.store, (hub.folder / "postgres.sql").read_text())
    else:
        shutil.copy(hub.folder / "sqlite.db", hub.folder / hub.store)


def has_rows(hub, table):
    return bool(hub.sql(f"SELECT 1 FROM {table} LIMIT 1"))


def tree(folder):
    """Each file that a reader sees under the folder, without the delivery's id, which depends on the order of work."""
    return sorted((path.parent.relative_to(folder), re.sub(r"^\d{16}_", "", path.name), path.read_bytes())
                  for path in folder.rglob("[!.]*") if path.is_file())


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

"""1,000 files of 2 KB to and from ProFTPD and OpenSSH, beside curl and sftp on one connection."""
import json
import os
import random
import sys
from contextlib import closing
from pathlib import Path

from harness import HERE, ROUNDS, Bench, Failure, Figure, Program

sys.path.append(str(HERE.parent / "tests"))
from file_servers import PASSWORD, USER, OpenSsh, ProFtpd  # noqa: E402
from hubs import Hub  # noqa: E402

FILES = {f"{n:04}.txt": random.Random(n).randbytes(2048) for n in range(1000)}


def fill(folder: Path) -> None:
    for name, data in FILES.items():
        (folder / name).write_bytes(data)


def timed(program: Program, result: Path) -> float:
    os.sync()
    wall = program.run().wall
    if {path.name: path.read_bytes() for path in result.iterdir()} != FILES:
        raise Failure(f"{program.command[0]} left other files in {result} than were sent.")
    return wall


class Ftp:
    name = "FTP"

    def __init__(self, folder: Path) -> None:
        self.server = ProFtpd(folder)
        self.url = f"ftp://127.0.0.1:{self.server.ports['ftp']}"
        (folder / "password").write_text(PASSWORD)
        self.options = {"user": USER, "password_file": str(folder / "password")}

    def peer(self, role: str, here: Path, there: str) -> Program:
        """In active mode: in passive mode curl 7.88 sleeps for a second before many a transfer."""
        files = "[0000-0999].txt"
        transfer = (["-T", f"{here}/{files}", f"{self.url}/{there}/"] if role == "to" else
                    ["--output-dir", str(here), "-O", f"{self.url}/{there}/{files}"])
        return Program(["curl", "-sS", "-P", "127.0.0.1", "-u", f"{USER}:{PASSWORD}", *transfer])


class Sftp:
    name = "SFTP"

    def __init__(self, folder: Path) -> None:
        self.server = OpenSsh(folder)
        self.url = f"sftp://127.0.0.1:{self.server.port}/~"
        (folder / "known_hosts").write_text(f"[127.0.0.1]:{self.server.port} {self.server.host_key}")
        self.options = {"user": self.server.user, "key_file": str(self.server.key),
                        "known_hosts": str(folder / "known_hosts")}

    def peer(self, role: str, here: Path, there: str) -> Program:
        """`put -f` has the server sync each file, as the hub does."""
        batch = self.server.folder / "batch"
        batch.write_text(f"put -f {here}/* {there}\n" if role == "to" else f"get {there}/* {here}\n")
        return Program(["sftp", "-q", "-F", "none", "-b", batch, "-i", self.server.key, "-P", self.server.port,
                        "-o", f"UserKnownHostsFile={self.options['known_hosts']}", f"{self.server.user}@127.0.0.1"])


def time_peer(bench: Bench, site: Ftp | Sftp, role: str, name: str) -> float:
    here, there = bench.scratch / name, site.server.home / name
    here.mkdir()
    there.mkdir()
    fill(here if role == "to" else there)
    return timed(site.peer(role, here, name), there if role == "to" else here)


def time_hub(bench: Bench, site: Ftp | Sftp, role: str, name: str) -> float:
    """Times the leg between the server and the store. The other, between the store and a folder, is paused."""
    hub, there = Hub(bench.scratch / name, program=bench.crossdock), site.server.home / name
    there.mkdir()
    flow = {"kind": "relay", "from": {"url": "in"}, "to": "out", role: {"url": f"{site.url}/{name}", **site.options}}
    flow["from"]["settle"] = "0s"
    hub.configure(json.dumps({"files": flow}))
    hub("pause", "files")
    run = [bench.crossdock, "run", "-c", hub.folder / "crossdock.yaml"]
    if role == "to":
        (hub.folder / "in").mkdir()
        fill(hub.folder / "in")
        hub.run(1)
        hub("resume", "files")
        return timed(Program(run), there)
    fill(there)
    wall = timed(Program(run, status=1), there / "done")
    hub("resume", "files")
    timed(Program(run), hub.folder / "out")
    return wall


def measure(bench: Bench) -> list[Figure]:
    figures = []
    for kind in (Ftp, Sftp):
        (bench.scratch / kind.name).mkdir()
        site = kind(bench.scratch / kind.name)
        with closing(site.server):
            for role in ("to", "from"):
                name = f"{kind.name}-{role}"
                rounds = [(time_hub(bench, site, role, f"{name}-hub{n}"), time_peer(bench, site, role, f"{name}{n}"))
                          for n in range(ROUNDS)]
                ours, peer = map(min, zip(*rounds))
                figures.append(Figure(f"{role} {kind.name}", "s", ours, peer, least_ratio=0.5))
    return figures

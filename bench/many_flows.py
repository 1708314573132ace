"""200 and 1,000 flows from folder to folder, idle and busy, and beside 100 destinations that hang."""
import os
import signal
import socket
import time
from contextlib import closing
from dataclasses import dataclass
from statistics import median

from harness import Bench, Failure, Figure
from traffic import Hub, Node, Postgres, cpu_seconds, resident_megabytes, wait_for

# Twice the time after which a quiet folder's look is recorded.
IDLE_SECONDS = 50
FILES = 10_000
N_HUNG = 100


def backends(hub: Hub) -> list[int]:
    """The server's processes that work for the hub."""
    query = "SELECT pid FROM pg_stat_activity WHERE datname = current_database() AND application_name = 'crossdock'"
    return [int(pid) for pid, in hub.sql(query)] if hub.postgres else []


def flows(count: int) -> str:
    return "".join(f"f{n}: {{kind: relay, from: {{url: in/{n}, settle: 0s}}, to: out/{n}}}\n" for n in range(count))


@dataclass(frozen=True)
class Scene:
    hub: Hub
    node: Node
    n_flows: int
    title: str

    def idle(self) -> list[Figure]:
        wait_for(lambda: len(list(self.hub.folder.glob("out/*"))) == self.n_flows, "all folders")
        time.sleep(5)
        pids = [self.node.process.pid, *backends(self.hub)]
        before = [cpu_seconds(pid) for pid in pids]
        time.sleep(IDLE_SECONDS)
        own, *server = [100 * (cpu_seconds(pid) - then) / IDLE_SECONDS for pid, then in zip(pids, before)]
        figures = [Figure(f"{self.title}, idle: threads", "", self.node.count_threads(), most=100),
                   Figure(f"{self.title}, idle: memory", "MB", resident_megabytes(self.node), most=200),
                   Figure(f"{self.title}, idle: share of a core", "%", own, most=5)]
        return figures + ([Figure(f"{self.title}, idle: the server's share", "%", sum(server))] if server else [])

    def busy(self) -> list[Figure]:
        """All files are put in place while the hub stands still, so that only its own work is timed."""
        self.node.process.send_signal(signal.SIGSTOP)
        for number in range(FILES):
            self.hub.drop(f"in/{number % self.n_flows}/{number}.txt", b"x" * 2048)
        os.sync()
        began, most_threads = time.perf_counter(), 0
        self.node.process.send_signal(signal.SIGCONT)
        for n in range(self.n_flows):
            while len(list(self.hub.folder.glob(f"out/{n}/[!.]*"))) < FILES // self.n_flows:
                most_threads = max(most_threads, self.node.count_threads())
                if time.perf_counter() - began > 600:
                    raise Failure(f"The flow f{n} did not deliver its files.")
                time.sleep(0.05)
        figures = [Figure(f"{self.title}, busy: files a second", "/s", FILES / (time.perf_counter() - began)),
                   Figure(f"{self.title}, busy: most threads", "", most_threads),
                   Figure(f"{self.title}, busy: memory", "MB", resident_megabytes(self.node))]
        if self.hub.postgres:
            figures.append(Figure(f"{self.title}, busy: connections", "", len(backends(self.hub)), most=12))
        return figures

    def milliseconds_through(self, token: str, name: str) -> float:
        began = time.perf_counter()
        self.node.post("f0", b"x", token, name)
        while not (self.hub.folder / "out/0" / name).exists():
            time.sleep(0.0005)
        return 1000 * (time.perf_counter() - began)

    def beside_the_hung(self) -> list[Figure]:
        """The peer is the same hub before they hang."""
        token = self.hub.token()
        with socket.create_server(("127.0.0.1", 0), backlog=2 * N_HUNG) as silent:
            urls = [f"http://127.0.0.1:{silent.getsockname()[1]}/{n}" for n in range(N_HUNG)]
            self.hub.configure(flows(self.n_flows) + f"hung: {{kind: relay, to: {urls}}}")
            began = time.perf_counter()
            self.node.reload()
            reload = 1000 * (time.perf_counter() - began)
            time.sleep(2)
            before = [self.milliseconds_through(token, f"before{n}") for n in range(100)]
            self.node.post("hung", b"x", token, "x")
            beside = [self.milliseconds_through(token, f"beside{n}") for n in range(100)]
        return [Figure(f"{self.title}: a reload that adds one", "ms", reload),
                Figure(f"{self.title}: a message beside {N_HUNG} hung", "ms", median(beside), median(before),
                       least_ratio=0.5),
                Figure(f"{self.title}: the slowest such", "ms", max(beside), max(before))]


def measure(bench: Bench) -> list[Figure]:
    figures = []
    with closing(Postgres(parent="/var/tmp")) as postgres:
        for store, server in [("SQLite", None), ("PostgreSQL", postgres)]:
            for n_flows in (200, 1000):
                with closing(Hub(bench.scratch / f"{store}{n_flows}", server, bench.crossdock)) as hub:
                    hub.configure(flows(n_flows))
                    scene = Scene(hub, hub.serve(env={"G_SLICE": ""}), n_flows, f"{store}, {n_flows:,} flows")
                    figures += scene.idle() + scene.busy() + scene.beside_the_hung()
    return figures

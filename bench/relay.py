"""Durable 2 KB messages from 16 senders to a receiver, beside ActiveMQ."""
import subprocess
from collections.abc import Iterator
from contextlib import closing, contextmanager
from statistics import median

from harness import Bench, Figure
from traffic import Postgres, accepts, free_port, load, relay_hub, wait_for

MESSAGES = 20_000
ROUNDS = 5
# Java compiles as it goes, and is at full speed only after a while.
WARM_UP = 60_000


@contextmanager
def activemq(bench: Bench) -> Iterator[int]:
    """A broker with its default store, KahaDB, which syncs. Gives its STOMP port."""
    port = free_port()
    command = ["java", "-cp", "/usr/share/activemq/lib/*:/usr/share/activemq/lib/optional/*",
               "org.apache.activemq.console.command.ShellCommand", "start",
               f"broker:(stomp://127.0.0.1:{port})?persistent=true&useJmx=false"]
    with subprocess.Popen(command, cwd=bench.scratch, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as broker:
        try:
            wait_for(lambda: accepts(port), "ActiveMQ")
            yield port
        finally:
            broker.kill()


def on_postgres(bench: Bench, n_nodes: int) -> Figure:
    with closing(Postgres(parent="/var/tmp")) as postgres, relay_hub(bench, f"pg{n_nodes}", postgres, n_nodes) as hub:
        rate = median(hub.rate(MESSAGES // 2) for _ in range(3))
    return Figure(f"PostgreSQL, {n_nodes} node{'s' * (n_nodes > 1)}", "/s", rate, higher_is_better=True)


def measure(bench: Bench) -> list[Figure]:
    with activemq(bench) as port, relay_hub(bench, "sqlite") as hub:
        load(bench, WARM_UP, "stomp", port)
        hub.rate(WARM_UP)
        rounds = [(hub.rate(MESSAGES), load(bench, MESSAGES, "stomp", port)) for _ in range(ROUNDS)]
    ours, peer = map(median, zip(*rounds))
    return [Figure("SQLite", "/s", ours, peer, least_ratio=1.5, higher_is_better=True),
            on_postgres(bench, 1), on_postgres(bench, 2)]

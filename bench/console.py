"""Search and the console's lists, with a million stored messages: the slowest twentieth of requests aside."""
import http.client
import json
import random
import sys
import time
from collections.abc import Callable
from contextlib import closing
from statistics import quantiles
from typing import Any
from urllib.parse import urlencode

from harness import HERE, Bench, Failure, Figure

sys.path.insert(0, str(HERE.parent / "tests"))
from hubs import Hub  # noqa: E402
from manifests import house  # noqa: E402
from servers import Postgres  # noqa: E402

HOUSES, COPIES, REQUESTS = 1000, 1000, 60
STEP = 100_000  # Between the ids of one copy and the next.

PREFIX = "substr(CAST(1000 + CASE WHEN n = 20 THEN 0 ELSE n END AS TEXT), 2)"  # The first copy's airline is 020.

# Each copy has ids, masters and references of its own, and shares the first one's bodies.
COPIED = {
    "arrivals": {"id": "id + n * {step}", "name": "n || '-' || name"},
    "messages": {"id": "id + n * {step}", "arrival": "arrival + n * {step}", "key": PREFIX + " || substr(key, 4)"},
    "deliveries": {"id": "id + n * {step}", "key": PREFIX + " || substr(key, 4)"},
    "air_masters": {"master": PREFIX + " || substr(master, 4)", "latest": "latest + n * {step}"},
    "air_refusals": {"master": PREFIX + " || substr(master, 4)", "message": "message + n * {step}"},
    "carried": {"cause": "cause + n * {step}", "delivery": "delivery + n * {step}"},
    "refs": {"ref": "ref || 'C' || n", "owner": "owner + n * {step}"},
}


def columns_of(hub: Hub, table: str) -> list[str]:
    return [name for name, in hub.sql(
        f"SELECT column_name FROM information_schema.columns WHERE table_name = '{table}' ORDER BY ordinal_position"
        if hub.postgres else f"SELECT name FROM pragma_table_info('{table}')")]


def house_number(n: int) -> str:
    return f"FRA{n * 7919 % 10**7:07}"


def manifest_house(n: int) -> str:
    serial = 1_000_000 + n // 20
    return house(house_number(n), master=f"020-{serial}{serial % 7}", origin="XYZ" if n % 50 == 0 else "FRA")


def fill(hub: Hub) -> None:
    """Ten real manifests, of which one house in fifty is refused; and then copies of their rows."""
    hub.configure("manifests: {kind: air, from: {url: in, settle: 0s}, to: out, short_masters: send}\n"
                  "files: {kind: relay, to: out2}")
    for part in range(10):
        hub.drop(f"in/{part}.txt", "".join(map(manifest_house, range(part, HOUSES, 10))))
    hub.run(1)
    series = f"WITH RECURSIVE s (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM s WHERE n < {COPIES - 1})"
    for table, changes in COPIED.items():
        values = ", ".join(changes.get(name, name).format(step=STEP) for name in columns_of(hub, table))
        hub.sql(f"INSERT INTO {table} {series} SELECT {values} FROM s CROSS JOIN {table}")
    # A flow that takes one message a file has as many arrivals as messages.
    hub.sql("INSERT INTO arrivals (id, flow, name, source, received, size, body, digest) "
            f"SELECT m.id + {STEP // 2}, 'files', name, source, received, size, a.body, digest "
            "FROM messages m JOIN arrivals a ON a.id = m.arrival")
    hub.sql(f"UPDATE store SET last_id = {COPIES * STEP}")
    if hub.postgres:
        hub.sql("VACUUM ANALYZE")  # As autovacuum would have, had the rows come over months.
    if (stored := sum(hub.counts("manifests").values())) != HOUSES * COPIES:
        raise Failure(f"The store has {stored} messages.")


class Console:
    def __init__(self, hub: Hub) -> None:
        self.headers = {"Authorization": f"Bearer {hub.token()}"}
        self.connection = http.client.HTTPConnection("127.0.0.1", hub.serve(env={"G_SLICE": ""}).port)

    def get(self, path: str, **arguments: object) -> Any:
        self.connection.request("GET", f"/api/v1/{path}?{urlencode(arguments)}", headers=self.headers)
        response = self.connection.getresponse()
        if response.status != 200:
            raise Failure(f"{path} answered {response.status}: {response.read()!r}")
        return json.loads(response.read())

    def search_all(self, words: str) -> object:
        page = self.get("search", q=words)
        while page["next"] and not page["arrivals"]:
            page = self.get("search", q=words, after=page["next"])
        return page["arrivals"]


def percentile(name: str, ask: Callable[[], object], most: float | None = 100, count: int = REQUESTS) -> Figure:
    times = []
    for _ in range(count):
        start = time.perf_counter()
        if not ask():
            raise Failure(f"{name} found nothing.")
        times.append(1000 * (time.perf_counter() - start))
    return Figure(name, "ms", quantiles(times, n=20, method="inclusive")[-1], most=most)


def on_store(hub: Hub, store: str) -> list[Figure]:
    fill(hub)
    console, rng = Console(hub), random.Random(1)
    get, flow = console.get, "manifests"

    def reference() -> str:
        return f"{house_number(rng.randrange(HOUSES))}C{rng.randrange(100, COPIES)}"

    def somewhere() -> int:
        return rng.randrange(10, COPIES - 10) * STEP

    asks: dict[str, Callable[[], object]] = {
        "overview": lambda: get("overview")["groups"],
        "search, whole": lambda: get("search", q=reference())["arrivals"],
        "search, the start": lambda: get("search", q=reference()[:9])["arrivals"],
        "search, a page that finds none": lambda: get("search", q=f"NONE{rng.random()}")["next"],
        "arrivals": lambda: get("arrivals", after=somewhere())["items"],
        "messages": lambda: get("messages", flow=flow, state="done", after=f"{somewhere()}.0")["items"],
        "deliveries": lambda: get("deliveries", flow=flow, state="delivered", after=somewhere())["items"],
        "groups": lambda: get("cases/groups")["items"],
        "cases": lambda: get("cases", flow=flow, code="unknown-airport", detail="XYZ", after=somewhere())["items"],
        "masters": lambda: get(f"flows/{flow}/masters", after=somewhere())["items"],
        "masters that cannot fly": lambda: get(f"flows/{flow}/masters", blocked="true")["items"],
    }
    return [*(percentile(f"{store}: {name}", ask) for name, ask in asks.items()),
            percentile(f"{store}: search, middle, all pages", lambda: console.search_all(reference()[4:]), None, 20)]


def measure(bench: Bench) -> list[Figure]:
    with closing(Hub(bench.scratch / "sqlite", program=bench.crossdock)) as hub:
        figures = on_store(hub, "SQLite")
    with closing(Postgres(parent="/var/tmp")) as postgres:
        with closing(Hub(bench.scratch / "postgres", postgres, bench.crossdock)) as hub:
            return figures + on_store(hub, "PostgreSQL")

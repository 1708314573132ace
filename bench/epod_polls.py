"""Devices' unchanged polls beside a bare libmicrohttpd, and their locks while a million-record manifest loads."""
import asyncio
import hashlib
import re
import secrets
import subprocess
import time
from contextlib import closing
from dataclasses import dataclass
from statistics import quantiles

from air_check import RECORDS, generate
from harness import HERE, ROUNDS, Bench, Failure, Figure, Program
from traffic import Hub, Node, accepts, free_port, peak_megabytes, wait_for

DRIVERS, POLL_SECONDS, LOCKS_A_SECOND = 10_000, 30, 20
FLOWS = """
    pod: {kind: epod, site: DEPOT1, from: {url: loads, settle: 0s}}
    manifests: {kind: air, from: {url: in, settle: 0s}, to: out, short_masters: send}"""


@dataclass
class Driver:
    name: str
    token: str
    stamp: str = ""

    def message(self, root: str, more: str = "") -> str:
        return (f'<{root} ID="1" SITE="DEPOT1" USER="{self.name}" PASSWORD="{self.token}">{more}'
                f"<LOAD_ID>L-{self.name}</LOAD_ID><LAST_UPDATE>{self.stamp}</LAST_UPDATE></{root}>")


async def ask(port: int, message: str) -> str:
    """On a connection of its own, as from a phone that has been quiet."""
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    with closing(writer):
        writer.write(f"POST /epod HTTP/1.0\r\nContent-Length: {len(message)}\r\n\r\n{message}".encode())
        answer = (await reader.read()).decode()
    if ">ACK<" not in answer:
        raise Failure(f"A device was told: {answer}")
    return answer


async def poll(port: int, driver: Driver) -> None:
    if stamp := re.search("<EPL_LAST_CHANGED>(.*?)<", await ask(port, driver.message("LOAD_UPDATE_REQUEST"))):
        driver.stamp = stamp[1]


async def poll_all(port: int, drivers: list[Driver]) -> None:
    for driver in drivers:
        await poll(port, driver)


def enlist(hub: Hub) -> list[Driver]:
    """Each has a load of five jobs. They are signed on in the store, which spares 10,000 password hashes."""
    drivers = [Driver(f"driver{n}", f"cds_{secrets.token_hex(24)}") for n in range(DRIVERS)]
    hub.drop("loads/all.csv", "load_id,driver,job_id,type,name,line,code,quantity\n" + "".join(
        f"L-{driver.name},{driver.name},{driver.name}-{job},D,Shop {job},{line},P{line},3\n"
        for driver in drivers for job in range(5) for line in (1, 2, 3)))
    hub.run()
    hub.sql("INSERT INTO users (name, role, hash, disabled, created) VALUES " +
            ", ".join(f"('{driver.name}', 'driver', '', 0, 0)" for driver in drivers))
    hub.sql("INSERT INTO sessions (digest, name, expires) VALUES " + ", ".join(
        f"(x'{hashlib.blake2b(driver.token.encode(), digest_size=32).hexdigest()}', '{driver.name}', {2**62})"
        for driver in drivers))
    return drivers


def polls_a_second(bench: Bench, port: int, drivers: list[Driver]) -> float:
    polls = bench.scratch / "polls.txt"
    polls.write_text("".join(f"DEPOT1 {one.name} {one.token} L-{one.name} {one.stamp}\n" for one in drivers))
    out = Program(["wrk", "-t1", "-c64", "-d5s", "-s", HERE / "epod/poll.lua", f"http://127.0.0.1:{port}", "--",
                   polls]).run().out
    rate, wrong = re.findall(r"(\d+) polls/s.* (\d+) not a bare ACK", out)[0]
    if int(wrong):
        raise Failure(f"{wrong} answers were not a bare ACK.")
    return float(rate)


def beside_bare(bench: Bench, node: Node, drivers: list[Driver]) -> list[Figure]:
    port = free_port()
    turns = [(port, 1000), (node.port, 1000), (node.port, 100), (node.port, 10_000)]
    with subprocess.Popen([bench.build / "bare", str(port)]) as bare:
        try:
            wait_for(lambda: accepts(port), "the bare server")
            rounds = [[polls_a_second(bench, its, drivers[:count]) for its, count in turns] for _ in range(ROUNDS)]
        finally:
            bare.kill()
    peer, *ours = map(max, zip(*rounds))
    return [Figure(f"unchanged polls of {count:,} drivers", "/s", rate, peer, 0.5 if count == 1000 else None,
                   higher_is_better=True) for (_, count), rate in zip(turns[1:], ours)]


async def work_until(port: int, drivers: list[Driver], done: asyncio.Future[None]) -> list[float]:
    """Requests leave on time whether or not earlier ones are answered. Gives each lock's wait in milliseconds."""
    async def lock(driver: Driver, job: int, due: float) -> float:
        await ask(port, driver.message(
            "JOB_LOCK_REQUEST", f"<UPDATE_REQUIRED>Y</UPDATE_REQUIRED><JOB_ID>{driver.name}-{job}</JOB_ID>"))
        return 1000 * (time.perf_counter() - due)

    polls, locks = [], []
    start, pace = time.perf_counter(), DRIVERS / POLL_SECONDS
    while not done.done():
        elapsed = time.perf_counter() - start
        while len(polls) < elapsed * pace:
            polls.append(asyncio.create_task(poll(port, drivers[len(polls) % DRIVERS])))
        while (n := len(locks)) < elapsed * LOCKS_A_SECOND:
            locks.append(asyncio.create_task(lock(drivers[n * 7 % DRIVERS], n // DRIVERS, start + n / LOCKS_A_SECOND)))
        await asyncio.sleep(0.002)
    await asyncio.gather(*polls, done)
    return await asyncio.gather(*locks)


async def locks_under_load(bench: Bench, hub: Hub, node: Node, drivers: list[Driver]) -> list[float]:
    right = generate(bench.scratch / "manifest.txt", RECORDS)

    def load_manifest() -> None:
        (bench.scratch / "manifest.txt").rename(hub.folder / "in/manifest.txt")
        while hub.counts("manifests", "deliveries").get("delivered", 0) < right["complete"]:
            time.sleep(3)
    return await work_until(node.port, drivers, asyncio.ensure_future(asyncio.to_thread(load_manifest)))


def measure(bench: Bench) -> list[Figure]:
    with closing(Hub(bench.scratch / "hub", program=bench.crossdock)) as hub:
        hub.configure(FLOWS)
        drivers = enlist(hub)
        node = hub.serve(env={"G_SLICE": ""})
        for _ in range(2):
            asyncio.run(poll_all(node.port, drivers))
        polls = beside_bare(bench, node, drivers)
        waits = asyncio.run(locks_under_load(bench, hub, node, drivers))
        percentiles = quantiles(waits, n=100)
        return [*polls, Figure(f"median of {len(waits)} locks", "ms", percentiles[49]),
                Figure("99th percentile of them", "ms", percentiles[98], most=300),
                Figure("peak memory", "MB", peak_megabytes(node), most=500)]

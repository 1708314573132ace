"""What the server does with slow reads, requests that wait, and slow downloads: none holds up the rest."""
import http.client
import itertools
import json
import random
import select
import socket
from contextlib import ExitStack, closing

import pytest

from client import Client, signed_in
from devices import SITE, Device, sample_load
from hubs import PASSWORD
from servers import wait_for
from tripping import CUSTOMERS, row, sheet

FILES = "files: {kind: relay, to: out}\n"
TRIPS = "wms: {kind: trips, depot: D, customers: customers.csv, to: out}\n"
LONGEST_QUEUE = 200
DAY = 86400_000_000


@pytest.fixture
def begin():
    """Sends a request, and gives its connection without waiting for the answer."""
    with ExitStack() as stack:
        def send(client, method, path, body=None):
            connection = stack.enter_context(closing(http.client.HTTPConnection("127.0.0.1", client.port, timeout=60)))
            connection.connect()
            connection.sock.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 256 * 1024)
            connection.request(method, f"/api/v1/{path}", body and json.dumps(body), client.headers)
            return connection
        yield send


def answered(connections):
    poll = select.poll()
    for connection in connections:
        poll.register(connection.sock, select.POLLIN)
    ready = {fd for fd, _ in poll.poll(0)}
    return [connection for connection in connections if connection.sock.fileno() in ready]


def answer(connection):
    response = connection.getresponse()
    return response.status, json.load(response)


def make_audit_endless(hub):
    """From now on, a read of the audit trail does not end by itself."""
    endless = ("SELECT COUNT(*) FROM pg_sleep(3600)" if hub.postgres else
               "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT COUNT(*) FROM n")
    hub.sql("ALTER TABLE audit RENAME TO audit_rows")
    hub.sql(f"CREATE VIEW audit AS SELECT * FROM audit_rows WHERE ({endless}) > 0")


@pytest.mark.parametrize("connections, n_reading", [(5, 1), (12, 3)])
def test_health_drivers_and_partners_do_not_wait_behind_the_console(hub, begin, connections, n_reading):
    hub.configure(f"{FILES}pod: {{kind: epod, site: {SITE}, to: proofs}}",
                  top=f"store_connections: {connections}\nread_timeout: 1h")
    load = sample_load()
    hub.user(load["driver"], "driver")
    hub.user("ana", "viewer")
    partner = hub.token("acme", "partner", "--flow", "files")
    node = hub.serve()
    console = Client(node, hub.token())
    console("PUT", "flows/pod/loads/L1", load)
    big = random.randbytes(12 << 20)
    arrival = node.post("files", big, partner, "big").json["id"]
    download = begin(console, "GET", f"arrivals/{arrival}/body").getresponse()
    make_audit_endless(hub)

    reads = [begin(console, "GET", "audit") for _ in range(n_reading + LONGEST_QUEUE)]

    def one_is_refused():
        reads.append(begin(console, "GET", "audit"))
        return answered(reads)
    refused = wait_for(one_is_refused)[0]
    reads.remove(refused)
    assert answer(refused) == (503, {"error": "The hub is busy with too many slow reads. Try again shortly."})

    assert node.request("GET", "/healthz").status == 200
    assert Client(node).request("GET", "audit").status == 401
    assert signed_in(node, "ana").get("session")["name"] == "ana"
    device = Device(node, load["driver"], PASSWORD).sign_on()
    assert device.loads() == ["L1"] and device.stamp("L1")
    assert node.post("files", big[::-1], partner, "posted").status == 202
    wait_for(lambda: hub.files("out").get("posted") == big[::-1])
    assert download.read() == big

    assert len(reads) - len(answered(reads)) >= LONGEST_QUEUE
    wait_for(lambda: node.count_threads() < 64)
    node.kill()


def test_passwords_wait_to_be_hashed_in_a_queue_that_is_bounded(hub, begin):
    hub.configure(FILES)
    hub.user("ana", "viewer")
    node = hub.serve()
    signed_in(node, "ana")
    names = itertools.count()

    def some_are_turned_away():
        guesses = [begin(Client(node), "POST", "session", {"name": f"user{next(names)}", "password": "a guess"})
                   for _ in range(60)]
        assert signed_in(node, "ana").get("session")["name"] == "ana"
        statuses = {answer(guess)[0] for guess in guesses}
        assert statuses <= {401, 429}
        return statuses == {401, 429}
    wait_for(some_are_turned_away)


def test_a_read_is_stopped_at_its_time_limit_and_that_is_no_outage(hub, begin):
    hub.configure(FILES, top="store_connections: 5\nread_timeout: 1s")
    node = hub.serve()
    console = Client(node, hub.token(role="admin"))
    make_audit_endless(hub)

    # They run one at a time, so the last would wait for longer than the limit and five seconds.
    answers = [answer(read) for read in [begin(console, "GET", "audit") for _ in range(9)]]
    assert {(status, body["error"]) for status, body in answers} == {
        (504, "Reading this took over 1 s, so it was stopped. Ask for less, such as one flow or a smaller `limit`, "
              "or have `read_timeout` raised."),
        (503, "The hub is busy with too many slow reads. Try again shortly.")}

    assert node.request("GET", "/healthz").status == 200
    console.send("files", "the same connections go on working")
    assert hub.alerts() == []
    log = node.log.read_text()
    assert "stopped GET /api/v1/audit" in log and "cannot use the store" not in log


def test_the_time_limit_does_not_cut_an_export_short(hub):
    hub.drop("customers.csv", CUSTOMERS)
    hub.configure(TRIPS)
    node = hub.serve()
    console = Client(node, hub.token())
    arrival = console.send("wms", sheet(*(row(f"T{n}", n, depart="never") for n in range(1, 1001))))
    report = console.get(f"arrivals/{arrival}/report")
    assert report.count(b"never") >= 1000

    hub.configure(TRIPS, top="read_timeout: 1ms")
    assert "reloaded" in node.reload()
    console("GET", "messages", status=504, flow="wms", state="hospital", limit=500)
    assert console.get(f"arrivals/{arrival}/report") == report


def test_the_time_limit_must_be_above_zero(hub):
    hub.configure(FILES, top="read_timeout: 0s")
    assert "read_timeout must be more than 0s" in hub("check", status=2).err


def node_that_only_stores(hub):
    """Its configuration has been superseded, so it runs nothing of the flow."""
    hub.drop("customers.csv", CUSTOMERS)
    hub.configure(TRIPS)
    node = hub.serve()
    hub.configure(TRIPS.replace("to: out", "to: out, interval: 1h"))
    hub.run()
    node.wait_to_say("does not have the current configuration")
    return node


def new_trip(n):
    return "PUT", f"flows/wms/trips/S/T{n}", {"owning_depot": "D", "depart": "2099-01-12 14:30"}


def test_requests_that_wait_for_their_outcomes_hold_no_threads(hub, begin):
    at_once = 20
    node = node_that_only_stores(hub)
    client = Client(node, hub.token())
    before, requests = node.count_threads(), []
    while len(requests) < 500:
        requests += [begin(client, *new_trip(len(requests) + n)) for n in range(at_once)]
        wait_for(lambda: hub.sql("SELECT COUNT(*) FROM arrivals") == [[str(len(requests))]])
        assert node.count_threads() <= before + at_once + 5

    node.stop()
    assert {(status, body["state"]) for status, body in map(answer, requests)} == {(202, "waiting")}


def test_a_request_learns_of_an_outcome_that_another_process_gave(hub, begin):
    client = Client(node_that_only_stores(hub), hub.token())
    numbers = itertools.count()

    # On a busy machine `run` may start too late, and then the answer is 202.
    def is_told():
        request = begin(client, *new_trip(next(numbers)))
        hub.run()
        status, body = answer(request)
        return (status, body["state"]) == (200, "done")
    wait_for(is_told)


def store_big_file(hub, node, size):
    """Gives a client, the address of the file's bytes, and those."""
    data = random.randbytes(size)
    client = Client(node, hub.token())
    arrival = client.send("files", data)
    wait_for(lambda: hub.counts("files", "deliveries") == {"delivered": 1})
    return client, f"arrivals/{arrival}/body", data


def no_snapshot_is_held(hub):
    if hub.postgres:
        return not hub.sql("SELECT pid FROM pg_stat_activity WHERE datname = current_database() "
                           "AND application_name = 'crossdock' AND state <> 'idle'")
    return hub.sql("PRAGMA wal_checkpoint(TRUNCATE)")[0][0] == "0"


@pytest.mark.parametrize("size", [1 << 20, (1 << 20) + 1, 2 << 20])
def test_a_download_is_whole_wherever_its_last_piece_ends(hub, size):
    hub.configure(FILES)
    client, path, data = store_big_file(hub, hub.serve(), size)
    with closing(http.client.HTTPConnection("127.0.0.1", client.port, timeout=60)) as connection:
        for method, body in [("GET", data), ("HEAD", b""), ("GET", data)]:
            connection.request(method, f"/api/v1/{path}", headers=client.headers)
            response = connection.getresponse()
            assert response.getheader("Content-Length") == str(size) and response.read() == body


def test_slow_downloads_hold_no_file_connection_or_snapshot(hub, begin):
    hub.configure(FILES, top="store_connections: 5")
    node = hub.serve(env={"TMPDIR": str(hub.folder / "missing")})
    client, path, data = store_big_file(hub, node, 16_000_000)
    downloads = [begin(client, "GET", path).getresponse() for _ in range(6)]
    for download in downloads:
        assert download.read(1000) == data[:1000]

    assert client.items("arrivals")
    wait_for(lambda: no_snapshot_is_held(hub))
    downloads.pop().close()
    unfinished = downloads.pop()
    assert all(download.read() == data[1000:] for download in downloads)

    node.stop()
    with pytest.raises(http.client.IncompleteRead):
        unfinished.read()


def test_a_download_fails_if_retention_removes_its_body(hub, begin):
    hub.configure(FILES)
    node = hub.serve()
    client, path, data = store_big_file(hub, node, 16 << 20)
    download = begin(client, "GET", path).getresponse()
    assert download.status == 200

    for table, time in [("arrivals", "received"), ("messages", "changed"), ("deliveries", "changed")]:
        hub.sql(f"UPDATE {table} SET {time} = {time} - {2 * DAY}")
    hub.configure(FILES, top="retention: 1d")
    node.reload()
    wait_for(lambda: not hub.sql(f"SELECT id FROM bodies WHERE size = {len(data)}"))

    with pytest.raises(http.client.IncompleteRead) as failure:
        download.read()
    assert data.startswith(failure.value.partial)
    node.wait_to_say("the download of file.txt broke off .*: it has been removed from the store")

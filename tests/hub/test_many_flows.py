"""A hub with many flows keeps within its threads and connections, and none that hangs holds up another."""
import threading
from contextlib import closing

from hubs import Hub
from manifests import house
from servers import Postgres, Sink, wait_for

N_FLOWS = 120


def folders(count):
    return "".join(f"f{n}: {{kind: relay, from: {{url: in/{n}, settle: 0s}}, to: out/{n}}}\n" for n in range(count))


def drop_everywhere(hub, name):
    for n in range(N_FLOWS):
        hub.drop(f"in/{n}/{name}", str(n))


def all_have(hub, name):
    return all(hub.files(f"out/{n}").get(name) == str(n).encode() for n in range(N_FLOWS))


def test_many_flows_fit_a_database_that_allows_few_connections(tmp_path):
    with closing(Postgres("fsync=off")) as postgres, closing(Hub(tmp_path, postgres)) as hub:
        owner = hub.store
        hub.sql("CREATE ROLE few LOGIN CONNECTION LIMIT 6; GRANT ALL ON SCHEMA public TO few")
        hub.store = owner.replace("crossdock@", "few@")
        hub.configure(folders(N_FLOWS), top="store_connections: 6")
        drop_everywhere(hub, "a")
        hub.run()
        assert all_have(hub, "a")
        hub.store = owner
        wait_for(lambda: hub.sql("SELECT COUNT(*) FROM pg_stat_activity WHERE usename = 'few'") == [["0"]])

        node = hub.serve()
        drop_everywhere(hub, "b")
        wait_for(lambda: all_have(hub, "b"))
        wait_for(lambda: node.count_threads() < 40, "the threads to end")
        assert "store" not in node.log.read_text()


def test_a_store_that_refuses_connections_is_logged_and_alerted(tmp_path):
    with closing(Postgres("fsync=off")) as postgres, closing(Hub(tmp_path, postgres)) as hub:
        owner = hub.store
        hub.sql("CREATE ROLE few LOGIN; GRANT ALL ON SCHEMA public TO few")
        hub.store = owner.replace("crossdock@", "few@")
        hub.configure(folders(1))
        node = hub.serve()
        hub.store = owner
        hub.sql("ALTER ROLE few CONNECTION LIMIT 0")
        hub.cut_connections()
        node.wait_to_say("too many connections")
        hub.drop("in/0/a", "0")
        hub.sql("ALTER ROLE few CONNECTION LIMIT -1")
        [alert] = wait_for(lambda: hub.alerts("node"))
        assert f"(process {node.process.pid}) has had trouble with the store since" in alert
        wait_for(lambda: hub.files("out/0") and not hub.alerts("node"))


def test_a_hundred_destinations_that_hang_hold_up_no_other(hub, sink):
    opened, asked = threading.Event(), []
    with closing(Sink(lambda name, body: asked.append(name) or (opened.wait() and 200))) as silent:
        hung = [f"{silent.url}/{n}" for n in range(100)]
        hub.configure(f"hung: {{kind: relay, to: {hung}}}\nhealthy: {{kind: relay, to: ['{sink.url}', out]}}")
        node, token = hub.serve(), hub.token()
        try:
            node.post("hung", b"1", token, "a")
            wait_for(lambda: len(asked) == 100)
            node.post("healthy", b"2", token, "b")
            wait_for(lambda: sink.taken() and hub.files("out"))
            assert len(asked) == 100 and silent.posts == [] and node.request("GET", "/healthz").status == 200
        finally:
            opened.set()
        wait_for(lambda: hub.counts("hung", "deliveries") == {"delivered": 100})
        wait_for(lambda: node.count_threads() < 40, "the threads to end")


def test_what_one_flow_adds_to_a_code_table_reaches_no_other(hub):
    hub.drop("more.csv", "code\nFRX\n")
    tables = {"before": "{}", "ours": "{airports: more.csv}", "after": "{}"}
    hub.configure("".join(f"{name}: {{kind: air, from: {{url: in/{name}, settle: 0s}}, tables: {its}}}\n"
                          for name, its in tables.items()))
    for name in tables:
        hub.drop(f"in/{name}/a.txt", house("H1", origin="FRX"))
    hub.run(1)
    assert sorted((case["flow"], case["code"]) for case in hub.cases()) == [
        ("after", "unknown-airport"), ("before", "unknown-airport")]


def test_store_connections_has_bounds(hub):
    for number in (0, 4, 1001):
        hub.configure(folders(1), top=f"store_connections: {number}")
        assert "store_connections must be from " in hub("check", status=2).err

"""Processes on one store that have different configurations."""
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from client import Client
from hubs import Hub
from servers import wait_for
from support import ROOT

OLD = "files: {kind: relay, to: first}\nsame: {kind: relay, to: same}\n"
NEW = OLD.replace("first", "[first, second]")


@pytest.fixture
def shared(postgres, tmp_path):
    with closing(Hub(tmp_path / "hub", postgres)) as hub:
        yield hub


def serve(hub, flows, **options):
    hub.configure(flows)
    return hub.serve(**options)


def named_in_alerts(hub, *nodes):
    """Waits until the alerts name just these nodes."""
    def fits():
        alerts = hub.alerts("node")
        return len(alerts) == len(nodes) and all(f"(process {node.process.pid})" in str(alerts) for node in nodes)
    wait_for(fits, "the alerts of nodes")


def post_and_expect(hub, node, name, *folders):
    """The file reaches just these of the flow's destinations."""
    assert node.post("files", b"x", hub.token(name), name).status == 202
    wait_for(lambda: all(name in hub.files(folder) for folder in folders))
    assert [folder for folder in ("first", "second") if name in hub.files(folder)] == list(folders)


def test_a_destination_that_one_node_knows_gets_all_that_is_posted_to_either(shared):
    nodes, token = [serve(shared, OLD), serve(shared, NEW)], shared.token()
    for number in range(200):
        assert nodes[number % 2].post("files", b"x", token, f"{number}.txt").status == 202
    wait_for(lambda: shared.counts("files", "deliveries") == {"delivered": 400})
    assert len(shared.files("first")) == len(shared.files("second")) == 200
    named_in_alerts(shared, nodes[0])
    assert "does no work for files. " in shared.alerts("node")[0]

    nodes[0].reload()
    named_in_alerts(shared)
    nodes[1].stop()
    post_and_expect(shared, nodes[0], "last", "first", "second")


def test_a_node_that_is_behind_stores_what_differs_and_runs_what_does_not(shared):
    old, token = serve(shared, OLD), shared.token()
    serve(shared, NEW).stop()
    named_in_alerts(shared, old)
    old.post("files", b"1", token, "a")
    old.post("same", b"2", token, "b")
    wait_for(lambda: shared.files("same"))
    assert shared.counts("files") == {"waiting": 1}
    shared.run()
    assert shared.files("first") == shared.files("second") == {"a": b"1"}


def test_neither_a_restart_nor_a_run_brings_back_a_superseded_configuration(shared):
    old, new = serve(shared, OLD), serve(shared, NEW)
    old.kill()
    old = serve(shared, OLD)
    named_in_alerts(shared, old)
    assert "superseded this configuration, so no work is done for files;" in shared.run(1).err
    post_and_expect(shared, old, "a", "first", "second")
    assert "does not have the current" not in new.log.read_text()


@pytest.mark.parametrize("way", ["reload", "serve", "run"])
def test_a_person_can_bring_it_back(shared, way):
    old, new = serve(shared, OLD), serve(shared, NEW)
    named_in_alerts(shared, old)
    shared.configure(OLD)
    if way == "reload":
        old.reload()
    elif way == "serve":
        shared.serve(flags=["--take-over"]).stop()
    else:
        shared("run", "--take-over")
    named_in_alerts(shared, new)
    post_and_expect(shared, new, "a", "first")


def test_with_no_other_node_up_any_configuration_is_current(hub):
    for flows in (OLD, NEW):
        hub.configure(flows)
        hub.run()
    node = serve(hub, OLD)
    post_and_expect(hub, node, "a", "first")
    assert hub.alerts() == []


def test_a_run_with_a_new_file_leaves_the_hub_beside_it_behind_until_that_is_reloaded(hub):
    node = serve(hub, OLD)
    hub.configure(NEW)
    hub.run()
    named_in_alerts(hub, node)
    node.reload()
    named_in_alerts(hub)
    post_and_expect(hub, node, "a", "first", "second")


def test_a_flow_that_only_the_new_configuration_has_is_not_retired_by_a_restart(shared, sink):
    old = serve(shared, OLD)
    new = serve(shared, OLD + f"extra: {{kind: relay, to: '{sink.url}'}}")
    old.stop()
    old = serve(shared, OLD)
    new.post("extra", b"1", shared.token(), "a")
    wait_for(sink.taken)
    named_in_alerts(shared, old)


def test_layouts_are_compared_but_neither_comments_nor_a_node_s_own_settings(shared):
    layout = (ROOT / "data/layouts/air.yaml").read_text()
    shared.drop("ours.yaml", layout)
    first = serve(shared, "manifests: {kind: air, layout: ours.yaml, to: out}")
    shared.configure("# Ours.\nmanifests:\n  to: 'out'\n  layout: ours.yaml\n  kind: air",
                     top="log: json\nstore_connections: 6")
    second = shared.serve()
    assert shared.sql("SELECT COUNT(*) FROM configurations") == [["1"]]

    shared.drop("ours.yaml", layout.replace("max: 9999", "max: 999"))
    shared.serve()
    named_in_alerts(shared, first, second)


def test_a_new_secret_in_a_url_file_is_no_other_configuration(hub, sink):
    hub.drop("url", f"{sink.url}/old")
    node = serve(hub, "files: {kind: relay, to: {url_file: url}}")
    hub.drop("url", f"{sink.url}/new")
    hub.run()
    node.post("files", b"1", hub.token(), "a")
    wait_for(sink.taken)
    assert hub.alerts() == []


def test_the_alert_of_a_node_that_has_died_is_ended_by_another(shared):
    old = serve(shared, OLD)
    serve(shared, NEW)
    named_in_alerts(shared, old)
    old.kill()
    named_in_alerts(shared)


def test_a_node_that_is_behind_removes_nothing_by_its_shorter_retention(shared):
    shared.configure(OLD, top="retention: 1s")
    old = shared.serve()
    serve(shared, OLD).stop()
    named_in_alerts(shared, old)
    for name in "ab":
        post_and_expect(shared, old, name, "first")
    shared.sql("UPDATE arrivals SET received = received - 60000000; UPDATE messages SET changed = changed - 60000000;"
               "UPDATE deliveries SET changed = changed - 60000000")
    shared.configure(OLD, top="retention: 1s")
    shared.run(1)
    assert shared.sql("SELECT COUNT(*) FROM arrivals WHERE name = 'a'") == [["1"]]
    shared("run", "--take-over")
    assert shared.sql("SELECT COUNT(*) FROM arrivals WHERE name = 'a'") == [["0"]]


def test_processes_that_start_together_bring_back_their_configuration(tmp_path):
    hub = Hub(tmp_path / "hub")
    for flows in (OLD, NEW):
        hub.configure(flows)
        hub.run()
    hub.configure(OLD)
    with ThreadPoolExecutor() as pool, closing(sqlite3.connect(hub.folder / hub.store, isolation_level=None)) as db:
        db.execute("BEGIN IMMEDIATE")  # Both get as far as their first write.
        runs = [pool.submit(hub.run) for _ in range(2)]
        time.sleep(1)
        db.execute("COMMIT")
        assert ["superseded" in run.result().err for run in runs] == [False, False]


def test_a_reload_that_brings_back_unchanged_files_is_audited_as_that(hub):
    node = serve(hub, OLD)
    hub.configure(NEW)
    hub.run()
    hub.configure(OLD)
    node.reload()
    audit = Client(node, hub.token("root", "admin")).get("audit")["items"]
    [line] = [item["action"] for item in audit if item["who"] == "SIGHUP"]
    assert line.endswith(": made it current again, for files")


def test_a_node_that_starts_behind_shows_the_endpoints_in_use_and_pauses_those_it_has(shared):
    serve(shared, OLD).stop()
    serve(shared, NEW)
    client = Client(serve(shared, OLD), shared.token())
    first, second = client.get("overview")["flows"][0]["endpoints"]
    assert (second["url"], second["configured"]) == ("second", True)
    client("POST", f"flows/files/endpoints/{first['id']}/pause")
    assert [one["paused"] for one in client.get("overview")["flows"][0]["endpoints"]] == [True, False]


def test_a_hub_whose_retention_alone_is_behind_still_sends_alerts(hub, sink):
    alerts = f"alerts: {{to: '{sink.url}', min_free: 1KB}}"
    hub.configure(OLD, top=alerts)
    node = hub.serve()
    hub.configure(OLD, top=f"{alerts}\nretention: 30d")
    hub("run", status=None)
    named_in_alerts(hub, node)
    hub.sql("INSERT INTO alerts (id, flow, subject, text, raised) VALUES (-1, 'files', 'house 1', 'Lacks', 1)")
    for text in (b"does no work for `retention`", b"Lacks"):
        wait_for(lambda: any(text in post.body for post in sink.posts), "a notice")


def test_a_new_secret_keeps_its_endpoint_though_nodes_lie_in_different_folders(shared, sink, tmp_path):
    with closing(Hub(tmp_path / "other")) as other:
        other.store = shared.store
        nodes = []
        for hub in (shared, other):
            hub.drop("url", f"{sink.url}/old")
            nodes.append(serve(hub, "files: {kind: relay, to: {url_file: url}}",
                               flags=["-c", hub.folder / "crossdock.yaml"]))
        for hub in (shared, other):
            hub.drop("url", f"{sink.url}/new")
        nodes[0].reload()
        assert shared.sql("SELECT COUNT(*) FROM endpoints") == [["1"]]
        nodes[0].stop()
        nodes[1].post("files", b"1", shared.token(), "a")
        wait_for(sink.taken)


def test_a_node_s_alert_is_not_hidden_by_a_flow_s_many(hub):
    node = serve(hub, OLD)
    hub.configure(NEW)
    hub.run()
    named_in_alerts(hub, node)
    hub.sql("WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 100) "
            "INSERT INTO alerts (id, flow, subject, text, raised) "
            "SELECT 1000000000 + i, 'files', 'house ' || i, 'Lacks', 1 FROM n")
    assert len(hub.alerts("node")) == 1


def test_a_restore_pauses_a_flow_that_is_newer_than_the_backup(hub):
    hub.configure(OLD)
    hub.run()
    hub("backup", "copy.db")
    hub.configure(OLD + "later: {kind: relay, from: {url: in, settle: 0s}, to: out}")
    hub("restore", "copy.db")
    hub.drop("in/a", "1")
    hub.run(1)
    assert hub.counts("later", "deliveries") == {"waiting": 1}
    hub("resume", "later")
    hub.run()
    assert hub.files("out") == {"a": b"1"}

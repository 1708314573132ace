"""Folders as sources and destinations."""
import os
import shutil
import time

import pytest

from faults.inject import Run
from hubs import Hub
from servers import wait_for


def relay(hub, source="", to="out", more=""):
    hub.configure(f"files: {{kind: relay, from: {{url: in, settle: 0s, {source}}}, to: {to}, {more}}}")


def test_a_file_is_stored_delivered_and_moved(hub):
    relay(hub, to="[out/a, out/b]")
    files = {"a.txt": b"one", "empty": b"", "Łódź 1.bin": os.urandom(3 * 2**20 + 5), "even": os.urandom(2**20)}
    for name, data in files.items():
        hub.drop(f"in/{name}", data)
    hub.run()
    assert hub.files("out/a") == hub.files("out/b") == hub.files("in/done") == files
    assert os.listdir(hub.folder / "in") == ["done"] and len(os.listdir(hub.folder / "out/a")) == 4
    assert (hub.counts("files"), hub.counts("files", "deliveries")) == ({"done": 4}, {"delivered": 8})


def test_paths_start_from_the_configuration(hub, tmp_path):
    relay(hub)
    hub.drop("in/a", "1")
    hub.folder, home = tmp_path, hub.folder
    hub("run", "-c", home / "crossdock.yaml")
    assert (home / "out/a").read_text() == "1" and os.listdir(tmp_path) == [home.name]


def test_files_go_oldest_first_and_then_by_name(hub):
    relay(hub, more="name: '{id}_{name}'")
    for name, age in [("c", 300), ("b", 100), ("a", 100), ("d", 200)]:
        os.utime(hub.drop(f"in/{name}", name * (400 - ord(name))), (1e9 - age, 1e9 - age))
    hub.run()
    assert [name[-1] for name in hub.files("out")] == list("cdab")


def test_what_is_unfinished_or_not_a_file_is_left_alone(hub):
    relay(hub, "pattern: '*.c*'")
    for name in [".a.csv", "a.csv.tmp", "a.csv.PART", "a.csv.filepart", "sub.csv/a.csv", "a.txt", "A.CSV"]:
        hub.drop(f"in/{name}", "x")
    (hub.folder / "in/link.csv").symlink_to("a.txt")
    os.mkfifo(hub.folder / "in/pipe.csv")
    hub.run()
    assert list(hub.files("out")) == ["A.CSV"]


def test_promise_3_equal_content_sent_anew_is_a_new_arrival(hub):
    relay(hub, to="{url: out, exists: replace}")
    for text in "ABA":
        os.utime(hub.drop("in/a.txt", text), (1e9, 1e9))
        hub.run()
        assert hub.files("out") == {"a.txt": text.encode()}
    assert sorted(hub.files("in/done").values()) == [b"A", b"A", b"B"]


def test_promise_3_a_kept_file_is_read_again_only_when_it_changes(hub):
    relay(hub, "after: keep", more="name: '{id}'")
    path = hub.drop("in/a", "1")
    hub.run()
    hub.run()
    os.utime(path, (1e9, 1e9))
    hub.run()
    path.unlink()
    hub.run()
    os.utime(hub.drop("in/a", "1"), (1e9, 1e9))
    hub.run()
    assert list(hub.files("out").values()) == [b"1"] * 3 and path.exists()


@pytest.mark.parametrize("after, left", [("move", ["b", "done"]), ("delete", ["b"])])
def test_a_file_waits_for_its_marker_and_they_leave_together(hub, after, left):
    relay(hub, f"marker: .ok, after: {after}")
    for name in ["a", "a.ok", "b"]:
        hub.drop(f"in/{name}", name)
    hub.run()
    assert list(hub.files("out")) == ["a"] and sorted(os.listdir(hub.folder / "in")) == left
    assert list(hub.files("in/done")) == (["a", "a.ok"] if after == "move" else [])


def test_promise_3_sources_that_share_a_folder_delete_only_their_own_files(tmp_path):
    outer, inner = Hub(tmp_path / "outer"), Hub(tmp_path / "outer/inner")
    for hub, folder, name in [(outer, "inner/in", "a"), (inner, "in", "b")]:
        hub.configure(f"f: {{kind: relay, from: {{url: {folder}, settle: 0s, pattern: {name}, after: delete}}, to: o}}")
        inner.drop(f"in/{name}", name)
    for run in [Run(hub, "freeze-after", "rename", 1) for hub in (outer, inner)]:
        run.finish()
        assert "/in/" in run.struck
    assert (outer.files("o"), inner.files("o"), os.listdir(inner.folder / "in")) == ({"a": b"a"}, {"b": b"b"}, [])


def test_a_source_may_not_take_the_hub_s_own_files(tmp_path):
    hub = Hub(tmp_path)
    for pattern, name in [("*", "crossdock.db"), ("*.YAML", "crossdock.yaml")]:
        hub.configure(f"f: {{kind: relay, from: {{url: ., pattern: '{pattern}', after: delete}}, to: out}}")
        assert f"crossdock.yaml:4: this would take the hub's own {name}" in hub.run(2).err
    hub.configure("f: {kind: relay, from: {url: ., pattern: '*.csv', settle: 0s}, to: out}")
    hub.drop("a.csv", "1")
    hub.run()
    assert hub.files("out") == {"a.csv": b"1"}


def test_a_growing_file_is_taken_once_it_has_settled(hub):
    hub.configure("files: {kind: relay, from: {url: in, settle: 2s, poll: 50ms}, to: out}")
    hub.serve()
    with hub.drop("in/a", "").open("ab", buffering=0) as file:
        for _ in range(30):
            file.write(b"x")
            time.sleep(0.08)
    assert wait_for(lambda: hub.files("out")) == {"a": b"x" * 30}


def test_run_waits_out_settle(hub):
    hub.configure("files: {kind: relay, from: {url: in, settle: 300ms}, to: out}")
    hub.drop("in/a", "1")
    hub.run()
    assert hub.files("out") == {"a": b"1"}


def test_a_file_past_the_limit_stays_with_an_alert_and_the_rest_go_on(hub):
    relay(hub, more="max_file: 1KB")
    big = hub.drop("in/big", "x" * 1025)
    hub.drop("in/fits", "x" * 1024)
    assert "big in in was not taken in: it has 1025 bytes, and max_file allows 1024" in hub.run(1).out
    assert list(hub.files("out")) == ["fits"]
    big.unlink()
    hub.run()
    assert hub.alerts() == []


def test_a_refused_move_acts_as_keep_with_an_alert(hub):
    relay(hub, "pattern: '*.txt'", more="name: '{id}'")
    obstacle = hub.drop("in/done", "a file where the folder should be")
    hub.drop("in/a.txt", "1")
    hub.run(1)
    assert "a.txt in in was taken in, but stays there" in hub.run(1).out
    obstacle.unlink()
    hub.run()
    assert list(hub.files("out").values()) == [b"1"] and list(hub.files("in/done")) == ["a.txt"]


def test_promise_5_a_taken_name_holds_its_own_key_only(hub):
    relay(hub)
    hub.drop("out/a", "unread")
    for name, text in [("a", "1"), ("a", "2"), ("b", "3")]:
        hub.drop(f"in/{name}", text)
        hub.run(1)
    assert hub.files("out") == {"a": b"unread", "b": b"3"}
    trace = hub("find", "a").out
    assert "a is there already" in trace and "an earlier delivery of its key" in trace
    for status, text in [(1, b"1"), (0, b"2")]:
        (hub.folder / "out/a").unlink()
        hub.run(status)
        assert hub.files("out")["a"] == text
    assert hub.alerts() == []


def test_promise_6_a_missing_share_is_waited_for_and_never_made(hub, tmp_path):
    share = tmp_path / "share"
    hub.configure(f"files: {{kind: relay, from: [{{url: in, settle: 0s}}, {share}/in], to: {share}/out}}")
    hub.drop("in/a", "1")
    hub.run(1)
    assert not share.exists() and hub.cases() == []
    assert sorted(alert.split(":")[0] for alert in hub.alerts()) == [
        f"Cannot deliver to {share}/out", f"Cannot take from {share}/in"]
    assert f"{share}/out: cannot make the folder" in hub("check", "--connect", status=2).out
    share.mkdir()
    hub.run()
    assert (share / "out/a").read_text() == "1" and hub.alerts() == []


def test_temp_dir_keeps_hidden_files_out_of_the_folder(hub):
    relay(hub, to="{url: out, temp_dir: work}")
    hub.drop("in/a", "1")
    hub.run()
    assert os.listdir(hub.folder / "out") == ["a"] and os.listdir(hub.folder / "work") == []


def test_a_forbidden_name_goes_to_the_hospital(hub):
    relay(hub, more="name: '{id}_{name}'")
    hub.drop("in/" + "n" * 250, "1")
    hub.run(1)
    [case] = hub.cases()
    assert (case["type"], case["code"]) == ("delivery", "delivery-refused") and "too long" in case["cause"]


def test_a_staged_file_is_moved_to_a_new_url_that_stages_nothing(hub, sink):
    relay(hub, "after: keep")
    hub.drop("in/a", "1")
    assert "/out/." in Run(hub, "crash-before", "rename", 1).struck
    relay(hub, "after: keep", to=f"'{sink.url}'")
    hub("deliveries", "move", "--flow", "files", "--from", "out", "--to", sink.url)
    sink.answer = lambda name, body: 503
    assert "503" in hub.run(1).out
    sink.answer = lambda name, body: 200
    hub.run()
    assert [post.body for post in sink.taken()] == [b"1"]


def test_a_new_destination_gets_nothing_of_one_that_was_dropped_before(hub, tmp_path):
    def run_with(*destinations, status=1):
        hub.configure(f"files: {{kind: relay, from: {{url: in, settle: 0s}}, to: [{', '.join(destinations)}]}}")
        hub.run(status)
    away, misspelt = f"{tmp_path}/share/out", f"{tmp_path}/no/such"
    hub.drop("in/a", "1")
    run_with(misspelt, away)
    run_with(misspelt)
    run_with(misspelt, "newcomer")
    run_with("corrected", "newcomer")
    hub("deliveries", "move", "--flow", "files", "--from", misspelt, "--to", "corrected")
    hub.drop("in/b", "2")
    run_with("corrected", "newcomer")
    assert (hub.files("newcomer"), hub.files("corrected")) == ({"b": b"2"}, {"a": b"1", "b": b"2"})
    (tmp_path / "share").mkdir()
    run_with("corrected", "newcomer", away, status=0)
    assert hub.files(away) == {"a": b"1"}


def test_the_alerts_of_a_dropped_flow_end(hub, tmp_path):
    hub.configure(f"files: {{kind: relay, from: {tmp_path}/no/such, to: out}}")
    hub.run(1)
    hub.configure("other: {kind: relay, to: out}")
    hub.run()
    assert hub.alerts() == []


def test_names_that_are_not_utf8_stay_apart(hub):
    relay(hub, to="{url: out, exists: replace}")
    for name in ("Müller", "Möller"):
        hub.drop(os.fsdecode(f"in/{name}".encode("latin-1")), name)
    hub.run()
    assert hub.files("out") == {"M%FCller": "Müller".encode(), "M%F6ller": "Möller".encode()}


def test_serve_makes_a_removed_folder_again(hub):
    relay(hub, "poll: 20ms")
    hub.serve()
    wait_for((hub.folder / "out").is_dir)
    shutil.rmtree(hub.folder / "out")
    hub.drop("in/a", "1")
    assert wait_for(lambda: hub.files("out")) == {"a": b"1"}


@pytest.mark.parametrize("new_hub", ["sqlite"], indirect=True)
def test_an_upload_that_stalls_is_not_taken_cut_short(hub):
    relay(hub, "poll: 20ms", more="name: '{id}'")
    (hub.folder / "in").mkdir()
    with (hub.folder / "in/a").open("wb", buffering=0) as upload:
        upload.write(b"SO-77")
        assert "still has it open" in hub.run(1).out and hub.files("out") == {}
        hub.serve()
        hub.drop("in/b", "other")
        wait_for(lambda: hub.files("out"))
        upload.write(b"31")
    wait_for(lambda: list(hub.files("out").values()) == [b"other", b"SO-7731"] and not hub.alerts())

    # A writer on another machine cannot be seen, and goes on with the file wherever that has been moved.
    with wait_for(lambda: (hub.folder / "in/done/a").exists() and hub.folder / "in/done/a").open("ab") as upload:
        upload.write(b" SO-7732")
    wait_for(lambda: list(hub.files("out").values())[2:] == [b"SO-7731 SO-7732"])
    assert "a in in grew after it was taken in" in hub.alerts("regrown")[0]
    hub.sql("UPDATE alerts SET raised = raised - 86400000000")
    wait_for(lambda: not hub.alerts())

"""FTP and SFTP beyond the contract: their options, their refusals, and the flows that use them."""
import json
import os
import shutil
import subprocess
import time

import pytest

from file_servers import PASSWORD, USER, ssh_key
from manifests import AIR
from partner_files import Ftp, Ftpes, OldFtp, PasswordSftp, Sftp
from partner_odd_files import ListOnlyFtp
from partners import NEXT_STEP, each
from rib import ROUTE, TOPIC
from servers import wait_for
from tripping import CUSTOMERS, contents, row, sheet

FROM, TO = ["from"], ["to"]


def listing(folder):
    return sorted(os.listdir(folder))


def arrival_names(hub):
    return [name for [name] in hub.sql("SELECT name FROM arrivals ORDER BY id")]


def forbid(partner, verb):
    partner.offer(".ftpaccess", f"<Limit {verb}>\nDenyAll\n</Limit>\n".encode())


def the_alert(hub):
    hub.run(1)
    [alert] = hub.alerts()
    assert NEXT_STEP.search(alert), alert
    return alert


@each([Ftp, OldFtp, Sftp], FROM)
def test_only_finished_files_are_taken_oldest_first_on_one_connection(partner, hub):
    partner.configure(pattern="*.c*", after="delete")
    left = [".a.csv", "a.csv.PART", "a.csv.tmp", "a.txt"]
    partner.send({name: b"x" for name in left})
    (partner.folder / "link.csv").symlink_to("a.txt")
    (partner.folder / "sub.csv").mkdir()
    for name, age in [("c.csv", 300), ("b.csv", 100), ("A.CSV", 100), (" empty.csv", 200)]:
        partner.offer(name, b"" if "empty" in name else b"a\r\nb\n")
        os.utime(partner.folder / name, (1e9 - age, 1e9 - age))
    hub.run()
    assert arrival_names(hub) == ["c.csv", " empty.csv", "A.CSV", "b.csv"] and partner.proxy.connections == 1
    assert hub.files("out")["c.csv"] == b"a\r\nb\n" and listing(partner.folder) == [*left, "link.csv", "sub.csv"]


@each([Ftp, OldFtp, Sftp], FROM)
def test_done_replaces_nothing(partner, hub):
    (partner.folder / "done").mkdir()
    partner.send({"done/a.txt": b"old", "a.txt": b"new"})
    hub.run()
    assert [path.read_bytes() for path in sorted(partner.folder.glob("done/a*.txt"))] == [b"new", b"old"]


@each([Ftp, OldFtp, Sftp], FROM)
def test_a_kept_file_is_taken_again_only_when_it_changes(partner, hub):
    partner.configure(after="keep")
    partner.send({"same": b"1", "touched": b"1", "gone": b"1"})
    hub.run()
    (partner.folder / "gone").unlink()
    os.utime(partner.folder / "touched", (1e9, 1e9))
    (hub.folder / "out/touched").unlink()
    hub.run()
    assert sorted(arrival_names(hub)) == ["gone", "same", "touched", "touched"] and partner.unacknowledged() == 2
    assert hub.sql("SELECT COUNT(*) FROM source_items") == [["2"]]


def before(proxy, words, action):
    """Does something once, just before these words pass the proxy."""
    pending, edit = [action], proxy.edit

    def watch(data, from_server):
        if words in data and pending:
            pending.pop()()
        return edit(data, from_server)
    proxy.edit = watch
    return pending


@each([Ftp], FROM)
@pytest.mark.parametrize("moment, taken", [(b"RETR", [b"second"]), (b"/done", [b"first", b"second"])])
def test_a_file_that_changes_under_our_hands_is_a_new_item(partner, hub, moment, taken):
    partner.offer("a", b"first")
    before(partner.proxy, moment, lambda: partner.offer("a", b"second"))
    seen = []
    for _ in range(2):
        hub.run()
        seen += hub.files("out").values()
        shutil.rmtree(hub.folder / "out")
    assert seen == taken and (partner.folder / "done/a").read_bytes() == b"second"


@each([Ftp], FROM)
def test_a_stop_waits_to_hear_whether_a_download_was_the_whole_file(partner, hub):
    def grow_and_answer_slowly():
        partner.offer("a", b"half and half")
        node.process.terminate()
        time.sleep(4)

    before_a_look = before(partner.proxy, b"MLST", lambda: None)
    before_a_look.clear()
    before(partner.proxy, b"RETR", lambda: before_a_look.append(grow_and_answer_slowly))
    node = hub.serve()
    partner.offer("a", b"half")
    node.ended = True
    assert node.process.wait(60) == 0
    hub.run()
    assert hub.sql("SELECT size FROM arrivals") == [["13"]]


@each([Ftp, OldFtp, ListOnlyFtp], FROM)
def test_a_listing_that_is_cut_makes_us_forget_no_kept_file(partner, hub):
    partner.configure(after="keep")
    partner.send({f"{i:02}{'n' * 200}": b"1" for i in range(15)})
    hub.run()
    partner.proxy.cut_after(2000)
    hub.run(None)
    assert partner.proxy.cuts > 0
    partner.mend()
    hub.run()
    assert len(arrival_names(hub)) == 15


@each([Ftp], TO)
@pytest.mark.parametrize("moment", [b"226 ", b"RNFR"])
def test_a_hidden_file_that_the_server_spirits_away_is_a_case(partner, hub, moment):
    partner.send({"a": b"1"})
    before(partner.proxy, moment, lambda: next(partner.folder.iterdir()).unlink())
    hub.run(1)
    [case] = hub.cases()
    assert "`upload: direct`" in case["cause"] and "`temp_dir`" in case["cause"]
    assert "`upload: direct`" in hub.alerts("hospital")[0]
    hub("hospital", "retry", str(case["id"]))
    hub.run()
    assert partner.arrived() == [("a", b"1")]


@each([Ftp, OldFtp], TO)
def test_a_rename_whose_answer_is_lost_is_not_sent_again(partner, hub):
    partner.send({"a": b"1"})
    pending = before(partner.proxy, b"250 Rename", partner.proxy.down)
    hub.run(1)
    assert not pending and partner.received() == [("a", b"1")]
    partner.mend()
    hub.run()
    assert partner.received() == [("a", b"1")]


@each([Ftp], TO)
def test_a_file_that_was_staged_on_another_server_is_sent_again(partner, new_partner, hub):
    partner.send({"a": b"1"})
    before(partner.proxy, b"350 ", partner.proxy.down)
    hub.run(1)
    [hidden] = partner.folder.iterdir()
    hidden.unlink()
    other = new_partner(OldFtp, "to")
    other.configure()
    hub.run(1)
    hub("deliveries", "move", "--flow", "files", "--from", partner.endpoint()["url"], "--to", other.endpoint()["url"])
    hub.run(None)
    hub.run()
    assert other.received() == [("a", b"1")]


@each([Ftp, Sftp], TO)
def test_a_server_that_hangs_once_we_are_signed_in_is_given_up(partner, hub):
    partner.configure(timeout="500ms")
    partner.send({"a": b"1"})
    hub.serve()
    wait_for(lambda: hub.counts("files", "deliveries") == {"delivered": 1})
    partner.proxy.hang()
    partner.send({"b": b"2"})
    assert "timeout" in wait_for(hub.alerts)[0]
    partner.mend()
    wait_for(lambda: partner.arrived() == [("a", b"1"), ("b", b"2")])


@each([Ftp, Ftpes, Sftp], TO)
def test_many_files_share_a_connection_and_temp_dir_keeps_the_hidden_ones(partner, hub):
    work = partner.folder / "work"
    partner.folder /= "out"
    partner.folder.mkdir()
    partner.configure(temp_dir=str(work.relative_to(partner.server.home)))
    items = {f"{i:02}": bytes(i) for i in range(20)}
    partner.send(items)
    hub.run()
    assert partner.arrived() == sorted(items.items()) and listing(work) == [] and partner.proxy.connections == 1


@each([Ftp, Sftp], TO)
def test_a_path_may_be_absolute_and_a_missing_folder_is_not_made(partner, hub):
    site = partner.endpoint()["url"].split("/")[2]
    start = f"{partner.endpoint()['url'].split(':')[0]}://{site}{'/' if partner.name == 'ftp' else ''}"
    partner.configure(url=f"{start}{partner.server.home}/{partner.path()}/typo/")
    partner.send({"a": b"1"})
    assert "would not open the folder" in the_alert(hub) and listing(partner.folder) == []
    (partner.folder / "typo").mkdir()
    hub.run()
    assert listing(partner.folder / "typo") == ["a"]


@each([Ftp], TO)
def test_no_name_becomes_a_command(partner, hub):
    victim = partner.server.home / f"victim{partner.port}"
    victim.write_text("safe")
    partner.send({f"a\r\nDELE {victim.name}": b"1", "b ": b"2", f"c%0D%0ADELE {victim.name}": b"3", "d.exe": b"4"})
    hub.run(1)
    assert victim.exists() and partner.arrived() == [(f"c%0D%0ADELE {victim.name}", b"3")]
    causes = sorted(case["cause"] for case in hub.cases())
    assert [cause[:17] for cause in causes[:2]] == ['FTP cannot name "'] * 2 and "Forbidden filename" in causes[2]


@each([Sftp])
def test_sftp_takes_any_name(partner, hub):
    items = {"a\r\nb": b"1", "b ": b"2"}
    partner.send(items)
    hub.run()
    assert partner.arrived() == sorted(items.items())


@each([Ftp, OldFtp], FROM)
def test_a_file_that_ftp_cannot_name_stays_with_an_alert(partner, hub):
    partner.send({"a\tb": b"1", "c": b"2"})
    assert "FTP cannot name" in the_alert(hub) and partner.arrived() == [("c", b"2")]


@each([Ftp, PasswordSftp], FROM)
@pytest.mark.parametrize("verb, after, words, n_taken", [
    ("RETR", "move", "was not taken in", 0), ("RNFR", "move", "stays there", 1), ("DELE", "delete", "stays there", 1)])
def test_a_file_that_the_server_withholds_stays_with_an_alert(partner, hub, verb, after, words, n_taken):
    forbid(partner, verb)
    partner.configure(after=after)
    partner.send({"a": b"1"})
    hub.run(1)
    assert words in the_alert(hub) and len(arrival_names(hub)) == n_taken and partner.unacknowledged() == 1


@each([Ftp], FROM)
def test_a_file_that_is_listed_but_never_found_raises_an_alert(partner, hub):
    partner.send({"a": b"1", "b": b"2"})
    edit = partner.proxy.edit
    partner.proxy.edit = lambda data, from_server: edit(data.replace(b"/a\r\n", b"/none\r\n"), from_server)
    assert "a in ftp://" in the_alert(hub) and arrival_names(hub) == ["b"]
    partner.proxy.edit = edit
    hub.run()
    assert arrival_names(hub) == ["b", "a"]


@each([OldFtp], FROM)
def test_a_file_whose_size_is_withheld_does_not_pass_for_a_folder(partner, hub):
    forbid(partner, "SIZE")
    (partner.folder / "sub").mkdir()
    partner.send({"a b": b"1"})
    assert "a b in ftp://" in the_alert(hub) and arrival_names(hub) == []


@each([Ftp, PasswordSftp], TO)
@pytest.mark.parametrize("verb", ["STOR", "RNFR"])
def test_a_delivery_that_the_server_forbids_waits(partner, hub, verb):
    forbid(partner, verb)
    partner.send({"a": b"1"})
    assert "the server would not" in the_alert(hub) and hub.counts("files", "deliveries") == {"waiting": 1}
    (partner.folder / ".ftpaccess").unlink()
    hub.run()
    assert listing(partner.folder) == ["a"]


@each([Ftp], TO)
def test_ftpes_never_goes_on_without_tls(partner, hub):
    partner.configure(url=partner.endpoint()["url"].replace("ftp:", "ftpes:"))
    pending = before(partner.proxy, b"USER", lambda: None)
    assert "scheme" in hub("check", "--connect", status=2).out and pending


@each([Sftp], TO)
def test_an_rsa_key_with_a_passphrase_and_an_unknown_host(partner, hub):
    with partner.server.authorized.open("a") as authorized:
        authorized.write(ssh_key(hub.folder / "rsa", "rsa", "open sesame", "-b", "2048", "-a", "1"))
    partner.configure(key_file="rsa")
    assert "cannot read a private key" in hub("check", "--connect", status=2).out
    hub.drop("passphrase", "open sesame")
    partner.configure(key_file="rsa", password_file="passphrase", known_hosts="100%hosts")
    assert "the host key, SHA256:" in hub("check", "--connect", status=2).out
    shutil.copy(hub.folder / "known_hosts", hub.folder / "100%hosts")
    hub("check", "--connect")


@pytest.mark.parametrize("endpoint, words", [
    ("'sftp://127.0.0.1/in'", "SFTP needs key_file"),
    ("{url: 'sftp://127.0.0.1/in', key_file: k, ca_file: c}", "give `known_hosts`"),
    ("{url: 'ftp://127.0.0.1/in', key_file: k}", "key_file"),
    ("{url: 'ftp://127.0.0.1/in', upload: direct}", "put {id} in `name`, or set `exists: replace`"),
    ("{url: 'ftp://127.0.0.1/in', upload: direct, exists: replace, temp_dir: t}", "remove `temp_dir`"),
    ("{url: 'ftp://127.0.0.1/in', temp_suffix: a/b}", "temp_suffix must be an ending"),
    ("[{url: 'ftp://127.0.0.1/in', temp_suffix: .part}], name: orders.csv", "or set `key: flow`"),
])
def test_options_that_do_not_fit_are_refused(hub, endpoint, words):
    hub.configure(f"files: {{kind: relay, to: {endpoint}}}")
    assert words in hub("check", status=2).err


def configure_flow(hub, **flow):
    hub.configure(json.dumps({"flow": flow}, default=str))


@each([Ftp], FROM)
def test_a_partner_pushes_to_a_server_of_ours_as_the_manual_says(partner, hub):
    configure_flow(hub, kind="relay", to="out", **{"from": {"url": partner.folder, "settle": "0s"}})
    subprocess.run(["curl", "-sS", "-u", f"{USER}:{PASSWORD}", "-T", hub.drop("orders.csv", "1"),
                    partner.endpoint()["url"] + "/orders.csv.part", "-Q", "-RNFR orders.csv.part",
                    "-Q", "-RNTO orders.csv"], check=True)
    hub.run()
    assert partner.arrived() == [("orders.csv", b"1")]


@each([Ftp, Sftp], TO)
def test_each_topic_gets_a_folder(partner, hub):
    endpoint = partner.endpoint()
    configure_flow(hub, kind="route", facilities={10: 1, 20: 2, 30: 1, 40: 2}, schema_url="http://rib.example.com/xsd",
                   to={**endpoint, "url": endpoint["url"] + "/{topic}/in"}, **{"from": {"url": "in", "settle": "0s"}})
    hub.drop("in/order.xml", (ROUTE / "in/1-create.xml").read_bytes())
    hub.run()
    assert sorted(path.parts[-3] for path in partner.folder.glob("*/in/*order.xml")) == [f"{TOPIC}1", f"{TOPIC}2"]


@each([Ftp], FROM)
def test_a_manifest_put_on_an_ftp_site_becomes_fhls_and_a_report(partner, new_partner, hub):
    reports = new_partner(Ftp, "to")
    configure_flow(hub, kind="air", to="out", report_to=reports.endpoint(), **{"from": partner.endpoint()})
    partner.offer("manifest.txt", (AIR / "manifest.txt").read_bytes())
    hub.run()
    assert {name.split("_", 1)[1]: fhl for name, fhl in hub.files("out").items()} == {
        path.name: path.read_bytes() for path in AIR.glob("fhl4/*")}
    [(name, _)] = reports.received()
    assert "manifest" in name and listing(partner.folder / "done") == ["manifest.txt"]


@each([Ftp], TO)
def test_trip_files_reach_an_ftp_server_whole_and_in_order_across_an_outage(partner, hub):
    hub.drop("customers.csv", CUSTOMERS)
    configure_flow(hub, kind="trips", depot="D", customers="customers.csv", to=partner.endpoint(),
                   **{"from": {"url": "in", "settle": "0s"}})
    renamed, edit = [], partner.proxy.edit

    def watch(data, from_server):
        if data.startswith(b"RNTO"):
            renamed.append(data.decode().strip().split("/")[-1])
        return edit(data, from_server)
    partner.proxy.edit = watch

    def send(n, status):
        hub.drop(f"in/{n}.csv", sheet(*(row(f"T{n}", 1000 * n + order) for order in range(200))))
        hub.run(status)
    send(1, 0)
    partner.proxy.cut_after(3000)
    send(2, 1)
    partner.down()
    send(3, 1)
    assert len(partner.visible()) == 1
    partner.mend()
    send(4, 0)
    assert renamed == listing(partner.folder)
    assert [contents((partner.folder / name).read_bytes()) for name in renamed] == [
        [(f"T{n}", *(f"AAAR{1000 * n + order}" for order in range(200)))] for n in (1, 2, 3, 4)]

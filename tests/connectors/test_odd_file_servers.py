"""File servers that allow less, or answer otherwise: what is said before the right setting, and what is kept."""
import os

import pytest

from partner_files import Ftp, OldFtp, Sftp
from partner_odd_files import (ApacheFtp, AzureSftp, DropBoxSftp, ListOnlyFtp, NoDotFilesFtp, NoTypeSftp, OldSftp,
                               ReadOnceFtp, ReadOnceSftp, WriteOnlyFtp)
from partners import each
from test_remote_files import FROM, TO, arrival_names, before, configure_flow, forbid, listing, the_alert

STAGED = {"upload": None, "exists": None}


def refused_check(hub):
    return hub("check", "--connect", status=2).out


@each([ReadOnceFtp, ReadOnceSftp], FROM)
def test_a_file_that_goes_once_fetched_leaves_no_marker_behind_and_its_twin_is_taken(partner, hub):
    partner.configure(marker=".ok")
    for data in b"1", b"2":
        partner.send({"a": data, "a.ok": b""})
        os.utime(partner.folder / "a", (1e9, 1e9))
        hub.run()
        assert partner.arrived() == [("a", data)] and set(listing(partner.folder)) <= {"done"}
        (hub.folder / "out/a").unlink()


@each([ReadOnceFtp], FROM)
def test_a_file_that_goes_once_fetched_is_stored_before_the_next_is_asked_for(partner, hub):
    stored = []
    partner.send({"a": b"1", "b": b"2"})
    before(partner.proxy, b"/b\r\n", lambda: stored.append(arrival_names(hub)))
    hub.run()
    assert stored == [["a"]] and arrival_names(hub) == ["a", "b"]


@each([ReadOnceFtp], FROM)
def test_a_download_is_kept_though_the_next_of_its_name_shows_at_once(partner, hub):
    partner.send({"a": b"first", "b": b"1", "c": b"2"})
    before(partner.proxy, b"/a\r\n", lambda: before(partner.proxy, b"MLST ", lambda: partner.offer("a", b"2nd")))
    before(partner.proxy, b"/c\r\n", lambda: before(partner.proxy, b"MLST ", lambda: partner.offer("c", b"longer")))
    hub.run()
    assert arrival_names(hub) == ["a", "b", "c"] and partner.arrived() == [("a", b"first"), ("b", b"1"), ("c", b"2")]


@each([ReadOnceFtp], FROM)
@pytest.mark.parametrize("last_word", [b"226 ", b"426 "])
def test_a_whole_download_is_kept_though_the_connection_ends_after_it(partner, hub, last_word):
    partner.send({"a": b"1", "b": b"2"})
    pending = before(partner.proxy, b"MLST a", partner.proxy.down)
    edit = partner.proxy.edit
    partner.proxy.edit = lambda data, from_server: (
        edit(data, from_server).replace(b"226 ", last_word if partner.command.startswith(b"RETR") else b"226 "))
    hub.run(1)
    assert not pending and partner.arrived() == [("a", b"1")]


@each([ReadOnceFtp], FROM)
@pytest.mark.parametrize("data, words", [(b"wh", "sent 2 of its 5 bytes"), (b"whole and more", "more than the 5")])
def test_a_download_of_another_size_of_a_file_that_then_goes_is_told_of(partner, hub, data, words):
    partner.send({"a": b"whole"})
    before(partner.proxy, b"RETR", lambda: partner.offer("a", data))
    before(partner.proxy, b"MLST a", lambda: (partner.folder / "a").unlink(missing_ok=True))
    assert words in the_alert(hub) and partner.arrived() == []


@each([NoTypeSftp], FROM)
def test_a_file_that_is_listed_as_empty_but_is_not_stays_with_an_alert(partner, hub):
    partner.send({"no-size": b"1"})
    assert "no-size in sftp://" in the_alert(hub) and partner.arrived() == [] and partner.unacknowledged() == 1


@each([NoTypeSftp, ListOnlyFtp], FROM)
def test_folders_and_links_do_not_pass_for_files(partner, hub):
    (partner.folder / "sub").mkdir()
    partner.send({"a": b"1"})
    (partner.folder / "link").symlink_to("/dev/null")
    hub.run()
    assert partner.arrived() == [("a", b"1")] and listing(partner.folder) == ["done", "link", "sub"]


@each([OldFtp], FROM)
def test_a_listing_that_is_denied_is_no_empty_folder(partner, hub):
    edit = partner.proxy.edit
    partner.proxy.edit = lambda data, from_server: (
        refusal if b"XXXX" in data else edit(data.replace(b"LIST", b"XXXX"), from_server))
    for refusal in b"550 Permission denied.\r\n", b"550 SSL/TLS required on the data channel\r\n":
        assert "would not list" in refused_check(hub)


@each([WriteOnlyFtp, DropBoxSftp], TO)
def test_a_server_that_shows_nothing_is_found_before_any_upload(partner, hub):
    partner.configure(**STAGED)
    partner.send({"a": b"1"})
    assert "`upload: direct`" in refused_check(hub) and "`upload: direct`" in the_alert(hub)
    assert listing(partner.folder) == []


@each([Ftp], TO)
def test_a_server_that_forbids_renames_gets_direct_uploads_under_names_of_their_own(partner, hub):
    forbid(partner, "RNFR")
    partner.send({"a": b"1", "b.exe": b"2", "c": b"3"})
    assert "`upload: direct`" in refused_check(hub) and "`upload: direct`" in the_alert(hub)
    partner.configure(upload="direct", exists="replace")
    hub.run(1)
    assert partner.arrived() == [("a", b"1"), ("c", b"3")] and "Forbidden filename" in hub.cases()[0]["cause"]
    configure_flow(hub, kind="relay", name="{id}_{name}", to={**partner.endpoint(), "upload": "direct"})
    hub("check")


@each([Sftp], TO)
def test_a_check_for_direct_uploads_finds_a_missing_folder(partner, hub):
    partner.configure(url=partner.endpoint()["url"] + "/typo", upload="direct", exists="replace")
    assert "would not open the folder" in refused_check(hub)


@each([NoDotFilesFtp], TO)
def test_a_suffix_gets_past_a_ban_on_dot_files_and_stages_no_file_over_another(partner, hub):
    partner.configure(temp_suffix=None)
    partner.send({"a": b"1", "a.jsonl": b"2"})
    assert "`temp_suffix: .part`" in the_alert(hub) and hub.cases() == []
    partner.configure(temp_suffix=".jsonl")
    staged = before(partner.proxy, b"/a.jsonl\r\n", lambda: None)
    hub.run(1)
    assert not staged and partner.arrived() == [("a", b"1")] and "`temp_suffix`" in hub.cases()[0]["cause"]


@each([Ftp], TO)
def test_names_that_differ_only_in_case_are_not_staged_together(partner, hub):
    partner.configure(temp_suffix=".part")
    partner.send({"a": b"1", "A": b"2"})
    at_first_rename = []
    before(partner.proxy, b"RNFR", lambda: at_first_rename.extend(listing(partner.folder)))
    hub.run()
    assert len(at_first_rename) == 1 and partner.arrived() == [("A", b"2"), ("a", b"1")]


@each([ApacheFtp], TO)
def test_a_553_that_does_not_blame_the_name_is_tried_again(partner, hub):
    partner.send({"a": b"1"})
    before(partner.proxy, b"350 ", (partner.folder / "a").touch)
    assert "553 Cannot rename" in the_alert(hub) and hub.counts("files", "deliveries") == {"waiting": 1}


@each([AzureSftp], TO)
@pytest.mark.parametrize("hub", ["postgres"], indirect=True)
def test_a_shared_hidden_file_is_written_again_where_it_must_be_emptied(partner, hub):
    data = bytes(range(256)) * 1000
    partner.send({"a": data})
    partner.proxy.cut_after(100_000)
    hub.run(1)
    assert len(listing(partner.folder)) == 1
    partner.mend()
    hub.run()
    assert partner.arrived() == [("a", data)]


@each([OldSftp], TO)
def test_old_algorithms_are_refused_by_default(partner, hub):
    partner.configure(old_algorithms=None)
    assert "`old_algorithms: true`" in refused_check(hub)

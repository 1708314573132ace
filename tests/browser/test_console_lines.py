"""Late files, servers that are down, and trying a file out."""
import re
from contextlib import closing

from client import Client
from connectors.mail_servers import Smtpd
from file_servers import PASSWORD, USER, ProFtpd
from manifests import house
from servers import wait_for


def test_today_says_that_a_file_never_came_and_a_mail_marks_each_end(hub, page):
    with closing(Smtpd()) as smtpd:
        hub.configure("orders: {kind: relay, from: {url: in, settle: 0s, poll: 20ms}, to: out, expect: {by: '07:00'}}",
                      top=f"alerts: {{min_free: 1, to: {{url: 'smtp://127.0.0.1:{smtpd.port}', starttls: false, "
                          "mail_from: hub@example.com, mail_to: [ops@example.com]}}")
        hub.user("olga", "operator")
        node = hub.serve()
        hub.sql("UPDATE flows SET began = began - 172800000000")
        wait_for(lambda: smtpd.received)
        page.sign_in(node, "olga")
        page.see("1 open alert", "The file that was due by 07:00 (UTC)")
        hub.drop("in/orders.csv", "1")
        wait_for(lambda: smtpd.received[1:])
        page.see("Nothing is wrong.")
        node.stop()
        assert [each.mail["Subject"].split(":")[0] for each in smtpd.received] == ["Alert", "Resolved"]


def test_a_server_that_is_down_is_paused_tested_and_resumed(hub, page, tmp_path):
    with closing(ProFtpd(tmp_path)) as server:
        server.close()
        url = f"ftp://127.0.0.1:{server.ports['ftp']}/"
        hub.drop("secret", PASSWORD)
        hub.drop("in/a", "1")
        hub.configure(f"""orders: {{kind: relay, from: {{url: in, settle: 0s}},
                                    to: {{url: '{url}', user: {USER}, password_file: secret, max_backoff: 200ms}}}}""")
        hub.user("olga", "operator")
        page.sign_in(hub.serve(), "olga")
        page.click("Open", near=url)
        page.see(re.compile(r"Failing since .*\d\d:\d\d.*connect", re.I), "Next retry")
        page.click("Pause", near=url)
        page.see(f"{url} is paused.")
        page.click("Test", near=url)
        page.see("The test failed: ")

        server.start(server.process.args, server.ports["ftp"])
        page.click("Test", near=url)
        page.see("The test passed")
        assert list(server.home.iterdir()) == []
        page.click("Resume", near=url)
        assert wait_for(lambda: hub.files(server.home)) == {"a": b"1"}
        page.see_no("Failing")


def test_a_file_is_tried_with_nothing_stored_or_sent(hub, page):
    hub.configure("manifests: {kind: air, to: out}")
    hub.user("olga", "operator")
    page.sign_in(hub.serve(), "olga", "/flows/manifests")
    page.click("Try or send a file")
    page.upload(hub.drop("trial.txt", house("H1") + house("H2", origin="XYZ", master="020-12345686")))
    page.see("It holds 2 messages. 1 would be refused, and 1 delivery would go out.", "XYZ", "HBS/H1/FRAJFK/")
    for table in ("arrivals", "messages", "deliveries", "bodies", "air_houses"):
        assert hub.sql(f"SELECT COUNT(*) FROM {table}") == [["0"]]
    assert hub.files("out") == {}


def test_a_file_that_retention_took_says_so_and_offers_nothing(hub, page):
    hub.configure("files: {kind: relay, from: {url: in, settle: 0s}, to: out}", top="retention: 1d")
    hub.user("olga", "operator")
    hub.drop("in/old.txt", "1")
    hub.run()
    for table, column in [("arrivals", "received"), ("messages", "changed"), ("deliveries", "changed")]:
        hub.sql(f"UPDATE {table} SET {column} = {column} - 172800000000")
    hub.run()
    node = hub.serve()
    page.sign_in(node, "olga", "/flows/files/arrivals")
    page.see("Removed", within="table")
    page.click("old.txt")
    page.see("The file has been removed because of its age.")
    assert page.texts("main a[download], main button") == []
    assert b"have been removed" in Client(node, hub.token()).get(f"{page.address[1:]}/report")


def test_what_waits_for_a_removed_destination_is_given_up_or_moved(hub, page, sink):
    hub.configure("files: {kind: relay, from: {url: in, settle: 0s}, to: old}")
    hub.user("olga", "operator")
    hub("pause", "files")
    hub.drop("in/test-order", "1")
    hub.drop("in/order", "2")
    hub.run(1)
    hub.configure(f"files: {{kind: relay, to: ['{sink.url}?to=ann', '{sink.url}?to=bob']}}")
    paths = {}
    sink.handle = lambda request, body: paths.setdefault(request.path, body) and (200, b"", {})
    hub("resume", "files")
    page.sign_in(hub.serve(), "olga", "/flows/files/deliveries?state=waiting")
    page.see("no longer in the configuration")
    page.click("Give up", near="test-order")
    page.click("Give up")
    page.see_no("test-order", within="table")
    page.go("/")
    page.see("Deliveries wait for old")
    page.click("Open", near="Deliveries wait for old")
    page.click("Move")
    page.choose("To", f"{sink.url} (number 2)")
    page.click("Move")
    page.see("1 delivery is moved.")
    assert wait_for(lambda: paths) == {"/in?to=bob": b"2"}

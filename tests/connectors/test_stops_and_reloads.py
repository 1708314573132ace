"""What a server that hangs, a reload and a stop do to each kind of endpoint.

Every `timeout` here is far longer than a test waits, so nothing passes by running into it."""
import json
import os
import re
import resource
import socket
from contextlib import ExitStack, closing, suppress

import pytest

from client import Client
from mail_servers import CLIENT_SECRET, Smtpd, Tokens
from partner_files import Ftp, Sftp
from partner_get import Document, GuardedDocument
from partner_imap import Imap
from partner_post import GuardedPost
from partner_smtp import Smtp
from partner_stomp import Queue
from partners import each
from servers import wait_for

N_HUNG = 100
PATIENT = {"timeout": "1h"}
servers = each([Ftp, Sftp, Imap, Document, Smtp, Queue])
subscriber = each([Queue], roles=["from"])


def add_flow(hub, name, **flow):
    with (hub.folder / "crossdock.yaml").open("a") as file:
        print(f"  {name}: " + json.dumps({"kind": "relay", **flow}, default=str), file=file)


def pass_one(partner):
    """Leaves the configuration as it is."""
    before = len(partner.arrived())
    if isinstance(partner, Document):
        partner.status, partner.body = 200, b"x" * (before + 1)
    else:
        partner.send({str(before): b"x"})
    wait_for(lambda: len(partner.arrived()) > before and not (partner.role == "from" and partner.unacknowledged()))


def wait_for_hang_up(connection):
    with suppress(ConnectionResetError):
        while connection.recv(4096):
            pass


@servers
def test_servers_that_never_answer_hold_up_no_other_and_no_reload(partner, hub):
    with ExitStack() as stack:
        silent = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(N_HUNG)]
        hung = [{**partner.endpoint(), **PATIENT} for _ in silent]
        for endpoint, listener in zip(hung, silent):
            endpoint["url"] = re.sub(r":\d+", f":{listener.getsockname()[1]}", endpoint["url"], count=1)
            listener.settimeout(60)
        partner.configure()
        add_flow(hub, "hung", **{"from": {"url": "stuck", "settle": "0s"}, "to": "nowhere", partner.role: hung})
        hub.drop("stuck/a", "1")
        node = hub.serve()
        connections = [stack.enter_context(listener.accept()[0]) for listener in silent]

        partner.proxy.drop()
        pass_one(partner)

        partner.configure()
        assert "reloaded" in node.reload()
        for connection in connections:
            connection.settimeout(60)
            wait_for_hang_up(connection)
        pass_one(partner)


@servers
def test_a_stop_does_not_wait_out_a_server_that_has_fallen_silent(partner, hub):
    partner.configure(**PATIENT)
    node = hub.serve()
    pass_one(partner)
    wait_for(lambda: hub.counts("files", "deliveries") == {"delivered": 1})
    partner.proxy.hang()
    node.stop()
    assert hub.alerts() == []


@each([Ftp, Sftp, Smtp], roles=["to"])
def test_a_delivery_that_a_stop_gave_up_raises_no_alert_and_goes_once_afterwards(partner, hub):
    partner.configure(**PATIENT)
    partner.proxy.hang()
    partner.send({"a": b"1"})
    node = hub.serve()
    wait_for(lambda: partner.proxy.connections)
    node.stop()
    assert hub.sql("SELECT text FROM alerts") == []
    partner.proxy.mend()
    hub.run()
    assert partner.arrived() == [("a", b"1")]


@each([Ftp, Sftp, Imap, Smtp, Queue, GuardedDocument, GuardedPost])
def test_an_unchanged_endpoint_keeps_its_connection_and_its_token_across_reloads(partner, hub):
    partner.configure()
    node = hub.serve()
    pass_one(partner)
    for name in ["second", "third"]:
        add_flow(hub, name, to=name)
        assert "reloaded" in node.reload()
        pass_one(partner)
    assert partner.proxy.connections == 1
    assert not hasattr(partner, "guard") or partner.guard.granted == 1


def test_an_unchanged_folder_still_sees_a_taken_file_grow_after_a_reload(hub):
    hub.configure("files: {kind: relay, from: {url: in, settle: 0s, poll: 20ms}, to: out, name: '{id}'}")
    node = hub.serve()
    hub.drop("in/a", "SO-77")
    wait_for(lambda: hub.files("in/done") and hub.files("out"))
    add_flow(hub, "second", **{"from": {"url": "second", "settle": "0s"}, "to": "out"})
    node.reload()
    wait_for((hub.folder / "second").exists)
    with (hub.folder / "in/done/a").open("ab") as upload:
        upload.write(b"31")
    wait_for(lambda: list(hub.files("out").values()) == [b"SO-77", b"SO-7731"])


@subscriber
def test_an_idle_subscriber_lets_go_when_it_is_changed_paused_or_removed(partner, hub):
    partner.configure(**PATIENT)
    node = hub.serve()
    pass_one(partner)

    partner.configure(timeout="2h")
    node.reload()
    wait_for(lambda: partner.proxy.connections == 2 and len(partner.proxy.sockets) == 2)
    pass_one(partner)

    client = Client(node, hub.token())
    source = hub.json("status")["flows"]["files"]["endpoints"][0]["id"]
    client("POST", f"flows/files/endpoints/{source}/pause")
    wait_for(lambda: not partner.proxy.sockets)
    client("POST", f"flows/files/endpoints/{source}/resume")
    pass_one(partner)

    hub.configure("other: {kind: relay, to: out}")
    node.reload()
    wait_for(lambda: not partner.proxy.sockets)


@subscriber
@pytest.mark.parametrize("hub", ["postgres"], indirect=True)
def test_an_idle_subscriber_lets_go_when_its_claim_is_lost(partner, hub):
    partner.configure(**PATIENT)
    hub.serve()
    pass_one(partner)
    hub.sql("SELECT pg_terminate_backend(pid) FROM pg_locks WHERE locktype = 'advisory' AND database = "
            "(SELECT oid FROM pg_database WHERE datname = current_database())")
    wait_for(lambda: partner.proxy.connections > 1)
    pass_one(partner)


@subscriber
def test_idle_subscribers_have_no_thread_and_are_not_bound_by_the_soft_limit_on_descriptors(partner, hub):
    def lower_limit():
        resource.setrlimit(resource.RLIMIT_NOFILE, (64, resource.getrlimit(resource.RLIMIT_NOFILE)[1]))

    n_queues = 100
    queues = [{**partner.endpoint(), "url": f"{partner.url}-{n}"} for n in range(n_queues)]
    (hub.folder / "crossdock.yaml").write_text("flows:\n")
    add_flow(hub, "files", **{"from": queues, "to": "out"})
    node = hub.serve(preexec_fn=lower_limit)
    wait_for(lambda: len(partner.proxy.sockets) == 2 * n_queues)
    wait_for(lambda: len(os.listdir(f"/proc/{node.process.pid}/task")) < n_queues / 2)


@each([Smtp])
def test_a_mail_token_outlasts_its_connection_until_it_is_refused(partner, hub):
    with closing(Tokens(partner.certificate)) as tokens, closing(Smtpd(partner.certificate, True, tokens)) as smtpd:
        def tokens_after_a_new_connection():
            before = len(smtpd.received)
            partner.proxy.drop()
            partner.send({str(before): b"x"})
            wait_for(lambda: hub.counts("files", "deliveries") == {"delivered": before + 1})
            return len(tokens.requests)

        hub.drop("secret", CLIENT_SECRET)
        partner.proxy.target = smtpd.port
        partner.configure(url=f"smtps://127.0.0.1:{partner.port}", password_file=None,
                          oauth={"token_url": f"{tokens.url}/token", "client_id": "hub", "secret_file": "secret"})
        hub.serve()
        assert [tokens_after_a_new_connection(), tokens_after_a_new_connection()] == [1, 1]
        tokens.owners.clear()
        assert tokens_after_a_new_connection() == 2 and hub.sql("SELECT text FROM alerts") == []

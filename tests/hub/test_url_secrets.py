"""A URL's query, and the path of a webhook or of a `url_file`, show nowhere."""
import json
from contextlib import closing

import pytest

from client import Client
from servers import WebServer, wait_for

on_sqlite = pytest.mark.parametrize("new_hub", ["sqlite"], indirect=True)


class Echo(WebServer):
    """Quotes the request when it fails, as many servers do."""

    status = 404

    def __init__(self):
        super().__init__(self.answer)
        self.taken = []

    def answer(self, request, body):
        if request.path.startswith("/rates?key="):
            return 200, b"page 1", {"Link": "</rates?signed=SECRET5>; rel=next"}
        if self.status == 200:
            self.taken.append((request.path, body))
        words = f"Cannot do {request.path}, {request.path.rpartition('=')[2]}, as {request.headers['Authorization']}"
        return self.status, words.encode(), {}


@pytest.fixture
def echo():
    with closing(Echo()) as server:
        yield server


def relay(hub, to, top="", source=None):
    flow = {"kind": "relay", "from": source or {"url": "in", "settle": "0s", "poll": "20ms"}, "to": to}
    hub.configure("files: " + json.dumps(flow), top=top)


def written_down(hub):
    return str([hub.sql(f"SELECT * FROM {table}") for table in ("endpoints", "alerts", "audit")] +
               hub.sql("SELECT name, source FROM arrivals") + hub.sql("SELECT note, subject FROM deliveries"))


@on_sqlite
def test_no_secret_shows_while_endpoints_fail(hub, echo, sink):
    hub.drop("link", f"{echo.origin}/SECRET1/a.csv\n")
    hub.drop("token", "SECRET6")
    hub.drop("in/a", "1")
    relay(hub, [f"{echo.origin}/orders?sig=SECRET2", {"url_file": "link", "token_file": "token"}],
          f"alerts: {{failing_for: 0s, pace: 0s, to: ['{echo.origin}/hooks/SECRET3', '{sink.url}']}}",
          [{"url": "in", "settle": "0s"}, f"{echo.origin}/rates?key=SECRET4"])
    node = hub.serve()
    api = Client(node, hub.token())
    wait_for(lambda: sum(json.loads(post.body)["raised_count"] for post in sink.posts) == 4)
    said = [node.log.read_text(), hub("status", status=None).out, hub("check", "--connect", status=2).out,
            hub("deliveries", "list").out, api.get("overview"), api.get("alerts"), written_down(hub),
            [post.body for post in sink.posts]]
    assert "SECRET" not in str(said)
    assert {alert.partition("Cannot ")[2].partition(": ")[0] for alert in hub.alerts()} == {
        f"deliver to {echo.origin}/orders", f"deliver to {echo.origin}", f"take from {echo.origin}/rates",
        f"send alerts to {echo.origin}"}


def test_two_that_differ_in_their_query_keep_their_own_backlogs(hub, echo):
    one, two, three = (f"{echo.origin}/in?to=SECRET{n}" for n in "123")
    for name, to in [("a", [one]), ("b", [two, one])]:
        relay(hub, to)
        hub.drop(f"in/{name}", name)
        hub.run(1)
    assert len({one["id"] for one in hub.json("status")["flows"]["files"]["endpoints"]}) == 3
    assert "SECRET" not in hub("deliveries", "discard", "--flow", "files", "--from", three, status=2).err
    assert "Discarded 1 " in hub("deliveries", "discard", "--flow", "files", "--from", two).out
    echo.status = 200
    hub.run()
    assert sorted(echo.taken) == [("/in?to=SECRET1", b"a"), ("/in?to=SECRET1", b"b")]


def test_a_url_keeps_its_backlog_as_it_moves_into_a_file_and_changes_there(hub, echo):
    relay(hub, f"{echo.origin}/SECRET1")
    hub.drop("in/a", "1")
    hub.run(1)
    assert "SECRET1" in written_down(hub)
    relay(hub, {"url_file": "link", "max_backoff": "20ms"})
    hub.drop("link", f"{echo.origin}/SECRET1")
    hub.run(1)
    assert "SECRET" not in written_down(hub)

    hub.drop("link", f"{echo.origin}/SECRET2")
    hub.serve()
    hub.drop("link", "http://127.0.0.1:1/SECRET3")
    wait_for(lambda: "names another server" in str(hub.sql("SELECT error FROM endpoints")))
    echo.status = 200
    hub.drop("link", f"{echo.origin}/SECRET4")
    assert wait_for(lambda: echo.taken) == [("/SECRET4", b"1")]


@on_sqlite
def test_a_wrong_url_file_is_explained_and_not_quoted(hub):
    for text, more, cause in [("SECRET", {}, "must hold a URL"), ("https://a b/SECRET", {}, "not a valid URL"),
                              ("https://a/SECRET", {"url": "out"}, "not both"), ("", {"url_file": "lost"}, "lost"),
                              ("", {"url_file": "https://a/SECRET"}, "must name a file")]:
        hub.drop("link", text)
        relay(hub, {"url_file": "link", **more})
        said = hub("check", status=2).err
        assert cause in said and "SECRET" not in said

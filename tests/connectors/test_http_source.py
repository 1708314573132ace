"""A document that is polled by GET."""
import re
from contextlib import closing

import pytest

from partner_get import Document
from partners import NEXT_STEP, both_stores, each
from servers import WebServer, wait_for

polled = each([Document])


def arrivals(hub):
    return hub.sql("SELECT name, size FROM arrivals ORDER BY id")


@both_stores
@polled
def test_a_body_arrives_when_it_differs_from_the_last(partner, hub):
    partner.path = "M%C3%BCller%20rates.csv?day=1"
    partner.configure()
    for partner.status, partner.body in [(204, b""), (200, b"A"), (200, b"A"), (200, b"BB"), (200, b"A"),
                                         (503, b"later"), (200, b"A")]:
        hub.run(int(partner.status == 503))
        for path in hub.folder.glob("out/*"):
            assert path.read_bytes() == partner.body
            path.unlink()
    assert arrivals(hub) == [["Müller rates.csv", size] for size in "121"]


@polled
def test_serve_polls_on_one_connection_with_its_token_and_headers(partner, hub):
    partner.offer("", b"A")
    hub.drop("token", "t0ken")
    partner.configure(user=None, password_file=None, token_file="token", headers={"Accept": "text/csv"})
    hub.serve()
    wait_for(lambda: len(partner.requests) > 3)
    assert partner.proxy.connections == 1
    partner.proxy.drop()
    partner.body = b"BB"
    wait_for(lambda: list(hub.files("out").values()) == [b"A", b"BB"])
    headers = partner.requests[-1]
    assert (headers["Authorization"], headers["Accept"], headers["Content-Type"]) == ("Bearer t0ken", "text/csv", None)


@polled
@pytest.mark.parametrize("status, size, cause", [(302, 1, "redirects"), (404, 1, "HTTP 404"), (200, 101, "max_file")])
def test_an_answer_that_is_no_document_is_explained(partner, hub, status, size, cause):
    partner.offer("a", b"x" * size)
    partner.status = status
    settings = hub.folder / "crossdock.yaml"
    settings.write_text(settings.read_text().replace('"kind"', '"max_file": 100, "kind"'))
    hub.run(1)
    [alert] = hub.alerts()
    assert cause in alert and NEXT_STEP.search(alert) and arrivals(hub) == []


class Pages(WebServer):
    """Three pages. `name_next` gives the headers that lead to the page with that number."""

    def __init__(self, hub, name_next):
        super().__init__(self.answer)
        self.hub, self.name_next, self.pages, self.asked, self.throttled = hub, name_next, [b"a", b"b", b"c"], [], None
        self.configure()

    def configure(self, options=""):
        self.hub.configure(f"files: {{kind: relay, from: {{url: '{self.origin}/e.json?limit=1', {options}}}, to: out}}")

    def answer(self, request, body):
        self.asked.append(request.path)
        number = int(re.search(r"limit=(1)$|cursor=p(\d)", request.path)[2] or 1)
        if number == self.throttled:
            self.throttled = None
            return 429, b"", {"Retry-After": 1}
        return 200, self.pages[number - 1], self.name_next(number + 1) if number < len(self.pages) else {}

    def taken(self, status=0):
        self.hub.run(status)
        files = self.hub.files("out")
        for name in files:
            (self.hub.folder / "out" / name).unlink()
        return files


def by_cursor(number):
    return {"Next-Page-Cursor": f"p{number}"}


@pytest.mark.parametrize("name_next, last_asked", [
    (lambda n: {"Link": f'</x,y>; title="a, rel=next"; rel=prev, <?cursor=p{n}>; REL="last next"'}, "?cursor=p3"),
    (lambda n: {"Next-Page": f"/e.json?cursor=p{n}", "Next-Page-Cursor": "unused"}, "?cursor=p3"),
    (lambda n: {"Next-Page": f"p{n}/="}, "?limit=1&cursor=p3%2F%3D"),
    (lambda n: {"Next-Page-Cursor": f"p{n}+/"}, "?limit=1&cursor=p3%2B%2F"),
])
def test_each_page_that_has_changed_is_an_arrival(hub, name_next, last_asked):
    with closing(Pages(hub, name_next)) as server:
        assert server.taken() == {"e.json": b"a", "e-page2.json": b"b", "e-page3.json": b"c"}
        assert server.asked[2:] == [f"/e.json{last_asked}"]
        server.pages[1] = b"B"
        assert server.taken() == {"e-page2.json": b"B"}


def test_pages_out_of_reach_raise_an_alert_and_the_rest_go_on(hub, sink):
    with closing(Pages(hub, by_cursor)) as server:
        server.configure("max_pages: 2")
        assert "`max_pages`" in hub("check", "--connect", status=2).out
        assert len(server.taken(1)) == 2 and "`max_pages` allows 2" in hub.alerts()[0]
        server.configure("max_pages: 3")
        assert server.taken() == {"e-page3.json": b"c"}

        server.name_next = lambda n: {"Link": f"<{sink.url}?key=hidden>; rel=next"}
        assert server.taken(1) == {} and sink.connections == []
        [alert] = hub.alerts()
        assert f"another origin, {sink.origin}," in alert and "hidden" not in alert
        server.name_next = by_cursor
        assert server.taken() == {} and hub.alerts() == []


def test_a_throttled_source_goes_on_from_the_same_page(hub):
    with closing(Pages(hub, by_cursor)) as server:
        server.throttled = 3
        hub.serve()
        wait_for(lambda: len(hub.files("out")) == 3)
        assert [path.partition("cursor=")[2] for path in server.asked] == ["", "p2", "p3", "p3"]

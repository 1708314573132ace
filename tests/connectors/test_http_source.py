"""A document that is polled by GET."""
import pytest

from partner_get import Document
from partners import NEXT_STEP, both_stores, each
from servers import wait_for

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

"""What the console asks of the API: the overview, search, lists, the hospital, previews and endpoints."""
import os

import pytest

from client import Client
from manifests import gds, house, man
from servers import Sink, free_port, wait_for


@pytest.fixture
def air(hub):
    hub.configure("manifests: {kind: air, from: {url: in, settle: 0s}, to: out, quiet: 0s, short_masters: send}")
    return Client(hub.serve(), hub.token("ana"))


def send(client, text, flow="manifests", name="file.txt"):
    arrival = client("POST", f"flows/{flow}/arrivals", text, 202, name=name)["id"]
    wait_for(lambda: not client.get(f"arrivals/{arrival}")["counts"]["waiting"])
    return arrival


def flow_of(client):
    return client.get("overview")["flows"][0]


def test_a_group_is_cleared_by_adding_its_code(hub, air):
    send(air, "".join(house(f"H{n}", origin="xyz") for n in range(120)) + house("Q", origin="QQQ")
         + house("W", weight="heavy") + house("V", weight="light"))
    groups = air.get("overview")["groups"]
    assert [(group["count"], group["title"], group["table"]) for group in groups] == [
        (120, "unknown airport XYZ", "airports"), (2, "not a number: Weight", None),
        (1, "unknown airport QQQ", "airports")]
    group = {key: groups[0][key] for key in ("flow", "code", "detail")}
    assert [case["key"] for case in air.items("cases", **group)] == [f"020-12345675_H{n}" for n in range(120)]

    air("PUT", "flows/manifests/codes/airports/xyz")
    air("PUT", "flows/manifests/codes/harbours/XYZ", status=404)
    assert air("POST", "cases/retry", group) == {"count": 120, "left": 0}
    wait_for(lambda: sum(hour["delivered"] for hour in flow_of(air)["traffic"]) == 120)
    assert all(b"XYZJFK" in fhl for fhl in hub.files("out").values())
    assert [sum(hour[what] for hour in flow_of(air)["traffic"]) for what in ("handled", "refused")] == [120, 123]
    assert "complete" in hub("find", "H7").out
    assert [(line["who"], line["action"]) for line in air.items("audit")] == [
        ("ana", "retried 120 cases (unknown-airport)"), ("ana", "added XYZ to airports")]

    assert [code["code"] for code in air.get("flows/manifests/codes")["items"]] == ["XYZ"]
    air("DELETE", "flows/manifests/codes/airports/XYZ")
    assert air.get(f"arrivals/{send(air, house('LATE', origin='XYZ'))}")["counts"]["hospital"] == 1


def test_an_added_code_reaches_the_apis_checks_at_once_on_every_node(hub, air):
    send(air, house("H1"))
    other = Client(hub.serve(), hub.token("bo")) if hub.postgres else air

    def route(client, status):
        return client("PUT", "flows/manifests/masters/020-12345675/route", {"origin": "XYZ", "destination": "JFK"},
                      status)
    assert [problem["code"] for problem in route(other, 422)["problems"]] == ["unknown-airport"]
    air("PUT", "flows/manifests/codes/airports/XYZ")
    other.settle(route(other, 200)["id"])
    air("DELETE", "flows/manifests/codes/airports/XYZ")
    route(other, 422)
    route(air, 422)


def test_an_edit_keeps_the_original_and_who_made_it(air):
    send(air, house("H1", weight="heavy"))
    group, = air.items("cases/groups")
    case, = air.items("cases", flow="manifests", code=group["code"], detail=group["detail"])
    air("PUT", f"cases/{case['id']}/body", "", 400)
    air("PUT", f"cases/{case['id']}/body", house("H1", weight=12))
    wait_for(lambda: air.get(f"cases/{case['id']}")["state"] == "done")
    assert [(act["who"], act["action"]) for act in air.get(f"cases/{case['id']}")["history"]] == [("ana", "edited")]
    assert air.get(f"messages/{case['id']}/body", original="true").decode() == house("H1", weight="heavy")
    assert air.get(f"messages/{case['id']}/body").decode() == house("H1", weight=12)
    assert "not in the hospital" in air("PUT", f"cases/{case['id']}/body", house("H1"), 400)["error"]


def keys_in(finding):
    return [message["key"][13:] for arrival in finding["arrivals"] for message in arrival["messages"]]


def test_search_takes_any_part_of_a_reference(hub, air):
    send(air, man("FRA4711") + gds("FRA4711") + house("4711") + house("47110") + house("BAD47115", origin="XYZ"))
    assert keys_in(air.get("search", q="47-11")) == ["4711"]
    assert keys_in(air.get("search", q="4711", partial="true")) == ["FRA4711", "4711", "47110", "BAD47115"]
    found = air.get("search", q="ra47")
    assert found["partial"] and "lacks" in found["subjects"][0]["summary"]
    for nothing in ("%", "_", "", "' OR 1=1 --", "nowhere"):
        assert air.get("search", q=nothing)["arrivals"] == []

    seen, page = [], {"next": ""}
    while page["next"] is not None:
        page = air.get("search", q="711", limit=1, after=page["next"])
        seen += keys_in(page)
    assert seen == ["BAD47115", "47110", "4711", "FRA4711"]


def test_search_looks_further_back_page_by_page(hub, air):
    send(air, house("OLD4711"))
    hub.sql("INSERT INTO refs WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 130000) "
            "SELECT 'FILLER' || i, 1000000 + i FROM n")
    assert keys_in(air.get("search", q="OLD4")) == ["OLD4711"]
    first = air.get("search", q="LD47")
    second = air.get("search", q="LD47", after=first["next"])
    assert (keys_in(first), keys_in(second), second["next"]) == ([], ["OLD4711"], None)
    assert "OLD4711" in hub("find", "LD47").out


def test_lists_page_by_key(air):
    arrivals = [send(air, house(f"A{n}") + house(f"B{n}"), name=f"{n}.txt") for n in range(3)]
    assert [one["id"] for one in air.items("arrivals", limit=2)] == arrivals[::-1]

    def houses(**more):
        return [one["key"][-2:] for one in air.items("messages", flow="manifests", state="done", **more)]
    assert houses(limit=4) == houses(limit=1) == ["B2", "A2", "B1", "A1", "B0", "A0"]
    assert houses(limit=1, arrival=arrivals[1]) == ["A1", "B1"]
    assert air.items("deliveries", flow="manifests", state="hospital") == []
    for wrong in ({"state": "lost"}, {"limit": 0}, {"limit": 501}, {"arrival": "x"}):
        assert air("GET", "messages", status=400, **{"flow": "manifests", "state": "done", **wrong})["error"]


def test_a_preview_stores_and_sends_nothing(hub, air):
    air("PUT", "flows/manifests/codes/airports/XYZ")
    preview = air("POST", "flows/manifests/preview", house("H1", origin="XYZ") + house("H2", origin="QQQ"),
                  name="t.txt")
    assert [message["state"] for message in preview["messages"]] == ["done", "hospital"]
    assert preview["output_count"] == 1 and preview["outputs"][0]["body"].startswith("FHL/")
    assert "QQQ" in preview["report"]
    assert air("POST", "flows/manifests/preview", b"\x00\xff")["counts"]["hospital"] == 1
    assert air.items("arrivals") == [] and hub.files("out") == {} and hub.counts("manifests") == {}


def test_bodies_download_whole_and_can_go_again(hub):
    hub.configure("files: {kind: relay, to: {url: out, exists: replace}}")
    client, body = Client(hub.serve(), hub.token("ana")), os.urandom(2_500_000)
    arrival = send(client, body, "files", 'a "b"\r\n<i>é.html')
    response = client.request("GET", f"arrivals/{arrival}/body")
    assert response.body == body and response.getheader("Content-Type") == "application/octet-stream"
    assert response.getheader("Content-Disposition") == \
        "attachment; filename*=UTF-8''a%20%22b%22%0D%0A%3Ci%3E%C3%A9.html"

    def delivered(n):
        wait_for(lambda: hub.counts("files", "deliveries") == {"delivered": n})
        assert list(hub.files("out").values()) == [body]
        next((hub.folder / "out").iterdir()).unlink()
        return client.items("deliveries", flow="files", state="delivered", limit=1)
    first, = delivered(1)
    client("POST", f"deliveries/{first['id']}/resend", status=202)
    delivered(2)
    assert len(client.get(f"messages/{arrival}")["arrivals"][0]["messages"][0]["deliveries"]) == 2
    replay = client("POST", f"arrivals/{arrival}/replay", status=202)["id"]
    assert len(delivered(3)) == 3 and client.get(f"arrivals/{replay}")["source"].startswith("a replay")


def test_nothing_is_resent_to_a_destination_that_was_dropped(hub):
    hub.configure("files: {kind: relay, from: {url: in, settle: 0s}, to: out}")
    hub.drop("in/a", "1")
    hub.run()
    hub.configure("files: {kind: relay, to: [x, y]}")
    client = Client(hub.serve(), hub.token())
    sent, = client.items("deliveries", flow="files", state="delivered")
    assert "out is no longer" in client("POST", f"deliveries/{sent['id']}/resend", status=400)["error"]
    assert hub.counts("files", "deliveries") == {"delivered": 1}


def test_an_endpoint_that_is_down_is_paused_tested_and_resumed(hub):
    port = free_port()
    hub.configure(f"files: {{kind: relay, from: {{url: in, settle: 0s, poll: 1h}}, to: 'http://127.0.0.1:{port}/'}}")
    client = Client(hub.serve(), hub.token("ana"))
    arrival = send(client, "one", "files")
    source, down = wait_for(
        lambda: (both := flow_of(client)["endpoints"])[1]["error"] and both[0]["last_poll"] and both)
    assert down["failing_since"] and client.items("alerts", open="true")[0]["kind"] == "endpoint"

    path = f"flows/files/endpoints/{down['id']}"
    assert not client("POST", f"{path}/test")["works"]
    client("POST", f"{path}/pause")
    waiting, = client.get(f"messages/{arrival}")["arrivals"][0]["messages"][0]["deliveries"]
    assert waiting["note"] == "the endpoint is paused"
    client("POST", f"deliveries/{waiting['id']}/resend", status=400)
    sink = Sink(port=port)
    try:
        assert client("POST", f"{path}/test") == {"works": True, "cause": None}
        hub.run(1)
        assert hub.counts("files", "deliveries") == {"waiting": 1}
        client("POST", f"{path}/resume")
        wait_for(lambda: not flow_of(client)["endpoints"][1]["failing_since"])

        client("POST", f"flows/files/endpoints/{source['id']}/pause")
        hub.drop("in/two", "two")
        hub.run()
        assert list(hub.files("in")) == ["two"]
        client("POST", f"flows/files/endpoints/{source['id']}/resume")
        wait_for(lambda: hub.counts("files", "deliveries") == {"delivered": 2})
    finally:
        sink.close()
    assert client.items("alerts")[0]["ended"] and client.items("alerts", open="true") == []

"""The air flow's API: masters, houses, and what a person can do to them."""
from client import Client, signed_in
from manifests import MASTER, gds, house, man, parties, reply
from servers import wait_for

MASTERS = "flows/manifests/masters"
HOUSES = f"{MASTERS}/{MASTER}/houses"
OTHERS = ["020-12345686", "074-12345675", "074-12345686"]


def serve(hub, quiet="0s", short_masters="wait"):
    hub.configure(f"manifests: {{kind: air, to: out, report_to: reports, quiet: {quiet}, "
                  f"short_masters: {short_masters}}}")
    hub.user("ana", "operator")
    return signed_in(hub.serve(), "ana")


def settled(client, master=MASTER):
    return wait_for(lambda: (found := client.get(f"{MASTERS}/{master}"))["state"] != "waiting"
                    and not found["pending"] and found)


def states(client, **arguments):
    return {found["house"]: found["state"] for found in client.items(HOUSES, limit=2, **arguments)}


def test_masters_say_whether_they_can_fly(hub):
    client = serve(hub, short_masters="send")
    client.send("manifests", house("A", master=OTHERS[0]))
    client.send("manifests", house("B", origin="XYZ", master=OTHERS[1]))
    client.send("manifests", house("H1") + house("H2", pieces=2) + man("H3") + house("H4", weight="heavy"))
    client.send("manifests", house("C", master=OTHERS[2]))
    master = settled(client)
    assert master["summary"] == "1 house is in the hospital, 1 house is incomplete."
    assert [master[name] for name in ("state", "origin", "destination", "flight", "pieces", "weight", "unit")] == [
        "blocked", "FRA", "JFK", "LH400", 3, "20", "K"]
    assert [case["key"] for case in master["cases"]] == [f"{MASTER}_H4"]
    assert settled(client, OTHERS[2])["summary"] == "1 house was sent, with no reply yet."

    def numbers(**arguments):
        return [found["master"] for found in client.items(MASTERS, limit=1, **arguments)]
    assert numbers() == [OTHERS[2], MASTER, OTHERS[1], OTHERS[0]]
    assert numbers(blocked="true") == [MASTER, OTHERS[1]]
    assert numbers(number="074 1234") == OTHERS[1:] and numbers(number="02012345675") == [MASTER]
    assert numbers(number="%") == []

    wait_for(lambda: settled(client)["houses"]["sent"] == 2)
    first, second, _ = client.items(HOUSES)
    client.send("manifests", reply("FMA", first["fhl"]["text"]) + reply("FNA", second["fhl"]["text"]))
    assert states(client) == {"H1": "accepted", "H2": "rejected", "H3": "incomplete"}
    assert list(states(client, blocked="true")) == ["H2", "H3"]
    assert {state: n for state, n in settled(client)["houses"].items() if n} == {
        "refused": 1, "incomplete": 1, "accepted": 1, "rejected": 1}
    rejected = client.get(f"{HOUSES}/H2")
    assert rejected["reply"]["text"] == "SOME WORDS"
    assert rejected["fhl"]["text"].encode() == wait_for(lambda: hub.files("out").get(rejected["fhl"]["name"]))
    assert client.get(f"{HOUSES}/H3")["lacks"][0] == "pieces and weight (GDS)"
    for path in (f"{MASTERS}/999-99999999", f"{MASTERS}/nonsense", f"{HOUSES}/H9", f"{HOUSES}/no-such"):
        client("GET", path, status=404)


def test_entered_goods_complete_a_house_until_a_file_has_others(hub):
    client = serve(hub)
    client.send("manifests", man("H1", tracking="1Z9") + parties("H1"))
    client.send("manifests", man("H1", origin="XYZ"))
    refusal = client("PUT", f"{HOUSES}/H1/goods", {"pieces": 0, "weight": "1,5"}, 422)
    assert [problem["field"] for problem in refusal["problems"]] == ["pieces", "weight"]
    client("PUT", f"{HOUSES}/H9/goods", {"pieces": 1, "weight": 1}, 404)

    def fhl_after(method, path, body):
        before = hub.files("out")
        assert client.request(method, path, body).status in (200, 202)
        return wait_for(lambda: [fhl for name, fhl in hub.files("out").items() if name not in before])[0].decode()
    assert "HBS/H1/FRAJFK/3/K42.5//" in fhl_after("PUT", f"{HOUSES}/H1/goods", {"pieces": 3, "weight": 42.45})
    assert len(hub.cases()) == 1, "the refused MAN is still to be mended"
    assert client.items("audit")[0]["action"].startswith(f"entered pieces 3 and weight 42.45 for house {MASTER}_H1")
    assert "enter.json" in hub("find", "1Z9").out

    assert "/4/K7//" in fhl_after("POST", "flows/manifests/arrivals", gds("H1", 4, 7, "Seals"))
    assert "/5/K8//PUMPS\r\nTXT/SEALS" in fhl_after("PUT", f"{HOUSES}/H1/goods", {"pieces": "5", "weight": "8"})
    wait_for(lambda: len(hub.files("reports")) >= 3)
    assert not any(b"enter.json" in report for report in hub.files("reports").values())


def test_a_cancelled_house_leaves_its_master_until_it_is_restored(hub):
    client = serve(hub, short_masters="send")
    client.send("manifests", house("H1") + house("H2") + man("H3"))
    settled(client)
    for number in ("H2", "H3"):
        client.submit("POST", f"{HOUSES}/{number}/cancel")
    assert [settled(client)[name] for name in ("state", "pieces")] == ["ready", 1]
    assert states(client) == {"H1": "sent", "H2": "cancelled", "H3": "cancelled"}
    assert "/T1K10\r\n" in client.get(f"{HOUSES}/H1")["fhl"]["text"] and "; cancelled." in hub("find", "H2").out

    client.submit("POST", f"{HOUSES}/H2/restore")
    assert settled(client)["pieces"] == 2
    assert sum(name.endswith("_H2.fhl") for name in hub.files("out")) == 2


def test_send_now_does_not_wait_for_quiet(hub):
    client = serve(hub, quiet="1h")
    client.send("manifests", house("H1"))
    assert client.get(f"{MASTERS}/{MASTER}")["state"] == "waiting" and states(client) == {"H1": "waiting"}
    Client(hub.nodes[0], hub.token("watcher", "viewer"))("POST", f"{MASTERS}/{MASTER}/send", status=403)
    client.submit("POST", f"{MASTERS}/{MASTER}/send")
    assert settled(client)["state"] == "ready" and len(hub.files("out")) == 1

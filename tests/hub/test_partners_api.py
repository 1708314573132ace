"""Partners' users and tokens, what a partner is shown, and sides in the commands and the API."""
import json

from client import Client, signed_in
from hubs import PASSWORD
from manifests import MASTER, house, man
from servers import wait_for
from tripping import CUSTOMERS, row, sheet

FLOWS = """
    manifests: {kind: air, to: out, quiet: 0s}
    files: {kind: relay, to: out2}
"""
LATIN = house("L1", origin="XYZ", goods="Öl").encode("latin-1")


def configure(hub, flows=FLOWS, **sides):
    hub.configure(flows, top="partners: " + json.dumps({name: {"flows": its} for name, its in sides.items()}))


def partners_token(hub, name, partner, *flags):
    return hub("token", "create", name, "--partner", partner, *flags).out.strip()


def test_a_partners_tokens_share_its_files_and_follow_its_flows(hub):
    configure(hub, nordluft={"manifests": {"max_file": "2KB"}}, other={"files": {}})
    for flags, refusal in [([], "--role, or for a partner --partner"),
                           (["--partner", "nordlfut"], 'did you mean "nordluft"'),
                           (["--partner", "Nordluft", "--flow", "files"], "more than case"),
                           (["--partner", "nordluft", "--role", "admin"], "has the role partner, not admin")]:
        assert refusal in hub("token", "create", "wrong", *flags, status=2).err
    assert "more than case" in hub("token", "create", "OTHER", "--role", "partner", "--flow", "files", status=2).err
    assert "default side" in hub("token", "create", "guest1", "--partner", "guest", "--flow", "files").err
    assert "more than case" in hub("token", "create", "g", "--partner", "Guest", "--flow", "files", status=2).err

    old, new = partners_token(hub, "old", "nordluft"), partners_token(hub, "other", "nordluft")
    named = hub.token("nordluft", "partner")
    assert [(one["name"], one["partner"], one["flows"]) for one in hub.json("token", "list")] == [
        ("guest1", "guest", ["files"]), *((name, "nordluft", ["manifests"]) for name in ("nordluft", "old", "other"))]
    assert "old: partner nordluft for manifests (as configured)" in hub("token", "list").out

    node = hub.serve()
    first = node.post("manifests", house("H1"), old, key="1").json
    hub("token", "revoke", "old")
    assert node.post("manifests", house("H1"), new, key="1").json == {**first, "repeated": True}
    assert [one["id"] for one in Client(node, named).items("arrivals")] == [first["id"]]
    assert node.post("manifests", house("H1") * 10, new).status == 413
    assert node.post("files", b"x", new).status == 403

    configure(hub, nordluft={"files": {}}, Guest={"files": {}})
    assert "guest1 has the default side, since its partner is guest" in hub("token", "list").err
    node.reload()
    assert [node.post(flow, b"x", new).status for flow in ("manifests", "files")] == [403, 202]
    configure(hub, nordluft={"files": {"wrong": 1}})
    assert "other: partner nordluft for files" in hub("token", "list").out
    configure(hub)
    node.reload()
    assert [node.post(flow, b"x", new).status for flow in ("manifests", "files")] == [403, 403]
    assert Client(node, new).items("arrivals") == Client(node, new).get("session")["flows"] == []
    Client(node, new)("GET", f"arrivals/{first['id']}", status=404)


def test_an_admin_says_whose_a_user_is_and_a_restore_keeps_that(hub):
    configure(hub, nordluft={"manifests": {}}, other={"files": {}})
    hub("user", "add", "jens", "--partner", "nordluft", "--password-stdin", stdin=PASSWORD.encode())
    node = hub.serve()
    admin = Client(node, hub.token("root", "admin"))
    token = admin("POST", "tokens", {"name": "erp", "partner": "nordluft"})["token"]
    assert Client(node, token).get("session")["partner"] == "nordluft"
    admin("POST", "tokens", {"name": "nobody"}, 400)
    admin("POST", "users", {"name": "eva", "partner": "other", "password": PASSWORD})
    hub("backup", "before.db")

    jens = signed_in(node, "jens")
    admin("PATCH", "users/jens", {"role": "viewer"}, 400)
    admin("PATCH", "users/jens", {"partner": "other"})
    assert jens.get("session")["flows"] == [{"name": "files", "kind": "relay"}]
    admin("PATCH", "users/eva", {"role": "viewer", "flows": ["files"]})
    assert "made jens partner other for its flows" in [line["action"] for line in admin.items("audit")]
    node.stop()
    hub("restore", "before.db")
    assert [(one["name"], one["partner"]) for one in hub.json("user", "list") + hub.json("token", "list")] == [
        ("eva", None), ("jens", "other"), ("erp", "nordluft"), ("root", None)]


def test_a_partner_is_shown_its_own_in_its_own_words(hub):
    configure(hub, nordluft={"manifests": {"from": {"url": "in/private", "settle": "0s"}}})
    hub.drop("in/private/a.txt", house("H1", origin="XYZ") + house("H2", goods="Öl").replace("Ö", "\x00"))
    hub.drop("in/private/b.txt", LATIN)
    hub.run(1)
    node = hub.serve()
    olga, partner = Client(node, hub.token("olga")), Client(node, partners_token(hub, "erp", "nordluft"))
    latin, first = (one["id"] for one in partner.items("arrivals"))
    assert "`tables: airports`" in hub.cases()[0]["cause"]
    olga("POST", "cases/discard", {"ids": [hub.cases()[1]["id"]]})
    olga.settle(olga("POST", f"arrivals/{latin}/replay", status=202)["id"])
    passed_on = olga.settle(olga("POST", "flows/manifests/arrivals", man("H3"), 202, partner="nordluft")["id"])
    olga.send("manifests", house("OURS"))
    own = partner.send("manifests", house("H4"))

    shown = partner.items("arrivals")
    assert [one["source"] for one in shown] == [
        "the API, as erp", "us, on your behalf", f"a replay of arrival {latin}", *["your connection to us"] * 2]
    reports = b"".join(partner.get(f"arrivals/{one['id']}/report") for one in shown).decode()
    assert "or tell us if it is right" in reports and "tell us its character set" in reports
    for ours in ("olga", "private", "`", "OURS"):
        assert ours not in reports + json.dumps(shown + [partner.get(f"arrivals/{first}")])
    assert olga.get(f"arrivals/{passed_on}")["partner"] == "nordluft"
    assert f"sent a file for nordluft (arrival {passed_on})" in [line["action"] for line in olga.items("audit")]
    partner("POST", "flows/manifests/arrivals", "x", 403, partner="other")
    olga("POST", "flows/manifests/arrivals", "x", 400, partner="other")

    hub.sql(f"UPDATE messages SET by_job = 1, state = 'hospital' WHERE arrival = {own}")
    assert [client.get(f"arrivals/{own}")["counts"]["hospital"] for client in (olga, partner)] == [1, 0]
    assert partner.items("arrivals")[0]["counts"]["hospital"] == 0


def test_a_sides_settings_read_its_files_in_commands_previews_and_the_editor(hub):
    configure(hub, nordluft={"manifests": {"encoding": "windows-1252"}}, other={"files": {}})
    hub.drop("l.txt", LATIN.replace(b"XYZ", b"FRA"))
    check = ["air", "check", "l.txt", "-c", "crossdock.yaml"]
    hub(*check, "--partner", "nordluft")
    hub(*check, status=1)
    assert 'did you mean "nordluft"' in hub(*check, "--partner", "nordlfut", status=2).err
    assert "with a side of other" in hub(*check, "--partner", "other", status=2).err
    assert "-c FILE" in hub("air", "check", "l.txt", "--partner", "nordluft", status=2).err

    node = hub.serve()
    olga = Client(node, hub.token("olga"))

    def codes(**as_whom):
        preview = olga("POST", "flows/manifests/preview", LATIN, **as_whom)
        return {one["code"] for one in preview["messages"][0]["problems"] if one["severity"] == "error"}
    assert codes(partner="nordluft") == {"unknown-airport"} and "bad-encoding" in codes()

    Client(node, partners_token(hub, "erp", "nordluft")).send("manifests", LATIN)
    group, = olga.items("cases/groups")
    assert (group["partner"], group["table"]) == ("nordluft", "airports")
    case, = hub.json("hospital", "list", "--partner", "nordluft")
    record = olga.get(f"cases/{case['id']}/record")
    assert "Öl" in record["text"] and record["encoding"] == "windows-1252"
    olga.send("manifests", house("OURS", origin="XYZ"))
    assert [(one["partner"], one["count"]) for one in olga.items("cases/groups")] == [(None, 2)]

    olga("PUT", "flows/manifests/codes/airports/XYZ")
    assert codes(partner="nordluft") == set()
    assert "Queued 1 case" in hub("hospital", "retry", "--partner", "nordluft").out
    wait_for(lambda: olga.get(f"cases/{case['id']}")["state"] == "done")


def test_endpoints_name_their_partner_and_a_backlog_stays_with_it(hub):
    def sides(**places):
        many = {f"p{n}": {"files": {"to": f"out/p{n}", "takes": {"name": "none"}}} for n in range(40)}
        configure(hub, "files: {kind: relay, from: {url: in, settle: 0s}}", **many,
                  **{name: {"files": {"to": to, "takes": "all"}} for name, to in places.items()})
    sides(lh="out/lh", kl="out/kl")
    hub("pause", "files", "--partner", "lh")
    hub.drop("in/a.txt", "a")
    status = hub.run(1).out
    assert "out/lh of lh: paused" in status and "41 of their 42 endpoints" in status and "out/p7" not in status
    assert "out/p7 of p7" in hub("status", "--partner", "p7").out
    assert [one["partner"] for one in hub.json("check", "--connect", "--partner", "kl")] == [None, None, "kl"]
    assert [one["partner"] for one in hub.json("deliveries", "list")] == ["lh"] and hub.files("out/kl")
    assert hub.json("deliveries", "list", "--partner", "kl") == []

    sides(lh="out/lh2", kl="out/kl")
    move = ["deliveries", "move", "--flow", "files", "--from", "out/lh", "--to"]
    assert "meant for lh, and out/kl belongs to kl" in hub(*move, "out/kl", status=2).err
    assert "no destination of kl" in hub(*move, "out/p1", "--to-partner", "kl", status=2).err
    assert "Moved 1" in hub(*move, "out/lh2").out
    assert "Moved 1" in hub(*move[:-2], "out/lh2", "--to", "out/p1", "--to-partner", "p1").out
    hub("pause", "files", "--partner", "p1")
    hub("resume", "files", "--partner", "p1")
    hub.run()
    assert hub.files("out/p1") == {"a.txt": b"a"}


def test_an_operator_gives_one_senders_cases_at_a_time(hub):
    hub.configure(FLOWS)
    node = hub.serve()
    olga = Client(node, hub.token("olga"))
    first, second, third = (Client(node, hub.token(name, "partner", "--flow", "manifests"))
                            for name in ("first", "second", "third"))
    first.send("manifests", "".join(house(f"H{n}") for n in range(1, 5)))
    second.send("manifests", house("H1") + house("H2"))
    third.send("manifests", house("H3") + house("H4"))
    assert [(one["code"], one["detail"], one["partner"], one["count"]) for one in olga.items("cases/groups")] == [
        ("not-yours", "second", "second", 2), ("not-yours", "third", "third", 2)]
    assert "from second" in hub("hospital", "list").out
    assert "several partners" in hub("hospital", "give", "--flow", "manifests", status=2).err
    assert "no case with the code not-yours" in hub("hospital", "give", "1", status=2).err
    group = {"flow": "manifests", "code": "not-yours", "detail": "second"}
    olga("POST", "cases/give", {**group, "code": "required"}, 400)

    assert olga("POST", "cases/give", group)["count"] == 2
    case = hub.json("hospital", "list", "--partner", "third")[0]["id"]
    assert "1 case again, to give third the records" in hub("hospital", "give", case).out
    wait_for(lambda: not hub.counts("manifests").get("waiting"))
    assert [one["owner"] for one in olga.items(f"flows/manifests/masters/{MASTER}/houses")] == [
        "second", "second", "third", "first"]
    assert [act["action"] for act in olga.get(f"cases/{case}")["history"]] == ["given to third"]
    assert [line["action"].split()[:2] for line in olga.items("audit", flow="manifests")] == [
        ["gave", "third"], ["gave", "second"], ["gave", "second"]]


def test_a_forbidden_change_stays_forbidden_once_its_case_is_discarded(hub):
    hub.drop("customers.csv", CUSTOMERS)
    hub.configure("wms: {kind: trips, depot: D, customers: customers.csv, to: out}")
    node = hub.serve()
    owner, other = (Client(node, hub.token(name, "partner", "--flow", "wms")) for name in ("owner", "other"))
    owner.send("wms", sheet(row("T1", 1)))

    def refusal():
        answer = other.request("DELETE", "flows/wms/trips/S/T1", headers={"Idempotency-Key": "1"})
        return answer.status == 403 and answer.json
    first = wait_for(refusal)
    assert "owner" not in json.dumps(first) and first["problems"][0]["code"] == "not-yours"
    hub("hospital", "discard", "--all")
    assert wait_for(refusal) == {**first, "state": "discarded"}

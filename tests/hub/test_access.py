"""Who may do what: every route with every role, sign-in, and callers that are limited to some flows."""
import re
import subprocess
from itertools import product

from client import OPERATIONS, Client, signed_in
from hubs import PASSWORD
from manifests import MASTER, house
from servers import wait_for
from support import BUILD, ENVIRONMENT
from terminal import run_at_terminal
from tripping import CUSTOMERS

ROLES = ["viewer", "operator", "admin", "partner", "driver"]
ODD = ["", "%FF", "a%00b", "-1", "9" * 19, "9223372036854775807.-1", "%27%25s%5C", "%C3%A9" * 700]
FLOWS = """
    ours: {kind: air, to: out, quiet: 0s}
    theirs: {kind: air, to: out2, quiet: 0s}
"""


def test_a_terminal_is_asked_twice_for_a_password_that_it_does_not_show(hub):
    hub.configure(FLOWS)
    add = ["user", "add", "ana", "--role", "admin"]
    assert "give --password-stdin" in hub(*add, stdin=PASSWORD.encode(), status=2).err
    for again, said in [("correct house", "differ"), (PASSWORD, "ana can sign in")]:
        result = run_at_terminal([hub.program, *add], [PASSWORD, again], cwd=hub.folder, env=ENVIRONMENT)
        assert said in result.out and "correct" not in result.showed
    assert hub.serve().request("POST", "/api/v1/session", f'{{"name": "ana", "password": "{PASSWORD}"}}',
                               {"Content-Type": "application/json"}).status == 200


def test_the_openapi_file_has_every_route_with_its_roles():
    lines = subprocess.run([BUILD / "tests/list-routes"], capture_output=True, text=True, check=True,
                           env=ENVIRONMENT).stdout.splitlines()
    routes = {(method, path): set(roles) for method, path, *roles in map(str.split, lines)}
    assert routes == {(method, re.sub(r"\{\w+\}", "*", path)): set(operation["x-roles"])
                      for (method, path), operation in OPERATIONS.items()}


def test_every_route_with_every_role_and_a_malformed_request(hub):
    hub.configure(FLOWS)
    tokens = {role: hub.token(role, role, *(["--flow", "ours"] if role == "partner" else [])) for role in ROLES}
    node = hub.serve()
    for role, token in [*tokens.items(), (None, None), (None, "cdk_unknown"), (None, "cds_unknown")]:
        client = Client(node, token)
        for (method, template), operation in OPERATIONS.items():
            path = re.sub(r"\{\w+\}", "7", template.replace("{flow}", "ours"))
            response = client.request(method, path, b'{"\xff' if "requestBody" in operation else None)
            if operation["x-roles"] and role not in operation["x-roles"]:
                assert response.status == (403 if role else 401), (role, method, path)
            else:
                assert response.status not in (401, 403) and response.status < 500, (role, method, path, response.body)


def test_a_session_is_a_guarded_cookie_that_ends_at_once(hub):
    hub.configure(FLOWS)
    hub.user("ana", "operator")
    node = hub.serve()
    client = Client(node)
    assert client.sign_in("ana", "wrong").json == client.sign_in("nobody").json
    cookie = client.sign_in("ana").getheader("Set-Cookie")
    assert "HttpOnly" in cookie and "SameSite=Strict" in cookie and "Secure" not in cookie
    assert client.get("session")["flows"] == [{"name": "ours", "kind": "air"}, {"name": "theirs", "kind": "air"}]
    assert not hub.sql(f"SELECT name FROM users WHERE hash LIKE '%{PASSWORD}%'")

    for origin, status in [("http://elsewhere.example", 403), ("null", 403), (f"http://127.0.0.1:{node.port}", 200)]:
        assert client.request("POST", "flows/ours/pause", headers={"Origin": origin}).status == status
    assert Client(node).request("POST", "session", {"name": "ana", "password": PASSWORD},
                                {"Origin": "http://elsewhere.example"}).status == 403

    client("DELETE", "session")
    client("GET", "session", status=401)
    client = signed_in(node, "ana")
    hub("user", "disable", "ana")
    client("GET", "session", status=401)
    assert client.sign_in("ana").status == 401
    hub("user", "enable", "ana")
    client = signed_in(node, "ana")
    hub("user", "passwd", "ana", "--password-stdin", stdin="\ufeffanother one\r\n".encode())
    client("GET", "session", status=401)
    assert client.sign_in("ana", "another one").status == 200

    other = Client(node)
    other.sign_in("ana", "another one")
    client("PUT", "session/password", {"old": "not that", "new": "a third one"}, status=400)
    client("PUT", "session/password", {"old": "another one", "new": "a third one"})
    other("GET", "session", status=401)
    assert other.sign_in("ana", "a third one").status == 200


def test_guessing_one_password_slows_no_other_user(hub):
    hub.configure(FLOWS)
    hub.user("ana", "viewer")
    hub.user("ben", "viewer")
    client = Client(hub.serve())
    assert [client.sign_in("ana", "guess").status for _ in range(6)] == [401] * 5 + [429]
    refusal = client.sign_in("ana")
    assert refusal.status == 429 and refusal.getheader("Retry-After") == "30"
    assert [client.sign_in("ben").status for _ in range(7)] == [200] * 7


def test_an_admin_manages_users_and_tokens_on_the_record(hub):
    hub.configure(FLOWS)
    hub.user("root", "admin")
    assert "8 to 1024" in hub("user", "add", "x", "--role", "admin", "--password-stdin", stdin=b"short", status=2).err
    node = hub.serve()
    admin = signed_in(node, "root")
    new = {"name": "ana", "role": "admin", "flows": ["ours"], "password": PASSWORD}
    for wrong in [{"role": "boss"}, {"flows": ["none"]}, {"flows": "ours"}, {"name": "a\nb"}, {"password": "1"},
                  {"role": "partner", "flows": []}, {"name": "root"}, {"extra": 1}]:
        admin("POST", "users", {**new, **wrong}, status=400)
    admin("POST", "users", new)
    ana = signed_in(node, "ana")
    ana("GET", "users", status=403)
    admin("PATCH", "users/ana", {"role": "viewer"})
    ana("POST", "flows/ours/pause", status=403)
    admin("PATCH", "users/root", {"disabled": True}, status=400)
    admin("PATCH", "users/nobody", {"disabled": True}, status=404)
    assert [(user["name"], user["role"], user["flows"]) for user in admin.items("users", limit=1)] == [
        ("ana", "viewer", ["ours"]), ("root", "admin", [])]

    program = Client(node, admin("POST", "tokens", {"name": "erp", "role": "viewer"})["token"])
    assert program.get("session")["name"] == "erp"
    admin("DELETE", "tokens/erp")
    program("GET", "session", status=401)
    assert [line["action"] for line in admin.items("audit", limit=2)][:4] == [
        "revoked the token erp", "made the token erp, viewer for every flow", "made ana viewer for ours",
        "added the user ana, admin for ours"]
    assert ana.items("audit") == []


def settle(hub):
    wait_for(lambda: all(hub.counts(flow).get("hospital") and hub.counts(flow, "deliveries") == {"delivered": 1}
                         for flow in ("ours", "theirs")))


def test_a_caller_of_one_flow_finds_nothing_of_another(hub):
    hub.configure(FLOWS)
    node = hub.serve()
    everything, limited = Client(node, hub.token("all")), Client(node, hub.token("one", "operator", "--flow", "ours"))
    for flow in ("ours", "theirs"):
        refused = house(flow.upper(), origin="XYZ", master="020-12345686")
        everything("POST", f"flows/{flow}/arrivals", house("SAME1") + refused, 202,
                   name=f"{flow}.txt")
    settle(hub)

    for words in ("SAME1", "SAM", "AME", ".txt"):
        assert [one["flow"] for one in everything.get("search", q=words)["arrivals"]] == ["ours", "theirs"]
        assert [one["flow"] for one in limited.get("search", q=words)["arrivals"]] == ["ours"]
    for path in ("overview", "cases/groups", "arrivals", "alerts", "audit", "session"):
        assert "theirs" not in str(limited.get(path)), path

    theirs = everything.get("search", q="theirs.txt")["arrivals"][0]
    good, bad = (message["id"] for message in theirs["messages"])
    delivery = theirs["messages"][0]["deliveries"][0]["id"]
    arrival = theirs["id"]
    for path in [f"arrivals/{arrival}", f"arrivals/{arrival}/body", f"arrivals/{arrival}/report", f"messages/{good}",
                 f"messages/{good}/body", f"deliveries/{delivery}/body", f"cases/{bad}", f"cases/{arrival}"]:
        everything.get(path)
        limited("GET", path, status=404)
    for path in ("arrivals", "messages", "deliveries", "cases", "cases/groups", "alerts", "audit"):
        limited("GET", path, status=404, flow="theirs", state="hospital", code="unknown-airport")
    limited("POST", f"arrivals/{arrival}/replay", status=404)
    limited("POST", f"deliveries/{delivery}/resend", status=404)
    limited("PUT", f"cases/{bad}/body", house("X"), 404)
    limited("POST", "cases/discard", {"ids": [bad]}, 404)
    limited("POST", "cases/discard", {"flow": "theirs", "code": "unknown-airport", "detail": "XYZ"}, 404)
    assert hub.counts("theirs") == {"done": 1, "hospital": 1}


def test_a_partner_sees_what_it_sent_and_no_more(hub):
    hub.configure(FLOWS)
    node = hub.serve()
    acme, rival = (Client(node, hub.token(name, "partner", "--flow", "ours")) for name in ("acme", "rival"))
    ours = acme("POST", "flows/ours/arrivals", house("A1", origin="XYZ"), 202, name="acme.txt")["id"]
    wait_for(lambda: acme.get(f"arrivals/{ours}")["counts"]["hospital"])
    assert b"XYZ" in acme.get(f"arrivals/{ours}/report")
    theirs = rival.settle(rival("POST", "flows/ours/arrivals", house("A1"), 202, name="rival.txt")["id"])
    assert acme.get(f"arrivals/{ours}")["counts"]["hospital"] == 1

    assert [arrival["name"] for arrival in acme.items("arrivals")] == ["acme.txt"]
    assert b"rival" not in acme.get(f"arrivals/{ours}/report")
    for part in ("", "/body", "/report"):
        acme("GET", f"arrivals/{theirs}{part}", status=404)


def test_partners_that_choose_the_same_idempotency_key_do_not_meet(hub):
    hub.configure("files: {kind: relay, to: out}")
    node = hub.serve()
    acme, twin, rival = (hub.token(name, "partner", "--flow", "files") for name in ("acme", "twin", "rival"))
    sendings = [(acme, b"same"), (twin, b"same"), (rival, b"other"), (hub.token(), b"ours")]
    first = [node.post("files", body, token, key="1").json for token, body in sendings]
    assert [answer.get("repeated") for answer in first] == [False] * 4
    assert [node.post("files", body, token, key="1").json for token, body in sendings] == [
        {**answer, "repeated": True} for answer in first]


def test_no_odd_argument_is_a_fault_of_the_server(hub):
    hub.drop("customers.csv", CUSTOMERS)
    hub.configure(FLOWS + "    trips: {kind: trips, depot: D, customers: customers.csv, to: out3}")
    client = Client(hub.serve(), hub.token("root", "admin"))
    arrival = client.send("ours", house("H1") + house("H2", origin="XYZ"))
    sound = {"flow": "ours", "state": "hospital", "code": "unknown-airport", "q": "H", "master": MASTER, "id": arrival}
    for (method, template), operation in OPERATIONS.items():
        wanted = {one["name"]: one.get("required") for one in operation.get("parameters", []) if one["in"] == "query"}
        for name, odd in product([*wanted, *re.findall(r"\{(\w+)\}", template)], ODD):
            values = {**sound, **({"flow": "trips"} if "/trips" in template else {}), name: odd}
            path = re.sub(r"\{(\w+)\}", lambda found: str(values.get(found[1], 7)), template)
            query = "&".join(f"{one}={values.get(one, 7)}" for one in wanted if wanted[one] or one == name)
            response = client.request(method, f"{path}?{query}")
            assert response.status < 400 or response.status < 500 and response.json["error"], (method, path, query)


def test_names_that_could_share_loads_must_differ_in_more_than_case(hub):
    hub.configure("files: {kind: relay, to: out}")
    hub.user("Özil", "driver")
    hub.token("van1", "driver")
    for name, other in [("özil", "user named Özil"), ("VAN1", "token named van1")]:
        refusal = hub("user", "add", name, "--role", "driver", "--password-stdin", stdin=b"long enough\n", status=2)
        assert other in refusal.err and "more than case" in refusal.err
    assert "more than case" in hub("token", "create", "ÖZIL", "--role", "driver", status=2).err
    assert hub.token("Özil", "driver")

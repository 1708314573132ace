"""Each page's commands are run in order, and give the output that it shows."""
import json
import sqlite3
import urllib.request
from contextlib import closing

import pytest

from hubs import PASSWORD
from manual import PAGES, is_as_shown, steps
from servers import wait_for

# These have tests of their own: below, in test_docs_nodes.py and in test_docs_extending.py.
OWN_TESTS = {"README.md", "docs/operations.md", "docs/install.md", "docs/architecture.md"}
AIR = "listen: 127.0.0.1:8080\nflows: {manifests: {kind: air, to: out}}\npartners: {nordluft: {flows: {manifests: }}}"


def with_a_hub_serving(machine):
    machine.save("crossdock.yaml", AIR)
    machine.serve()


def with_a_manifest(machine):
    machine("cp examples/air/manifest.txt .")


def with_trips_stored(machine):
    machine("mkdir inbox && cp examples/trips/customers.csv examples/trips/crossdock.yaml .")
    machine("cp examples/trips/trips-1.csv inbox && crossdock run")


def with_a_backlog(machine):
    flow = "flows: {orders: {kind: relay, from: {url: in, settle: 0s}, to: out/%s}}"
    machine.save("crossdock.yaml", flow % "old")
    machine("mkdir in && cp crossdock.yaml in/order && crossdock pause orders")
    machine("crossdock run", status=1)
    machine.save("crossdock.yaml", flow % "orders")


# What a page takes for granted.
BEFORE = {"docs/api.md": with_a_hub_serving, "docs/layouts.md": with_a_manifest, "docs/trips.md": with_trips_stored,
          "docs/endpoints.md": with_a_backlog}


@pytest.mark.parametrize("page", [page for name, page in PAGES.items()
                                  if name not in OWN_TESTS and any(map(steps, page.blocks))], ids=str)
def test_a_page_can_be_followed(machine, page):
    if page.name.startswith("examples/"):
        machine(f"cd {page.name.rpartition('/')[0]}")
    if page.name in BEFORE:
        BEFORE[page.name](machine)
    machine.follow(page)


def test_the_readme_leads_to_a_service_with_a_user_and_a_backup(machine):
    machine.install_package()
    machine.follow(PAGES["README.md"])
    sign_in = urllib.request.Request(f"http://127.0.0.1:{machine.port}/api/v1/session",
                                     json.dumps({"name": "admin", "password": PASSWORD}).encode(),
                                     {"Content-Type": "application/json"})
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(sign_in) as answer:
        assert json.load(answer)["role"] == "admin"
    backup, = machine.root.glob("var/backups/crossdock/*.db")
    with closing(sqlite3.connect(backup)) as db:
        assert db.execute("SELECT name FROM users").fetchall() == [("admin",)]
    wait_for(lambda: (machine.root / "var/lib/crossdock/in/air/done/manifest.txt").exists(), "the manifest to be taken")
    machine.close()
    machine("crossdock run")
    assert "delivered to" in machine("crossdock find 020-41736520")
    assert len(list(machine.root.glob("var/lib/crossdock/out/fhl/*.fhl"))) == 5


@pytest.mark.parametrize("store", ["sqlite", "postgres"])
def test_the_hospital_and_a_restore(machine, request, store):
    machine.install_package()
    machine("cd /etc/crossdock")
    text = (machine.cwd / "crossdock.yaml").read_text()
    folder, file = (f"{machine.root}/var/lib/crossdock/{name}" for name in ("in/air", "crossdock.db"))
    url = request.getfixturevalue("postgres").new_database() if store == "postgres" else file
    text = text.replace(file, url).replace(folder, f"{{url: {folder}, settle: 0s}}")
    (machine.cwd / "crossdock.yaml").write_text(text)
    machine("cp /usr/share/doc/crossdock/examples/air/mistakes.txt /var/lib/crossdock/in/air")
    machine("crossdock run", status=1)
    machine("crossdock backup /var/backups/crossdock/2027-01-12T023000.db")
    cases = machine("crossdock hospital list --json")
    machine.words = dict(zip(["17", "18"], (case["id"] for case in json.loads(cases))))
    machine.follow(PAGES["docs/operations.md"])
    assert machine("crossdock hospital list --json") == cases, "the restore undoes what was done to them"


@pytest.mark.parametrize("shown, holds", [
    ("a 1\nb 2\n", True), ("...\nb 2\n", True), ("a ...\n...\n", True),
    ("a 1\n", False), ("b 2\n...\n", False), ("a ... 2\n", False), ("a 1\nb 3\n", False), ("", False),
])
def test_stale_output_is_noticed(shown, holds):
    assert is_as_shown("a 1\nb 2\n", shown) == holds

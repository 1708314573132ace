"""A fault inside one flow stops only the commands that need that flow."""
import pytest

from manifests import house

FLOWS = """
air: {kind: air, from: {url: in, settle: 0s}, to: out, quiet: 0s, short_masters: send%s}
other: {kind: air, from: {url: more, settle: 0s}, to: elsewhere}
"""
WARNING = 'crossdock: warning: the flow air is left out: crossdock.yaml:5: unknown key "qiuet"'
ENROLLED = ("SELECT * FROM endpoints ORDER BY id", "SELECT * FROM configurations ORDER BY id",
            "SELECT * FROM alerts ORDER BY id", "SELECT * FROM flows ORDER BY name")


@pytest.fixture
def broken(hub):
    """Each flow has a case, and `air` a delivery that waits."""
    hub.configure(FLOWS % "")
    hub("pause", "air")
    hub.drop("in/a.txt", house("H1") + house("H2", weight="heavy", master="020-11111111"))
    hub.drop("more/b.txt", house("H3", weight="heavy"))
    hub.run(1)
    hub.sound = hub.json("status")
    hub.configure(FLOWS % ", qiuet: 1s")
    return hub


def test_commands_that_need_only_the_store_work_with_a_warning(broken):
    hub = broken
    before = [hub.sql(query) for query in ENROLLED]
    case = hub.cases()[0]
    for *command, shown in [("status", "this is as a hub last ran it"), ("find", "H1", "a.txt came to air"),
                            ("hospital", "list", "--flow", "air", "H2"), ("hospital", "show", str(case["id"]), "heavy"),
                            ("deliveries", "list", "the flow is paused"), ("backup", "copy.db", "Wrote"),
                            ("token", "create", "erp", "--role", "partner", "--flow", "air", "cdk_"),
                            ("token", "list", "erp"), ("token", "revoke", "erp", "no longer works")]:
        result = hub(*command)
        assert shown in result.out and result.err.startswith(WARNING), command
    hub.user("ana", "admin")
    hub("user", "disable", "ana")
    assert [user["disabled"] for user in hub.json("user", "list")] == [True]

    status = hub.json("status")
    assert "qiuet" in status["flows"]["air"]["fault"]
    status["flows"]["air"]["fault"] = None
    assert status == hub.sound
    assert [hub.sql(query) for query in ENROLLED] == before


def test_what_would_act_through_the_broken_flow_is_refused(broken):
    hub = broken
    before = [hub.sql(query) for query in ENROLLED], hub.cases(), hub.json("deliveries", "list")
    for command in (["hospital", "discard", "--all"], ["resume", "air"],
                    ["deliveries", "discard", "--flow", "air", "--from", "out"]):
        assert "needs the flow air to be mended first, so nothing was done" in hub(*command, status=2).err
    for command in (["run"], ["serve"], ["check"], ["restore", "crossdock.yaml"],
                    ["deliveries", "move", "--flow", "air", "--from", "out", "--to", "out"]):
        assert "qiuet" in hub(*command, status=2).err
    assert ([hub.sql(query) for query in ENROLLED], hub.cases(), hub.json("deliveries", "list")) == before

    assert hub("hospital", "discard", "--flow", "other").out == "Discarded 1 case.\n"
    assert hub("hospital", "retry", "--flow", "air").out == "Queued 1 case again.\n"


def test_a_flow_that_hands_over_to_a_broken_one_is_left_out_too(hub):
    hub.drop("customers.csv", "customer_id,unison_if_value,location\nC1,A,L\n")
    hub.configure("""
        unison: {kind: trips, to: out, depot: D, customers: customers.csv, loads_to: phones}
        phones: {kind: epdo}
    """)
    flows = hub.json("status")["flows"]
    assert "kind must be" in flows["phones"]["fault"] and "phones, which is wrong" in flows["unison"]["fault"]


def test_a_fault_outside_the_flows_stops_every_command(hub):
    hub.configure(FLOWS % "", top="stroe: other.db")
    assert 'unknown key "stroe"' in hub("status", status=2).err

"""The command line itself: help, init, the demo, and what `check` says of a configuration."""
import os
import re

import pytest

from manifests import MASTER, house
from support import crossdock


def test_every_command_has_help_with_an_example():
    listing = crossdock("--help").out.split("Commands:\n")[1].split("\n\n")[0]
    names = re.findall(r"^  (\S+(?: \S+)?)  ", listing, re.M)
    assert {"air check", "convert", "serve", "hospital edit", "token create", "restore"} <= set(names)
    for name in names:
        example = crossdock(*name.split(), "--help").out.split("Example:\n")[1]
        assert f"crossdock {name}" in example


@pytest.mark.parametrize("args, says", [
    (["stauts"], 'did you mean "status"'),
    (["hospital", "lst"], 'did you mean "hospital list"'),
    (["status", "--jsn"], "did you mean --json"),
    (["find"], "needs REF"),
    (["status"], "crossdock init"),
    (["status", "-c", "absent.yaml"], "absent.yaml"),
    (["token", "create", "x"], "needs --role"),
])
def test_a_wrong_call_exits_2_and_says_why(tmp_path, args, says):
    result = crossdock(*args, status=2, cwd=tmp_path)
    assert says in result.err and not result.out


def test_the_demo_shows_fhls_a_case_and_a_trace_and_leaves_nothing(tmp_path):
    out = crossdock("demo", cwd=tmp_path, env={"TMPDIR": str(tmp_path)}).out
    assert out.count("FHL/4\nMBI/020-41736520FRAJFK/T29K1491\n") == 3
    assert re.search(r"QD FRAFMLH\n\.FRAXDXH \d{6}\nFHL/5\nMBI/020-41736520FRAJFK/T29K1491\n", out)
    assert "[unknown-airport]" in out
    for airline in ("lufthansa", "united"):
        assert len(re.findall(rf"delivered to out/{airline} as \d{{16}}_020-41736520_", out)) == 3
    assert "2 lines dropped" in out and out.count("delivered to out/etWOInFromRIBToWH") == 2
    assert out.count("\nT001MAN-") == out.count("SUCCESS") == 3
    assert "3 of its 3 jobs are open" in out and "CNSHAEST,40HIGH,6,5,4,4,added" in out
    assert list(tmp_path.iterdir()) == []


def test_init_writes_a_configuration_that_checks_and_overwrites_none(tmp_path):
    crossdock("init", tmp_path / "new/hub")
    config = tmp_path / "new/hub/crossdock.yaml"
    assert "fine" in crossdock("check", "-c", config, "--connect").out
    for agent, number in [("rheinfracht", "R1"), ("nordluft", "N1")]:
        (config.parent / "in" / agent / "a.txt").write_text(house(number).replace("|LH|", "|UAL|"))
        os.utime(config.parent / "in" / agent / "a.txt", (1, 1))
    crossdock("run", "-c", config)
    for airline, version in [("lufthansa", 5), ("united", 4)]:
        assert [path.read_text().split()[:2] for path in config.parent.glob(f"out/{airline}/*")] == [
            [f"FHL/{version}", f"MBI/{MASTER}FRAJFK/T2K20"]] * 2
    config.write_text("mine")
    assert "exists already" in crossdock("init", status=2, cwd=config.parent).err
    assert config.read_text() == "mine"


RELAY = "flows:\n  a:\n    kind: relay\n"


@pytest.mark.parametrize("text, line, says", [
    ("", 1, "at least one flow"),
    ("stor: x\n", 1, 'did you mean "store"'),
    ("store: mysql://x\n", 1, "postgresql://"),
    ("listen: 8080\n", 1, "HOST:PORT"),
    ("flows:\n  a: air\n", 2, "starting with `kind`"),
    ("flows:\n  a/b: {kind: air}\n", 2, "a flow's name"),
    ("flows:\n  a:\n    knd: air\n", 3, 'did you mean "kind"'),
    ("flows:\n  a:\n    kind: sea\n", 3, "kind must be air, "),
    (RELAY + "    to: x\n    to: y\n", 5, "to"),
    (RELAY + "    too: x\n", 4, 'did you mean "to"'),
    (RELAY + "    from: x\n", 2, "needs a `to`"),
    (RELAY + "    to: [x, ./x]\n", 4, "twice"),
    (RELAY + "    from: x\n    to: x/\n", 5, "take back what it sends"),
    (RELAY + "    to: gopher://x/\n", 4, "not gopher://"),
    (RELAY + "    to: http://me:secret@x/\n", 4, "password_file"),
    (RELAY + "    to: {url: 'http://x/', password: secret}\n", 4, "password_file"),
    (RELAY + "    to: http:///x\n", 4, "not a valid URL"),
    (RELAY + "    to: {url: 'http://x/', headers: {A: \"b\\nc\"}}\n", 4, "one line"),
    (RELAY + "    to: {url: x, settle: 1s}\n", 4, 'unknown key "settle"'),
    (RELAY + "    to: x\n    from: {url: y, settle: 2}\n", 5, "with its unit"),
    (RELAY + "    to: x\n    from: {settle: 2s}\n", 5, "needs a path or a URL"),
    (RELAY + "    to: x\n    name: '{date}'\n", 5, "{name}, {id} and {partner}"),
    (RELAY + "    to: x\n    name: '../{name}'\n", 5, "no folder"),
    (RELAY + "\tto: x\n", 4, "no tab"),
    (RELAY + "    to: “x”\n", 4, "curly"),
    (RELAY + "    to: x\n# Gr\udcf6\udcdfe\n", 5, "UTF-8"),
    (RELAY + "    <<: {to: x}\n", 4, "not merged"),
    (RELAY + "    to: null\n", 4, "is no path"),
    (RELAY + "    to: ~/x\n", 4, "not expanded"),
    (RELAY + "    to: {url: x, temp_dir: C:\\tmp}\n", 4, "Windows"),
    ("store: $STORE\n", 1, "not expanded"),
    ("store: ${NO_STORE}\n", 1, "NO_STORE is not set"),
    (RELAY + "    to: x\n    report_to: y\n", 5, "writes no report"),
])
def test_a_fault_in_the_configuration_is_named_with_its_line(tmp_path, text, line, says):
    (tmp_path / "crossdock.yaml").write_text(text, errors="surrogateescape")
    err = crossdock("check", status=2, cwd=tmp_path).err
    assert f"crossdock.yaml:{line}: " in err and says in err and "secret" not in err

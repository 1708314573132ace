"""A configuration in several files, with variables from the environment."""
import pytest

from manifests import house
from servers import wait_for
from support import crossdock

MAIN = "include: [partners/*.yaml]\nflows:\n  files: {kind: relay, to: out}\n"
ACME = "partners:\n  acme:\n    flows:\n      files: {from: {url: in/acme, settle: 0s}}\n"


def lay_out(folder, files):
    (folder / "partners").mkdir(parents=True)
    for name, text in {"crossdock.yaml": MAIN, **files}.items():
        (folder / name).write_text(text)


def relay(endpoint):
    return f"flows:\n  more:\n    kind: relay\n    to: {endpoint}\n"


@pytest.mark.parametrize("files, place, says", [
    ({"partners/a.yaml": ACME, "partners/b.yaml": "# again\n" + ACME}, "partners/b.yaml:3", "partners/a.yaml:2 too"),
    ({"partners/a.yaml": "flows:\n  files: {kind: air}\n"}, "partners/a.yaml:2", "crossdock.yaml:3 too"),
    ({"partners/a.yaml": "flows:\n  more: [\n"}, "partners/a.yaml:3", "not valid YAML"),
    ({"partners/a.yaml": "\nstore: other.db\n"}, "partners/a.yaml:2", "the keys here are partners, flows"),
    ({"partners/a.yaml": "flows: [more]\n"}, "partners/a.yaml:1", "must name each one"),
    ({"partners/a.yaml": "include: more.yaml\n"}, "partners/a.yaml:1", "only the main file"),
    ({"partners/a.yaml": relay("{url: x, settle: 1s}")}, "partners/a.yaml:4", 'unknown key "settle"'),
    ({"partners/a.yaml": ACME.replace("in/acme", "partners")}, "partners/a.yaml:4", "would take the hub's own"),
    ({"crossdock.yaml": MAIN.replace("to: out", "to: out, from: partners")}, "crossdock.yaml:3", "own *.yaml"),
    ({"crossdock.yaml": MAIN.replace("*", "gone")}, "crossdock.yaml:1", "cannot include partners/gone.yaml"),
    ({"crossdock.yaml": MAIN.replace("partners/", "partner/")}, "crossdock.yaml:1", "cannot list the folder"),
    ({"crossdock.yaml": MAIN.replace("/*.yaml", "")}, "crossdock.yaml:1", "is not a file"),
    ({"crossdock.yaml": MAIN.replace("partners/*.yaml", "{a: b}")}, "crossdock.yaml:1", "takes paths or globs"),
    ({"crossdock.yaml": MAIN.replace("partners/*.yaml", "'${UNSET}/*'")}, "crossdock.yaml:1", "UNSET is not set"),
    ({"partners/a.yaml": relay("\n      - out/a\n      - ${UNSET}/b")}, "partners/a.yaml:6", "UNSET is not set"),
    ({"partners/a.yaml": ACME.replace("in/acme", "'${UNSET}'")}, "partners/a.yaml:4", "UNSET is not set"),
    ({"partners/a.yaml": "partners:\n  acme:\n    title: ${UNSET}\n"}, "partners/a.yaml:3", "UNSET is not set"),
    ({"partners/a.yaml": "flows:\n  more:\n    kind: ${UNSET}\n"}, "partners/a.yaml:3", "UNSET is not set"),
    ({"partners/a.yaml": relay("${OUT:-out}")}, "partners/a.yaml:4", "write a variable as ${NAME}"),
    ({"partners/a.yaml": relay("x\n    max_file: ${SECRET}")}, "partners/a.yaml:5", "not what ${SECRET} gives"),
    ({"partners/a.yaml": relay("http://127.0.0.1/?key=${SECRET}")}, "partners/a.yaml:4", "the word in braces"),
    ({"partners/a.yaml": relay("out/{partner}")}, "partners/a.yaml:4", "{partner} is not a placeholder"),
    ({"partners/a.yaml": relay("out/{date:%Y}")}, "partners/a.yaml:4", "{date:%Y} is not a placeholder"),
    ({"partners/a.yaml": relay("x\n    from: in/{name}")}, "partners/a.yaml:5", "{name} is not a placeholder"),
    ({"partners/a.yaml": relay("{url: x, temp_dir: 'tmp/{topic}'}")}, "partners/a.yaml:4", "this temp_dir knows"),
    ({"partners/a.yaml": relay("{url: 'smtp://127.0.0.1', mail_from: a@b.example, mail_to: c@d.example, "
                               "subject: '{name} of {day}'}")}, "partners/a.yaml:4", "it takes {name} or {id}"),
])
def test_a_fault_is_named_with_its_own_file_and_line(tmp_path, files, place, says):
    lay_out(tmp_path, files)
    err = crossdock("check", status=2, cwd=tmp_path, env={"SECRET": "{hunter2}"}).err
    assert f"{place}: " in err and says in err and "hunter2" not in err


def test_a_glob_takes_each_file_once_and_no_leftovers(tmp_path):
    folder = tmp_path / "hub [1]"
    leftovers = {f"partners/{name}": ACME for name in ("a.yaml~", "#a.yaml#", ".a.yaml.swp", "a.yaml.dpkg-old")}
    main = MAIN.replace("partners/*.yaml", "'*.yaml', partners/*, partners/a.yaml, none/*.yaml")
    lay_out(folder, {"crossdock.yaml": main, "partners/a.yaml": ACME, "partners/empty.yaml": "# soon\n", **leftovers})
    for name in ("none", "partners/old", "in/acme"):
        (folder / name).mkdir(parents=True)
    (folder / "in/acme/a.txt").write_text("from acme")
    crossdock("run", "-c", "hub [1]/crossdock.yaml", cwd=tmp_path)
    assert (folder / "out/a.txt").read_text() == "from acme"


def test_a_one_shot_command_finds_an_included_flow_and_needs_only_its_settings(tmp_path):
    lay_out(tmp_path, {"partners/a.yaml": "flows:\n  air:\n    kind: air\n    to: ${UNSET}\n"
                                          "    fhl_version: ${VERSION}\n    layout: sheet.yaml\n",
                       "sheet.yaml": "extends: air\n"})
    command = ("air", "fhl", "-", "--out", tmp_path / "fhl", "-c", tmp_path / "crossdock.yaml")
    crossdock(*command, stdin=house("H1").encode(), env={"VERSION": "5"})
    assert [path.read_text()[:5] for path in (tmp_path / "fhl").iterdir()] == ["FHL/5"]
    assert "a.yaml:5: the environment variable VERSION is not set" in crossdock(*command, status=2).err


def test_a_variable_stays_text_and_a_secret_in_a_url_is_not_shown(hub, sink):
    hub.configure("""
        files:
          kind: relay
          from: {url: in, settle: 0s}
          to:
            - ${OUT}/$${KEPT}
            - url: ${HOST}/hook/${SECRET}
              headers: {X-Note: "${NOTE}"}
            - ${HOST}/plain?key=${SECRET}
    """)
    env = {"OUT": "[a, b]: #${NOTE}", "HOST": sink.origin, "SECRET": "hunter2", "NOTE": "'x' *y {z}"}
    hub.drop("in/a.txt", "text")
    said = hub.run(env=env).out + hub("find", "a.txt", env=env).out
    assert hub.files("[a, b]: #${NOTE}/${KEPT}") == {"a.txt": b"text"}
    assert {post.headers["X-Note"] for post in sink.posts} == {"'x' *y {z}", None}
    assert f"{sink.origin}/plain" in said and "hunter2" not in said + str(hub.sql("SELECT * FROM endpoints"))

    without = hub("status")
    assert "OUT is not set" in without.err and "3 delivered" in without.out
    assert "crossdock.yaml:9: the environment variable OUT is not set" in hub.run(2).err


def test_a_reload_sees_included_files_and_a_broken_one_stops_only_what_needs_a_flow(hub):
    hub.configure("files: {kind: relay, to: out}", top="include: partners/*.yaml")
    hub.drop("partners/air.yaml", "flows:\n  air: {kind: air, from: {url: in/air, settle: 0s}}\n")
    hub.drop("in/air/a.txt", house("H1", weight="heavy"))
    node = hub.serve()
    wait_for(hub.cases, "a case")
    hub.drop("in/acme/b.txt", "from acme")
    hub.drop("partners/acme.yaml", ACME)
    assert "reloaded" in node.reload()
    wait_for(lambda: hub.files("out") == {"b.txt": b"from acme"}, "the new partner's file")

    hub.drop("partners/acme.yaml", ACME + "\t- oops\n")
    assert "kept the old configuration: partners/acme.yaml:5: " in node.reload()
    node.stop()
    enrolled = hub.sql("SELECT * FROM endpoints ORDER BY id")
    for *command, shown in [("status", "air (air)\n  The configuration of this flow is wrong"), ("status", "in/acme"),
                            ("find", "b.txt", "delivered to out"), ("hospital", "list", "--flow", "air", "H1"),
                            ("backup", "copy.db", "Wrote")]:
        result = hub(*command)
        assert shown in result.out and result.err.count("warning") == 1 and "partners/acme.yaml:5: " in result.err
    for command in (["run"], ["serve"], ["check"], ["hospital", "discard", "--all"], ["resume", "files"]):
        assert "partners/acme.yaml:5: " in hub(*command, status=2).err.splitlines()[-1]
    assert "crossdock: this needs the configuration" in hub("token", "create", "t", "--partner", "acme", status=2).err
    assert hub.sql("SELECT * FROM endpoints ORDER BY id") == enrolled and len(hub.cases()) == 1

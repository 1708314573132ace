"""The package, and what is written from the program's declarations."""
import subprocess

import pytest

from support import BUILD, ENVIRONMENT, ROOT, crossdock


def output(*command, **options):
    return subprocess.run(command, capture_output=True, text=True, check=True, env=ENVIRONMENT, **options)


def test_the_reference_is_current():
    written = output(BUILD / "packaging/describe", "markdown").stdout
    assert (ROOT / "docs/reference.md").read_text() == written, "run `make reference`"


def test_the_manual_page_is_sound():
    page = output("groff", "-man", "-ww", "-Tascii", "-P-cbou", BUILD / "packaging/crossdock.1")
    assert page.stderr == "" and "--fhl-version" in page.stdout and "ocean reconcile MOVES..." in page.stdout


@pytest.mark.parametrize("typed, offered", [("ro", "route"), ("air ''", "check fhl"), ("air fhl x --ou", "--out"),
                                            ("status --c", "--config"), ("air check ''", ""),
                                            ("user add ana --role o", "operator")])
def test_completion(typed, offered):
    script = (f". {BUILD}/packaging/crossdock.bash; COMP_WORDS=(crossdock {typed}); "
              "COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _crossdock; echo ${COMPREPLY[@]}")
    assert output("bash", "-c", script).stdout == f"{offered}\n"


def test_the_build_names_every_library_that_is_missing(tmp_path):
    result = crossdock("-S", ROOT, "-B", tmp_path, "-G", "Ninja", program="cmake", status=1,
                       env={"PKG_CONFIG_LIBDIR": str(tmp_path)})
    assert {"gio-2.0", "libssh", "yaml-0.1", "iso-codes"} <= set(result.err.split())


@pytest.mark.thorough
def test_the_package_runs_the_demo_outside_the_checkout(tmp_path):
    output("cpack", "-B", tmp_path, cwd=BUILD)
    package, = tmp_path.glob("crossdock_*.deb")
    needs = output("dpkg-deb", "--field", package, "Depends").stdout
    assert "libmicrohttpd12" in needs and "tzdata" in needs
    output("dpkg-deb", "--extract", package, tmp_path)
    program = tmp_path / "usr/bin/crossdock"
    assert "FHL/4" in crossdock("demo", program=program, cwd="/").out
    assert "fine" in crossdock("check", "-c", tmp_path / "etc/crossdock/crossdock.yaml", program=program).out
    for path in ["lib/systemd/system/crossdock.service", "usr/share/man/man1/crossdock.1",
                 "usr/share/doc/crossdock/examples/air/manifest.txt"]:
        assert (tmp_path / path).is_file()


def test_a_check_makes_no_folder_that_the_service_could_not_use(tmp_path):
    (tmp_path / "crossdock.yaml").write_text("store: data/hub.db\nflows: {a: {kind: relay, to: out}}")
    crossdock("check", cwd=tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["crossdock.yaml"]

"""What the manual points to is there: files, headings, commands, options, targets and tests."""
import re
from urllib.parse import unquote, urlsplit

from manual import BLOCKS, PAGES, steps
from reference import COMMANDS, options_of
from support import ROOT

SNIPPETS = [(page.name, code) for page in PAGES.values() for code in page.code] + [
    (step.place, step.command) for block in BLOCKS for step in steps(block)]


def leads_somewhere(page, link):
    url = urlsplit(link)
    target = (page.path.parent / unquote(url.path)).resolve() if url.path else page.path
    if not (target.exists() and target.is_relative_to(ROOT)):
        return False
    return not url.fragment or url.fragment in PAGES[str(target.relative_to(ROOT))].anchors


def test_each_relative_link_leads_to_its_file_and_heading():
    links = [(page, link) for page in PAGES.values() for link in page.links if not urlsplit(link).scheme]
    assert links and [found for found in links if not leads_somewhere(*found)] == []


def test_the_readme_lists_each_page():
    assert {name for name in PAGES if name.startswith("docs/")} - set(PAGES["README.md"].links) == set()


def test_each_command_and_option_exists():
    calls = [(place, call) for place, text in SNIPPETS
             for call in re.findall(r"(?:^|-u crossdock |\()crossdock ([a-z][^#|)]*)", text.replace("\\\n", ""))]
    assert calls
    for place, call in calls:
        named = [command for command in COMMANDS if f"{call} ".startswith(f"{command} ")]
        assert named and set(re.findall(r"--[\w-]+", call)) <= options_of(named[0]), f"{place}: crossdock {call}"


def test_each_target_of_make_exists():
    targets = set(re.findall(r"^([\w-]+):", (ROOT / "Makefile").read_text(), re.M))
    named = [(place, name) for place, text in SNIPPETS for name in re.findall(r"\bmake ([a-z][\w-]*)", text)]
    assert named and [found for found in named if found[1] not in targets] == []


def test_each_test_that_is_named_exists():
    tests = {name for path in ROOT.glob("tests/*/test_*.py") for name in re.findall(r"def (\w+)", path.read_text())}
    named = [(place, text) for place, text in SNIPPETS if re.fullmatch(r"test_\w+", text)]
    assert named and [found for found in named if found[1] not in tests] == []


def test_the_manual_names_each_benchmark_as_make_bench_does():
    benchmarks = {path.stem for path in ROOT.glob("bench/*.py") if "\ndef measure(" in path.read_text()}
    named = {word for code in PAGES["docs/performance.md"].code for word in re.findall(r"\w+", code)}
    assert benchmarks and benchmarks - named == set()

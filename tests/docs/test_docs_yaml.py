"""Each YAML block is accepted as what its keys show it to be."""
import re
import shutil
import textwrap

import openpyxl
import pytest
import yaml

from certificates import Certificate
from manual import BLOCKS, PAGES, file_name
from support import EXAMPLES, ROOT, crossdock

# The program that this page's configuration needs is built in test_docs_extending.py.
YAML = [block for block in BLOCKS if block.language == "yaml" and block.page != "docs/architecture.md"]
LAYOUT_KEYS = {"extends", "common", "records", "columns", "sheet"}
FLOW_KEYS = {"from", "to", "expect", "tables"}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """It has the files that the examples name."""
    folder = tmp_path_factory.mktemp("yaml")
    (folder / "tls").mkdir()
    certificate = Certificate(folder)
    certificate.cert.rename(folder / "tls/fullchain.pem")
    certificate.key.rename(folder / "tls/key.pem")
    shutil.copy(EXAMPLES / "trips/customers.csv", folder)
    for name, code in ("airfields", "XXA"), ("seen", "020"), ("optd_airlines", "LH"):
        (folder / f"{name}.csv").write_text(f"code\n{code}\n")
    workbook = openpyxl.Workbook()
    for row in ["code"], ["EUR"]:
        workbook.active.append(row)
    workbook.save(folder / "ours.xlsx")
    for block in filter(lambda block: file_name(block) and "/" not in file_name(block), YAML):
        (folder / file_name(block)).write_text(block.text)
    return folder


def flow(settings, text):
    return "flows:\n  example:\n" + textwrap.indent(f"{settings}\n{text}", "    ")


def configuration_for(text, folder):
    keys = set(yaml.safe_load(text))
    (folder / "block.yaml").write_text(text)
    if "payloads" in keys:
        return flow("kind: route\nfacilities: {10: 1}\nto: out", "rules: block.yaml")
    if keys & LAYOUT_KEYS:
        return flow("kind: air" if "extends: air" in text else "kind: relay\nto: out", "layout: block.yaml")
    if "url" in keys:
        return flow("kind: air\nfrom:", textwrap.indent(text, "  "))
    if keys & FLOW_KEYS:
        return flow("kind: air", text)
    return text if "flows" in keys else f"{text}flows: {{example: {{kind: air}}}}"


@pytest.mark.parametrize("block", YAML, ids=lambda block: f"{block.page}:{block.line}")
def test_a_block_passes_the_check(block, folder):
    (folder / "crossdock.yaml").write_text(configuration_for(block.text, folder))
    assert crossdock("check", cwd=folder).out == "crossdock.yaml: fine\n"


def test_the_starting_configuration_checks_with_every_suggestion_taken(folder):
    text = (ROOT / "data/init/crossdock.yaml").read_text().replace("store: crossdock.db\n", "")
    text = re.sub(r"(?m)^( *)# (?= *(?:- |[a-z_-]+:(?: |$)))", r"\1", text)
    assert len(yaml.safe_load(text)["flows"]) == 6
    (folder / "crossdock.yaml").write_text(text)
    (folder / "partners").mkdir()
    (folder / "partner.yaml").write_text(crossdock("layout", "show", "air").out)
    shutil.copy(folder / "airfields.csv", folder / "more-airports.csv")
    crossdock("check", cwd=folder)


def test_each_block_says_its_language():
    """One that did not would escape these tests. `text` is for what nothing can check."""
    known = {"sh", "console", "yaml", "c", "nginx", "text"}
    assert PAGES and [block[:3] for block in BLOCKS if block.language not in known] == []

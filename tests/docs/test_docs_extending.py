"""The flow and the connector of docs/architecture.md are built into the program as it says, and run."""
import re
import subprocess
from contextlib import closing
from pathlib import Path

from machine import Machine
from manual import PAGES, file_name
from support import BUILD, ROOT

PAGE = PAGES["docs/architecture.md"]
# Of each type: its list in the registry, a row of that list, and its header.
LISTS = {"FlowKind": ("flow_kinds", "&%s", "engine/flow.h"),
         "Destination": ("connectors", "{.destination = &%s}", "engine/connector.h")}


def write_sources(folder):
    registry = (ROOT / "src/app/registry.c").read_text()
    for block in (block for block in PAGE.blocks if block.language == "c"):
        source, header = folder / file_name(block), Path(file_name(block)).with_suffix(".h")
        kind, name = re.search(r"^const (\w+) (\w+) = ", block.text, re.M).groups()
        table, row, contract = LISTS[kind]
        source.parent.mkdir(parents=True)
        source.write_text(block.text)
        (folder / header).write_text(f'#include "{contract}"\nextern const {kind} {name};\n')
        registry = f'#include "{header.relative_to("src")}"\n' + registry.replace(f"{table}[] = {{",
                                                                                  f"{table}[] = {{{row % name}, ")
    (folder / "src/registry.c").write_text(registry)
    return " ".join(map(str, folder.glob("src/**/*.c")))


def test_the_new_flow_delivers_by_the_new_connector(tmp_path):
    commands = subprocess.run(["ninja", "-C", BUILD, "-t", "commands", "crossdock"], capture_output=True, text=True,
                              check=True).stdout
    flags = re.search(r" (-D.*) -MD .* -c \S+/app/main\.c$", commands, re.M)[1]
    link = commands.splitlines()[-1]
    assert link.count(" -o crossdock ") == 1
    ours = f" {flags} -O0 -U_FORTIFY_SOURCE -Werror -I{tmp_path}/src {write_sources(tmp_path)} -o {tmp_path}/crossdock "
    subprocess.run(link.replace(" -o crossdock ", ours), shell=True, cwd=BUILD, check=True)
    with closing(Machine(tmp_path / "machine", tmp_path / "crossdock")) as machine:
        machine.follow(PAGE)
        assert "no-site" in machine("crossdock hospital list")

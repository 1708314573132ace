"""The program's commands, options and settings, as its reference and its help list them."""
import re
from functools import cache

from support import ROOT, crossdock

COMMAND_TABLE, SETTING_TABLES = (ROOT / "docs/reference.md").read_text().split("\n## Flows\n")
COMMANDS = re.findall(r"^\| `([a-z]+(?: [a-z]+)?)\b", COMMAND_TABLE, re.M)
SETTINGS = {table.partition("\n")[0]: re.findall(r"^\| `(\w+):", table, re.M)
            for table in SETTING_TABLES.split("\n### ")}


@cache
def options_of(command):
    pairs = re.findall(r"^ +(?:(-\w), )?(--[\w-]+)", crossdock(*command.split(), "--help").out, re.M)
    return {name for pair in pairs for name in pair if name}

"""The answers that differ from a release's on purpose. Each is listed, so that the comparison can stay exact.

exceptions/VERSION has a YAML file for each flow kind that has any, with entries such as:

    - why: A refused FHL has not been sent.
      path: flows/manifests/masters/020-\\d+       # A pattern for the whole address.
      at: items/*/state                           # The member; * is any one of a list. Without it, the whole answer.
      was: sent
      now: refused

An entry may instead replace one text, which must stand exactly once, in a script that the release kept:

    - why: Dates are written in ISO 8601.
      script: commands.sh
      was: 03/04/2026
      now: "2026-04-03"
"""
import re
from pathlib import Path

import yaml

FOLDER = Path(__file__).parent / "exceptions"


def exceptions_of(version):
    listed = [entry for path in sorted(FOLDER.glob(f"{version}/*.yaml")) for entry in yaml.safe_load(path.read_text())]
    assert all(entry["why"] and entry["was"] != entry["now"] for entry in listed)
    return listed


def replaced(value, steps, entry):
    if not steps:
        return entry["now"] if value == entry["was"] else value
    step, *rest = steps
    if isinstance(value, list):
        return [replaced(one, rest, entry) if step in ("*", str(n)) else one for n, one in enumerate(value)]
    if isinstance(value, dict) and step in value:
        return {**value, step: replaced(value[step], rest, entry)}
    return value


def amended(answers, exceptions):
    """A release's answers, by path, as they must be now. An exception that changes none is a mistake."""
    for entry in (entry for entry in exceptions if "script" not in entry):
        steps = entry["at"].split("/") if "at" in entry else []
        before, answers = answers, {path: replaced(old, steps, entry) if re.fullmatch(entry["path"], path) else old
                                    for path, old in answers.items()}
        assert answers != before, f"no answer needs this exception: {entry}"
    return answers


def amend_script(path, exceptions):
    """Rewrites a copy of a release's script as it must be now."""
    text = path.read_text()
    for entry in (entry for entry in exceptions if entry.get("script") == path.name):
        assert text.count(entry["was"]) == 1, f"the script must have this text exactly once: {entry}"
        text = text.replace(entry["was"], entry["now"])
    path.write_text(text)

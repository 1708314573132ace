"""`route` on 100 MB of work orders, beside Saxon."""
import hashlib
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

from harness import HERE, Bench, Failure, Figure, Program, race

MESSAGES = 38_500
SETTINGS = ["--facilities", "{10: 1, 20: 1, 30: 2, 40: 2, 50: 3, 60: 3, 70: 4, 80: 4}",
            "--schema-url", "http://rib.example.com/payload/xsd"]
JAVA = ["java", "-XX:+UseSerialGC", "-Xms1g", "-Xmn128m", "-XX:+UseTransparentHugePages"]


def generate(path: Path, messages: int) -> Path:
    with path.open("wb") as out:
        subprocess.run([sys.executable, HERE / "route/generate.py", str(messages)], stdout=out, check=True)
    return path


def meaning(element: ElementTree.Element) -> object:
    """What an element says, whatever its prefixes, quoting and indentation."""
    text = (element.text or "").strip()
    if element.tag.endswith("}messageData"):
        return meaning(ElementTree.fromstring(text))
    return element.tag, sorted(element.attrib.items()), text, [meaning(child) for child in element]


def digests(folder: Path) -> dict[str, str]:
    """Of the messages on each topic, in order."""
    found = {}
    for path in folder.glob("*/*.xml"):
        digest = hashlib.sha256()
        for _, element in ElementTree.iterparse(path):
            if element.tag.endswith("}ribMessage"):
                digest.update(repr(meaning(element)).encode())
                element.clear()
        found[path.parent.name] = digest.hexdigest()
    return found


def measure(bench: Bench) -> list[Figure]:
    day, tenth = generate(bench.scratch / "day.xml", MESSAGES), generate(bench.scratch / "tenth.xml", MESSAGES // 10)
    peer, ours, of_tenth = race(
        Program([*JAVA, "-jar", "/usr/share/java/Saxon-HE.jar", f"-s:{day}", f"-xsl:{HERE / 'route/woin.xsl'}",
                 f"out={(bench.scratch / 'saxon').as_uri()}"]),
        *(Program([bench.crossdock, "route", file, *SETTINGS, "--out", bench.scratch / file.stem])
          for file in (day, tenth)))
    right = digests(bench.scratch / "saxon")
    if len(right) != 4 or digests(bench.scratch / "day") != right:
        raise Failure("Crossdock and Saxon did not give the same messages on four topics.")
    return [
        Figure("wall time", "s", ours.wall, peer.wall, least_ratio=6),
        Figure("CPU time", "s", ours.cpu, peer.cpu),
        Figure("peak memory", "MB", ours.megabytes, peer.megabytes, most=50),
        Figure("wall time, a tenth of the file", "s", of_tenth.wall),
        Figure("peak memory, a tenth of the file", "MB", of_tenth.megabytes),
    ]

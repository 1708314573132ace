"""A hub takes a million records from a folder, stores their houses and delivers their FHLs."""
import json

from air_check import RECORDS, expect, generate
from harness import Bench, Figure, Program

# Every complete house is to get its FHL, though some of its master's are refused.
CONFIGURATION = """\
store: crossdock.db
flows:
  manifests: {kind: air, from: {url: in, settle: 0s}, to: out, report_to: reports, short_masters: send}
"""


def measure(bench: Bench) -> list[Figure]:
    configuration = bench.scratch / "crossdock.yaml"
    configuration.write_text(CONFIGURATION)
    (bench.scratch / "in").mkdir()
    right = generate(bench.scratch / "in/manifest.txt", RECORDS)

    run = Program([bench.crossdock, "run", "-c", configuration], status=1).run()

    status = Program([bench.crossdock, "status", "--json", "-c", configuration]).run()
    messages = json.loads(status.out)["flows"]["manifests"]["messages"]
    found = {"loaded": messages["done"], "rejected": messages["hospital"],
             "FHLs": sum(1 for _ in (bench.scratch / "out").glob("*.fhl"))}
    expect("The hub", found, {"loaded": right["complete"] + right["incomplete"], "rejected": right["rejected"],
                              "FHLs": right["complete"]})
    return [
        Figure("peak memory", "MB", run.megabytes, most=300),
        Figure("wall time", "s", run.wall),
        Figure("CPU time", "s", run.cpu),
        Figure("size of the store", "MB", (bench.scratch / "crossdock.db").stat().st_size / 1e6),
    ]

"""One partner's big file does not hold another's small one, unless they touch the same records."""
import signal
import subprocess

import pytest

from faults.inject import POISONED
from manifests import gds, house
from rib import document, message
from servers import wait_for
from support import ENVIRONMENT

PADDING = (" " * 1000 + "\n") * 2100
OTHER_MASTER = "020-11111111"


def line_up(hub, flow, files):
    """Has the files, each a partner and its bytes, wait in that order for a hub to start."""
    def configure(terms):
        side = "  {0}: {{flows: {{f: {{from: {{url: in/{0}, settle: 0s}}{1}}}}}}}\n"
        sides = [side.format(name, terms) for name in dict(files)]
        hub.configure(f"f: {flow}", top="partners:\n" + "".join(sides))

    configure(", sends: []")
    for number, (partner, data) in enumerate(files):
        hub.drop(f"in/{partner}/{number}.txt", data)
        hub.run(1)
    configure("")
    hub("hospital", "retry", *[str(case["id"]) for case in hub.cases()])


def finish(hub):
    hub.serve()
    wait_for(lambda: hub.sql("SELECT COUNT(*) FROM messages WHERE state = 'waiting'") == [["0"]])
    return [name for name, in hub.sql("SELECT a.name FROM messages m JOIN arrivals a ON a.id = m.arrival "
                                      "GROUP BY a.name ORDER BY MAX(m.changed)")]


def many_houses(start, count):
    return "".join(gds(f"{start}{n}") for n in range(count)) + PADDING


def test_a_small_manifest_passes_big_ones_that_have_none_of_its_houses(hub):
    line_up(hub, "{kind: air, to: out, quiet: 0s}", [
        ("big", many_houses("A", 8000)),
        ("big", many_houses("B", 10) + house("LAST")),
        ("big", house("SMALL", master="020-22222222")),
        ("rival", house("LAST", pieces=9)),
        ("rival", house("BEHIND", master="020-33333333")),
        ("quick", house("Q", master=OTHER_MASTER)),
    ])
    assert finish(hub) == ["5.txt", "0.txt", "1.txt", "2.txt", "3.txt", "4.txt"]
    assert [(case["code"], case["partner"]) for case in hub.cases()] == [("not-yours", "rival")]
    assert hub.counts("f") == {"done": 8000 + 11 + 3, "hospital": 1}

    (fhl_queued,), = hub.sql(f"SELECT queued FROM air_houses WHERE key = '{OTHER_MASTER}_Q'")
    (big_loaded,), = hub.sql("SELECT changed FROM messages WHERE key LIKE '%A7999'")
    assert 0 < int(fhl_queued) < int(big_loaded)


def test_where_data_does_not_meet_even_the_same_key_passes(hub):
    line_up(hub, "{kind: route, facilities: {10: 1}, to: out}", [
        ("big", document(message(1, [10], name="big"), PADDING)),
        ("quick", document(message(1, [10], name="quick"))),
    ])
    assert finish(hub) == ["1.txt", "0.txt"]
    assert hub.counts("f") == {"done": 2}


@pytest.mark.thorough
def test_a_message_that_crashes_as_it_passes_is_found(new_hub):
    hub = new_hub(program=POISONED)
    lines = "".join(f"{n:2000}\n" for n in range(1100))
    line_up(hub, "{kind: poison}", [("big", lines), ("quick", "crash-in-prepare\n")])
    for _ in range(3):
        died = subprocess.run([hub.program, "serve"], cwd=hub.folder, env=ENVIRONMENT, capture_output=True, timeout=60)
        assert died.returncode == -signal.SIGKILL
    finish(hub)
    assert [case["code"] for case in hub.cases()] == ["crashed"]
    assert hub.counts("f") == {"done": 1100, "hospital": 1}

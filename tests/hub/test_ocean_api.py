"""The ocean flow's API: lists, explanations, pins and sheets."""
from collections import Counter
from urllib.parse import quote

from client import signed_in
from sailings import MOVES, OCEAN, PLANS, STORY, move, reconcile, rows, send_all, serve_story, shuttle, simulated
from support import EXAMPLES


def test_the_sheets_and_lists_agree_with_the_command(hub, tmp_path):
    inputs = tmp_path / "all"
    as_of = simulated(inputs, 3, legs=600)
    client = serve_story(hub, inputs, as_of, ", baseline_months: 99")
    tables = reconcile(tmp_path, inputs / "moves.csv", inputs=inputs, as_of=as_of, flags=["--baseline-months", 99])
    for name in ("otts", "legs", "baseline", "exceptions"):
        ours, theirs = ([{**row, "file": ""} for row in rows(text)]
                        for text in (client.get(f"{OCEAN}/sheets/{name}"), tables[name]))
        assert ours and sorted(map(str, ours)) == sorted(map(str, theirs)), name

    summary, otts = client.get(OCEAN), client.items(f"{OCEAN}/otts", limit=17)
    assert summary["otts"] == Counter(ott["standing"] for ott in otts)
    assert summary["loaded"] == sum(int(row["loaded"]) for row in rows(tables["otts"]))
    assert summary["exceptions"] == Counter(row["code"] for row in rows(tables["exceptions"]))
    assert otts == sorted(otts, key=lambda ott: (ott["time"], ott["id"]), reverse=True)
    one = otts[len(otts) // 2]
    day = one["time"][:10]
    for arguments, keep in [({"standing": one["standing"]}, lambda ott: ott["standing"] == one["standing"]),
                            ({"vessel": one["vessel"].lower()}, lambda ott: ott["vessel"] == one["vessel"]),
                            ({"id": "auto-"}, lambda ott: ott["auto"]),
                            ({"from": day, "to": day}, lambda ott: ott["time"].startswith(day))]:
        assert client.items(f"{OCEAN}/otts", limit=9, **arguments) == list(filter(keep, otts)) != []
    lost = client.items(f"{OCEAN}/exceptions", code="no-load", limit=5)
    assert sum(len(client.items(f"{OCEAN}/exceptions/{quote(group['id'])}")) for group in lost) == (
        summary["exceptions"]["no-load"])

    for ott in otts[::9]:
        legs = client.items(f"{OCEAN}/otts/{ott['id']}/legs", limit=4)
        for line in ott["lines"]:
            its = [leg for leg in legs if leg["equipment_type"] == line["equipment_type"]]
            assert len(its) == line["loaded"]
            assert sum(bool(leg["destination"] and leg["destination"]["call"]) for leg in its) == line["discharged"]
        for leg in legs[:1]:
            assert ott["id"] in [found["ott"] for found in client.items(f"{OCEAN}/containers/{leg['container']}")]


def test_a_short_line_is_explained_and_a_pin_survives_later_runs(hub):
    node = serve_story(hub, None)
    hub.user("olga", "operator")
    client = signed_in(node, "olga")

    def sail(box, origin="ESALGSUR", destination="SGSINONE", kind="40HIGH"):
        return move(box, "LOAD", "03-07 20:00", origin, kind=kind) * bool(origin) + (
            move(box, "DISCHARGE", "03-26 09:00" if destination == "SGSINONE" else "04-02 09:00", destination,
                 kind=kind))
    send_all(client, (STORY / "sites.csv").read_text(), (STORY / "schedules.csv").read_text(),
             PLANS + "=P/1,KEL,ALBA,ESALGSUR,SGSINONE,2026-03-07,40HIGH,22,21\n",
             MOVES + "".join(sail(f"B{n}") for n in range(17)) + sail("C1", destination="CNSHAEST") +
             sail("C2", destination="CNSHAEST") + sail("D1", origin="ESVLCONE") + sail("E1", origin="") +
             sail("F1", origin="ESVLCONE", kind="20DRY"))
    ott = f"{OCEAN}/otts/{quote('=P/1', safe='')}"

    def figures():
        line, = client.get(ott)["lines"]
        found = (line["loaded"], {other["ott"]: other["surplus"] for other in line["elsewhere"]},
                 {group["code"]: group["units"] for group in line["unmatched"]})
        assert found[0] + sum(found[1].values()) + sum(found[2].values()) == line["approved"]
        return found
    before = (17, {"AUTO-KEL-A2-A5": 2}, {"no-origin": 1, "no-load": 1})
    assert figures() == before
    assert client.get(ott)["time"] == "2026-03-07T00:00:00Z", "the date in Spain, though it starts on the 6th in UTC"
    assert rows(client.get(f"{OCEAN}/sheets/otts"))[0]["ott_id"] == "'=P/1"

    leg, = client.items(f"{OCEAN}/containers/d-1")
    assert (leg["ott"], [group["code"] for group in leg["exceptions"]]) == (None, ["no-origin"])
    calls = client.items(f"{OCEAN}/vessels/ALBA/calls", around=leg["origin"]["time"])
    assert [call["id"] for call in calls] == ["A1", "A2", "A4", "A5"]
    pin = {"container": "D1", "load_time": leg["origin"]["time"], "end": "origin", "call": "A2"}
    for change, status in [({"call": "A9"}, 422), ({"container": "D2"}, 404), ({"load_time": "soon"}, 404),
                           ({"end": "middle"}, 400), ({"delta": "1"}, 400), ({"call": 1}, 400)]:
        client("POST", f"{OCEAN}/pins", {**pin, **change}, status)
    client.submit("POST", f"{OCEAN}/pins", pin)
    send_all(client, MOVES + sail("D1", origin="ESVLCONE"), (STORY / "schedules.csv").read_text())
    assert figures() == (18, before[1], {"no-load": 1})
    assert client.items(f"{OCEAN}/containers/D1")[0]["origin"]["rule"] == "pinned"

    client.submit("POST", f"{OCEAN}/pins", {**pin, "call": ""})
    send_all(client)
    assert figures() == before and not hub.cases()
    assert [change["words"] for change in client.items(f"{ott}/history", limit=1)][:2] == [
        "40HIGH: L 18 → 17, D 18 → 17.", "40HIGH: L 17 → 18, D 17 → 18."]
    assert [line["action"].partition(" (")[0] for line in client.items("audit") if "pinned" in line["action"]] == [
        "unpinned the origin of D1", "pinned the origin of D1 to call A2"]
    for path, arguments, status in [("otts/none", {}, 404), ("exceptions/none", {}, 404), ("sheets/none", {}, 404),
                                    ("otts", {"from": "May"}, 400), ("otts", {"standing": "odd"}, 400)]:
        client("GET", f"{OCEAN}/{path}", status=status, **arguments)


def test_a_leg_is_one_with_its_exception_and_aliases_do_not_hide_it(hub):
    client = serve_story(hub)
    send_all(client, "kind,alias,name\nvessel,Old Alba,alba\n",
             MOVES + move("KELU1000137", "LOAD", "04-09 09:00", "SGSINONE", vessel="old alba"))
    later, earlier = client.items(f"{OCEAN}/containers/KELU1000137")
    assert (later["vessel"], later["destination"], later["exceptions"]) == ("ALBA", None, [])
    assert client.items(f"{OCEAN}/containers/KELU1000013")[0]["destination"]["hours_late"] > 48
    assert earlier["ott"] and [group["code"] for group in earlier["exceptions"]] == ["no-destination"]


def test_a_delta_is_one_row_of_many_boxes_and_can_be_pinned(hub):
    client = serve_story(hub, None, "2026-12-01", ", baseline_months: 999")
    send_all(client, *(path.read_text() for path in sorted((EXAMPLES / "ocean/deltas").glob("*.csv"))))
    ott, = [ott for ott in client.items(f"{OCEAN}/otts") if ott["lines"][0]["loaded"]]
    leg, = client.items(f"{OCEAN}/otts/{ott['id']}/legs")
    assert leg["units"] == ott["lines"][0]["loaded"] == 20
    client.submit("POST", f"{OCEAN}/pins", {"delta": leg["delta"], "load_time": leg["origin"]["time"], "end": "origin",
                                            "call": leg["origin"]["call"]["id"]})
    send_all(client)
    assert [found["origin"]["rule"] for found in client.items(f"{OCEAN}/deltas/{leg['delta']}")] == ["pinned"]


def test_a_container_with_8000_moves_has_each_leg_once_and_the_latest_first(hub):
    calls, moves, loads = shuttle(4000)
    client = serve_story(hub, None, "2099-01-01")
    send_all(client, calls, moves)
    legs = client.items(f"{OCEAN}/containers/BOX1")
    assert [leg["origin"]["time"] for leg in legs] == loads[::-1]
    assert [leg["origin"]["call"]["id"] for leg in legs] == [f"C{n}" for n in reversed(range(4000))]
    assert all(leg["ott"] for leg in legs)
    # The last discharge has no call, so that leg is in a group of exceptions as well as on an OTT.
    assert [[group["code"] for group in leg["exceptions"]] for leg in legs] == [["no-destination"]] + [[]] * 3999

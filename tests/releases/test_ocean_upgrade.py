"""What an ocean flow sends once its store has come from 0.1.0."""
from client import Client
from release import Release
from sailings import CALLS, MOVES, STORY, move, rows
from servers import wait_for
from support import EXAMPLES


def test_corrected_figures_wait_for_the_first_news(hub):
    token = Release("0.1.0").load(hub)["token"]
    hub.sql("UPDATE ocean_entries SET digest = 0, head = replace(head, '40HIGH', '4510') WHERE key = 'OTT-1'")
    count = "SELECT COUNT(*) FROM deliveries WHERE flow = 'empties'"
    before = hub.sql(count)
    client = Client(hub.serve(), token)
    wait_for(lambda: b"4510" not in client.get("flows/empties/ocean/sheets/otts"))

    client.send("empties", (STORY / "moves.csv").read_text())
    wait_for(lambda: client.get("flows/empties/ocean")["current"])
    assert hub.sql(count) == before

    client.send("empties", (EXAMPLES / "ocean/coarri/discharge.edi").read_bytes())
    wait_for(lambda: len(hub.files("out/ocean")) == 3)
    held, news, _ = map(rows, hub.files("out/ocean").values())
    assert [(row["equipment_type"], row["change"]) for row in held] == [("40HIGH", "added"), ("4510", "removed")]
    assert "OTT-3" in {row["ott_id"] for row in news} and not hub.sql("SELECT 1 FROM ocean_held_news")


def test_a_record_belongs_to_the_partner_that_its_arrival_names(hub):
    token = Release("0.1.0").load(hub)["token"]
    hub.sql("UPDATE arrivals SET partner = 'north' WHERE flow = 'empties' AND name LIKE '%schedules.csv'")
    node = hub.serve()
    office = Client(node, token)
    north, south = (Client(node, hub.token(name, "partner", "--flow", "empties")) for name in ("north", "south"))
    ocean = "flows/empties/ocean"

    def send(partner, sheet):
        """Gives the number of new cases, and the owner of the box's load."""
        def refusals():
            return sum(case["code"] == "not-yours" for case in hub.cases())
        before = refusals()
        partner.send("empties", sheet)
        wait_for(lambda: office.get(ocean)["current"])
        legs = office.items(f"{ocean}/containers/KELU1000013")
        return refusals() - before, [leg["origin"]["owner"] for leg in legs if leg["origin"]]
    load = move("KELU1000013", "LOAD", "03-03 09:00", "NLRTMNOR")
    cancellation = MOVES + move("KELU1000013", "LOAD", "03-03 09:00", "NLRTMNOR", cancelled="Y")
    assert send(south, CALLS + "A1,ALBA,NLRTMNOR,2026-03-01,2026-03-09,,,,,\n") == (1, [None])
    assert {call["owner"] for call in office.items(f"{ocean}/vessels/ALBA/calls")} == {"north"}
    assert send(north, cancellation) == (1, [None])
    assert send(south, MOVES + load) == (0, ["south"])
    assert send(north, MOVES + load) == (0, ["south"])
    assert send(south, cancellation) == (0, [])

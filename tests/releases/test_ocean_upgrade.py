"""What an ocean flow sends once its store has come from 0.1.0."""
from client import Client
from release import Release
from sailings import STORY, rows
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

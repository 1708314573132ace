"""Release 0.1.0 told an arrival's origin only in words."""
from release import Release

ROWS = [(900001, "the API, as acme", "'acme'"), (900002, "a replay of arrival 900001, by ann", "NULL"),
        (900003, "a replay of arrival 900002, by 900002", "NULL"), (900004, "the console, as ann", "NULL"),
        (900005, "a replay of arrival 900004, by ann", "NULL"), (900006, "a replay of arrival 899999, by ann", "NULL")]


def test_its_arrivals_keep_their_senders_rights_and_their_rank(hub):
    Release("0.1.0").load(hub)
    for number, source, partner in ROWS:
        hub.sql("INSERT INTO arrivals (id, flow, name, source, received, size, body, digest, partner) "
                f"VALUES ({number}, 'manifests', 'pins.csv', '{source}', 1, 0, 0, '', {partner})")
    hub("status")
    assert hub.sql("SELECT sender, COALESCE(actor, ''), COALESCE(replay_of, 0) FROM arrivals WHERE id > 900000 "
                   "ORDER BY id") == [
        ["partner", "acme", "0"], ["partner", "", "900001"], ["partner", "", "900001"], ["operator", "ann", "0"],
        ["operator", "", "900004"], ["partner", "", "899999"]]

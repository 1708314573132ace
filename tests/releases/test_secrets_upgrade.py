"""A store of 0.1.0 holds whole URLs."""
from release import Release


def test_an_upgrade_hides_secrets_and_keeps_each_backlog(hub, sink):
    Release("0.1.0").load(hub)
    one, two, hook = f"{sink.url}?to=SECRET1", f"{sink.url}?to=SECRET2", f"{sink.origin}/hooks/SECRET3"
    notice = f'{{"text":"Alert: Cannot deliver to {one}: HTTP 404: no /in?to=SECRET1"}}'
    blob = f"'{notice}'" if hub.postgres else f"CAST('{notice}' AS BLOB)"
    for statement in [
        "INSERT INTO flows (name, kind) VALUES ('signed', 'relay')",
        f"""INSERT INTO endpoints (id, flow, role, url, topic, error) VALUES
            (900001, 'signed', 'to', '{one}', '', 'the server answered HTTP 404: no /in?to=SECRET1'),
            (900002, 'signed', 'to', '{two}', '', NULL), (900003, '', 'to', '{hook}', '', NULL)""",
        f"INSERT INTO bodies VALUES (900004, {len(notice)}, {blob})",
        """INSERT INTO deliveries (id, flow, endpoint, key, name, body, state, due, changed)
           SELECT 900005, 'signed', 900001, 'a', 'a', MIN(id), 'waiting', 0, 1 FROM bodies""",
        """INSERT INTO deliveries (id, flow, endpoint, key, name, body, state, due, changed)
           VALUES (900006, '', 900003, 'alerts', 'notice', 900004, 'waiting', 0, 1)""",
        f"""INSERT INTO alerts VALUES (900007, '', 'endpoint 900003', 'Cannot send alerts to {hook}: down', 1, 2, 2),
            (900008, 'signed', 'endpoint 900001', 'Cannot deliver to {sink.url}?to=SECRET0: down', 1, 2, 2)""",
        f"INSERT INTO audit VALUES (900009, 'signed', 1, 'ana', 'paused {two}')",
        f"UPDATE arrivals SET source = '{one}' WHERE id = (SELECT MIN(id) FROM arrivals)",
        "UPDATE store SET last_id = 900010",
    ]:
        hub.sql(statement)
    hub.configure(f"signed: {{kind: relay, to: ['{two}', '{one}']}}", top=f"alerts: {{to: '{hook}'}}")

    assert [each["id"] for each in hub.json("status")["flows"]["signed"]["endpoints"]] == [900002, 900001]
    assert "SECRET" not in str([hub.sql(f"SELECT * FROM {table}") for table in ("endpoints", "alerts", "audit")] +
                               hub.sql("SELECT source FROM arrivals"))
    assert hub.sql("SELECT text FROM alerts WHERE id = 900008") == [[f"Cannot deliver to {sink.url}: down"]]

    paths = {}
    sink.handle = lambda request, body: paths.setdefault(request.path, body) and (200, b"", {})
    hub.run(None)
    assert sorted(paths) == ["/hooks/SECRET3", "/in?to=SECRET1"]
    assert paths["/hooks/SECRET3"].decode() == (
        f'{{"text":"Alert: Cannot deliver to {sink.origin}: HTTP 404: no /in?***"}}')

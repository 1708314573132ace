CREATE TABLE ocean_flows (
    flow TEXT NOT NULL PRIMARY KEY,
    version INTEGER NOT NULL,
    message INTEGER NOT NULL,
    reviewed INTEGER NOT NULL,
    as_of INTEGER NOT NULL,
    seal INTEGER NOT NULL,
    run INTEGER NOT NULL,
    written INTEGER NOT NULL
);

-- A block of moves, keyed by its digest, or one fact of another kind. `seal` is the flow's when it came.
CREATE TABLE ocean_facts (
    flow TEXT NOT NULL,
    kind INTEGER NOT NULL,
    key TEXT NOT NULL,
    arrival INTEGER NOT NULL,
    message INTEGER NOT NULL,
    line INTEGER NOT NULL,
    serial INTEGER NOT NULL,
    stored INTEGER NOT NULL,
    seal INTEGER NOT NULL,
    newest INTEGER NOT NULL,
    file TEXT NOT NULL,
    body BLOB NOT NULL,
    PRIMARY KEY (flow, kind, key)
);
CREATE INDEX ocean_facts_by_message ON ocean_facts (message);

-- entries.h says what these hold.
CREATE TABLE ocean_entries (
    flow TEXT NOT NULL,
    shelf INTEGER NOT NULL,
    key TEXT NOT NULL,
    digest INTEGER NOT NULL,
    vessel TEXT NOT NULL,
    visit TEXT NOT NULL,
    time INTEGER NOT NULL,
    size INTEGER NOT NULL,
    standing INTEGER NOT NULL,
    head TEXT NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (flow, shelf, key)
);
CREATE INDEX ocean_entries_by_time ON ocean_entries (flow, shelf, time, key, digest);
CREATE INDEX ocean_entries_by_standing ON ocean_entries (flow, shelf, standing, time, key, size);
CREATE INDEX ocean_entries_by_vessel ON ocean_entries (flow, shelf, vessel, time, key, visit);

CREATE TABLE ocean_history (
    id INTEGER PRIMARY KEY,
    flow TEXT NOT NULL,
    ott TEXT NOT NULL,
    time INTEGER NOT NULL,
    words TEXT NOT NULL
);
CREATE INDEX ocean_history_by_ott ON ocean_history (flow, ott, id);

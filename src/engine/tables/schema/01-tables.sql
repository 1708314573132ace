-- All ids come from db_next_id, so one names a single thing, and a later thing has a greater one. The
-- exception is an arrival's first message, which shares its id. Times are microseconds since 1970.

-- `busy` is the node that has messages of the flow in hand, so one that it leaves behind has crashed.
-- `file_before` is when the last file came before the arrival `last_incidental`.
CREATE TABLE flows (
    name TEXT PRIMARY KEY,
    kind TEXT NOT NULL,
    paused INTEGER NOT NULL DEFAULT 0,
    busy INTEGER NOT NULL DEFAULT 0,
    last_number INTEGER NOT NULL DEFAULT -1,
    number_in_doubt INTEGER NOT NULL DEFAULT 0,
    began INTEGER,
    last_incidental INTEGER,
    file_before INTEGER
);

CREATE TABLE endpoints (
    id INTEGER PRIMARY KEY,
    flow TEXT NOT NULL,
    role TEXT NOT NULL,
    url TEXT NOT NULL,
    topic TEXT NOT NULL,
    last_success INTEGER,
    error TEXT,
    retry_at INTEGER,
    retired INTEGER NOT NULL DEFAULT 0,
    paused INTEGER NOT NULL DEFAULT 0,
    roused INTEGER NOT NULL DEFAULT 0,
    last_poll INTEGER,
    failing_since INTEGER
);

-- What a source has stored, until it is seen to be gone.
CREATE TABLE source_items (
    endpoint INTEGER NOT NULL,
    name BLOB NOT NULL,
    stamp TEXT NOT NULL,
    digest BLOB NOT NULL,
    PRIMARY KEY (endpoint, name)
) WITHOUT ROWID;

-- Each enclosure that a source has stored, the stamp under which it first came, the highest serial that it
-- has had under that, and the item in which it last came.
CREATE TABLE enclosures (
    endpoint INTEGER NOT NULL,
    identity TEXT NOT NULL,
    digest BLOB NOT NULL,
    stamp TEXT NOT NULL,
    id INTEGER PRIMARY KEY,
    item BLOB NOT NULL,
    missed INTEGER NOT NULL,
    serial INTEGER NOT NULL,
    UNIQUE (endpoint, identity, digest)
);

-- A body is its chunks, if any, and then its tail. Chunks that are still coming belong to a draft.
CREATE TABLE bodies (
    id INTEGER PRIMARY KEY,
    size INTEGER NOT NULL,
    tail BLOB NOT NULL
);

CREATE TABLE chunks (
    body INTEGER NOT NULL,
    seq INTEGER NOT NULL,
    bytes BLOB NOT NULL,
    PRIMARY KEY (body, seq)
);

CREATE TABLE drafts (
    id INTEGER PRIMARY KEY,
    written INTEGER NOT NULL
);

CREATE TABLE arrivals (
    id INTEGER PRIMARY KEY,
    flow TEXT NOT NULL,
    name TEXT NOT NULL,
    source TEXT NOT NULL,
    received INTEGER NOT NULL,
    size INTEGER NOT NULL,
    body INTEGER NOT NULL,
    digest BLOB NOT NULL,
    request_key TEXT,
    return_address TEXT,
    headers BLOB,
    partner TEXT
);
CREATE INDEX arrivals_by_flow ON arrivals (flow, id);
CREATE INDEX arrivals_by_partner ON arrivals (partner, flow, id) WHERE partner IS NOT NULL;
CREATE INDEX arrivals_by_request ON arrivals (flow, request_key, id) WHERE request_key IS NOT NULL;

-- A `whole` message is an arrival that has yet to be split, and `parts` says how far that got.
CREATE TABLE messages (
    id INTEGER PRIMARY KEY,
    flow TEXT NOT NULL,
    arrival INTEGER NOT NULL,
    state TEXT NOT NULL,
    key TEXT NOT NULL,
    context BLOB,
    body INTEGER NOT NULL,
    original INTEGER,
    changed INTEGER NOT NULL,
    code TEXT,
    note TEXT,
    problems TEXT,
    by_job INTEGER NOT NULL DEFAULT 0,
    crashes INTEGER NOT NULL DEFAULT 0,
    whole INTEGER NOT NULL DEFAULT 0,
    parts INTEGER,
    parts_hash INTEGER,
    detail TEXT
);
CREATE INDEX messages_by_cause ON messages (flow, code, detail, id, state) WHERE state || '' = 'hospital';
CREATE INDEX messages_by_state ON messages (flow, state, arrival, id);
CREATE INDEX messages_stuck ON messages (flow, key, arrival, id) WHERE state IN ('hospital', 'held');

-- Of a key's unfinished deliveries only the first has a `due`, which is 0 until an attempt fails. So
-- finding work never has to pass over any that must wait.
CREATE TABLE deliveries (
    id INTEGER PRIMARY KEY,
    flow TEXT NOT NULL,
    endpoint INTEGER NOT NULL,
    key TEXT NOT NULL,
    name TEXT NOT NULL,
    body INTEGER NOT NULL,
    state TEXT NOT NULL,
    due INTEGER,
    changed INTEGER NOT NULL,
    attempts INTEGER NOT NULL DEFAULT 0,
    staged BLOB,
    note TEXT,
    bundled INTEGER NOT NULL DEFAULT 0,
    subject TEXT,
    return_address TEXT,
    headers BLOB
);
CREATE INDEX deliveries_by_state ON deliveries (flow, state, id);
CREATE INDEX deliveries_due ON deliveries (endpoint, due, id) WHERE due IS NOT NULL;
CREATE INDEX deliveries_open ON deliveries (endpoint, key, id) WHERE state IN ('waiting', 'hospital');

-- The keys of unfinished bundles.
CREATE TABLE bundle_keys (
    endpoint INTEGER NOT NULL,
    key TEXT NOT NULL,
    delivery INTEGER NOT NULL,
    PRIMARY KEY (endpoint, key, delivery)
) WITHOUT ROWID;
CREATE INDEX bundle_keys_by_delivery ON bundle_keys (delivery);

-- Which message's data, or which arrival's report, a delivery carries.
CREATE TABLE carried (
    cause INTEGER NOT NULL,
    delivery INTEGER NOT NULL,
    PRIMARY KEY (cause, delivery)
) WITHOUT ROWID;
CREATE INDEX carried_by_delivery ON carried (delivery);

-- The owner is a message or an arrival.
CREATE TABLE refs (
    ref TEXT NOT NULL,
    owner INTEGER NOT NULL,
    PRIMARY KEY (ref, owner)
) WITHOUT ROWID;
CREATE INDEX refs_by_owner ON refs (owner, ref);

-- Marking a key again gives it a new id. `run` does not bring a `patient` one forward.
CREATE TABLE marks (
    flow TEXT NOT NULL,
    key TEXT NOT NULL,
    id INTEGER NOT NULL,
    due INTEGER NOT NULL,
    patient INTEGER NOT NULL,
    crashes INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (flow, key)
) WITHOUT ROWID;
CREATE INDEX marks_due ON marks (flow, due);

-- Arrivals whose senders are owed a report.
CREATE TABLE reports (
    flow TEXT NOT NULL,
    id INTEGER NOT NULL,
    crashes INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (flow, id)
) WITHOUT ROWID;

-- What people did to a message or a delivery. An edit has the new body.
CREATE TABLE history (
    owner INTEGER NOT NULL,
    id INTEGER NOT NULL,
    time INTEGER NOT NULL,
    who TEXT NOT NULL,
    action TEXT NOT NULL,
    body INTEGER,
    PRIMARY KEY (owner, id)
) WITHOUT ROWID;

-- `told` is 1 once its start has had a notice, and 2 once its end has.
CREATE TABLE alerts (
    id INTEGER PRIMARY KEY,
    flow TEXT NOT NULL,
    subject TEXT NOT NULL,
    text TEXT NOT NULL,
    raised INTEGER NOT NULL,
    ended INTEGER,
    told INTEGER NOT NULL DEFAULT 0
);
CREATE UNIQUE INDEX alerts_open ON alerts (flow, subject) WHERE ended IS NULL;
CREATE INDEX alerts_by_flow ON alerts (flow, id);
CREATE INDEX alerts_open_by_flow ON alerts (flow, id) WHERE ended IS NULL;
CREATE INDEX alerts_untold_starts ON alerts (id) WHERE told = 0 AND ended IS NULL;
CREATE INDEX alerts_untold_ends ON alerts (id) WHERE told = 1 AND ended IS NOT NULL;

CREATE TABLE pace (
    paid INTEGER PRIMARY KEY
);

CREATE TABLE traffic (
    flow TEXT NOT NULL,
    hour INTEGER NOT NULL,
    handled INTEGER NOT NULL,
    refused INTEGER NOT NULL,
    delivered INTEGER NOT NULL,
    PRIMARY KEY (flow, hour)
) WITHOUT ROWID;

-- What people added to a flow's code tables.
CREATE TABLE codes (
    flow TEXT NOT NULL,
    code_table TEXT NOT NULL,
    code TEXT NOT NULL,
    who TEXT NOT NULL,
    added INTEGER NOT NULL,
    PRIMARY KEY (flow, code_table, code)
) WITHOUT ROWID;

CREATE TABLE audit (
    id INTEGER PRIMARY KEY,
    flow TEXT NOT NULL,
    time INTEGER NOT NULL,
    who TEXT NOT NULL,
    action TEXT NOT NULL
);
CREATE INDEX audit_by_flow ON audit (flow, id);

-- `flows` is a list of names with commas between, or NULL for all.
CREATE TABLE users (
    name TEXT PRIMARY KEY,
    hash TEXT NOT NULL,
    role TEXT NOT NULL,
    flows TEXT,
    created INTEGER NOT NULL,
    disabled INTEGER NOT NULL DEFAULT 0
) WITHOUT ROWID;

CREATE TABLE sessions (
    digest BLOB PRIMARY KEY,
    name TEXT NOT NULL,
    expires INTEGER NOT NULL
) WITHOUT ROWID;
CREATE INDEX sessions_by_name ON sessions (name);

CREATE TABLE tokens (
    name TEXT PRIMARY KEY,
    digest BLOB NOT NULL UNIQUE,
    role TEXT NOT NULL,
    flows TEXT,
    created INTEGER NOT NULL
);

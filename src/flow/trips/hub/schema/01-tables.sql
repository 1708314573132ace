-- `customers` is the digest of those in trip_customers. `closed` is the round in progress, or 0.
CREATE TABLE trip_flows (
    flow TEXT PRIMARY KEY,
    depot TEXT NOT NULL,
    customers INTEGER NOT NULL,
    open INTEGER NOT NULL DEFAULT 1,
    closed INTEGER NOT NULL DEFAULT 0
);

CREATE TABLE trip_customers (
    flow TEXT NOT NULL,
    id TEXT NOT NULL,
    location TEXT NOT NULL,
    owner TEXT NOT NULL,
    PRIMARY KEY (flow, id)
) WITHOUT ROWID;

-- A `stale` trip's view may be out of date, since its customers or the depot have changed.
CREATE TABLE trips (
    flow TEXT NOT NULL,
    key TEXT NOT NULL,
    schedule TEXT NOT NULL,
    trip_id TEXT NOT NULL,
    owning_depot TEXT NOT NULL,
    depart TEXT NOT NULL,
    driver TEXT NOT NULL,
    vehicle TEXT NOT NULL,
    deleted INTEGER NOT NULL,
    arrival INTEGER NOT NULL,
    headed_by INTEGER NOT NULL,
    touched_by INTEGER NOT NULL,
    message INTEGER NOT NULL,
    stale INTEGER NOT NULL DEFAULT 0,
    failed INTEGER NOT NULL DEFAULT 0,
    ever_sent INTEGER NOT NULL DEFAULT 0,
    view TEXT NOT NULL,
    sent TEXT NOT NULL DEFAULT '',
    PRIMARY KEY (flow, key)
);
CREATE INDEX trips_by_id ON trips (flow, trip_id, key);
CREATE INDEX trips_by_departure ON trips (flow, depart, key);
CREATE INDEX trips_failed ON trips (flow, depart, key) WHERE failed = 1;
CREATE INDEX trips_by_message ON trips (message);
CREATE INDEX trips_stale ON trips (flow, key) WHERE stale = 1;

-- The trips that are loads of another flow, and what that was last given.
CREATE TABLE trip_loads (
    flow TEXT NOT NULL,
    trip TEXT NOT NULL,
    digest TEXT NOT NULL,
    PRIMARY KEY (flow, trip)
) WITHOUT ROWID;

-- `trip` is empty for an order that is on none.
CREATE TABLE trip_orders (
    flow TEXT NOT NULL,
    key TEXT NOT NULL,
    trip TEXT NOT NULL,
    arrival INTEGER NOT NULL,
    oms_ref TEXT NOT NULL,
    stop TEXT NOT NULL,
    customer TEXT NOT NULL,
    external_ref TEXT NOT NULL,
    name TEXT NOT NULL,
    address TEXT NOT NULL,
    phone TEXT NOT NULL,
    instructions TEXT NOT NULL,
    PRIMARY KEY (flow, key)
);
CREATE INDEX trip_orders_by_trip ON trip_orders (flow, trip);

-- `moved_by` is the arrival that made the record by taking an order for another trip, or 0.
CREATE TABLE trip_records (
    flow TEXT NOT NULL,
    round INTEGER NOT NULL,
    id INTEGER NOT NULL,
    trip TEXT NOT NULL,
    created INTEGER NOT NULL,
    moved_by INTEGER NOT NULL,
    again INTEGER NOT NULL,
    outcome INTEGER NOT NULL DEFAULT 0,
    cause TEXT,
    PRIMARY KEY (flow, round, id)
);
CREATE UNIQUE INDEX trip_records_by_trip ON trip_records (flow, trip, round);
CREATE INDEX trip_records_by_outcome ON trip_records (flow, outcome, round, id);

-- What the closed round has rendered so far.
CREATE TABLE trip_entries (
    flow TEXT NOT NULL,
    id INTEGER NOT NULL,
    message INTEGER NOT NULL,
    text TEXT NOT NULL,
    lost TEXT NOT NULL,
    has TEXT NOT NULL,
    PRIMARY KEY (flow, id)
);

-- `delivery` is the one to the first endpoint.
CREATE TABLE trip_files (
    flow TEXT NOT NULL,
    round INTEGER NOT NULL,
    name TEXT NOT NULL,
    queued INTEGER NOT NULL,
    delivery INTEGER,
    PRIMARY KEY (flow, round)
) WITHOUT ROWID;

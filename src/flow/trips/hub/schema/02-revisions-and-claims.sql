-- `inherited` is 1 until upgrade.c has filled in what SQL cannot.
ALTER TABLE trip_flows ADD COLUMN inherited INTEGER NOT NULL DEFAULT 0;
ALTER TABLE trip_flows ADD COLUMN loads_to TEXT;
UPDATE trip_flows SET inherited = 1;

-- `filed` and `filed_on` are what files last said, or NULL where that is how things are.
ALTER TABLE trips ADD COLUMN filed TEXT;
ALTER TABLE trips ADD COLUMN file_times TEXT NOT NULL DEFAULT '';
ALTER TABLE trip_orders ADD COLUMN filed TEXT;
ALTER TABLE trip_orders ADD COLUMN filed_on TEXT;
ALTER TABLE trip_orders ADD COLUMN mark INTEGER NOT NULL DEFAULT 0;
CREATE INDEX trip_orders_by_filed_on ON trip_orders (flow, filed_on) WHERE filed_on IS NOT NULL;
ALTER TABLE trips ADD COLUMN waits_until INTEGER NOT NULL DEFAULT 0;
ALTER TABLE trips ADD COLUMN waits_for TEXT NOT NULL DEFAULT '';
CREATE INDEX trips_waiting ON trips (flow, waits_until) WHERE waits_until > 0;

-- An id that is used daily has a trip for each day, of which only these few can claim it.
CREATE INDEX trips_sent_by_id ON trips (flow, trip_id) WHERE sent <> '';
CREATE INDEX trips_wanted_by_id ON trips (flow, trip_id, depart) WHERE view <> '';

-- The order numbers in each trip's `sent`.
CREATE TABLE trip_numbers (
    flow TEXT NOT NULL,
    number TEXT NOT NULL,
    trip TEXT NOT NULL,
    PRIMARY KEY (flow, number, trip)
) WITHOUT ROWID;

-- As its round closes a record may get `objections`, which fail it; or a `cause` for sending nothing; or
-- the names of the orders that it `displaces` under its id. One that is `trimmed` has failed, and the file
-- has its last edition without the orders that it has lost.
ALTER TABLE trip_records ADD COLUMN objections TEXT;
ALTER TABLE trip_records ADD COLUMN displaces TEXT;
ALTER TABLE trip_records ADD COLUMN trimmed INTEGER NOT NULL DEFAULT 0;
CREATE INDEX trip_files_by_name ON trip_files (flow, name);

-- A trip whose `digest` is empty waits for its load's id, which another trip has.
ALTER TABLE trip_loads ADD COLUMN load_id TEXT NOT NULL DEFAULT '';
UPDATE trip_loads SET load_id = COALESCE((SELECT schedule || '-' || trip_id
    FROM trips t WHERE t.flow = trip_loads.flow AND t.key = trip_loads.trip), '');
CREATE INDEX trip_loads_by_id ON trip_loads (load_id);
UPDATE trip_loads SET digest = '' WHERE EXISTS (SELECT 1 FROM trip_loads l, trips theirs, trips ours
    WHERE l.load_id = trip_loads.load_id AND l.flow = trip_loads.flow AND theirs.flow = l.flow AND
    theirs.key = l.trip AND ours.flow = l.flow AND ours.key = trip_loads.trip AND (theirs.message,
    theirs.key) > (ours.message, ours.key));

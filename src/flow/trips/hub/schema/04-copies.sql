-- The edition that the warehouse had for the trip before this entry.
ALTER TABLE trip_entries ADD COLUMN had TEXT NOT NULL DEFAULT '';

-- The trips that a partner's settings could not write, each with the edition that the partner was left with.
CREATE TABLE trip_lags (
    flow TEXT NOT NULL,
    partner TEXT NOT NULL,
    trip TEXT NOT NULL,
    sent TEXT NOT NULL,
    PRIMARY KEY (flow, partner, trip)
);

-- A record that is `partly` sent is in its round's file, but has failed for some partner's copy.
ALTER TABLE trip_records ADD COLUMN partly INTEGER NOT NULL DEFAULT 0;

-- The other names under which a round's file has gone to sides.
CREATE TABLE trip_file_names (
    flow TEXT NOT NULL,
    round INTEGER NOT NULL,
    name TEXT NOT NULL,
    PRIMARY KEY (flow, round, name)
) WITHOUT ROWID;
CREATE INDEX trip_file_names_by_name ON trip_file_names (flow, name);

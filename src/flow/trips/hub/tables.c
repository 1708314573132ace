/* The flow's tables. */
#include "flow/trips/hub/hub.h"

static const char first_tables[] =
    /* `customers` is the digest of those in trip_customers. `closed` is the round in progress, or 0. */
    "CREATE TABLE trip_flows (flow TEXT PRIMARY KEY, depot TEXT NOT NULL, customers INTEGER NOT NULL,"
    "  open INTEGER NOT NULL DEFAULT 1, closed INTEGER NOT NULL DEFAULT 0);"

    "CREATE TABLE trip_customers (flow TEXT NOT NULL, id TEXT NOT NULL, location TEXT NOT NULL,"
    "  owner TEXT NOT NULL, PRIMARY KEY (flow, id)) WITHOUT ROWID;"

    /* A `stale` trip's view may be out of date, since its customers or the depot have changed. */
    "CREATE TABLE trips (flow TEXT NOT NULL, key TEXT NOT NULL, schedule TEXT NOT NULL,"
    "  trip_id TEXT NOT NULL, owning_depot TEXT NOT NULL, depart TEXT NOT NULL, driver TEXT NOT NULL,"
    "  vehicle TEXT NOT NULL, deleted INTEGER NOT NULL, arrival INTEGER NOT NULL,"
    "  headed_by INTEGER NOT NULL, touched_by INTEGER NOT NULL,"
    "  message INTEGER NOT NULL, stale INTEGER NOT NULL DEFAULT 0, failed INTEGER NOT NULL DEFAULT 0,"
    "  ever_sent INTEGER NOT NULL DEFAULT 0, view TEXT NOT NULL, sent TEXT NOT NULL DEFAULT '',"
    "  PRIMARY KEY (flow, key));"
    "CREATE INDEX trips_by_id ON trips (flow, trip_id, key);"
    "CREATE INDEX trips_by_departure ON trips (flow, depart, key);"
    "CREATE INDEX trips_failed ON trips (flow, depart, key) WHERE failed = 1;"
    "CREATE INDEX trips_by_message ON trips (message);"
    "CREATE INDEX trips_stale ON trips (flow, key) WHERE stale = 1;"

    /* The trips that are loads of another flow, and what that was last given. */
    "CREATE TABLE trip_loads (flow TEXT NOT NULL, trip TEXT NOT NULL, digest TEXT NOT NULL,"
    "  PRIMARY KEY (flow, trip)) WITHOUT ROWID;"

    /* `trip` is empty for an order that is on none. */
    "CREATE TABLE trip_orders (flow TEXT NOT NULL, key TEXT NOT NULL, trip TEXT NOT NULL,"
    "  arrival INTEGER NOT NULL, oms_ref TEXT NOT NULL, stop TEXT NOT NULL, customer TEXT NOT NULL,"
    "  external_ref TEXT NOT NULL, name TEXT NOT NULL, address TEXT NOT NULL, phone TEXT NOT NULL,"
    "  instructions TEXT NOT NULL, PRIMARY KEY (flow, key));"
    "CREATE INDEX trip_orders_by_trip ON trip_orders (flow, trip);"

    /* `moved_by` is the arrival that made the record by taking an order for another trip, or 0. */
    "CREATE TABLE trip_records (flow TEXT NOT NULL, round INTEGER NOT NULL, id INTEGER NOT NULL,"
    "  trip TEXT NOT NULL, created INTEGER NOT NULL, moved_by INTEGER NOT NULL, again INTEGER NOT NULL,"
    "  outcome INTEGER NOT NULL DEFAULT 0, cause TEXT, PRIMARY KEY (flow, round, id));"
    "CREATE UNIQUE INDEX trip_records_by_trip ON trip_records (flow, trip, round);"
    "CREATE INDEX trip_records_by_outcome ON trip_records (flow, outcome, round, id);"

    /* What the closed round has rendered so far. */
    "CREATE TABLE trip_entries (flow TEXT NOT NULL, id INTEGER NOT NULL, message INTEGER NOT NULL,"
    "  text TEXT NOT NULL, lost TEXT NOT NULL, has TEXT NOT NULL, PRIMARY KEY (flow, id));"

    /* `delivery` is the one to the first endpoint. */
    "CREATE TABLE trip_files (flow TEXT NOT NULL, round INTEGER NOT NULL, name TEXT NOT NULL,"
    "  queued INTEGER NOT NULL, delivery INTEGER, PRIMARY KEY (flow, round)) WITHOUT ROWID";

static const char revisions_and_claims[] =
    /* `inherited` is 1 until upgrade.c has filled in what SQL cannot. */
    "ALTER TABLE trip_flows ADD COLUMN inherited INTEGER NOT NULL DEFAULT 0;"
    "ALTER TABLE trip_flows ADD COLUMN loads_to TEXT;"
    "UPDATE trip_flows SET inherited = 1;"

    /* `filed` and `filed_on` are what files last said, or NULL where that is how things are. */
    "ALTER TABLE trips ADD COLUMN filed TEXT;"
    "ALTER TABLE trips ADD COLUMN file_times TEXT NOT NULL DEFAULT '';"
    "ALTER TABLE trip_orders ADD COLUMN filed TEXT;"
    "ALTER TABLE trip_orders ADD COLUMN filed_on TEXT;"
    "ALTER TABLE trip_orders ADD COLUMN mark INTEGER NOT NULL DEFAULT 0;"
    "CREATE INDEX trip_orders_by_filed_on ON trip_orders (flow, filed_on) WHERE filed_on IS NOT NULL;"

    "ALTER TABLE trips ADD COLUMN waits_until INTEGER NOT NULL DEFAULT 0;"
    "ALTER TABLE trips ADD COLUMN waits_for TEXT NOT NULL DEFAULT '';"
    "CREATE INDEX trips_waiting ON trips (flow, waits_until) WHERE waits_until > 0;"

    /* An id that is used daily has a trip for each day, of which only these few can claim it. */
    "CREATE INDEX trips_sent_by_id ON trips (flow, trip_id) WHERE sent <> '';"
    "CREATE INDEX trips_wanted_by_id ON trips (flow, trip_id, depart) WHERE view <> '';"

    /* The order numbers in each trip's `sent`. */
    "CREATE TABLE trip_numbers (flow TEXT NOT NULL, number TEXT NOT NULL, trip TEXT NOT NULL,"
    "  PRIMARY KEY (flow, number, trip)) WITHOUT ROWID;"

    /* As its round closes a record may get `objections`, which fail it; or a `cause` for sending nothing; or
     * the names of the orders that it `displaces` under its id. One that is `trimmed` has failed, and the
     * file has its last edition without the orders that it has lost. */
    "ALTER TABLE trip_records ADD COLUMN objections TEXT;"
    "ALTER TABLE trip_records ADD COLUMN displaces TEXT;"
    "ALTER TABLE trip_records ADD COLUMN trimmed INTEGER NOT NULL DEFAULT 0;"
    "CREATE INDEX trip_files_by_name ON trip_files (flow, name);"

    /* A trip whose `digest` is empty waits for its load's id, which another trip has. */
    "ALTER TABLE trip_loads ADD COLUMN load_id TEXT NOT NULL DEFAULT '';"
    "UPDATE trip_loads SET load_id = COALESCE((SELECT schedule || '-' || trip_id FROM trips t"
    "  WHERE t.flow = trip_loads.flow AND t.key = trip_loads.trip), '');"
    "CREATE INDEX trip_loads_by_id ON trip_loads (load_id);"
    "UPDATE trip_loads SET digest = '' WHERE EXISTS (SELECT 1 FROM trip_loads l, trips theirs, trips ours"
    "  WHERE l.load_id = trip_loads.load_id AND l.flow = trip_loads.flow AND theirs.flow = l.flow"
    "  AND theirs.key = l.trip AND ours.flow = l.flow AND ours.key = trip_loads.trip"
    "  AND (theirs.message, theirs.key) > (ours.message, ours.key))";

const char *const trips_migrations[] = {first_tables, revisions_and_claims, NULL};

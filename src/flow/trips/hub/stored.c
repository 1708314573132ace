#include "flow/trips/hub/stored.h"

const char *const trips_migrations[] = {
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
    "  queued INTEGER NOT NULL, delivery INTEGER, PRIMARY KEY (flow, round)) WITHOUT ROWID",
    NULL,
};

#define SELECT_ORDERS                                                                                        \
    "SELECT key, trip, arrival, oms_ref, stop, customer, external_ref, name, address, phone, instructions "  \
    "FROM trip_orders WHERE flow = :flow AND "

#define FAILING STR("!")

Sending *trip_sending(Trip *trip, Arena *arena)
{
    if (!trip->extra)
        trip->extra = arena_make(arena, Sending, 1);
    return trip->extra;
}

static void put_orders(Rows rows, Board *board, Strs *trips)
{
    const char *key, *trip;
    int64_t arrival;
    for (Order order = {0};
         rows_next(&rows, &key, &trip, &arrival, &order.oms_ref, &order.stop, &order.customer,
                   &order.external_ref, &order.name, &order.address, &order.phone, &order.instructions);) {
        Placing *placing = board_placing(board, key);
        placing->order = order;
        placing->arrival = arrival;
        placing_move(placing, *trip ? board_trip(board, trip) : NULL);
        if (trips && *trip)
            list_add(board->arena, trips, str_of(trip));
    }
}

void stored_load_orders(Work *work, Board *board, const Strs *keys, Strs *trips)
{
    put_orders(db_query(work->tx, SELECT_ORDERS "key IN :keys", work->flow, db_texts(keys)), board, trips);
}

void stored_load_trips(Work *work, Board *board, const Strs *keys)
{
    Rows rows =
        db_query(work->tx,
                 "SELECT key, schedule, trip_id, owning_depot, depart, driver, vehicle, deleted, arrival, "
                 "headed_by, touched_by, message, failed, ever_sent, view, sent FROM trips "
                 "WHERE flow = :flow AND key IN :keys",
                 work->flow, db_texts(keys));
    Trip row = {.known = true};
    Heading *heading = &row.heading;
    for (Sending sending; rows_next(
             &rows, &row.key, &heading->schedule, &heading->trip_id, &heading->owning_depot, &heading->depart,
             &heading->driver, &heading->vehicle, &row.deleted, &row.arrival, &row.headed_by, &row.touched_by,
             &row.message, &sending.failed, &sending.ever_sent, &sending.view, &sending.sent);) {
        Trip *trip = board_trip(board, row.key);
        row.orders = trip->orders;
        *trip = row;
        sending.touched_by = row.touched_by;
        *trip_sending(trip, board->arena) = sending;
    }
    put_orders(db_query(work->tx, SELECT_ORDERS "trip IN :keys", work->flow, db_texts(keys)), board, NULL);
}

Trip *stored_trip(Work *work, Board *board, const char *key)
{
    Str text = str_of(key);
    stored_load_trips(work, board, &(Strs){&text, 1});
    return g_hash_table_lookup(board->trips, key);
}

Renderer stored_renderer(Work *work, const Board *board, const Strs *more)
{
    g_autoptr(GHashTable) wanted = g_hash_table_new(g_str_hash, g_str_equal);
    GHashTableIter each;
    g_hash_table_iter_init(&each, board->placings);
    Strs ids = {0};
    for (const Placing *placing; g_hash_table_iter_next(&each, NULL, (void **)&placing);)
        if (g_hash_table_add(wanted, (void *)placing->order.customer))
            list_add(work->arena, &ids, str_of(placing->order.customer));
    for (size_t i = 0; more && i < more->n; i++)
        if (g_hash_table_add(wanted, (void *)more->items[i].p))
            list_add(work->arena, &ids, more->items[i]);

    Rows rows =
        db_query(work->tx, "SELECT id, location, owner FROM trip_customers WHERE flow = :flow AND id IN :ids",
                 work->flow, db_texts(&ids));
    Customers *customers = arena_table(work->arena);
    for (Customer *row = arena_make(work->arena, Customer, rows.n + 1);
         rows_next(&rows, &row->id, &row->location, &row->owner); row++)
        g_hash_table_insert(customers, (void *)row->id, row);
    return (Renderer){&trips_settings(work)->rules, customers, .arena = work->arena};
}

void stored_save_trip(Work *work, const Trip *trip, Str view)
{
    const Heading *heading = &trip->heading;
    db_exec(
        work->tx,
        "INSERT INTO trips (flow, key, schedule, trip_id, owning_depot, depart, driver, vehicle, deleted, "
        "arrival, headed_by, touched_by, message, view) VALUES (:flow, :key, :schedule, :id, :depot, "
        ":depart, :driver, :vehicle, :deleted, :arrival, :headed_by, :touched_by, :message, :view) "
        "ON CONFLICT (flow, key) DO UPDATE SET owning_depot = :depot, depart = :depart, driver = :driver, "
        "vehicle = :vehicle, deleted = :deleted, arrival = :arrival, headed_by = :headed_by, "
        "touched_by = :touched_by, message = :message, view = :view, stale = 0",
        work->flow, trip->key, heading->schedule, heading->trip_id, heading->owning_depot, heading->depart,
        heading->driver, heading->vehicle, trip->deleted, trip->arrival, trip->headed_by, trip->touched_by,
        trip->message, view);
}

void stored_save_placing(Work *work, const Placing *placing)
{
    const Order *order = &placing->order;
    db_exec(
        work->tx,
        "INSERT INTO trip_orders VALUES (:flow, :key, :trip, :arrival, :oms_ref, :stop, :customer, "
        ":external_ref, :name, :address, :phone, :instructions) ON CONFLICT (flow, key) DO UPDATE SET "
        "trip = :trip, arrival = :arrival, stop = :stop, customer = :customer, external_ref = :external_ref, "
        "name = :name, address = :address, phone = :phone, instructions = :instructions",
        work->flow, placing->key, placing->trip ? placing->trip->key : "", placing->arrival, order->oms_ref,
        order->stop, order->customer, order->external_ref, order->name, order->address, order->phone,
        order->instructions);
}

Str view_of(const Rendering *rendering)
{
    return rendering->problems.errors > 0 ? FAILING : rendering->text;
}

bool view_has_changed(const Sending *sending, Str view)
{
    return str_equal(view, FAILING) || !str_equal(view, sending->view);
}

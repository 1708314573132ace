#include "flow/trips/hub/stored.h"

#define SELECT_ORDERS                                                                                        \
    "SELECT key, owner, trip, COALESCE(filed_on, trip), filed, mark, arrival, oms_ref, stop, customer, "     \
    "external_ref, name, address, phone, instructions, since FROM trip_orders WHERE flow = :flow AND "

/* What is kept of a trip as files last gave it. */
#define FILED_OF_TRIP (PART_HEADING | PART_DELETED)

StoredSending *stored_sending(Trip *trip, Arena *arena)
{
    if (!trip->extra)
        trip->extra = arena_make(arena, StoredSending, 1);
    return trip->extra;
}

static TripRow trip_row(const Trip *trip)
{
    return (TripRow){.heading = trip->heading, .deleted = trip->deleted ? "Y" : "N"};
}

/* NULL if files last said just what `row` has. */
static const char *pack_filed(const TripRow *filed, const TripRow *row, unsigned parts, Arena *arena)
{
    if (rows_agree(filed, row, parts))
        return NULL;
    GString *packed = arena_string(arena);
    row_pack(filed, parts, packed);
    return packed->str;
}

static TripRow unpack_filed(const char *packed, TripRow row, unsigned parts, Arena *arena)
{
    Str rest = str_of(packed);
    if (packed)
        row_unpack(&row, parts, &rest, arena);
    return row;
}

static void put_orders(Rows rows, Board *board, Strs *trips)
{
    const char *key, *owner, *trip, *filed_on, *filed;
    int mark;
    int64_t since;
    PlacingState state = {0};
    Order *order = &state.order;
    while (rows_next(&rows, &key, &owner, &trip, &filed_on, &filed, &mark, &state.rank, &order->oms_ref,
                     &order->stop, &order->customer, &order->external_ref, &order->name, &order->address,
                     &order->phone, &order->instructions, &since)) {
        state.filed = unpack_filed(filed, (TripRow){.order = *order}, PART_ORDER, board->arena).order;
        state.trip = *trip ? board_trip(board, trip) : NULL;
        state.filed_on = *filed_on ? board_trip(board, filed_on) : NULL;
        state.mark = (PlacingMark)mark;
        Placing *placing = board_placing(board, key);
        placing->owner = owner;
        placing->since = since;
        placing_set(placing, &state);
        if (trips && *trip)
            list_add(board->arena, trips, str_of(trip));
        if (trips && state.filed_on && state.filed_on != state.trip)
            list_add(board->arena, trips, str_of(filed_on));
    }
}

void stored_load_orders(Work *work, Board *board, const Strs *keys)
{
    put_orders(db_query(work->tx, SELECT_ORDERS "key IN :keys", work->flow, db_texts(keys)), board, NULL);
}

void stored_load_trips(Work *work, Board *board, const Strs *keys)
{
    Rows rows = db_query(
        work->tx,
        "SELECT key, owner, schedule, trip_id, owning_depot, depart, driver, vehicle, deleted, filed, "
        "file_times, arrival, headed_by, touched_by, message, failed, ever_sent, view, sent, waits_until, "
        "waits_for, since FROM trips WHERE flow = :flow AND key IN :keys",
        work->flow, db_texts(keys));
    Trip row = {.known = true};
    TripHeading *heading = &row.heading;
    const char *filed;
    for (StoredSending sending; rows_next(
             &rows, &row.key, &row.owner, &heading->schedule, &heading->trip_id, &heading->owning_depot,
             &heading->depart, &heading->driver, &heading->vehicle, &row.deleted, &filed, &row.file_times,
             &row.rank, &row.heading_rank, &row.touched_by, &row.message, &sending.failed, &sending.ever_sent,
             &sending.view, &sending.sent, &sending.waits_until, &sending.waits_for, &row.since);) {
        Trip *trip = board_trip(board, row.key);
        row.orders = trip->orders;
        row.filed_orders = trip->filed_orders;
        row.filed = unpack_filed(filed, trip_row(&row), FILED_OF_TRIP, board->arena);
        *trip = row;
        sending.touched_by = row.touched_by;
        *stored_sending(trip, board->arena) = sending;
    }
    put_orders(db_query(work->tx, SELECT_ORDERS "trip IN :keys", work->flow, db_texts(keys)), board, NULL);
}

void stored_load_subjects(Work *work, Board *board, const TripChange *const *changes, size_t n)
{
    Strs trips = {0}, orders = {0};
    for (size_t i = 0; i < n; i++) {
        const TripChange *change = changes[i];
        list_add(work->arena, &trips, str_of(change->trip));
        for (size_t o = 0; o < change->orders.n; o++)
            list_add(
                work->arena, &orders,
                str_of(trip_key(change->heading.schedule, change->orders.items[o].oms_ref, work->arena)));
    }

    /* An order that an operator has moved ties two trips together: where it is, and where files have it. */
    Rows moved = db_query(work->tx,
                          SELECT_ORDERS "filed_on IS NOT NULL AND filed_on IN :keys UNION ALL " SELECT_ORDERS
                                        "trip IN :keys AND unindexed_text(filed_on) <> ''",
                          work->flow, PARAM(keys, db_texts(&trips)));
    put_orders(moved, board, &trips);
    put_orders(db_query(work->tx, SELECT_ORDERS "key IN :keys", work->flow, PARAM(keys, db_texts(&orders))),
               board, &trips);
    stored_load_trips(work, board, &trips);
}

Trip *stored_trip(Work *work, Board *board, const char *key)
{
    Str text = str_of(key);
    stored_load_trips(work, board, &(Strs){&text, 1});
    Trip *trip = board_trip(board, key);
    return trip->known ? trip : NULL;
}

static void add_fuller_rules(const Work *work, Renderer *renderer)
{
    const Side *side;
    for (unsigned i = 1; (side = flow_side_at(work->owner, i)); i++) {
        const TripRules *rules = &trips_settings_of(side)->rules;
        if (side_has_destination(side) && trip_rules_say_more(rules, renderer->rules))
            list_add(work->arena, &renderer->fuller, rules);
    }
}

Renderer stored_renderer(Work *work, const Board *board, const Strs *more)
{
    g_autoptr(GHashTable) wanted = g_hash_table_new(g_str_hash, g_str_equal);
    GHashTableIter each;
    g_hash_table_iter_init(&each, board->placings);
    Strs ids = {0};
    for (const Placing *placing; g_hash_table_iter_next(&each, NULL, (void **)&placing);)
        if (g_hash_table_add(wanted, (void *)placing->now.order.customer))
            list_add(work->arena, &ids, str_of(placing->now.order.customer));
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
    Renderer renderer = {.rules = &trips_settings(work)->rules, .customers = customers, .arena = work->arena};
    add_fuller_rules(work, &renderer);
    return renderer;
}

void stored_save_trip(Work *work, const Trip *trip, Str view)
{
    const TripHeading *heading = &trip->heading;
    TripRow row = trip_row(trip);
    db_exec(
        work->tx,
        "INSERT INTO trips (flow, key, owner, schedule, trip_id, owning_depot, depart, driver, vehicle, "
        "deleted, filed, file_times, arrival, headed_by, touched_by, message, view, since) "
        "VALUES (:flow, :key, :owner, :schedule, :id, :depot, :depart, :driver, :vehicle, "
        ":deleted, :filed, :file_times, :arrival, :headed_by, :touched_by, :message, :view, :since) "
        "ON CONFLICT (flow, key) DO UPDATE SET owner = :owner, owning_depot = :depot, depart = :depart, "
        "driver = :driver, vehicle = :vehicle, deleted = :deleted, filed = :filed, file_times = :file_times, "
        "arrival = :arrival, headed_by = :headed_by, touched_by = :touched_by, message = :message, "
        "view = :view, since = :since, stale = 0",
        work->flow, trip->key, trip->owner, heading->schedule, PARAM(id, heading->trip_id),
        PARAM(depot, heading->owning_depot), heading->depart, heading->driver, heading->vehicle,
        trip->deleted, PARAM(filed, pack_filed(&trip->filed, &row, FILED_OF_TRIP, work->arena)),
        trip->file_times, PARAM(arrival, trip->rank), PARAM(headed_by, trip->heading_rank), trip->touched_by,
        trip->message, view, trip->since);
}

static const char *key_or_blank(const Trip *trip)
{
    return trip ? trip->key : "";
}

void stored_save_placing(Work *work, const Placing *placing)
{
    const PlacingState *now = &placing->now;
    const Order *order = &now->order;
    const char *filed =
        pack_filed(&(TripRow){.order = now->filed}, &(TripRow){.order = *order}, PART_ORDER, work->arena);
    const char *filed_on = now->filed_on == now->trip ? NULL : key_or_blank(now->filed_on);
    db_exec(
        work->tx,
        "INSERT INTO trip_orders VALUES (:flow, :key, :trip, :arrival, :oms_ref, :stop, :customer, "
        ":external_ref, :name, :address, :phone, :instructions, :filed, :filed_on, :mark, :owner, :since) "
        "ON CONFLICT (flow, key) DO UPDATE SET owner = :owner, "
        "trip = :trip, arrival = :arrival, stop = :stop, customer = :customer, external_ref = :external_ref, "
        "name = :name, address = :address, phone = :phone, instructions = :instructions, filed = :filed, "
        "filed_on = :filed_on, mark = :mark, since = :since",
        work->flow, placing->key, key_or_blank(now->trip), PARAM(arrival, now->rank), order->oms_ref,
        order->stop, order->customer, order->external_ref, order->name, order->address, order->phone,
        order->instructions, filed, filed_on, (int)now->mark, placing->owner, placing->since);
}

static GHashTable *numbers_of(const Edition *edition)
{
    GHashTable *numbers = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < edition->drops.n; i++)
        g_hash_table_add(numbers, (void *)edition->drops.items[i].number);
    return numbers;
}

void stored_save_sent(Work *work, const Trip *trip, const Edition *before, const Edition *sent)
{
    db_exec(work->tx, "UPDATE trips SET sent = :sent WHERE flow = :flow AND key = :key",
            PARAM(sent, edition_pack(sent, work->arena)), work->flow, trip->key);
    g_autoptr(GHashTable) had = numbers_of(before);
    g_autoptr(GHashTable) has = numbers_of(sent);
    for (size_t i = 0; i < before->drops.n; i++) {
        const char *number = before->drops.items[i].number;
        if (!g_hash_table_contains(has, number))
            db_exec(work->tx,
                    "DELETE FROM trip_numbers WHERE flow = :flow AND number = :number AND trip = :trip",
                    work->flow, number, PARAM(trip, trip->key));
    }
    for (size_t i = 0; i < sent->drops.n; i++) {
        const char *number = sent->drops.items[i].number;
        if (g_hash_table_add(had, (void *)number))
            db_exec(work->tx, "INSERT INTO trip_numbers VALUES (:flow, :number, :trip)", work->flow, number,
                    PARAM(trip, trip->key));
    }
}

Str stored_view_of(const Renderer *renderer, const Trip *trip, const Rendering *rendering)
{
    if (rendering->problems.errors > 0)
        return VIEW_FAILING;
    Str view = rendering->text;
    for (size_t i = 0; i < renderer->fuller.n && view.n > 0; i++) {
        Renderer side = {.rules = renderer->fuller.items[i], .arena = renderer->arena};
        Edition edition = edition_renumbered(&side, &rendering->edition);
        Str text = trip_render_edition(&side, trip, edition).text;
        if (text.n == 0)
            text = edition_pack(&edition, side.arena);
        view = str_of(arena_printf(side.arena, "%.*s%.*s", STR_ARG(view), STR_ARG(text)));
    }
    return view;
}

bool stored_view_has_changed(const StoredSending *sending, Str view)
{
    return str_equal(view, VIEW_FAILING) || !str_equal(view, sending->view);
}

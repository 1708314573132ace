#include "flow/trips/hub/review.h"

#include "flow/trips/hub/records.h"
#include "flow/trips/hub/stored.h"
#include "flow/trips/hub/turns.h"
#include "flow/trips/hub/upgrade.h"

enum { TRIPS_A_PAGE = 1000 };

#define CUSTOMERS_ALERT "setting customers"

static bool is_same(const Customer *a, const Customer *b)
{
    return a && b && g_str_equal(a->owner, b->owner) && g_str_equal(a->location, b->location);
}

/* Makes the store's customers those of the sheet, and gives the ids of all that differed. */
static Strs save_customers(Work *work, Customers *customers)
{
    Strs changed = {0};
    GHashTable *kept = arena_table(work->arena);
    Rows rows =
        db_query(work->tx, "SELECT id, location, owner FROM trip_customers WHERE flow = :flow", work->flow);
    for (Customer stored; rows_next(&rows, &stored.id, &stored.location, &stored.owner);)
        if (is_same(&stored, g_hash_table_lookup(customers, stored.id)))
            g_hash_table_add(kept, (void *)stored.id);
        else
            list_add(work->arena, &changed, str_of(stored.id));
    db_exec(work->tx, "DELETE FROM trip_customers WHERE flow = :flow AND id IN :ids", work->flow,
            PARAM(ids, db_texts(&changed)));

    GHashTableIter each;
    g_hash_table_iter_init(&each, customers);
    for (const Customer *customer; g_hash_table_iter_next(&each, NULL, (void **)&customer);) {
        if (g_hash_table_contains(kept, customer->id))
            continue;
        db_exec(work->tx, "INSERT INTO trip_customers VALUES (:flow, :id, :location, :owner)", work->flow,
                customer->id, customer->location, customer->owner);
        list_add(work->arena, &changed, str_of(customer->id));
    }
    return changed;
}

static void take_settings(Work *work, const CustomerSheet *sheet)
{
    const TripRules *rules = &trips_settings(work)->rules;
    const char *depot = rules->depot;
    int64_t digest = 0;
    Rows rows = db_query(work->tx, "SELECT depot, customers FROM trip_flows WHERE flow = :flow", work->flow);
    if (!rows_next(&rows, &depot, &digest) && sheet->fault)
        tx_fail(work->tx, ERROR_SETUP, "%s", sheet->fault);
    if (!g_str_equal(depot, rules->depot))
        db_exec(work->tx, "UPDATE trips SET stale = 1 WHERE flow = :flow AND owning_depot IN (:old, :new)",
                work->flow, PARAM(old, depot), PARAM(new, rules->depot));
    if (!sheet->fault && digest != sheet->digest) {
        digest = sheet->digest;
        Strs changed = save_customers(work, sheet->customers);
        db_exec(work->tx,
                "UPDATE trips SET stale = 1 WHERE flow = :flow AND key IN "
                "(SELECT trip FROM trip_orders WHERE flow = :flow AND customer IN :changed)",
                work->flow, db_texts(&changed));
    }
    db_exec(work->tx,
            "INSERT INTO trip_flows (flow, depot, customers, loads_to) VALUES (:flow, :depot, :digest, "
            ":loads_to) "
            "ON CONFLICT (flow) DO UPDATE SET depot = :depot, customers = :digest, loads_to = :loads_to",
            work->flow, rules->depot, digest, trips_settings(work)->loads_to);
}

void trips_enrol(Work *work)
{
    const CustomerSheet *sheet = work_lock_state(work);
    const char *fault = sheet->fault;
    if (fault)
        work_raise_alert(
            work, CUSTOMERS_ALERT,
            arena_printf(work->arena, "The customers from before this change still apply. %s", fault));
    else
        work_end_alert(work, CUSTOMERS_ALERT);
    upgrade_inherited(work);
    take_settings(work, sheet);
    work_unlock_state(work);
    if (!work_may_take_number(work))
        records_doubt(work);

    if (db_number(work->tx, "SELECT 1 FROM trips WHERE flow = :flow AND stale = 1 LIMIT 1", work->flow))
        work_mark_within(work, STALE_TRIPS, 0);
    turns_review_soon(work);
    Rounds rounds = records_rounds(work);
    if (rounds.closed)
        work_mark_within(work, NEXT_FILE, 0);
    else if (records_are_waiting(work))
        trips_ask_for_file(work);
}

Review review_compute(Work *work)
{
    Rows rows =
        db_query(work->tx, "SELECT key FROM trips WHERE flow = :flow AND stale = 1 ORDER BY key LIMIT :n",
                 work->flow, PARAM(n, TRIPS_A_PAGE));
    Strs keys = rows_texts(rows, work->arena);
    Review review = {0};
    if (keys.n == 0)
        return review;

    Board board = board_new(work->arena);
    stored_load_trips(work, &board, &keys);
    Renderer renderer = stored_renderer(work, &board, NULL);
    const char *horizon = claims_horizon(renderer.rules, work->now, work->arena);
    for (size_t i = 0; i < keys.n; i++) {
        Trip *trip = board_trip(&board, keys.items[i].p);
        Rendering rendering = trip_render(&renderer, trip);
        Str view = stored_view_of(&renderer, trip, &rendering);
        const StoredSending *sending = stored_sending(trip, work->arena);
        list_add(
            work->arena, &review,
            (ReviewedTrip){.trip = trip->key,
                           .view = view,
                           .changed = stored_view_has_changed(sending, view),
                           .is_too_late = !sending->failed && strcmp(trip->heading.depart, horizon) <= 0});
    }
    return review;
}

void review_publish(Work *work, const Review *review)
{
    bool any_news = false;
    for (const ReviewedTrip *look = review->items; look < review->items + review->n; look++) {
        db_exec(work->tx, "UPDATE trips SET view = :view, stale = 0 WHERE flow = :flow AND key = :key",
                look->view, work->flow, PARAM(key, look->trip));
        if (look->changed && look->is_too_late)
            records_add_unsent(work, look->trip,
                               "It had left when its customers or the depot changed, so that is not sent.");
        else if (look->changed)
            records_add(work, look->trip, 0);
        any_news |= look->changed;
    }
    if (any_news)
        trips_ask_for_file(work);
}

#include "flow/trips/hub/describe.h"

#include "flow/trips/hub/log.h"
#include "flow/trips/hub/records.h"
#include "flow/trips/hub/stored.h"
#include "flow/trips/rules/json.h"
#include "format/json/values.h"

enum { MAX_RECORDS = 20, MAX_NAMED = 10 };

static void append_standing(GString *text, const Renderer *renderer, const Trip *trip)
{
    const TripHeading *heading = &trip->heading;
    if (owner_partner(trip->owner))
        g_string_append_printf(text, "It belongs to %s. ", trip->owner);
    if (trip->deleted) {
        g_string_append(text, "Deleted.");
        return;
    }
    Orders orders = trip_orders(trip, renderer->arena);
    g_string_append_printf(text, "Departs %s from %s with %zu order%s.", heading->depart,
                           heading->owning_depot, orders.n, plural((int64_t)orders.n));
    if (!g_str_equal(heading->owning_depot, renderer->rules->depot)) {
        g_string_append_printf(text, " This flow sends only the trips of %s.", renderer->rules->depot);
        return;
    }
    size_t n_left_out = 0;
    for (size_t i = 0; i < orders.n; i++) {
        const char *reason = order_left_out(renderer, orders.items[i]);
        if (reason && n_left_out++ < MAX_NAMED)
            g_string_append_printf(text, " %s is left out, since %s %s.", orders.items[i]->oms_ref,
                                   orders.items[i]->customer, reason);
    }
    if (n_left_out > MAX_NAMED)
        g_string_append_printf(text, " So are %zu more.", n_left_out - MAX_NAMED);
}

static const char *why_it_waits(Work *work)
{
    if (!trips_settings(work)->enabled)
        return "until the flow is `enabled` again";
    return work_may_take_number(work) ? "for the next file" : "until the restored flow is resumed";
}

static void append_sending(GString *text, Work *work, const json_t *records)
{
    const json_t *last = json_array_get(records, json_array_size(records) - 1), *sent = NULL;
    EACH_IN (record, records)
        sent = json_text_at(record, "file") ? record : sent;
    if (sent)
        g_string_append_printf(text, " It was last queued %s, in %s.", json_text_at(sent, "queued"),
                               json_text_at(sent, "file"));
    if (!last) {
        g_string_append(text, " The warehouse has not been sent it.");
        return;
    }
    const char *cause = json_text_at(last, "cause");
    bool is_settled = g_str_equal(json_text_at(last, "status"), record_status_names[RECORD_SUCCESS]);
    if (json_is_true(json_object_get(last, "trip_failed")))
        g_string_append_printf(
            text, " It cannot be sent as it is now. %s%s", cause,
            last == sent ? " That file has its last sent version, less the orders that it has lost." : "");
    else if (!is_settled && last != sent)
        g_string_append_printf(text, " A change waits %s.", why_it_waits(work));
    else if (cause && !g_str_equal(cause, NO_ORDERS_TO_SEND))
        g_string_append_printf(text, " %s", cause);
    else if (!sent)
        g_string_append(text, " The warehouse has not been sent it.");
}

json_t *describe_trip(Work *work, const char *key)
{
    Board board = board_new(work->arena);
    const Trip *trip = stored_trip(work, &board, key);
    if (!trip)
        return NULL;
    Renderer renderer = stored_renderer(work, &board, NULL);
    json_t *report = trip_to_json(trip, work->arena);
    Orders orders = trip_orders(trip, work->arena);
    for (size_t i = 0; i < orders.n; i++) {
        const char *reason = order_left_out(&renderer, orders.items[i]);
        const char *owner =
            board_placing(&board, trip_key(trip->heading.schedule, orders.items[i]->oms_ref, work->arena))
                ->owner;
        json_t *order = json_array_get(json_object_get(report, "orders"), i);
        json_object_set_new(order, "left_out",
                            reason ? json_sprintf("%s %s", orders.items[i]->customer, reason) : json_null());
        json_object_set_new(order, "owner", json_pack("s?", owner_partner(owner)));
    }

    Str name = str_of(key);
    json_t *records = records_list(work, &(RecordFilter){RECORD_ANY, &(Strs){&name, 1}, MAX_RECORDS});
    GString *summary = arena_string(work->arena);
    append_standing(summary, &renderer, trip);
    append_sending(summary, work, records);
    json_object_update_new(report,
                           json_pack("{ss? ss ss sb ss so}", "owner", owner_partner(trip->owner), "version",
                                     trip_version(trip, work->arena), "depot", renderer.rules->depot,
                                     "deleted", trip->deleted, "summary", summary->str, "records", records));
    return report;
}

const char *trips_describe(Work *work, Str key)
{
    json_auto_t *report = describe_trip(work, trip_key_in(key, work->arena));
    return report ? arena_strdup(work->arena, json_text_at(report, "summary")) : NULL;
}

const char *trips_owner(Work *work, Str key)
{
    const char *owner = NULL;
    Rows rows = db_query(work->tx, "SELECT owner FROM trips WHERE flow = :flow AND key = :key", work->flow,
                         PARAM(key, trip_key_in(key, work->arena)));
    rows_next(&rows, &owner);
    return owner;
}

const char *describe_names(const Strs *names, Arena *arena)
{
    enum { MOST_NAMED = 5 };
    const char *first = arena_join(arena, &(Strs){names->items, MIN(names->n, MOST_NAMED)}, ", ");
    return names->n > MOST_NAMED ? arena_printf(arena, "%s and %zu more", first, names->n - MOST_NAMED)
                                 : first;
}

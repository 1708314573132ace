#include "flow/trips/hub/list.h"

#include "flow/trips/hub/log.h"
#include "flow/trips/hub/stored.h"
#include "format/json/values.h"

#define BY_DEPARTURE(condition)                                                                              \
    "SELECT key FROM trips WHERE " condition " flow = :flow AND depart >= :day "                             \
    "AND (depart, key) < (:depart, :after) ORDER BY depart DESC, key DESC LIMIT :n"

static Rows select_keys(Work *work, const TripFilter *filter, const Page *page)
{
    Tx *tx = work->tx;
    Arena *arena = work->arena;
    if (filter->schedule) {
        const char *start = trip_key(filter->schedule, "", arena);
        return db_query(tx,
                        "SELECT key FROM trips WHERE flow = :flow AND key > :after AND key < :past "
                        "ORDER BY key LIMIT :n",
                        work->flow, PARAM(after, *page->after ? page->after : start),
                        PARAM(past, text_past(start, arena)), PARAM(n, page_rows(page)));
    }

    const char *day = filter->day ? filter->day : "", *depart = text_past(day, arena), *id = filter->id;
    Rows last = db_query(tx, "SELECT depart, trip_id FROM trips WHERE flow = :flow AND key = :after",
                         work->flow, page->after);
    rows_next(&last, &depart, &id);
    if (filter->id)
        return db_query(tx,
                        "SELECT key FROM trips WHERE flow = :flow AND (trip_id, key) > (:id, :after) "
                        "AND trip_id < :past ORDER BY trip_id, key LIMIT :n",
                        work->flow, id, page->after, PARAM(past, text_past(filter->id, arena)),
                        PARAM(n, page_rows(page)));
    return db_query(tx, filter->failed ? BY_DEPARTURE("failed = 1 AND") : BY_DEPARTURE(""), work->flow, day,
                    depart, page->after, PARAM(n, page_rows(page)));
}

/* `record` is the trip's latest, or NULL. */
static json_t *summarise(const Renderer *renderer, const Trip *trip, json_t *record)
{
    const TripHeading *heading = &trip->heading;
    Orders orders = trip_orders(trip, renderer->arena);
    json_int_t left_out = 0;
    for (size_t i = 0; i < orders.n; i++)
        left_out += order_left_out(renderer, orders.items[i]) != NULL;
    return json_pack("{ss ss? ss ss ss ss sb sI sI sO?}", "key", trip->key, "owner",
                     owner_partner(trip->owner), "schedule", heading->schedule, "trip_id", heading->trip_id,
                     "owning_depot", heading->owning_depot, "depart", heading->depart, "deleted",
                     trip->deleted, "orders", (json_int_t)orders.n, "left_out", left_out, "record", record);
}

json_t *trips_list(Work *work, const TripFilter *filter, const Page *page)
{
    Strs keys = rows_texts(select_keys(work, filter, page), work->arena);
    Board board = board_new(work->arena);
    stored_load_trips(work, &board, &keys);
    Renderer renderer = stored_renderer(work, &board, NULL);

    json_auto_t *records = records_list(work, &(RecordFilter){RECORD_ANY, &keys, INT32_MAX});
    GHashTable *latest = arena_table(work->arena);
    EACH_IN (record, records)
        g_hash_table_insert(latest, (void *)json_text_at(record, "key"), record);

    json_t *items = json_array();
    for (size_t i = 0; i < keys.n; i++) {
        const char *key = keys.items[i].p;
        json_array_append_new(
            items, summarise(&renderer, board_trip(&board, key), g_hash_table_lookup(latest, key)));
    }
    json_t *list = page_json(page, items, "key", NULL);
    json_object_set_new(list, "depot", json_string(renderer.rules->depot));
    return list;
}

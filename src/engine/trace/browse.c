#include "engine/trace/browse.h"

#include "engine/flow/origin.h"
#include "engine/tables/schema.h"
#include "engine/trace/timeline.h"
#include "format/json/values.h"

#include <inttypes.h>

enum { COUNTED_IN_A_LIST = 1000 };

#define COUNT_OF(state, also)                                                                                \
    "(SELECT COUNT(*) FROM (SELECT 1 FROM messages WHERE flow = :flow AND state = '" state "' "              \
    "AND arrival = :arrival" also " LIMIT :most) c)"
#define OPEN_COUNTS(also)                                                                                    \
    COUNT_OF("waiting", also) ", " COUNT_OF("held", also) ", " COUNT_OF("hospital", also)
#define ENDED_COUNTS(also)                                                                                   \
    COUNT_OF("done", also) ", " COUNT_OF("filtered", also) ", " COUNT_OF("discarded", also)
#define COUNTS(also) "SELECT " OPEN_COUNTS(also) ", " ENDED_COUNTS(also)

json_t *browse_counts(Tx *tx, const char *flow, int64_t arrival, BrowseView view, int64_t most)
{
    Rows rows = view == BROWSE_AS_SENDER ? db_query(tx, COUNTS(" AND by_job = 0"), flow, arrival, most)
                                         : db_query(tx, COUNTS(""), flow, arrival, most);
    json_t *counts = json_object();
    for (size_t i = 0; rows.n > 0 && message_state_names[i]; i++)
        json_object_set_new(counts, message_state_names[i], json_integer(rows.cells[i].number));
    return counts;
}

/* Only where it came by the partner's own user or token does `source` name no endpoint, flow or person of
 * ours. */
static const char *source_for_partner(const json_t *arrival, Arena *arena)
{
    const json_t *origin = json_object_get(arrival, "origin");
    int64_t replayed = json_number_at(origin, "replay_of");
    if (replayed)
        return arena_printf(arena, "a replay of arrival %" PRId64, replayed);
    if (g_str_equal(json_text_at(origin, "sender"), sender_kind_names[SENDER_FLOW]))
        return "your data in another flow";
    if (json_text_at(origin, "actor"))
        return json_text_at(arrival, "source");
    return g_str_has_suffix(json_text_at(arrival, "source"), ON_ITS_BEHALF) ? "us, on your behalf"
                                                                            : "your connection to us";
}

static void show_to_partner(json_t *arrival, Arena *arena)
{
    json_object_set_new(arrival, "source", json_string(source_for_partner(arrival, arena)));
    json_object_set_new(json_object_get(arrival, "origin"), "cause", json_null());
}

static json_t *counted_arrivals(Tx *tx, const Ints *ids, BrowseView view, int64_t most)
{
    json_t *list = timeline_arrivals(tx, ids);
    EACH_IN (arrival, list) {
        json_object_set_new(
            arrival, "counts",
            browse_counts(tx, json_text_at(arrival, "flow"), json_number_at(arrival, "id"), view, most));
        if (view == BROWSE_AS_SENDER)
            show_to_partner(arrival, tx_arena(tx));
    }
    return list;
}

json_t *browse_arrivals(Tx *tx, const Strs *flows, const char *partner, const Page *page)
{
    const char *sql =
        partner ? NEWEST_OF_FLOW("arrivals", "partner = :also AND") : NEWEST_OF_FLOW("arrivals", "");
    Ints ids = page_newest_ids(tx, page, flows, sql, partner);
    BrowseView view = partner ? BROWSE_AS_SENDER : BROWSE_AS_STAFF;
    return page_json(page, counted_arrivals(tx, &ids, view, COUNTED_IN_A_LIST), "id", NULL);
}

json_t *browse_arrival(Tx *tx, int64_t id, BrowseView view)
{
    json_auto_t *list = counted_arrivals(tx, &(Ints){&id, 1}, view, INT32_MAX);
    return json_incref(json_array_get(list, 0));
}

json_t *browse_messages(Tx *tx, const char *flow, const char *state, int64_t arrival, const Page *page)
{
    Rows rows =
        arrival ? db_query(tx,
                           "SELECT id FROM messages WHERE flow = :flow AND state = :state AND " IDS_ABOVE(
                               "arrival", ":arrival", ":id") " ORDER BY arrival, id LIMIT :n",
                           flow, state, arrival, PARAM(id, page_key(page, 1, 0)), PARAM(n, page_rows(page)))
                : db_query(tx,
                           "SELECT id FROM messages WHERE flow = :flow AND state = :state "
                           "AND (arrival, id) < (:arrival, :id) ORDER BY arrival DESC, id DESC LIMIT :n",
                           flow, state, PARAM(arrival, page_key(page, 0, INT64_MAX)),
                           PARAM(id, page_key(page, 1, INT64_MAX)), PARAM(n, page_rows(page)));
    Ints ids = rows_numbers(rows, tx_arena(tx));
    return page_json(page, timeline_messages(tx, &ids), "arrival", "id");
}

json_t *browse_deliveries(Tx *tx, const char *flow, const char *state, const Page *page)
{
    Rows rows = db_query(tx,
                         "SELECT id FROM deliveries WHERE flow = :flow AND " IDS_BELOW(
                             "state", ":state", ":before") " ORDER BY state DESC, id DESC LIMIT :n",
                         flow, state, PARAM(before, page_key(page, 0, INT64_MAX)), PARAM(n, page_rows(page)));
    Ints ids = rows_numbers(rows, tx_arena(tx));
    return page_json(page, timeline_deliveries(tx, &ids), "id", NULL);
}

/* A URL alone may not tell which destination is meant. */
static void add_destinations(Tx *tx, json_t *deliveries, const Ints *ids)
{
    Rows rows = db_query(tx,
                         "SELECT e.id, NULLIF(e.receivers, '') FROM deliveries d "
                         "LEFT JOIN endpoints e ON e.id = d.endpoint WHERE d.id IN :ids ORDER BY d.id",
                         db_ints(ids));
    int64_t endpoint;
    const char *receivers;
    for (size_t i = 0; rows_next(&rows, &endpoint, &receivers); i++)
        json_object_update_new(
            json_array_get(deliveries, i),
            json_pack("{sI ss?}", "endpoint", (json_int_t)endpoint, "receivers", receivers));
}

json_t *browse_unfinished_deliveries(Tx *tx, const char *flow, int64_t most)
{
    Ints ids = rows_numbers(
        db_query(tx,
                 "SELECT id FROM deliveries WHERE flow = :flow AND state = 'waiting' UNION ALL "
                 "SELECT id FROM deliveries WHERE flow = :flow AND state = 'hospital' ORDER BY 1 LIMIT :most",
                 flow, most),
        tx_arena(tx));
    json_t *list = timeline_deliveries(tx, &ids);
    add_destinations(tx, list, &ids);
    return list;
}

#include "engine/trace/browse.h"

#include "engine/tables/schema.h"
#include "engine/trace/timeline.h"
#include "format/json/values.h"

enum { COUNTED_IN_A_LIST = 1000 };

#define COUNT_OF(state)                                                                                      \
    "(SELECT COUNT(*) FROM (SELECT 1 FROM messages WHERE flow = :flow AND state = '" state "' "              \
    "AND arrival = :arrival LIMIT :most) c)"

json_t *browse_counts(Tx *tx, const char *flow, int64_t arrival, int64_t most)
{
    Rows rows =
        db_query(tx,
                 "SELECT " COUNT_OF("waiting") ", " COUNT_OF("held") ", " COUNT_OF("hospital") ", " COUNT_OF(
                     "done") ", " COUNT_OF("filtered") ", " COUNT_OF("discarded"),
                 flow, arrival, most);
    json_t *counts = json_object();
    for (size_t i = 0; rows.n > 0 && message_state_names[i]; i++)
        json_object_set_new(counts, message_state_names[i], json_integer(rows.cells[i].number));
    return counts;
}

static json_t *counted_arrivals(Tx *tx, const Ints *ids, int64_t most)
{
    json_t *list = timeline_arrivals(tx, ids);
    EACH_IN (arrival, list)
        json_object_set_new(
            arrival, "counts",
            browse_counts(tx, json_text_at(arrival, "flow"), json_number_at(arrival, "id"), most));
    return list;
}

json_t *browse_arrivals(Tx *tx, const Caller *caller, const char *flow, const Page *page)
{
    Strs flows = caller_flows(tx, caller, flow);
    Ints ids = caller->role == AS_PARTNER
                   ? page_newest_ids(tx, page, &flows, NEWEST_OF_FLOW("arrivals", "partner = :also AND"),
                                     caller->name)
                   : page_newest_ids(tx, page, &flows, NEWEST_OF_FLOW("arrivals", ""), NULL);
    return page_json(page, counted_arrivals(tx, &ids, COUNTED_IN_A_LIST), "id", NULL);
}

json_t *browse_arrival(Tx *tx, const Caller *caller, int64_t id)
{
    caller_reach(tx, caller, "arrivals", id);
    json_auto_t *list = counted_arrivals(tx, &(Ints){&id, 1}, INT32_MAX);
    return json_incref(json_array_get(list, 0));
}

static void report_outcome(const Outcome *outcome, void *text)
{
    static const char *const words[] = {
        "not processed yet", "held behind an earlier one", "refused", "accepted", "set aside", "discarded"};
    string_append_visible(text, outcome->key.n > 0 ? outcome->key : STR("The file"));
    g_string_append_printf(text, ": %s", words[outcome->state]);
    if (outcome->note && outcome->state != MESSAGE_HOSPITAL)
        string_append_visible(g_string_append(text, ". "), str_of(outcome->note));
    g_string_append_c(text, '\n');
    for (size_t i = 0; i < outcome->problems.n; i++)
        problem_describe(&outcome->problems.items[i], g_string_append(text, "  "));
}

Str browse_report(Tx *tx, const Flow *flow, int64_t id)
{
    Work work = flow_work(flow, tx);
    GString *text = arena_string(work.arena);
    Arrival arrival = {id};
    int64_t body;
    Rows rows = db_query(tx, "SELECT name, received, body FROM arrivals WHERE id = :id", id);
    if (!rows_next(&rows, &arrival.name, &arrival.received, &body))
        return STR("");
    /* A report from the messages that are left would pass for the whole. */
    if (!body)
        return STR("The file and its report have been removed, because of their age.\n");
    if (db_number(
            tx, "SELECT id FROM messages WHERE flow = :flow AND state = 'waiting' AND arrival = :id LIMIT 1",
            PARAM(flow, flow->name), id))
        return STR("It has been received, and is still being processed.\n");

    if (flow->kind->report)
        flow->kind->report(&work, &arrival, text);
    if (text->len == 0) {
        string_append_visible(text, str_of(arrival.name));
        g_string_append_printf(text, ", received %s\n\n", clock_iso(arrival.received, work.arena));
        work_visit_outcomes(&work, id, report_outcome, text);
    }
    return str_of_string(text);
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

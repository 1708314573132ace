#include "engine/trace/timeline.h"

#include "engine/deliver/backlog.h"
#include "engine/intake/origin.h"
#include "format/json/values.h"

/* Takes `found`, whose objects each have an id. */
static json_t *in_order(json_t *found, const Ints *ids)
{
    g_autoptr(GHashTable) by_id = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    EACH_IN (one, found)
        g_hash_table_insert(by_id, g_memdup2(&(int64_t){json_number_at(one, "id")}, sizeof(int64_t)), one);
    json_t *list = json_array();
    for (size_t i = 0; i < ids->n; i++)
        json_array_append(list, g_hash_table_lookup(by_id, &ids->items[i]));
    json_decref(found);
    return list;
}

static json_t *json_id(int64_t id)
{
    return id ? json_integer(id) : json_null();
}

static json_t *origin_json(const ArrivalOrigin *origin, int64_t arrival, Arena *arena)
{
    return json_pack("{ss ss? ss? ss so so so}", "sender", sender_kind_names[origin->sender], "partner",
                     origin->partner, "actor", origin->actor, "format", arrival_format_names[origin->format],
                     "own_time", json_time(origin->own_time, arena), "cause", json_id(origin->cause),
                     "replay_of", json_id(origin->rank == arrival ? 0 : origin->rank));
}

json_t *timeline_arrivals(Tx *tx, const Ints *ids)
{
    json_t *list = json_array();
    Arena *arena = tx_arena(tx);
    Rows rows = db_query(tx,
                         "SELECT id, flow, name, received, size, body, " ORIGIN_COLUMNS
                         " FROM arrivals a WHERE id IN :ids",
                         db_ints(ids));
    const char *flow, *name;
    OriginRow row;
    for (int64_t id, received, size, body;
         rows_next(&rows, &id, &flow, &name, &received, &size, &body, ORIGIN_SLOTS(row));) {
        ArrivalOrigin origin = origin_of(&row);
        json_array_append_new(list,
                              json_pack("{sI ss ss? ss ss so sI sb so}", "id", (json_int_t)id, "flow", flow,
                                        "partner", origin.partner, "name", name, "source", origin.source,
                                        "received", json_time(received, arena), "size", (json_int_t)size,
                                        "removed", body == 0, "origin", origin_json(&origin, id, arena)));
    }
    return in_order(list, ids);
}

json_t *timeline_messages(Tx *tx, const Ints *ids)
{
    json_t *list = json_array();
    Rows rows = db_query(tx,
                         "SELECT m.id, m.arrival, a.name, m.key, m.state, m.note, m.problems, m.changed, "
                         "m.original IS NOT NULL, NULLIF(m.partner, '') FROM messages m LEFT JOIN arrivals a "
                         "ON a.id = m.arrival "
                         "WHERE m.id IN :ids",
                         db_ints(ids));
    const char *file, *key, *state, *note, *problems, *partner;
    bool edited;
    for (int64_t id, arrival, changed;
         rows_next(&rows, &id, &arrival, &file, &key, &state, &note, &problems, &changed, &edited, &partner);)
        json_array_append_new(
            list, json_pack("{sI sI ss? ss ss ss? so so sb ss?}", "id", (json_int_t)id, "arrival",
                            (json_int_t)arrival, "file", file, "key", key, "state", state, "note", note,
                            "problems", json_loads(problems ? problems : "[]", 0, NULL), "changed",
                            json_time(changed, tx_arena(tx)), "edited", edited, "partner", partner));
    return in_order(list, ids);
}

/* Why a delivery that has not failed itself is still here. */
#define WHY_IT_WAITS                                                                                         \
    "CASE WHEN d.state <> 'waiting' THEN d.note WHEN f.paused = 1 THEN 'the flow is paused' "                \
    "WHEN e.retired = 1 THEN 'its destination is no longer in the configuration' "                           \
    "WHEN e.paused = 1 THEN 'the endpoint is paused' "                                                       \
    "WHEN d.due IS NULL THEN 'an earlier delivery of its key has to go first' "                              \
    "WHEN " BACKLOG_HOLDS_IT " THEN 'an earlier delivery of its key waits for a destination that is gone' "  \
    "ELSE COALESCE(d.note, e.error) END"

json_t *timeline_deliveries(Tx *tx, const Ints *ids)
{
    json_t *list = json_array();
    Rows rows = db_query(tx,
                         "SELECT d.id, d.flow, d.key, d.name, e.url, d.state, d.attempts, d.changed, "
                         "NULLIF(e.partner, ''), " WHY_IT_WAITS
                         " FROM deliveries d LEFT JOIN endpoints e ON e.id = d.endpoint "
                         "LEFT JOIN flows f ON f.name = d.flow WHERE d.id IN :ids",
                         db_ints(ids));
    const char *flow, *key, *name, *url, *state, *partner, *note;
    for (int64_t id, attempts, changed;
         rows_next(&rows, &id, &flow, &key, &name, &url, &state, &attempts, &changed, &partner, &note);)
        json_array_append_new(list, json_pack("{sI ss ss ss ss ss? ss sI so ss?}", "id", (json_int_t)id,
                                              "flow", flow, "key", key, "name", name, "to", url, "partner",
                                              partner, "state", state, "attempts", (json_int_t)attempts,
                                              "changed", json_time(changed, tx_arena(tx)), "note", note));
    return in_order(list, ids);
}

/* For each of `causes`, in their order, an array of its reports or of its other deliveries. */
static json_t *deliveries_of(Tx *tx, const Ints *causes, bool reports)
{
    Rows rows = db_query(
        tx,
        "SELECT c.delivery, c.cause FROM carried c LEFT JOIN deliveries d ON d.id = c.delivery "
        "LEFT JOIN endpoints e ON e.id = d.endpoint WHERE c.cause IN :causes AND unindexed_text(d.flow) IS "
        "NOT NULL "
        "AND CASE WHEN e.role = 'report_to' THEN 1 ELSE 0 END = :reports ORDER BY unindexed(c.delivery)",
        db_ints(causes), reports);
    Ints ids = {0}, whose = {0};
    for (int64_t id, cause; rows_next(&rows, &id, &cause);) {
        list_add(tx_arena(tx), &ids, id);
        list_add(tx_arena(tx), &whose, cause);
    }
    json_auto_t *deliveries = timeline_deliveries(tx, &ids);
    json_t *lists = json_array();
    g_autoptr(GHashTable) by_cause = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (size_t i = 0; i < causes->n; i++) {
        json_array_append_new(lists, json_array());
        g_hash_table_insert(by_cause, &causes->items[i], json_array_get(lists, i));
    }
    for (size_t i = 0; i < whose.n; i++)
        json_array_append(g_hash_table_lookup(by_cause, &whose.items[i]), json_array_get(deliveries, i));
    return lists;
}

/* Gives each message the arrivals of other flows that it caused. */
static void add_handovers(Tx *tx, json_t *messages, const Ints *ids)
{
    Rows rows = db_query(
        tx,
        "SELECT c.cause, a.id, a.flow, a.name FROM carried c LEFT JOIN arrivals a ON a.id = c.delivery "
        "WHERE c.cause IN :ids AND unindexed_text(a.flow) IS NOT NULL ORDER BY unindexed(c.delivery)",
        db_ints(ids));
    g_autoptr(GHashTable) by_cause = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (size_t i = 0; i < ids->n; i++) {
        json_t *its = json_array();
        json_object_set_new(json_array_get(messages, i), "handovers", its);
        g_hash_table_insert(by_cause, &ids->items[i], its);
    }
    const char *flow, *name;
    for (int64_t cause, arrival; rows_next(&rows, &cause, &arrival, &flow, &name);)
        json_array_append_new(
            g_hash_table_lookup(by_cause, &cause),
            json_pack("{sI ss ss}", "arrival", (json_int_t)arrival, "flow", flow, "name", name));
}

typedef struct {
    Tx *tx;
    const Config *config;
    json_t *subjects;
    GHashTable *described;
} Subjects;

static void describe(Subjects *self, const char *flow_name, const char *key)
{
    const Flow *flow = config_flow(self->config, flow_name);
    if (!flow || !flow->kind->tables.describe ||
        !g_hash_table_add(self->described, (void *)arena_printf(tx_arena(self->tx), "%s %s", flow_name, key)))
        return;
    Work work = flow_work(flow, self->tx);
    const char *summary = flow->kind->tables.describe(&work, str_of(key));
    if (!summary)
        return;
    const char *owner = flow->kind->tables.owner ? flow->kind->tables.owner(&work, str_of(key)) : NULL;
    json_array_append_new(self->subjects, json_pack("{ss ss ss ss?}", "flow", flow_name, "key", key,
                                                    "summary", summary, "owner", owner_partner(owner)));
}

static bool has_subject_of(const Subjects *self, const char *flow)
{
    EACH_IN (subject, self->subjects)
        if (g_str_equal(json_text_at(subject, "flow"), flow))
            return true;
    return false;
}

json_t *timeline_of(Tx *tx, const Config *config, const Ints *messages, const char *reference)
{
    Arena *arena = tx_arena(tx);
    Ints ids =
        rows_numbers(db_query(tx, "SELECT id FROM messages WHERE id IN :ids ORDER BY unindexed(arrival), id",
                              PARAM(ids, db_ints(messages))),
                     arena);
    Ints arrival_ids = rows_numbers(
        db_query(tx, "SELECT DISTINCT unindexed(arrival) FROM messages WHERE id IN :ids ORDER BY 1",
                 PARAM(ids, db_ints(messages))),
        arena);
    json_auto_t *found = timeline_messages(tx, &ids);
    add_handovers(tx, found, &ids);
    json_t *arrivals = timeline_arrivals(tx, &arrival_ids);
    Subjects subjects = {tx, config, json_array(), arena_table(arena)};

    json_auto_t *deliveries = deliveries_of(tx, &ids, false);
    json_auto_t *reports = deliveries_of(tx, &arrival_ids, true);
    size_t next = 0, next_arrival = 0;
    EACH_IN (arrival, arrivals) {
        int64_t id = json_number_at(arrival, "id");
        json_t *its = json_array();
        for (json_t *message; json_number_at(message = json_array_get(found, next), "arrival") == id;
             next++) {
            json_object_set(message, "deliveries", json_array_get(deliveries, next));
            json_array_append(its, message);
            describe(&subjects, json_text_at(arrival, "flow"), json_text_at(message, "key"));
        }
        json_object_set_new(arrival, "messages", its);
        json_object_set(arrival, "reports", json_array_get(reports, next_arrival++));
    }
    EACH_IN (arrival, arrivals)
        if (reference && !has_subject_of(&subjects, json_text_at(arrival, "flow")))
            describe(&subjects, json_text_at(arrival, "flow"), reference);
    return json_pack("{so so}", "subjects", subjects.subjects, "arrivals", arrivals);
}

#include "ops/find.h"

#include "engine/queue.h"
#include "engine/reference.h"
#include "ops/json.h"

typedef struct {
    Tx *tx;
    const Config *config;
    json_t *arrivals, *subjects;
    GHashTable *described;
} Finding;

static Rows search(Tx *tx, Str folded, int64_t limit, bool *partial)
{
    Rows rows =
        db_query(tx, "SELECT owner FROM refs WHERE ref = :ref ORDER BY owner DESC LIMIT :n", folded, limit);
    *partial = rows.n == 0 && folded.n > 0;
    if (!*partial)
        return rows;
    const char *beyond = arena_printf(tx_arena(tx), "%.*s\U0010FFFF", STR_ARG(folded));
    return db_query(tx, "SELECT owner FROM refs WHERE ref > :ref AND ref < :beyond ORDER BY ref LIMIT :n",
                    folded, beyond, limit);
}

/* An owner is a message, or an arrival that stands for all of its messages. */
static Ints messages_of(Tx *tx, Rows owners, int64_t limit)
{
    Ints ids = {0};
    for (int64_t owner; (int64_t)ids.n < limit && rows_next(&owners, &owner);) {
        const char *flow;
        Rows arrival = db_query(tx, "SELECT flow FROM arrivals WHERE id = :id", owner);
        Ints its = rows_next(&arrival, &flow) ? queue_of_arrival(tx, flow, owner, limit) : (Ints){&owner, 1};
        for (size_t i = 0; i < its.n && (int64_t)ids.n < limit; i++)
            list_add(tx_arena(tx), &ids, its.items[i]);
    }
    return ids;
}

/* Why a delivery that has not failed itself is still here. */
#define WHY_IT_WAITS                                                                                         \
    "CASE WHEN d.state <> 'waiting' THEN d.note WHEN f.paused = 1 THEN 'the flow is paused' "                \
    "WHEN d.due IS NULL THEN 'an earlier delivery of its key has to go first' ELSE COALESCE(d.note, "        \
    "e.error) END"

static json_t *deliveries_of(Tx *tx, int64_t cause, bool reports)
{
    json_t *list = json_array();
    Rows rows = db_query(
        tx,
        "SELECT d.id, d.name, e.url, d.state, d.attempts, d.changed, " WHY_IT_WAITS " FROM carried c "
        "LEFT JOIN deliveries d ON d.id = c.delivery LEFT JOIN endpoints e ON e.id = d.endpoint "
        "LEFT JOIN flows f ON f.name = d.flow WHERE c.cause = :cause "
        "AND CASE WHEN e.role = 'report_to' THEN 1 ELSE 0 END = :reports ORDER BY c.delivery",
        cause, reports);
    const char *name, *url, *state, *note;
    for (int64_t id, attempts, changed;
         rows_next(&rows, &id, &name, &url, &state, &attempts, &changed, &note);)
        json_array_append_new(list, json_pack("{sI ss ss ss sI so ss?}", "id", (json_int_t)id, "name", name,
                                              "to", url, "state", state, "attempts", (json_int_t)attempts,
                                              "changed", json_time(changed, tx_arena(tx)), "note", note));
    return list;
}

/* Messages come in order, so theirs is the last arrival or a new one. */
static json_t *arrival_for(Finding *finding, int64_t id)
{
    json_t *last = json_array_get(finding->arrivals, json_array_size(finding->arrivals) - 1);
    if (last && json_number_at(last, "id") == id)
        return last;
    Tx *tx = finding->tx;
    const char *flow = "", *name = "", *source = "";
    int64_t received = 0, size = 0;
    Rows rows = db_query(tx, "SELECT flow, name, source, received, size FROM arrivals WHERE id = :id", id);
    rows_next(&rows, &flow, &name, &source, &received, &size);
    json_t *arrival = json_pack("{sI ss ss ss so sI s[] so}", "id", (json_int_t)id, "flow", flow, "name",
                                name, "source", source, "received", json_time(received, tx_arena(tx)), "size",
                                (json_int_t)size, "messages", "reports", deliveries_of(tx, id, true));
    json_array_append_new(finding->arrivals, arrival);
    return arrival;
}

static void describe(Finding *finding, const char *flow_name, const char *key)
{
    Arena *arena = tx_arena(finding->tx);
    const Flow *flow = config_flow(finding->config, flow_name);
    if (!flow || !flow->kind->describe ||
        !g_hash_table_add(finding->described, (void *)arena_printf(arena, "%s %s", flow_name, key)))
        return;
    Work work = flow_work(flow, finding->tx);
    const char *summary = flow->kind->describe(&work, str_of(key));
    if (summary)
        json_array_append_new(finding->subjects,
                              json_pack("{ss ss ss}", "flow", flow_name, "key", key, "summary", summary));
}

json_t *find_report(Tx *tx, const Config *config, const char *reference, int64_t limit)
{
    Arena *arena = tx_arena(tx);
    bool partial;
    Ints ids =
        messages_of(tx, search(tx, reference_fold(str_of(reference), arena), limit + 1, &partial), limit + 1);
    bool more = (int64_t)ids.n > limit;
    ids.n -= more;

    Finding finding = {tx, config, json_array(), json_array(), arena_table(arena)};
    Rows rows = db_query(
        tx,
        "SELECT id, arrival, flow, key, state, note, problems, changed FROM messages WHERE id IN :ids "
        "ORDER BY arrival + 0, id",
        db_ints(&ids));
    const char *flow, *key, *state, *note, *problems;
    for (int64_t id, arrival, changed;
         rows_next(&rows, &id, &arrival, &flow, &key, &state, &note, &problems, &changed);) {
        json_array_append_new(
            json_object_get(arrival_for(&finding, arrival), "messages"),
            json_pack("{sI ss ss ss? so so so}", "id", (json_int_t)id, "key", key, "state", state, "note",
                      note, "problems", json_loads(problems ? problems : "[]", 0, NULL), "changed",
                      json_time(changed, arena), "deliveries", deliveries_of(tx, id, false)));
        describe(&finding, flow, key);
    }
    return json_pack("{sb sb so so}", "partial", partial && ids.n > 0, "more", more, "subjects",
                     finding.subjects, "arrivals", finding.arrivals);
}

#include "engine/hospital/hospital.h"

#include "engine/deliver/delivery.h"
#include "engine/process/queue.h"
#include "engine/trace/stats.h"
#include "format/json/values.h"

#include <inttypes.h>

enum { MAX_SHOWN_BODY = 16 * 1024 };

/* The number of messages held behind `m`. Only the index messages_stuck has that order. */
#define HELD_BEHIND                                                                                          \
    "(SELECT COUNT(*) FROM (SELECT state FROM messages WHERE flow = m.flow AND key = m.key AND partner = "   \
    "m.partner AND " IS_STUCK " ORDER BY arrival, id) h WHERE unindexed_text(h.state) = 'held')"

/* Both give the same columns. */
#define MESSAGE_CASES(held)                                                                                  \
    "SELECT m.id, 'message', m.flow, m.state, m.key, m.code, m.detail, m.note, a.name, m.changed, "          \
    "m.consent, NULLIF(m.partner, ''), " held " FROM messages m LEFT JOIN arrivals a ON a.id = m.arrival "
#define DELIVERY_CASES                                                                                       \
    "SELECT m.id, 'delivery', m.flow, m.state, m.key, '" DELIVERY_REFUSED                                    \
    "', '', m.note, m.name, m.changed, 0, (SELECT NULLIF(partner, '') FROM endpoints WHERE id = "            \
    "m.endpoint), "                                                                                          \
    "CASE WHEN m.bundled = 1 THEN (SELECT COUNT(DISTINCT h.delivery) FROM bundle_keys k JOIN bundle_keys h " \
    "ON h.endpoint = k.endpoint AND h.key = k.key AND h.delivery > k.delivery WHERE k.delivery = m.id) "     \
    "ELSE "                                                                                                  \
    "(SELECT COUNT(*) FROM deliveries h WHERE h.endpoint = m.endpoint AND h.key = m.key AND h." IS_OPEN      \
    " AND h.id > m.id) END FROM deliveries m "

static const CaseFilter ANY_CASE;

static bool fits(const char *wanted, const char *value)
{
    return !wanted || g_strcmp0(value, wanted) == 0;
}

static void add_cases(json_t *list, Rows rows, const CaseFilter *filter, Arena *arena)
{
    const char *type, *flow, *state, *key, *code, *detail, *cause, *file, *partner;
    bool overridable;
    for (int64_t id, since, held; rows_next(&rows, &id, &type, &flow, &state, &key, &code, &detail, &cause,
                                            &file, &since, &overridable, &partner, &held);)
        if (fits(filter->code, code) && fits(filter->partner, partner))
            json_array_append_new(
                list, json_pack("{sI ss ss ss? ss ss ss? ss? ss? ss so sI sb}", "id", (json_int_t)id, "type",
                                type, "flow", flow, "partner", partner, "state", state, "key", key, "code",
                                code, "detail", detail, "cause", cause, "file", file, "since",
                                json_time(since, arena), "held", (json_int_t)held, "overridable",
                                overridable && g_str_equal(state, "hospital")));
}

/* A partner's name has no line end. */
static const char *partners_key(const char *partner, const char *key, Arena *arena)
{
    return arena_printf(arena, "%s\n%s", partner ? partner : OWNER_US, key);
}

/* The held messages are counted in one pass, since thousands of cases may share a key. */
static json_t *message_cases(Tx *tx, const char *flow, const CaseFilter *filter)
{
    Arena *arena = tx_arena(tx);
    GHashTable *n_held = arena_table(arena);
    Rows held = db_query(
        tx, "SELECT partner, key FROM messages WHERE flow = :flow AND state = 'held' ORDER BY arrival, id",
        flow);
    for (const char *partner, *key; rows_next(&held, &partner, &key);) {
        key = partners_key(partner, key, arena);
        size_t n = GPOINTER_TO_SIZE(g_hash_table_lookup(n_held, key));
        g_hash_table_insert(n_held, (void *)key, GSIZE_TO_POINTER(n + 1));
    }

    json_t *list = json_array();
    Rows rows = db_query(
        tx, MESSAGE_CASES("0") "WHERE m.flow = :flow AND m.state = 'hospital' ORDER BY m.arrival, m.id",
        flow);
    add_cases(list, rows, filter, arena);
    EACH_IN (one, list) {
        const char *key = partners_key(json_text_at(one, "partner"), json_text_at(one, "key"), arena);
        size_t n = GPOINTER_TO_SIZE(g_hash_table_lookup(n_held, key));
        json_object_set_new(one, "held", json_integer((json_int_t)n));
    }
    return list;
}

json_t *hospital_list(Tx *tx, const CaseFilter *filter)
{
    json_t *list = json_array();
    Strs flows = stats_flows(tx);
    for (size_t i = 0; i < flows.n; i++) {
        const char *flow = flows.items[i].p;
        if (filter->flow && !g_str_equal(flow, filter->flow))
            continue;
        json_auto_t *messages = message_cases(tx, flow, filter);
        json_array_extend(list, messages);
        add_cases(list,
                  db_query(tx,
                           DELIVERY_CASES
                           "WHERE m.flow = :flow AND m.state = 'hospital' ORDER BY m.flow, m.state, m.id",
                           flow),
                  filter, tx_arena(tx));
    }
    return list;
}

json_t *hospital_cases(Tx *tx, const Ints *ids)
{
    json_t *list = json_array();
    add_cases(list, db_query(tx, MESSAGE_CASES(HELD_BEHIND) "WHERE m.id IN :ids ORDER BY m.id", db_ints(ids)),
              &ANY_CASE, tx_arena(tx));
    add_cases(list, db_query(tx, DELIVERY_CASES "WHERE m.id IN :ids ORDER BY m.id", db_ints(ids)), &ANY_CASE,
              tx_arena(tx));
    return list;
}

int64_t hospital_body_id(Tx *tx, int64_t id, bool original)
{
    int64_t body =
        db_number(tx,
                  "SELECT CASE WHEN :original = 1 THEN COALESCE(original, body) ELSE body END "
                  "FROM messages WHERE id = :id UNION ALL SELECT body FROM deliveries WHERE id = :id",
                  original, id);
    /* A file that was mended and then split has no message left, and its story is in its history. */
    if (!body && !original)
        body = db_number(
            tx, "SELECT body FROM history WHERE owner = :id AND body > 0 ORDER BY id DESC LIMIT 1", id);
    if (!body)
        body = db_number(tx, "SELECT body FROM arrivals WHERE id = :id", id);
    if (!body)
        tx_fail(tx, ERROR_NOT_FOUND, "there is no case %" PRId64 "; see `crossdock hospital list`", id);
    return body;
}

Str hospital_body(Tx *tx, int64_t id, bool original)
{
    return body_get(tx, hospital_body_id(tx, id, original));
}

bool hospital_read_message(Tx *tx, int64_t id, Message *message)
{
    Str context, problems;
    *message = (Message){.id = id, .problems.arena = tx_arena(tx)};
    Rows rows =
        db_query(tx, "SELECT context, COALESCE(original, 0), problems FROM messages WHERE id = :id", id);
    if (!rows_next(&rows, &context, &message->edited, &problems))
        return false;
    message->context = context_unpack(context, message->edited, tx_arena(tx));
    problems_from_json(&message->problems, problems);
    return true;
}

const Reading *hospital_reading(Tx *tx, const Flow *flow, int64_t id)
{
    if (!flow)
        return NULL;
    Rows rows = db_query(tx,
                         "SELECT m.partner FROM messages m LEFT JOIN arrivals a ON a.id = m.arrival "
                         "WHERE m.id = :id AND (m.by_job = 1 OR a.sender <> 'flow')",
                         id);
    const char *partner = NULL;
    rows_next(&rows, &partner);
    return flow_reading_in(flow, flow_side(flow, partner)->settings);
}

void hospital_add_body(Tx *tx, json_t *report, const char *member, int64_t body)
{
    int64_t size = body_size(tx, body);
    Str start = str_head(body_get_piece(tx, body, size, 0), MAX_SHOWN_BODY);
    g_autofree char *text = g_utf8_make_valid(start.p, (gssize)start.n);
    json_object_set_new(report, member, json_string(text));
    json_object_set_new(report, arena_printf(tx_arena(tx), "%s_size", member), json_integer(size));
}

static json_t *history_of(Tx *tx, int64_t id)
{
    json_t *list = json_array();
    int64_t time;
    Rows rows = db_query(tx, "SELECT time, who, action FROM history WHERE owner = :id ORDER BY id", id);
    for (const char *who, *action; rows_next(&rows, &time, &who, &action);)
        json_array_append_new(list, json_pack("{so ss ss}", "time", json_time(time, tx_arena(tx)), "who", who,
                                              "action", action));
    return list;
}

json_t *hospital_show(Tx *tx, int64_t id)
{
    json_auto_t *found = hospital_cases(tx, &(Ints){&id, 1});
    add_cases(
        found,
        db_query(tx,
                 "SELECT id, 'message', flow, 'done', '', NULL, NULL, 'It was split into messages', name, "
                 "received, 0, partner, 0 FROM arrivals WHERE id = :id",
                 id),
        &ANY_CASE, tx_arena(tx));
    int64_t body = hospital_body_id(tx, id, false), original = hospital_body_id(tx, id, true);
    json_t *report = json_incref(json_array_get(found, 0));
    if (!report)
        return NULL;

    const char *problems = NULL;
    Rows rows = db_query(tx, "SELECT problems FROM messages WHERE id = :id", id);
    rows_next(&rows, &problems);
    json_object_set_new(report, "problems", json_loads(problems ? problems : "[]", 0, NULL));
    json_object_set_new(report, "history", history_of(tx, id));
    hospital_add_body(tx, report, "body", body);
    if (original != body)
        hospital_add_body(tx, report, "original", original);
    return report;
}

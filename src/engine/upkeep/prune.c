#include "engine/upkeep/prune.h"

#include "engine/intake/arrival.h"

#define IN_STRETCH "id > :after AND id <= :last"
#define UNFINISHED "'waiting', 'held', 'hospital'"
#define FINISHED "'done', 'filtered', 'discarded'"

/* The states are named even for all of them, since the index has the state before the arrival. */
#define MESSAGES_OF(flow, arrival, states)                                                                   \
    "SELECT 1 FROM messages o WHERE o.flow = " flow " AND o.state IN (" states ") AND o.arrival = " arrival

#define IS_CARRIED(cause) "EXISTS (SELECT 1 FROM carried WHERE cause = " cause ")"
#define OWES_REPORT(flow, arrival)                                                                           \
    "EXISTS (SELECT 1 FROM reports r WHERE r.flow = " flow " AND r.id = " arrival ")"

static void retire_bodies(Tx *tx, Rows bodies)
{
    for (int64_t body; rows_next(&bodies, &body);)
        if (body)
            body_retire(tx, body);
}

static void forget_history(Tx *tx, int64_t owner)
{
    retire_bodies(tx, db_query(tx, "DELETE FROM history WHERE owner = :owner RETURNING body", owner));
}

/* Deliveries and arrivals with one body have the same causes, which outlast them. */
static bool body_is_shared(Tx *tx, int64_t body, int64_t cause)
{
    return db_number(tx,
                     "SELECT id FROM messages WHERE id = :cause AND body = :body UNION ALL "
                     "SELECT delivery FROM carried WHERE cause = :cause AND COALESCE("
                     "(SELECT body FROM deliveries WHERE id = delivery), "
                     "(SELECT body FROM arrivals WHERE id = delivery)) = :body LIMIT 1",
                     cause, body);
}

/* For a delivery, or an arrival that a flow handed over. Returns one of them; or 0 if it had none. */
static int64_t forget_causes(Tx *tx, int64_t id)
{
    int64_t cause = db_number(tx, "SELECT cause FROM carried WHERE delivery = :id LIMIT 1", id);
    db_exec(tx, "DELETE FROM carried WHERE delivery = :id", id);
    return cause;
}

/* Deliveries */

static Ints find_deliveries(Tx *tx, const Stretch *stretch)
{
    return rows_numbers(db_query(tx,
                                 "SELECT id FROM deliveries WHERE " IN_STRETCH " AND changed < :before "
                                 "AND unindexed_text(state) IN ('delivered', 'discarded') ORDER BY id",
                                 stretch->after, stretch->last, stretch->before),
                        tx_arena(tx));
}

/* A notice has no cause, so its twins are looked for in its flow. */
static bool notice_has_twin(Tx *tx, const char *flow, int64_t body)
{
    return db_number(tx, "SELECT id FROM deliveries WHERE flow = :flow AND body = :body LIMIT 1", flow, body);
}

static void remove_delivery(Tx *tx, const Stretch *stretch G_GNUC_UNUSED, int64_t id)
{
    int64_t cause = forget_causes(tx, id), body;
    db_exec(tx, "DELETE FROM history WHERE owner = :id", id);
    const char *flow;
    Rows rows = db_query(tx, "DELETE FROM deliveries WHERE id = :id RETURNING body, flow", id);
    if (rows_next(&rows, &body, &flow) &&
        !(cause ? body_is_shared(tx, body, cause) : notice_has_twin(tx, flow, body)))
        body_retire(tx, body);
}

/* Messages */

#define MESSAGE_IS_CARRIED IS_CARRIED("m.id")
#define MESSAGE_AWAITS_REPORT OWES_REPORT("m.flow", "m.arrival")
#define UNFINISHED_SIBLINGS MESSAGES_OF("m.flow", "m.arrival", UNFINISHED)

static void add_unneeded(Tx *tx, const FlowKind *kind, Rows candidates, Ints *found)
{
    Ints ids = {0};
    const char *its_kind;
    for (int64_t id; rows_next(&candidates, &id, &its_kind);)
        if (g_strcmp0(its_kind, kind->name) == 0)
            list_add(tx_arena(tx), &ids, id);
    Ints needed = kind->tables.needs && ids.n > 0 ? kind->tables.needs(tx, &ids) : (Ints){0};
    ints_sort(&needed);
    for (size_t i = 0, at = 0; i < ids.n; i++) {
        while (at < needed.n && needed.items[at] < ids.items[i])
            at++;
        if (at == needed.n || needed.items[at] != ids.items[i])
            list_add(tx_arena(tx), found, ids.items[i]);
    }
}

static Ints find_messages(Tx *tx, const Stretch *stretch)
{
    Rows candidates =
        db_query(tx,
                 "SELECT id, (SELECT kind FROM flows WHERE name = m.flow) FROM messages m "
                 "WHERE " IN_STRETCH " AND changed < :before AND unindexed_text(state) IN (" FINISHED ") "
                 "AND NOT " MESSAGE_IS_CARRIED " AND NOT " MESSAGE_AWAITS_REPORT " "
                 "AND NOT EXISTS (" UNFINISHED_SIBLINGS ") ORDER BY id",
                 stretch->after, stretch->last, stretch->before);
    Ints found = {0};
    for (const FlowKind *const *kind = stretch->config->kinds; *kind; kind++)
        add_unneeded(tx, *kind, candidates, &found);
    ints_sort(&found);
    return found;
}

/* An edit's body is in the history. What an arrival's first message has is the arrival's too. */
static void remove_message(Tx *tx, const Stretch *stretch G_GNUC_UNUSED, int64_t id)
{
    int64_t arrival, body;
    Rows rows =
        db_query(tx, "DELETE FROM messages WHERE id = :id RETURNING arrival, COALESCE(original, body)", id);
    if (!rows_next(&rows, &arrival, &body) || arrival == id)
        return;
    body_retire(tx, body);
    forget_history(tx, id);
    db_exec(tx, "DELETE FROM refs WHERE owner = :id", id);
}

/* Arrivals */

#define ARRIVAL_IS_CARRIED IS_CARRIED("a.id")
#define ARRIVAL_AWAITS_REPORT OWES_REPORT("a.flow", "a.id")
#define ITS_MESSAGES MESSAGES_OF("a.flow", "a.id", UNFINISHED ", " FINISHED)

#define KEY_IS_SPENT "(request_key IS NULL OR received <= :keys_expired)"
#define IS_NEWEST "a.id = " NEWEST_ARRIVAL("a.flow")
#define ROW_MAY_GO "NOT EXISTS (" ITS_MESSAGES ") AND " KEY_IS_SPENT " AND NOT " IS_NEWEST

#define IS_LIVE "unindexed_text(o.state) IN (" UNFINISHED ") OR o.changed >= :before OR " IS_CARRIED("o.id")
#define SHARES_BYTES "unindexed(o.id) = a.id"
#define BYTES_MAY_GO "NOT EXISTS (" ITS_MESSAGES " AND (" SHARES_BYTES " OR " IS_LIVE "))"

static Ints find_arrivals(Tx *tx, const Stretch *stretch)
{
    Rows rows = db_query(tx,
                         "SELECT id FROM arrivals a WHERE " IN_STRETCH " AND received < :before "
                         "AND NOT " ARRIVAL_IS_CARRIED " AND NOT " ARRIVAL_AWAITS_REPORT " "
                         "AND CASE WHEN body = 0 THEN " ROW_MAY_GO " ELSE " BYTES_MAY_GO " END ORDER BY id",
                         stretch->after, stretch->last, stretch->before,
                         PARAM(keys_expired, stretch->now - REQUEST_KEY_LIFE));
    return rows_numbers(rows, tx_arena(tx));
}

static void remove_arrival(Tx *tx, const Stretch *stretch, int64_t id)
{
    int64_t body = db_number(tx, "SELECT body FROM arrivals WHERE id = :id", id);
    int64_t cause = forget_causes(tx, id);
    if (body && !(cause && body_is_shared(tx, body, cause)))
        body_retire(tx, body);
    forget_history(tx, id);
    if (db_number(tx, "SELECT id FROM arrivals a WHERE id = :id AND " ROW_MAY_GO, id,
                  PARAM(keys_expired, stretch->now - REQUEST_KEY_LIFE))) {
        db_exec(tx, "DELETE FROM arrivals WHERE id = :id", id);
        db_exec(tx, "DELETE FROM refs WHERE owner = :id", id);
    } else {
        db_exec(tx, "UPDATE arrivals SET body = 0 WHERE id = :id", id);
    }
}

/* Alerts */

static Ints find_alerts(Tx *tx, const Stretch *stretch)
{
    bool nobody_hears = stretch->config->own.endpoints[ROLE_TO].n == 0;
    return rows_numbers(db_query(tx,
                                 "SELECT id FROM alerts WHERE " IN_STRETCH " AND ended < :before "
                                 "AND (told <> 1 OR :nobody_hears = 1) ORDER BY id",
                                 stretch->after, stretch->last, stretch->before, nobody_hears),
                        tx_arena(tx));
}

static void remove_alert(Tx *tx, const Stretch *stretch G_GNUC_UNUSED, int64_t id)
{
    db_exec(tx, "DELETE FROM alerts WHERE id = :id", id);
}

/* Enclosures. An item that is renumbered is missing for a moment, so one is first only marked as missed. */

#define MISSED_LIFE (7 * G_TIME_SPAN_DAY)

static Ints find_enclosures(Tx *tx, const Stretch *stretch)
{
    return rows_numbers(
        db_query(tx,
                 "SELECT id FROM enclosures e WHERE " IN_STRETCH " AND missed < :long_ago AND NOT EXISTS "
                 "(SELECT 1 FROM source_items WHERE endpoint = e.endpoint AND name = e.item) ORDER BY id",
                 stretch->after, stretch->last, PARAM(long_ago, stretch->now - MISSED_LIFE)),
        tx_arena(tx));
}

static void remove_enclosure(Tx *tx, const Stretch *stretch, int64_t id)
{
    db_exec(tx, "DELETE FROM enclosures WHERE id = :id AND missed > 0", id);
    db_exec(tx, "UPDATE enclosures SET missed = :now WHERE id = :id", stretch->now, id);
}

const Pruner pruners[] = {
    {"deliveries", find_deliveries, remove_delivery},  {"messages", find_messages, remove_message},
    {"arrivals", find_arrivals, remove_arrival},       {"alerts", find_alerts, remove_alert},
    {"enclosures", find_enclosures, remove_enclosure}, {0},
};

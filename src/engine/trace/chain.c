#include "engine/trace/chain.h"

#include "engine/process/queue.h"

typedef enum {
    GO_BACK = 1,
    GO_ON = 2,
    /* A file that a match came in has other data too, so it is followed on only while it stays whole. */
    GO_ON_WHILE_WHOLE = 4,
} Ways;

typedef struct {
    int64_t message;
    Ways ways;
} Visit;

typedef struct {
    Tx *tx;
    const Strs *flows;
    int64_t most;
    Ints *messages;
    bool is_cut_short;

    GHashTable *ways;        /* For each message that was reached, the ways in which it is followed. */
    GHashTable *matched;     /* The arrivals of the messages that it began with. */
    GHashTable *traced_back; /* The arrivals whose causes were looked at. */
    LIST_OF(Visit) visits;
} Walk;

static void *id_key(const Walk *walk, int64_t id)
{
    int64_t *key = arena_make(tx_arena(walk->tx), int64_t, 1);
    *key = id;
    return key;
}

static void plan_visit(Walk *walk, int64_t message, Ways ways)
{
    Ways before = GPOINTER_TO_UINT(g_hash_table_lookup(walk->ways, &message));
    g_hash_table_insert(walk->ways, id_key(walk, message), GUINT_TO_POINTER(before | ways));
    if (ways & ~before)
        list_add(tx_arena(walk->tx), &walk->visits, (Visit){message, ways & ~before});
}

static bool may_show(const Walk *walk, const char *flow)
{
    for (size_t i = 0; i < walk->flows->n; i++)
        if (str_equal(walk->flows->items[i], str_of(flow)))
            return true;
    return walk->flows->n == 0;
}

/* A flow that may not be shown is passed through, since one beyond it may be. */
static void reach(Walk *walk, int64_t message, const char *flow, Ways ways)
{
    if (!g_hash_table_contains(walk->ways, &message) && may_show(walk, flow)) {
        if ((int64_t)walk->messages->n >= walk->most) {
            walk->is_cut_short = true;
            return;
        }
        list_add(tx_arena(walk->tx), walk->messages, message);
    }
    plan_visit(walk, message, ways);
}

/* Of a bundle's causes, those that were reached already are the ones that are meant. */
static void go_back(Walk *walk, int64_t message)
{
    int64_t arrival = db_number(walk->tx, "SELECT arrival FROM messages WHERE id = :message", message);
    if (!g_hash_table_add(walk->traced_back, id_key(walk, arrival)))
        return;
    Rows causes = db_query(walk->tx,
                           "SELECT cause, (SELECT flow FROM messages WHERE id = cause) FROM carried "
                           "WHERE delivery = :arrival ORDER BY unindexed(cause)",
                           arrival);
    const char *flow;
    bool has_known = false;
    Rows again = causes;
    for (int64_t cause; rows_next(&again, &cause, &flow);)
        has_known |= g_hash_table_contains(walk->ways, &cause);
    for (int64_t cause; rows_next(&causes, &cause, &flow);)
        if (flow && (!has_known || g_hash_table_contains(walk->ways, &cause)))
            reach(walk, cause, flow, GO_BACK | GO_ON_WHILE_WHOLE);
}

/* Where an arrival has matches of its own, its other messages are about something else. */
static void go_on(Walk *walk, int64_t message, Ways way)
{
    Rows fed = db_query(walk->tx,
                        "SELECT delivery, (SELECT flow FROM arrivals WHERE id = delivery) FROM carried "
                        "WHERE cause = :message ORDER BY delivery",
                        message);
    const char *flow;
    for (int64_t arrival; rows_next(&fed, &arrival, &flow);) {
        if (!flow || g_hash_table_contains(walk->matched, &arrival))
            continue;
        Ints its = queue_of_arrival(walk->tx, flow, arrival, way == GO_ON ? walk->most + 1 : 1);
        for (size_t i = 0; i < its.n; i++)
            if (way == GO_ON || its.items[i] == arrival)
                reach(walk, its.items[i], flow, way);
    }
}

bool chain_follow(Tx *tx, Ints *messages, const Strs *flows, int64_t most)
{
    g_autoptr(GHashTable) ways = g_hash_table_new(g_int64_hash, g_int64_equal);
    g_autoptr(GHashTable) matched = g_hash_table_new(g_int64_hash, g_int64_equal);
    g_autoptr(GHashTable) traced_back = g_hash_table_new(g_int64_hash, g_int64_equal);
    Walk walk = {.tx = tx,
                 .flows = flows,
                 .most = most,
                 .messages = messages,
                 .ways = ways,
                 .matched = matched,
                 .traced_back = traced_back};
    Rows rows = db_query(tx, "SELECT id, arrival FROM messages WHERE id IN :messages", db_ints(messages));
    for (int64_t message, arrival; rows_next(&rows, &message, &arrival);) {
        plan_visit(&walk, message, GO_BACK | GO_ON | GO_ON_WHILE_WHOLE);
        g_hash_table_add(matched, id_key(&walk, arrival));
    }

    for (size_t i = 0; i < walk.visits.n && !walk.is_cut_short; i++) {
        Visit visit = walk.visits.items[i];
        if (visit.ways & GO_BACK)
            go_back(&walk, visit.message);
        if (visit.ways & (GO_ON | GO_ON_WHILE_WHOLE))
            go_on(&walk, visit.message, visit.ways & GO_ON ? GO_ON : GO_ON_WHILE_WHOLE);
    }
    return !walk.is_cut_short;
}

#include "engine/schedule/node.h"

#include "base/clock.h"
#include "base/log.h"
#include "engine/upkeep/alert.h"

#include <pthread.h>
#include <unistd.h>

enum { N_SEATS = 64, MOST_CAUSES = 8, STORE_ALERT_LIFE = 5 * SECOND };

#define SEAT_PREFIX "node "

struct NodeState {
    const char *name;
    StoreClaim seat;
    char seat_name[sizeof SEAT_PREFIX + 2];
    char *alerts[N_NODE_ALERTS];
    bool has_news; /* The store may have other alerts under its seat. */

    pthread_mutex_t lock;                    /* Of the rest. */
    GPtrArray *store_errors;                 /* The first few causes of a series, each once. */
    int64_t first_error_time, last_error_at; /* By the calendar, and on the steady clock. */
};

static void node_state_clear(NodeState *node)
{
    for (NodeAlert alert = 0; alert < N_NODE_ALERTS; alert++)
        g_free(node->alerts[alert]);
    g_ptr_array_unref(node->store_errors);
}

NodeState *node_state_new(Runtime *runtime)
{
    NodeState *node = arena_make(runtime->arena, NodeState, 1);
    *node = (NodeState){.name = arena_printf(runtime->arena, "%s (process %d)", g_get_host_name(), getpid()),
                        .seat = {.claims = runtime->claims, .name = node->seat_name},
                        .lock = PTHREAD_MUTEX_INITIALIZER,
                        .store_errors = g_ptr_array_new_with_free_func(g_free)};
    return arena_own(runtime->arena, node, (GDestroyNotify)node_state_clear);
}

const char *node_name(const Runtime *runtime)
{
    return runtime->node->name;
}

static bool try_seat(NodeState *node, int seat, GError **error)
{
    node->seat.session = 0;
    g_snprintf(node->seat_name, sizeof node->seat_name, SEAT_PREFIX "%d", seat);
    return claim_try(&node->seat, error);
}

static bool check_seat(Runtime *runtime, GError **error)
{
    g_autoptr(Arena) arena = arena_new();
    Tx *tx = db_pool_read(runtime->readers, READ_QUICK, arena);
    bool is_lost = claim_guard(&runtime->node->seat, tx);
    if (!is_lost)
        return db_commit(tx, error);
    db_commit(tx, NULL);
    claim_release(&runtime->node->seat);
    return true;
}

bool node_attend(Runtime *runtime, GError **error)
{
    NodeState *node = runtime->node;
    if (claim_is_held(&node->seat) && !check_seat(runtime, error))
        return false;
    for (int seat = 0; seat < N_SEATS && !claim_is_held(&node->seat); seat++) {
        node->has_news = true;
        if (!try_seat(node, seat, error))
            return false;
    }
    return claim_is_held(&node->seat) ||
           fail(error, ERROR_SETUP, "the store %s is being restored, or has %d nodes already",
                runtime->store_name, N_SEATS);
}

bool node_exclude_others(Runtime *runtime, GError **error)
{
    for (int seat = 0; seat < N_SEATS; seat++) {
        if (!try_seat(runtime->node, seat, error))
            return false;
        if (!claim_is_held(&runtime->node->seat))
            return fail(error, ERROR_SETUP, "a hub is at work on the store %s; stop it first",
                        runtime->store_name);
    }
    return true;
}

bool nodes_are_up(Tx *tx, const Runtime *runtime)
{
    const char *own = runtime && claim_is_held(&runtime->node->seat) ? runtime->node->seat_name : "";
    for (int seat = 0; seat < N_SEATS; seat++) {
        const char *name = arena_printf(tx_arena(tx), SEAT_PREFIX "%d", seat);
        if (!g_str_equal(name, own) && tx_finds_claimed(tx, name))
            return true;
    }
    return false;
}

bool node_set_alert(Runtime *runtime, NodeAlert alert, const char *text)
{
    NodeState *node = runtime->node;
    if (g_strcmp0(node->alerts[alert], text) == 0)
        return false;
    g_free(node->alerts[alert]);
    node->alerts[alert] = g_strdup(text);
    node->has_news = true;
    return true;
}

void node_note_store_error(Runtime *runtime, const GError *error)
{
    NodeState *node = runtime->node;
    pthread_mutex_lock(&node->lock);
    GPtrArray *causes = node->store_errors;
    bool is_first = causes->len == 0;
    bool is_new = causes->len < MOST_CAUSES &&
                  !g_ptr_array_find_with_equal_func(causes, error->message, g_str_equal, NULL);
    if (is_new)
        g_ptr_array_add(causes, g_strdup(error->message));
    if (is_first)
        node->first_error_time = clock_now();
    node->last_error_at = clock_steady();
    pthread_mutex_unlock(&node->lock);

    /* If writes fail too, the committer says so. */
    if (is_new && committer_check(runtime->committer, NULL))
        log_event(LOG_WARNING, "%s; work is held up, and tried again", error->message);
}

/* A series ends only once the store has had its alert, so that no outage goes untold. */
static void review_store_errors(Runtime *runtime)
{
    g_autoptr(Arena) arena = arena_new();
    NodeState *node = runtime->node;
    const char *text = NULL;
    bool is_told = node->alerts[NODE_ALERT_STORE] && !node->has_news;
    pthread_mutex_lock(&node->lock);
    if (!is_told && node->alerts[NODE_ALERT_STORE])
        node->last_error_at = clock_steady();
    if (is_told && clock_steady() - node->last_error_at > STORE_ALERT_LIFE)
        g_ptr_array_set_size(node->store_errors, 0);
    const GPtrArray *causes = node->store_errors;
    if (causes->len > 0)
        text = arena_printf(arena, "The node %s has had trouble with the store since %s: %s", node->name,
                            clock_iso(node->first_error_time, arena),
                            (const char *)causes->pdata[causes->len - 1]);
    pthread_mutex_unlock(&node->lock);
    node_set_alert(runtime, NODE_ALERT_STORE, text);
}

static const char *subject_of(const NodeState *node, NodeAlert alert, Arena *arena)
{
    static const char *const endings[] = {"configuration", "reload", "store"};
    return arena_printf(arena, "%s %s", node->seat_name, endings[alert]);
}

void node_record_alerts(Tx *tx, const Runtime *runtime)
{
    const NodeState *node = runtime->node;
    for (NodeAlert alert = 0; alert < N_NODE_ALERTS; alert++) {
        if (node->alerts[alert])
            alert_raise(tx, "", subject_of(node, alert, tx_arena(tx)), node->alerts[alert]);
        else
            alert_end(tx, "", subject_of(node, alert, tx_arena(tx)));
    }
}

static void record_alerts(Tx *tx, void *runtime)
{
    node_record_alerts(tx, runtime);
}

static bool write_alerts(Runtime *runtime, GError **error)
{
    NodeState *node = runtime->node;
    if (!node->has_news || !claim_is_held(&node->seat))
        return true;
    if (!committer_write(runtime->committer, record_alerts, runtime, error))
        return false;
    node->has_news = false;
    return true;
}

bool node_publish_alerts(Runtime *runtime, GError **error)
{
    review_store_errors(runtime);
    return write_alerts(runtime, error);
}

void node_leave(Runtime *runtime)
{
    for (NodeAlert alert = 0; alert < N_NODE_ALERTS; alert++)
        node_set_alert(runtime, alert, NULL);
    write_alerts(runtime, NULL);
}

bool node_alert_is_orphaned(Tx *tx, const char *subject)
{
    if (!g_str_has_prefix(subject, SEAT_PREFIX))
        return false;
    Str seat = str_head(str_of(subject), (size_t)(strrchr(subject, ' ') - subject));
    return !tx_finds_claimed(tx, arena_copy(tx_arena(tx), seat).p);
}

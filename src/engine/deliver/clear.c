#include "engine/deliver/clear.h"

#include "base/url.h"
#include "engine/deliver/backlog.h"
#include "engine/schedule/bulk.h"
#include "engine/schedule/node.h"
#include "engine/tables/endpoint.h"
#include "engine/trace/audit.h"
#include "engine/trace/item.h"

#include <inttypes.h>

static bool fail_finished(int64_t id, GError **error)
{
    return fail(error, ERROR_REQUEST,
                "%" PRId64 " is no delivery that has yet to get through, so nothing was done", id);
}

static bool check_unfinished(Hub *hub, const Ints *ids, GError **error)
{
    g_autoptr(Arena) arena = arena_new();
    Tx *tx = hub_read(hub, READ_JOB, arena);
    int64_t finished =
        db_number(tx,
                  "SELECT value FROM :ids i WHERE NOT EXISTS (SELECT 1 FROM deliveries "
                  "WHERE id = i.value AND unindexed_text(state) IN ('waiting', 'hospital')) LIMIT 1",
                  db_ints(ids));
    return db_commit(tx, error) && (!finished || fail_finished(finished, error));
}

static bool discard_listed(Tx *tx, void *who, int64_t id)
{
    if (!backlog_discard(tx, id, who))
        return false;
    TraceItem delivery = trace_item(tx, TRACE_DELIVERY, id);
    audit_add(tx, who, delivery.flow, "discarded %s (delivery %" PRId64 ")", delivery.name, id);
    return true;
}

bool clear_deliveries(Hub *hub, const Ints *ids, const char *who, int64_t *count, GError **error)
{
    Bulk bulk = {.ids = ids, .act = discard_listed, .arg = (void *)who};
    if (!check_unfinished(hub, ids, error) || !bulk_write(hub, &bulk, count, error))
        return false;
    return *count > 0 || fail_finished(ids->items[0], error);
}

typedef struct {
    int64_t id;
    const char *url, *role, *topic, *partner;
    bool retired;
} StoredDestination;

/* Two may show one URL, if they mail different people or differ in a secret. Then `prefer_retired` tells
 * which is meant. */
static StoredDestination find_destination(Tx *tx, const char *flow, const char *name, bool prefer_retired)
{
    Rows rows = db_query(
        tx,
        "SELECT id, url, role, topic, partner, retired FROM endpoints WHERE flow = :flow AND role <> 'from' "
        "AND (url = :name OR CAST(id AS TEXT) = :name OR identity = :identity)",
        flow, name, PARAM(identity, url_identity(name, tx_arena(tx))));
    const char *shown = url_shown(name, URL_SHOW_PATH, tx_arena(tx));
    StoredDestination found = {.role = "", .topic = "", .partner = ""};
    size_t n_fitting = 0;
    for (StoredDestination one;
         rows_next(&rows, &one.id, &one.url, &one.role, &one.topic, &one.partner, &one.retired);) {
        if (rows.n > 1 && one.retired != prefer_retired)
            continue;
        found = one;
        n_fitting++;
    }
    if (rows.n == 0)
        tx_fail(tx, ERROR_NOT_FOUND, "%s has had no destination %s; see `crossdock status`", flow, shown);
    else if (n_fitting != 1)
        tx_fail(tx, ERROR_REQUEST,
                "%s has several destinations %s; name one by the id that `crossdock status --json` gives",
                flow, shown);
    return found;
}

typedef struct {
    const Hub *hub;
    const BacklogOrder *order;
    int64_t from, to;
} Clearing;

static const char *label_of(const StoredDestination *one, Arena *arena)
{
    return *one->partner ? arena_printf(arena, "%s of %s", one->url, one->partner) : one->url;
}

/* Our own systems may have anything. A partner gets what was not meant for it only if the order names it. */
static void check_partner(Tx *tx, const StoredDestination *from, const StoredDestination *to,
                          const char *named)
{
    if (named && !g_str_equal(named, to->partner))
        tx_fail(tx, ERROR_REQUEST, "%s is no destination of %s", label_of(to, tx_arena(tx)), named);
    else if (!named && *to->partner && !g_str_equal(from->partner, to->partner))
        tx_fail(tx, ERROR_REQUEST,
                "these deliveries were meant for %s, and %s belongs to %s; if it may have them all, say so "
                "(--to-partner %s)",
                *from->partner ? from->partner : "our own systems", to->url, to->partner, to->partner);
}

static void check_move(Tx *tx, const StoredDestination *from, const StoredDestination *to)
{
    if (to->retired)
        tx_fail(tx, ERROR_REQUEST, "%s is no longer in the configuration, so nothing can go there", to->url);
    else if (to->id == from->id)
        tx_fail(tx, ERROR_REQUEST, "the deliveries wait for %s already", to->url);
    else if (g_strcmp0(from->role, to->role) != 0)
        tx_fail(tx, ERROR_REQUEST, "%s is in `%s` and %s in `%s`, so they get different things", from->url,
                from->role, to->url, to->role);
    else if (str_of(to->topic).n > 0 && g_strcmp0(from->topic, to->topic) != 0)
        tx_fail(tx, ERROR_REQUEST, "%s takes only the topic %s", to->url, to->topic);
}

static void begin_clearing(Tx *tx, void *arg)
{
    Clearing *self = arg;
    const BacklogOrder *order = self->order;
    /* The configuration may have changed since a hub last ran. While one runs, its own counts. */
    const Flow *flow = nodes_are_up(tx, NULL) ? NULL : config_flow(self->hub->config, order->flow);
    for (Role role = ROLE_TO; flow && role < N_ROLES; role++)
        endpoints_enrol(tx, flow, role);

    StoredDestination from = find_destination(tx, order->flow, order->from, true);
    StoredDestination to =
        order->to ? find_destination(tx, order->flow, order->to, false) : (StoredDestination){0};
    if (tx_failed(tx))
        return;
    self->from = from.id;
    self->to = to.id;
    if (order->to) {
        check_move(tx, &from, &to);
        check_partner(tx, &from, &to, order->to_partner);
        audit_add(tx, order->who, order->flow, "moved what waited for %s to %s",
                  label_of(&from, tx_arena(tx)), label_of(&to, tx_arena(tx)));
    } else {
        audit_add(tx, order->who, order->flow, "discarded what waited for %s", label_of(&from, tx_arena(tx)));
    }
}

static Ints first_waiting(Tx *tx, void *arg, int64_t most)
{
    const Clearing *self = arg;
    return backlog_head(tx, self->from, most);
}

static bool clear_one(Tx *tx, void *arg, int64_t id)
{
    const Clearing *self = arg;
    if (!self->to)
        return backlog_discard(tx, id, self->order->who);
    backlog_move(tx, id, self->to);
    return true;
}

bool clear_backlog(Hub *hub, const BacklogOrder *order, int64_t *count, GError **error)
{
    Clearing self = {.hub = hub, .order = order};
    Bulk bulk = {.first = first_waiting, .begin = begin_clearing, .act = clear_one, .arg = &self};
    /* It may enrol the flow's endpoints, which a partial configuration must never do. */
    return config_check_whole(hub->config, error) && bulk_write(hub, &bulk, count, error);
}

#include "engine/deliver/clear.h"

#include "base/url.h"
#include "engine/deliver/backlog.h"
#include "engine/schedule/node.h"
#include "engine/tables/endpoint.h"
#include "engine/trace/audit.h"

#include <inttypes.h>

enum { DELIVERIES_A_COMMIT = 200 };

typedef struct {
    const Ints *ids;
    const char *who;
} Discarding;

static void discard_listed(Tx *tx, void *arg)
{
    const Discarding *self = arg;
    for (size_t i = 0; i < self->ids->n; i++) {
        int64_t id = self->ids->items[i];
        const char *flow, *name;
        Rows rows = db_query(tx, "SELECT flow, name FROM deliveries WHERE id = :id", id);
        if (rows_next(&rows, &flow, &name) && backlog_discard(tx, id, self->who))
            audit_add(tx, self->who, flow, "discarded %s (delivery %" PRId64 ")", name, id);
        else
            tx_fail(tx, ERROR_REQUEST,
                    "%" PRId64 " is no delivery that has yet to get through, so nothing was done", id);
    }
}

bool clear_deliveries(Hub *hub, const Ints *ids, const char *who, GError **error)
{
    return hub_write(hub, discard_listed, &(Discarding){ids, who}, error);
}

typedef struct {
    int64_t id;
    const char *url, *role, *topic;
    bool retired;
} Destination;

/* Two may show one URL, if they mail different people or differ in a secret. Then `prefer_retired` tells
 * which is meant. */
static Destination find_destination(Tx *tx, const char *flow, const char *name, bool prefer_retired)
{
    Rows rows =
        db_query(tx,
                 "SELECT id, url, role, topic, retired FROM endpoints WHERE flow = :flow AND role <> 'from' "
                 "AND (url = :name OR CAST(id AS TEXT) = :name OR identity = :identity)",
                 flow, name, PARAM(identity, url_identity(name, tx_arena(tx))));
    const char *shown = url_shown(name, URL_SHOW_PATH, tx_arena(tx));
    Destination found = {.role = "", .topic = ""};
    size_t n_fitting = 0;
    for (Destination one; rows_next(&rows, &one.id, &one.url, &one.role, &one.topic, &one.retired);) {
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
    int64_t n_done; /* In the last transaction. */
} Clearing;

static void check_move(Tx *tx, const Destination *from, const Destination *to)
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

    Destination from = find_destination(tx, order->flow, order->from, true);
    Destination to = order->to ? find_destination(tx, order->flow, order->to, false) : (Destination){0};
    if (tx_failed(tx))
        return;
    self->from = from.id;
    self->to = to.id;
    if (order->to) {
        check_move(tx, &from, &to);
        audit_add(tx, order->who, order->flow, "moved what waited for %s to %s", from.url, to.url);
    } else {
        audit_add(tx, order->who, order->flow, "discarded what waited for %s", from.url);
    }
}

static void clear_some(Tx *tx, void *arg)
{
    Clearing *self = arg;
    Ints ids = backlog_head(tx, self->from, DELIVERIES_A_COMMIT);
    for (size_t i = 0; i < ids.n; i++) {
        if (self->to)
            backlog_move(tx, ids.items[i], self->to);
        else
            backlog_discard(tx, ids.items[i], self->order->who);
    }
    self->n_done = (int64_t)ids.n;
}

bool clear_backlog(Hub *hub, const BacklogOrder *order, int64_t *count, GError **error)
{
    Clearing self = {.hub = hub, .order = order};
    *count = 0;
    if (!hub_write(hub, begin_clearing, &self, error))
        return false;
    do {
        if (!hub_write(hub, clear_some, &self, error))
            return false;
        *count += self.n_done;
    } while (self.n_done == DELIVERIES_A_COMMIT);
    return true;
}

#include "engine/deliver/resend.h"

#include "engine/deliver/delivery.h"
#include "engine/intake/arrival.h"
#include "engine/trace/audit.h"

#include <inttypes.h>

typedef struct {
    Incoming incoming;
    int64_t earlier;
    const char *who;
} Again;

static void store_replay(Tx *tx, void *arg)
{
    Again *self = arg;
    arrival_add(tx, &self->incoming);
    audit_add(tx, self->who, self->incoming.flow->name, "replayed %s (arrival %" PRId64 ")",
              self->incoming.name, self->earlier);
}

bool replay_arrival(Hub *hub, const Flow *flow, int64_t arrival, const char *who, int64_t *id, GError **error)
{
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(Draft) draft = draft_new(hub);
    Again self = {{flow, .body = draft, .incidental = true}, arrival, who};

    Tx *tx = hub_read(hub, READ_CONSOLE, arena);
    self.incoming.origin = origin_fetch(tx, arrival);
    self.incoming.origin.source = arena_printf(arena, "a replay of arrival %" PRId64 ", by %s", arrival, who);
    Rows rows = db_query(tx, "SELECT name, body, headers FROM arrivals WHERE id = :id", PARAM(id, arrival));
    int64_t body = 0;
    Str headers = {0};
    rows_next(&rows, &self.incoming.name, &body, &headers);
    self.incoming.headers = headers_unpack(headers, arena);
    body_pour(tx, body, draft_sink, draft);
    if (!db_commit(tx, error) || !hub_write(hub, store_replay, &self, error))
        return false;
    *id = self.incoming.id;
    return true;
}

static void store_resend(Tx *tx, void *arg)
{
    Again *self = arg;
    Rows rows = db_query(tx,
                         "SELECT d.name, d.state, e.url, e.retired FROM deliveries d "
                         "LEFT JOIN endpoints e ON e.id = d.endpoint WHERE d.id = :id",
                         PARAM(id, self->earlier));
    const char *name = "", *state, *url;
    bool retired;
    if (!rows_next(&rows, &name, &state, &url, &retired))
        tx_fail(tx, ERROR_NOT_FOUND, "there is no delivery %" PRId64, self->earlier);
    else if (!g_strv_contains(CHOICES("delivered", "discarded"), state))
        tx_fail(tx, ERROR_REQUEST, "%s has not left yet, so it cannot be sent again", name);
    else if (retired)
        tx_fail(tx, ERROR_REQUEST,
                "the destination %s is no longer in the configuration; put it back, or replay the arrival",
                url);
    self->incoming.id = delivery_repeat(tx, self->earlier);
    audit_add(tx, self->who, self->incoming.flow->name, "resent %s (delivery %" PRId64 ")", name,
              self->earlier);
}

bool resend_delivery(Hub *hub, const Flow *flow, int64_t delivery, const char *who, int64_t *id,
                     GError **error)
{
    if (flow->kind->numbers_files)
        return fail(
            error, ERROR_REQUEST,
            "an old numbered file would undo the later ones; send its trips again, which makes a new file");
    Again self = {{flow}, delivery, who};
    bool queued = hub_write(hub, store_resend, &self, error);
    *id = self.incoming.id;
    return queued;
}

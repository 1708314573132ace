#include "engine/deliver/resend.h"

#include "engine/deliver/delivery.h"
#include "engine/trace/audit.h"

#include <inttypes.h>

typedef struct {
    const char *flow, *who;
    int64_t earlier, id;
} Resend;

static void store_resend(Tx *tx, void *arg)
{
    Resend *self = arg;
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
    self->id = delivery_repeat(tx, self->earlier);
    audit_add(tx, self->who, self->flow, "resent %s (delivery %" PRId64 ")", name, self->earlier);
}

bool resend_delivery(Hub *hub, const Flow *flow, int64_t delivery, const char *who, int64_t *id,
                     GError **error)
{
    if (flow->kind->outputs.numbered)
        return fail(
            error, ERROR_REQUEST,
            "an old numbered file would undo the later ones; send its trips again, which makes a new file");
    Resend self = {.flow = flow->name, .who = who, .earlier = delivery};
    bool queued = hub_write(hub, store_resend, &self, error);
    *id = self.id;
    return queued;
}

#include "flow/trips/hub/resend.h"

#include "flow/trips/hub/records.h"

enum { TRIPS_A_COMMIT = 2000 };

typedef struct {
    const Flow *flow;
    const Strs *trips;
    const char *who;
    size_t from;
} Resend;

static void resend_some(Tx *tx, void *arg)
{
    const Resend *resend = arg;
    const Strs *trips = resend->trips;
    Work work = flow_work(resend->flow, tx);
    if (trips->n == 1)
        audit_add(tx, resend->who, work.flow, "sent trip %.*s again", STR_ARG(trips->items[0]));
    else if (resend->from == 0)
        audit_add(tx, resend->who, work.flow, "sent %zu trips again", trips->n);
    for (size_t i = resend->from; i < MIN(trips->n, resend->from + TRIPS_A_COMMIT); i++)
        records_add_again(&work, trips->items[i]);
    work_mark_within(&work, NEXT_FILE, 0);
}

bool resend_trips(Hub *hub, const Flow *flow, const Strs *trips, const char *who, GError **error)
{
    for (size_t from = 0; from < trips->n; from += TRIPS_A_COMMIT)
        if (!hub_write(hub, resend_some, &(Resend){flow, trips, who, from}, error))
            return false;
    return true;
}

#include "engine/endpoint.h"

#include "base/clock.h"
#include "engine/alert.h"

#include <inttypes.h>
#include <sodium.h>

const char *endpoint_subject(int64_t id, Arena *arena)
{
    return arena_printf(arena, "endpoint %" PRId64, id);
}

static Endpoint *find_by_url(const Endpoints *endpoints, const char *url)
{
    for (size_t i = 0; i < endpoints->n; i++)
        if (g_str_equal(endpoints->items[i]->url, url))
            return endpoints->items[i];
    return NULL;
}

/* Nothing would ever end the alerts of an endpoint that is no longer used. */
static void retire(Tx *tx, const char *flow, int64_t id)
{
    alerts_end_all(tx, flow, endpoint_subject(id, tx_arena(tx)));
    db_exec(
        tx,
        "UPDATE endpoints SET error = NULL, retry_at = NULL, last_success = NULL, retired = 1 WHERE id = :id",
        id);
}

void endpoints_enrol(Tx *tx, const Flow *flow, Role role)
{
    const Endpoints *endpoints = &flow->endpoints[role];
    for (size_t i = 0; i < endpoints->n; i++)
        endpoints->items[i]->id = 0;

    /* Only an endpoint that goes just as another comes can have become that one. */
    Ints gone = {0};
    size_t n_new = endpoints->n;
    int64_t id;
    bool retired;
    Rows rows = db_query(tx, "SELECT id, url, retired FROM endpoints WHERE flow = :flow AND role = :role",
                         flow->name, role_names[role]);
    for (const char *url; rows_next(&rows, &id, &url, &retired);) {
        Endpoint *known = find_by_url(endpoints, url);
        if (known) {
            known->id = id;
            n_new--;
        } else if (!retired) {
            retire(tx, flow->name, id);
            list_add(tx_arena(tx), &gone, id);
        }
    }

    for (size_t i = 0; i < endpoints->n; i++) {
        Endpoint *endpoint = endpoints->items[i];
        if (!endpoint->id)
            endpoint->id = gone.n == 1 && n_new == 1 ? gone.items[0] : db_next_id(tx);
        db_exec(tx,
                "INSERT INTO endpoints (id, flow, role, url) VALUES (:id, :flow, :role, :url) "
                "ON CONFLICT (id) DO UPDATE SET url = :url, retired = 0",
                endpoint->id, flow->name, role_names[role], endpoint->url);
    }
}

void endpoints_retire_unconfigured(Tx *tx, const Config *config)
{
    const char *flow;
    Rows rows = db_query(tx, "SELECT id, flow FROM endpoints WHERE retired = 0");
    for (int64_t id; rows_next(&rows, &id, &flow);)
        if (!config_flow(config, flow))
            retire(tx, flow, id);
}

void endpoint_note_success(Tx *tx, const Endpoint *endpoint)
{
    db_exec(tx, "UPDATE endpoints SET last_success = :now WHERE id = :id", clock_now(), endpoint->id);
}

void endpoint_note_trouble(Tx *tx, const Endpoint *endpoint, const char *cause, int64_t retry_at)
{
    db_exec(tx, "UPDATE endpoints SET error = :cause, retry_at = :retry_at WHERE id = :id", cause, retry_at,
            endpoint->id);
    const char *verb = endpoint->role == ROLE_FROM ? "take from" : "deliver to";
    alert_raise(tx, endpoint->flow->name, endpoint_subject(endpoint->id, tx_arena(tx)),
                arena_printf(tx_arena(tx), "Cannot %s %s: %s", verb, endpoint->url, cause));
}

void endpoint_end_trouble(Tx *tx, const Endpoint *endpoint)
{
    db_exec(tx, "UPDATE endpoints SET error = NULL, retry_at = NULL WHERE id = :id", endpoint->id);
    alert_end(tx, endpoint->flow->name, endpoint_subject(endpoint->id, tx_arena(tx)));
}

int64_t endpoint_backoff(const Endpoint *endpoint, int64_t failures)
{
    int64_t full = MIN(SECOND << CLAMP(failures - 1, 0, 20), endpoint->max_backoff);
    return full - full / 1000 * randombytes_uniform(250);
}

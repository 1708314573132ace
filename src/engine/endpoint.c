#include "engine/endpoint.h"

#include "base/clock.h"
#include "engine/alert.h"

#include <inttypes.h>
#include <sodium.h>

const char *endpoint_subject(int64_t id, Arena *arena)
{
    return arena_printf(arena, "endpoint %" PRId64, id);
}

const char *endpoint_item_subject(const Endpoint *endpoint, Str name, Arena *arena)
{
    return arena_printf(arena, "%s %s", endpoint_subject(endpoint->id, arena), arena_visible(arena, name));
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
    db_exec(tx,
            "UPDATE endpoints SET error = NULL, retry_at = NULL, failing_since = NULL, last_success = NULL, "
            "retired = 1 WHERE id = :id",
            id);
}

typedef struct {
    int64_t id;
    Str topic;
} Gone;

typedef LIST_OF(Gone) Gones;

/* If just one endpoint of its topic is new and just one is gone, it is that one with another URL. */
static int64_t former_id(const Endpoint *endpoint, const Endpoints *added, const Gones *gone)
{
    Str topic = str_of(endpoint->topic);
    size_t n_added = 0, n_gone = 0;
    int64_t id = 0;
    for (size_t i = 0; i < added->n; i++)
        n_added += str_equal(str_of(added->items[i]->topic), topic);
    for (size_t i = 0; i < gone->n; i++) {
        if (!str_equal(gone->items[i].topic, topic))
            continue;
        id = gone->items[i].id;
        n_gone++;
    }
    return n_added == 1 && n_gone == 1 ? id : 0;
}

void endpoints_enrol(Tx *tx, const Flow *flow, Role role)
{
    const Endpoints *endpoints = &flow->endpoints[role];
    for (size_t i = 0; i < endpoints->n; i++)
        endpoints->items[i]->id = 0;

    /* Only an endpoint that goes just as another comes can have become that one. */
    Gones gone = {0};
    Gone row;
    bool retired;
    Rows rows =
        db_query(tx, "SELECT id, topic, url, retired FROM endpoints WHERE flow = :flow AND role = :role",
                 flow->name, role_names[role]);
    for (const char *url; rows_next(&rows, &row.id, &row.topic, &url, &retired);) {
        Endpoint *known = find_by_url(endpoints, url);
        if (known) {
            known->id = row.id;
        } else if (!retired) {
            retire(tx, flow->name, row.id);
            list_add(tx_arena(tx), &gone, row);
        }
    }

    Endpoints added = {0};
    for (size_t i = 0; i < endpoints->n; i++)
        if (!endpoints->items[i]->id)
            list_add(tx_arena(tx), &added, endpoints->items[i]);
    for (size_t i = 0; i < endpoints->n; i++) {
        Endpoint *endpoint = endpoints->items[i];
        int64_t known = endpoint->id ? endpoint->id : former_id(endpoint, &added, &gone);
        endpoint->id = known ? known : db_next_id(tx);
        db_exec(tx,
                "INSERT INTO endpoints (id, flow, role, url, topic) VALUES (:id, :flow, :role, :url, :topic) "
                "ON CONFLICT (id) DO UPDATE SET url = :url, retired = 0",
                endpoint->id, flow->name, role_names[role], endpoint->url, str_of(endpoint->topic));
    }
}

void endpoints_retire(Tx *tx, const char *flow)
{
    Rows rows = db_query(tx, "SELECT id FROM endpoints WHERE flow = :flow AND retired = 0", flow);
    for (int64_t id; rows_next(&rows, &id);)
        retire(tx, flow, id);
}

void endpoint_note_success(Tx *tx, const Endpoint *endpoint)
{
    db_exec(tx, "UPDATE endpoints SET last_success = :now WHERE id = :id", clock_now(), endpoint->id);
}

void endpoint_note_trouble(Tx *tx, const Endpoint *endpoint, const char *cause, int64_t retry_at)
{
    db_exec(tx,
            "UPDATE endpoints SET error = :cause, retry_at = :retry_at, failing_since = "
            "COALESCE(failing_since, :now) WHERE id = :id",
            cause, retry_at, clock_now(), endpoint->id);
    const char *verb = endpoint->role == ROLE_FROM   ? "take from"
                       : flow_is_own(endpoint->flow) ? "send alerts to"
                                                     : "deliver to";
    alert_raise(tx, endpoint->flow->name, endpoint_subject(endpoint->id, tx_arena(tx)),
                arena_printf(tx_arena(tx), "Cannot %s %s: %s", verb, endpoint->url, cause));
}

void endpoint_end_trouble(Tx *tx, const Endpoint *endpoint)
{
    db_exec(tx, "UPDATE endpoints SET error = NULL, retry_at = NULL, failing_since = NULL WHERE id = :id",
            endpoint->id);
    alert_end(tx, endpoint->flow->name, endpoint_subject(endpoint->id, tx_arena(tx)));
}

bool endpoint_clear_timers(Tx *tx, const Endpoint *endpoint)
{
    enum { BATCH = 5000 };
    Rows rows = db_query(tx,
                         "UPDATE deliveries SET due = 0 WHERE id IN (SELECT id FROM deliveries "
                         "WHERE endpoint = :id AND due > 0 ORDER BY due, id LIMIT :n) RETURNING id",
                         endpoint->id, BATCH);
    return rows.n < BATCH;
}

EndpointState endpoint_state(Tx *tx, const Endpoint *endpoint)
{
    EndpointState state = {0};
    int64_t polled = 0, now = clock_now();
    Rows rows = db_query(tx, "SELECT paused, error IS NOT NULL, last_poll FROM endpoints WHERE id = :id",
                         endpoint->id);
    rows_next(&rows, &state.paused, &state.in_trouble, &polled);
    state.poll_is_old = polled > now || now - polled > 25 * SECOND;
    return state;
}

int64_t endpoint_last_success(Tx *tx, const Endpoint *endpoint)
{
    return db_number(tx, "SELECT COALESCE(last_success, 0) FROM endpoints WHERE id = :id", endpoint->id);
}

void endpoint_note_poll(Tx *tx, const Endpoint *endpoint)
{
    db_exec(tx, "UPDATE endpoints SET last_poll = :now WHERE id = :id", clock_now(), endpoint->id);
}

int64_t endpoint_backoff(const Endpoint *endpoint, int64_t failures)
{
    int64_t full = MIN(SECOND << CLAMP(failures - 1, 0, 20), endpoint->max_backoff);
    return full - full / 1000 * randombytes_uniform(250);
}

bool endpoint_check(const Endpoint *endpoint, GError **error)
{
    void *connector = endpoint->connector->open(endpoint);
    bool works = endpoint->connector->check(connector, error);
    endpoint->connector->close(connector);
    return works;
}

#include "ops/status.h"

#include "engine/deliver/backlog.h"
#include "engine/tables/endpoint.h"
#include "engine/tables/schema.h"
#include "engine/upkeep/alert_list.h"
#include "format/json/values.h"

static json_t *count_states(Tx *tx, const char *table, const char *const *states, const char *flow)
{
    const char *sql =
        arena_printf(tx_arena(tx), "SELECT COUNT(*) FROM %s WHERE flow = :flow AND state = :state", table);
    json_t *counts = json_object();
    for (; *states; states++)
        json_object_set_new(counts, *states, json_integer(db_number(tx, sql, flow, PARAM(state, *states))));
    return counts;
}

static json_t *endpoint_json(const char *role, const char *url, const char *receivers, bool configured)
{
    return json_pack("{sn ss ss ss? sb sb sn sn sn sn sn si}", "id", "role", role, "url", url, "receivers",
                     receivers && *receivers ? receivers : NULL, "configured", configured, "paused", false,
                     "last_poll", "last_success", "error", "failing_since", "retry_at", "too_old", 0);
}

/* `list` starts with the flow's endpoints, in their order. Gives NULL for a row that is none of them. */
static json_t *find_configured(const json_t *list, const Flow *flow, const char *role_name,
                               const char *identity, const char *receivers)
{
    size_t place = 0;
    for (Role role = 0; flow && role < N_ROLES; role++) {
        const Endpoints *endpoints = &flow->endpoints[role];
        const Endpoint *found =
            g_str_equal(role_name, role_names[role]) ? endpoints_find(endpoints, identity, receivers) : NULL;
        for (size_t i = 0; i < endpoints->n; i++, place++)
            if (endpoints->items[i] == found &&
                json_is_null(json_object_get(json_array_get(list, place), "id")))
                return json_array_get(list, place);
    }
    return NULL;
}

/* Starts from the configuration, so that an endpoint shows before any hub has used it. */
json_t *status_endpoints(Tx *tx, const Flow *flow, const char *name)
{
    Arena *arena = tx_arena(tx);
    json_t *list = json_array();
    for (Role role = 0; flow && role < N_ROLES; role++)
        for (size_t i = 0; i < flow->endpoints[role].n; i++)
            json_array_append_new(list, endpoint_json(role_names[role], flow->endpoints[role].items[i]->url,
                                                      flow->endpoints[role].items[i]->receivers, true));

    Rows rows =
        db_query(tx,
                 "SELECT id, role, url, identity, receivers, paused, last_poll, last_success, error, "
                 "failing_since, retry_at, n_too_old, " HAS_BACKLOG " FROM endpoints e WHERE flow = :flow "
                 "ORDER BY receivers IS NULL, id",
                 PARAM(flow, name));
    const char *role, *url, *identity, *receivers, *error;
    int64_t id, polled, succeeded, since, retry_at, n_too_old;
    for (bool paused, has_work; rows_next(&rows, &id, &role, &url, &identity, &receivers, &paused, &polled,
                                          &succeeded, &error, &since, &retry_at, &n_too_old, &has_work);) {
        json_t *endpoint = find_configured(list, flow, role, identity, receivers);
        if (!endpoint && !has_work)
            continue;
        if (!endpoint) {
            endpoint = endpoint_json(role, url, receivers, false);
            json_array_append_new(list, endpoint);
        }
        json_object_update_new(endpoint,
                               json_pack("{sI sb so so ss? so so sI}", "id", (json_int_t)id, "paused", paused,
                                         "last_poll", json_time(polled, arena), "last_success",
                                         json_time(succeeded, arena), "error", error, "failing_since",
                                         json_time(since, arena), "retry_at", json_time(retry_at, arena),
                                         "too_old", (json_int_t)n_too_old));
    }
    return list;
}

int64_t status_count(Tx *tx, const char *table, const char *flow, const char *state)
{
    enum { MOST_COUNTED = 100000 };
    const char *sql = arena_printf(
        tx_arena(tx),
        "SELECT COUNT(*) FROM (SELECT 1 FROM %s WHERE flow = :flow AND state = :state LIMIT :n) c", table);
    return db_number(tx, sql, flow, state, PARAM(n, MOST_COUNTED));
}

int64_t status_oldest_waiting(Tx *tx, const char *flow)
{
    return db_number(
        tx,
        "SELECT received FROM arrivals WHERE id = (SELECT arrival FROM messages WHERE flow = :flow "
        "AND state = 'waiting' ORDER BY arrival, id LIMIT 1)",
        flow);
}

static bool has_unfinished(Tx *tx, const char *flow)
{
    return db_number(
        tx,
        "SELECT EXISTS (SELECT 1 FROM messages WHERE flow = :flow AND state IN ('waiting', 'hospital')) "
        "OR EXISTS (SELECT 1 FROM deliveries WHERE flow = :flow AND state = 'waiting') "
        "OR EXISTS (SELECT 1 FROM deliveries WHERE flow = :flow AND state = 'hospital')",
        flow);
}

static json_t *flow_report(Tx *tx, const Flow *flow, const char *name)
{
    const char *kind = "";
    bool paused = false;
    Rows rows = db_query(tx, "SELECT kind, paused FROM flows WHERE name = :flow", PARAM(flow, name));
    rows_next(&rows, &kind, &paused);
    return json_pack(
        "{ss sb sb so so sI so}", "kind", flow ? flow->kind->name : kind, "configured", flow != NULL,
        "paused", paused, "messages", count_states(tx, "messages", message_state_names, name), "deliveries",
        count_states(tx, "deliveries", delivery_state_names, name), "jobs",
        (json_int_t)db_number(tx, "SELECT COUNT(*) FROM marks WHERE flow = :flow AND patient = 0",
                              PARAM(flow, name)),
        "endpoints", status_endpoints(tx, flow, name));
}

Strs status_flows(Tx *tx, const Config *config)
{
    Strs names = {0};
    for (size_t i = 0; i < config->flows.n; i++)
        list_add(tx_arena(tx), &names, str_of(config->flows.items[i]->name));
    Rows rows = db_query(tx, "SELECT name FROM flows ORDER BY name");
    for (const char *name; rows_next(&rows, &name);)
        if (!config_flow(config, name) && has_unfinished(tx, name))
            list_add(tx_arena(tx), &names, str_of(name));
    return names;
}

json_t *status_report(Tx *tx, const Config *config)
{
    json_t *flows = json_object();
    Strs names = status_flows(tx, config);
    for (const Str *name = names.items; name < names.items + names.n; name++)
        json_object_set_new(flows, name->p, flow_report(tx, config_flow(config, name->p), name->p));
    json_t *report = json_pack("{so}", "flows", flows);
    json_object_update_new(report, alerts_summary(tx, &(Caller){0}));
    return report;
}

bool status_is_clear(Tx *tx)
{
    Rows rows = db_query(tx, "SELECT name FROM flows");
    for (const char *name; rows_next(&rows, &name);)
        if (has_unfinished(tx, name))
            return false;
    return !db_number(tx, "SELECT COUNT(*) FROM alerts WHERE ended IS NULL "
                          "AND (subject LIKE 'endpoint %' OR subject LIKE 'job %' "
                          "OR subject LIKE 'setting %')");
}

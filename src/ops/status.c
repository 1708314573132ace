#include "ops/status.h"

#include "auth/caller.h"
#include "engine/schedule/node.h"
#include "engine/tables/configuration.h"
#include "engine/tables/endpoint.h"
#include "engine/tables/schema.h"
#include "engine/trace/stats.h"
#include "engine/upkeep/alert_list.h"
#include "format/json/values.h"

static json_t *count_states(Tx *tx, StatsSubject subject, const char *const *states, const char *flow)
{
    json_t *counts = json_object();
    for (; *states; states++)
        json_object_set_new(counts, *states, json_integer(stats_count(tx, subject, flow, *states)));
    return counts;
}

static json_t *endpoint_json(const char *role, const char *url, const char *receivers, const char *partner,
                             bool configured)
{
    return json_pack("{sn ss ss ss? ss? sb sb sn sn sn sn sn si}", "id", "role", role, "url", url,
                     "receivers", receivers && *receivers ? receivers : NULL, "partner", partner,
                     "configured", configured, "paused", false, "last_poll", "last_success", "error",
                     "failing_since", "retry_at", "too_old", 0);
}

static json_t *stats_json(const EndpointStats *stats, Arena *arena)
{
    return json_pack("{sI sb so so ss? so so sI}", "id", (json_int_t)stats->id, "paused", stats->paused,
                     "last_poll", json_time(stats->last_poll, arena), "last_success",
                     json_time(stats->last_success, arena), "error", stats->error, "failing_since",
                     json_time(stats->failing_since, arena), "retry_at", json_time(stats->retry_at, arena),
                     "too_old", (json_int_t)stats->n_too_old);
}

/* The flow's endpoint that a row stands for; or NULL. Until a hub has run with this configuration, a row does
 * not know that its endpoint has moved between the flow and a side. */
static const Endpoint *find_configured(const Flow *flow, const EndpointStats *stats)
{
    if (!flow)
        return NULL;
    Role role = (Role)choice_index(role_names, stats->role);
    const Endpoint *found =
        endpoints_find(&flow_side(flow, stats->partner)->endpoints[role], stats->identity, stats->receivers);
    if (found || stats->retired)
        return found;
    const Endpoints *others = role == ROLE_FROM || !stats->partner ? flow->endpoints : flow->own.endpoints;
    return endpoints_find(&others[role], stats->identity, stats->receivers);
}

/* The store has no row for these, so they have no id. */
static void add_feeds(json_t *list, const Flow *flow, Arena *arena)
{
    for (size_t i = 0; flow && i < flow->feeds.n; i++) {
        const Feed *feed = flow->feeds.items[i];
        const char *url = arena_printf(arena, FEED_PREFIX "%s", feed->name);
        if (feed->side)
            json_array_append_new(list,
                                  endpoint_json(role_names[ROLE_TO], url, NULL, feed->side->partner, true));
    }
}

/* Starts from the configuration, so that an endpoint shows before any hub has used it. */
json_t *status_endpoints(Tx *tx, const Flow *flow, const char *name)
{
    Arena *arena = tx_arena(tx);
    json_t *list = json_array();
    g_autoptr(GHashTable) without_row =
        g_hash_table_new(NULL, NULL); /* An object of `list` by its Endpoint. */
    for (Role role = 0; flow && role < N_ROLES; role++) {
        for (size_t i = 0; i < flow->endpoints[role].n; i++) {
            Endpoint *one = flow->endpoints[role].items[i];
            json_t *endpoint =
                endpoint_json(role_names[role], one->url, one->receivers, one->side->partner, true);
            json_array_append_new(list, endpoint);
            g_hash_table_insert(without_row, one, endpoint);
        }
    }

    EndpointStatsList stored = stats_of_endpoints(tx, name);
    for (size_t i = 0; i < stored.n; i++) {
        const EndpointStats *stats = &stored.items[i];
        const Endpoint *configured = find_configured(flow, stats);
        json_t *endpoint = g_hash_table_lookup(without_row, configured);
        g_hash_table_remove(without_row, configured);
        if (!endpoint) {
            /* This file may be behind the nodes' own, and what they deliver must not pass for stranded. */
            bool is_in_use = !stats->retired && nodes_are_up(tx, NULL);
            if (!is_in_use && !stats->has_backlog)
                continue;
            endpoint = endpoint_json(stats->role, stats->url, stats->receivers, stats->partner, is_in_use);
            json_array_append_new(list, endpoint);
        }
        json_object_update_new(endpoint, stats_json(stats, arena));
    }
    add_feeds(list, flow, arena);
    return list;
}

/* The file cannot tell a broken flow's endpoints, so they are those that a hub last ran with. */
static json_t *stored_endpoints(Tx *tx, const char *name)
{
    json_t *list = json_array();
    EndpointStatsList stored = stats_of_endpoints(tx, name);
    for (size_t i = 0; i < stored.n; i++) {
        const EndpointStats *stats = &stored.items[i];
        if (stats->retired && !stats->has_backlog)
            continue;
        json_t *endpoint =
            endpoint_json(stats->role, stats->url, stats->receivers, stats->partner, !stats->retired);
        json_object_update_new(endpoint, stats_json(stats, tx_arena(tx)));
        json_array_append_new(list, endpoint);
    }
    return list;
}

static json_t *flow_report(Tx *tx, const Config *config, const char *name)
{
    const Flow *flow = config_flow(config, name);
    const char *fault = config_fault(config, name);
    FlowStats stats = stats_of_flow(tx, name);
    return json_pack("{ss sb ss? sb so so sI so}", "kind", flow ? flow->kind->name : stats.kind, "configured",
                     flow || fault, "fault", fault, "paused", stats.paused, "messages",
                     count_states(tx, STATS_MESSAGES, message_state_names, name), "deliveries",
                     count_states(tx, STATS_DELIVERIES, delivery_state_names, name), "jobs",
                     (json_int_t)stats_count_jobs(tx, name), "endpoints",
                     fault ? stored_endpoints(tx, name) : status_endpoints(tx, flow, name));
}

Strs status_flows(Tx *tx, const Config *config)
{
    Strs names = {0}, stored = stats_flows(tx);
    for (size_t i = 0; i < config->flows.n; i++)
        list_add(tx_arena(tx), &names, str_of(config->flows.items[i]->name));
    for (size_t i = 0; i < config->broken.n; i++)
        list_add(tx_arena(tx), &names, str_of(config->broken.items[i].name));
    GHashTable *last_run = config->fault ? configuration_digests(tx) : NULL;
    for (size_t i = 0; i < stored.n; i++) {
        const char *name = stored.items[i].p;
        bool is_listed = !config->fault && (config_flow(config, name) || config_fault(config, name));
        if (!is_listed &&
            ((last_run && g_hash_table_contains(last_run, name)) || stats_has_unfinished(tx, name)))
            list_add(tx_arena(tx), &names, stored.items[i]);
    }
    return names;
}

json_t *status_report(Tx *tx, const Config *config)
{
    json_t *flows = json_object();
    Strs names = status_flows(tx, config);
    for (const Str *name = names.items; name < names.items + names.n; name++)
        json_object_set_new(flows, name->p, flow_report(tx, config, name->p));
    json_t *report = json_pack("{so}", "flows", flows);
    Strs alerted = caller_flows_and_hub(tx, &(Caller){0}, NULL);
    json_object_update_new(report, alerts_summary(tx, &alerted));
    return report;
}

#include "ops/status.h"

#include "engine/schema.h"
#include "ops/json.h"

enum { MAX_ALERTS = 50 };

static json_t *count_states(Tx *tx, const char *table, const char *const *states, const char *flow)
{
    const char *sql =
        arena_printf(tx_arena(tx), "SELECT COUNT(*) FROM %s WHERE flow = :flow AND state = :state", table);
    json_t *counts = json_object();
    for (; *states; states++)
        json_object_set_new(counts, *states, json_integer(db_number(tx, sql, flow, *states)));
    return counts;
}

/* Starts from the configuration, so that an endpoint shows before any hub has used it. */
static json_t *list_endpoints(Tx *tx, const Flow *flow, const char *name)
{
    const char *form = "{ss ss sb sn sn sn}";
    json_t *list = json_array();
    for (Role role = 0; flow && role < N_ROLES; role++)
        for (size_t i = 0; i < flow->endpoints[role].n; i++)
            json_array_append_new(list, json_pack(form, "role", role_names[role], "url",
                                                  flow->endpoints[role].items[i]->url, "configured", true,
                                                  "last_success", "error", "retry_at"));

    Rows rows = db_query(tx,
                         "SELECT role, url, last_success, error, retry_at, EXISTS (SELECT 1 FROM deliveries "
                         "WHERE endpoint = e.id AND due >= 0) FROM endpoints e WHERE flow = :flow",
                         name);
    const char *role, *url, *error;
    int64_t last_success, retry_at;
    for (bool has_work; rows_next(&rows, &role, &url, &last_success, &error, &retry_at, &has_work);) {
        json_t *endpoint = NULL;
        EACH_IN (known, list)
            if (g_str_equal(json_text_at(known, "role"), role) &&
                g_str_equal(json_text_at(known, "url"), url))
                endpoint = known;
        if (!endpoint && has_work)
            json_array_append_new(list, json_pack(form, "role", role, "url", url, "configured", false,
                                                  "last_success", "error", "retry_at"));
        else if (endpoint)
            json_object_update_new(endpoint, json_pack("{so ss? so}", "last_success",
                                                       json_time(last_success, tx_arena(tx)), "error", error,
                                                       "retry_at", json_time(retry_at, tx_arena(tx))));
    }
    return list;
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

static json_t *flow_report(Tx *tx, const Flow *flow, const char *name, const char *kind)
{
    return json_pack(
        "{ss sb sb so so sI so}", "kind", kind, "configured", flow != NULL, "paused",
        db_number(tx, "SELECT paused FROM flows WHERE name = :flow", name) != 0, "messages",
        count_states(tx, "messages", message_state_names, name), "deliveries",
        count_states(tx, "deliveries", delivery_state_names, name), "jobs",
        (json_int_t)db_number(tx, "SELECT COUNT(*) FROM marks WHERE flow = :flow AND patient = 0", name),
        "endpoints", list_endpoints(tx, flow, name));
}

/* Those about endpoints come first: a flow may raise thousands of its own. */
static json_t *list_alerts(Tx *tx)
{
    json_t *list = json_array();
    Rows rows = db_query(tx,
                         "SELECT id, flow, text, raised FROM alerts WHERE ended IS NULL "
                         "ORDER BY subject LIKE 'endpoint %' DESC, id DESC LIMIT :n",
                         MAX_ALERTS);
    const char *flow, *text;
    for (int64_t id, raised; rows_next(&rows, &id, &flow, &text, &raised);)
        json_array_append_new(list, json_pack("{sI ss ss so}", "id", (json_int_t)id, "flow", flow, "text",
                                              text, "raised", json_time(raised, tx_arena(tx))));
    return list;
}

json_t *status_report(Tx *tx, const Config *config)
{
    json_t *flows = json_object();
    for (size_t i = 0; i < config->flows.n; i++) {
        const Flow *flow = config->flows.items[i];
        json_object_set_new(flows, flow->name, flow_report(tx, flow, flow->name, flow->kind->name));
    }
    Rows rows = db_query(tx, "SELECT name, kind FROM flows ORDER BY name");
    for (const char *name, *kind; rows_next(&rows, &name, &kind);)
        if (!config_flow(config, name) && has_unfinished(tx, name))
            json_object_set_new(flows, name, flow_report(tx, NULL, name, kind));
    return json_pack("{so so sI}", "flows", flows, "alerts", list_alerts(tx), "open_alerts",
                     (json_int_t)db_number(tx, "SELECT COUNT(*) FROM alerts WHERE ended IS NULL"));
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

#include "engine/tables/configuration.h"

#include "base/clock.h"
#include "config/changes.h"
#include "engine/tables/endpoint.h"
#include "engine/tables/sides.h"
#include "engine/upkeep/alert.h"

int64_t configuration_serial(Tx *tx)
{
    return db_number(tx, "SELECT id FROM configurations ORDER BY id DESC LIMIT 1");
}

static int64_t serial_of(Tx *tx, const Config *config)
{
    return db_number(tx, "SELECT id FROM configurations WHERE digest = :digest", config->digest);
}

bool configuration_is_superseded(Tx *tx, const Config *config)
{
    int64_t serial = serial_of(tx, config);
    return serial > 0 && serial != configuration_serial(tx);
}

GHashTable *configuration_digests(Tx *tx)
{
    GHashTable *digests = arena_table(tx_arena(tx));
    Rows rows = db_query(tx, "SELECT name, digest FROM configured_flows");
    for (const char *name, *digest; rows_next(&rows, &name, &digest);)
        g_hash_table_insert(digests, (void *)name, (void *)digest);
    return digests;
}

static bool is_among(GHashTable *digests, const Flow *flow)
{
    return g_strcmp0(g_hash_table_lookup(digests, flow->name), flow->digest) == 0;
}

static void check_kind(Tx *tx, const Flow *flow)
{
    const char *kind;
    Rows rows = db_query(tx,
                         "SELECT kind FROM flows WHERE name = :flow AND kind <> :kind "
                         "AND EXISTS (SELECT 1 FROM messages WHERE flow = :flow)",
                         PARAM(flow, flow->name), PARAM(kind, flow->kind->name));
    if (rows_next(&rows, &kind))
        tx_fail(tx, ERROR_SETUP,
                "the store has messages of a flow \"%s\" of kind %s; give the %s flow another name",
                flow->name, kind, flow->kind->name);
}

static void record_flow(Tx *tx, const Flow *flow)
{
    db_exec(tx,
            "INSERT INTO configured_flows VALUES (:name, :digest) "
            "ON CONFLICT (name) DO UPDATE SET digest = :digest",
            flow->name, flow->digest);
    if (!flow_is_own(flow)) {
        check_kind(tx, flow);
        db_exec(tx,
                "INSERT INTO flows (name, kind, began) VALUES (:flow, :kind, :now) "
                "ON CONFLICT (name) DO UPDATE SET kind = :kind, began = COALESCE(flows.began, :now)",
                PARAM(flow, flow->name), PARAM(kind, flow->kind->name), PARAM(now, clock_now()));
        sides_enrol(tx, flow);
    }
    for (Role role = 0; role < N_ROLES; role++)
        endpoints_enrol(tx, flow, role);
}

/* Such an endpoint's identity may change while its digest does not. */
static bool has_url_file(const Flow *flow)
{
    for (Role role = 0; role < N_ROLES; role++)
        for (size_t i = 0; i < flow->endpoints[role].n; i++)
            if (flow->endpoints[role].items[i]->url_file)
                return true;
    return false;
}

/* Nothing else would end the alerts that make `run` exit 1. A flow that comes back raises them anew. */
static void retire_unconfigured(Tx *tx, const Config *config)
{
    Strs names = {0};
    for (size_t i = 0; i < config->flows.n; i++)
        list_add(tx_arena(tx), &names, str_of(config->flows.items[i]->name));
    Rows rows = db_query(tx, "SELECT name FROM flows WHERE name NOT IN :names", db_texts(&names));
    for (const char *name; rows_next(&rows, &name);) {
        endpoints_retire(tx, name);
        alerts_end_all(tx, name, "setting");
        db_exec(tx, "DELETE FROM configured_flows WHERE name = :name", name);
    }
}

void configuration_take_up(Tx *tx, const Config *config, bool is_reload)
{
    if (!serial_of(tx, config) || configuration_is_superseded(tx, config))
        db_exec(
            tx,
            "INSERT INTO configurations VALUES (:digest, :id) ON CONFLICT (digest) DO UPDATE SET id = :id",
            config->digest, PARAM(id, db_next_id(tx)));

    GHashTable *before = configuration_digests(tx);
    for (size_t i = 0; i < config->flows.n; i++) {
        const Flow *flow = config->flows.items[i];
        bool is_unchanged = is_reload && is_among(before, flow);
        if (!is_unchanged || has_url_file(flow))
            record_flow(tx, flow);
        /* A file that it reads live is no part of its digest, and may have changed all the same. */
        Work work = flow_work(flow, tx);
        if (flow->kind->tables.enrol && (!is_unchanged || flow->kind->state.renew))
            flow->kind->tables.enrol(&work);
    }
    record_flow(tx, &config->own);
    retire_unconfigured(tx, config);
}

/* Gives each endpoint that the store has alike its id, and returns whether that was all of them. */
static bool recall_endpoints(GHashTable *ids, const Flow *flow, Arena *arena)
{
    bool has_all = true;
    for (Role role = 0; role < N_ROLES; role++) {
        for (size_t i = 0; i < flow->endpoints[role].n; i++) {
            Endpoint *endpoint = flow->endpoints[role].items[i];
            const int64_t *id =
                g_hash_table_lookup(ids, arena_printf(arena, "%s%s", endpoint->digest, flow->name));
            if (id)
                endpoint->id = *id;
            else
                has_all = false;
        }
    }
    return has_all;
}

/* By digest and flow. */
static GHashTable *endpoint_ids(Tx *tx)
{
    GHashTable *ids = arena_table(tx_arena(tx));
    Rows rows = db_query(tx, "SELECT digest || flow, id FROM endpoints WHERE retired = 0");
    int64_t *id = arena_make(tx_arena(tx), int64_t, rows.n + 1);
    for (const char *key; rows_next(&rows, &key, id); id++)
        g_hash_table_insert(ids, (void *)key, id);
    return ids;
}

Strs configuration_follow(Tx *tx, const Config *config)
{
    Arena *arena = tx_arena(tx);
    GHashTable *digests = configuration_digests(tx), *ids = endpoint_ids(tx);
    Strs differing = {0};
    for (size_t i = 0; i <= config->flows.n && !tx_failed(tx); i++) {
        Flow *flow = i < config->flows.n ? config->flows.items[i] : (Flow *)&config->own;
        bool has_endpoints = recall_endpoints(ids, flow, arena);
        flow->is_current = has_endpoints && is_among(digests, flow);
        if (!flow->is_current)
            list_add(arena, &differing, str_of(flow->name));
        g_hash_table_remove(digests, flow->name);
    }

    GHashTableIter lacking;
    g_hash_table_iter_init(&lacking, digests);
    for (void *name; g_hash_table_iter_next(&lacking, &name, NULL);)
        list_add(arena, &differing, str_of(name));

    /* It is part of no flow, so that alerts are still watched for and sent while it alone differs. */
    if (differing.n == 0 && configuration_is_superseded(tx, config))
        list_add(arena, &differing, STR(CONFIG_RETENTION_LABEL));
    return differing;
}

void configuration_require(Tx *tx, const Flow *flow)
{
    if (!db_number(tx, "SELECT 1 FROM configured_flows WHERE name = :name AND digest = :digest", flow->name,
                   flow->digest))
        tx_fail(tx, ERROR_STALE, "another configuration of the flow %s has become current", flow_label(flow));
}

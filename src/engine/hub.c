#include "engine/hub.h"

#include "base/clock.h"
#include "engine/tables/endpoint.h"
#include "engine/tables/schema.h"
#include "engine/upkeep/alert.h"

#include <sodium.h>

enum { MAX_NODES = 64 };

Hub *hub_new(const Config *config)
{
    if (sodium_init() < 0)
        g_error("libsodium cannot start");
    Arena *arena = arena_new();
    Hub *hub = arena_make(arena, Hub, 1);
    *hub = (Hub){.config = config,
                 .arena = arena,
                 .schema = schema_of(config->kinds, arena),
                 .committer = committer_new(config->store),
                 .db = db_open(config->store),
                 .node = (int64_t)randombytes_random() + 1,
                 .trial = PTHREAD_MUTEX_INITIALIZER};
    return hub;
}

void hub_free(Hub *hub)
{
    if (!hub)
        return;
    committer_free(hub->committer);
    db_close(hub->db);
    arena_free(hub->arena);
}

bool hub_open(Hub *hub, GError **error)
{
    return store_migrate(hub->db, &hub->schema, error);
}

static void enrol_flow(Tx *tx, const Flow *flow)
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
    db_exec(tx,
            "INSERT INTO flows (name, kind, began) VALUES (:flow, :kind, :now) "
            "ON CONFLICT (name) DO UPDATE SET kind = :kind, began = COALESCE(flows.began, :now)",
            PARAM(flow, flow->name), PARAM(kind, flow->kind->name), PARAM(now, clock_now()));
    for (Role role = 0; role < N_ROLES; role++)
        endpoints_enrol(tx, flow, role);
    Work work = flow_work(flow, tx);
    if (flow->kind->enrol)
        flow->kind->enrol(&work);
}

/* Nothing else would end the alerts that make `run` exit 1. A flow that comes back raises them anew. */
static void retire_unconfigured(Tx *tx, const Config *config)
{
    Rows rows = db_query(tx, "SELECT name FROM flows");
    for (const char *flow; rows_next(&rows, &flow);) {
        if (config_flow(config, flow))
            continue;
        endpoints_retire(tx, flow);
        alerts_end_all(tx, flow, "setting");
    }
}

static void enrol(Tx *tx, void *arg)
{
    Hub *hub = arg;
    Rows rows = db_query(tx, "SELECT tag FROM store");
    for (const char *tag; rows_next(&rows, &tag);)
        hub->tag = arena_strdup(hub->arena, tag);
    for (size_t i = 0; i < hub->config->flows.n; i++)
        enrol_flow(tx, hub->config->flows.items[i]);
    endpoints_enrol(tx, &hub->config->own, ROLE_TO);
    retire_unconfigured(tx, hub->config);
}

bool hub_enrol(Hub *hub, GError **error)
{
    hub->enrolled = hub_open(hub, error) && hub_attend(hub, error) && hub_write(hub, enrol, hub, error);
    return hub->enrolled;
}

/* Claims belong to a connection. */
static void trade_claims(Hub *a, Hub *b)
{
    Db *db = a->db;
    bool present = a->present;
    a->db = b->db;
    a->present = b->present;
    b->db = db;
    b->present = present;
}

bool hub_succeed(Hub *hub, Hub *former, GError **error)
{
    hub->node = former->node;
    trade_claims(hub, former);
    if (!hub_enrol(hub, error))
        trade_claims(hub, former);
    return hub->enrolled;
}

static bool claim_seat(Hub *hub, int seat, bool *won, GError **error)
{
    g_autofree char *name = g_strdup_printf("node %d", seat);
    return db_claim(hub->db, name, won, error);
}

bool hub_attend(Hub *hub, GError **error)
{
    if (hub->present) {
        g_autoptr(Arena) arena = arena_new();
        hub->present = db_commit(db_begin(hub->db, TX_READ, arena), NULL);
    }
    for (int seat = 0; seat < MAX_NODES && !hub->present; seat++)
        if (!claim_seat(hub, seat, &hub->present, error))
            return false;
    return hub->present || fail(error, ERROR_SETUP, "the store %s is being restored, or has %d nodes already",
                                db_name(hub->db), MAX_NODES);
}

bool hub_exclude_others(Hub *hub, GError **error)
{
    bool won = true;
    for (int seat = 0; seat < MAX_NODES && won; seat++)
        if (!claim_seat(hub, seat, &won, error))
            return false;
    return won ||
           fail(error, ERROR_SETUP, "a hub is at work on the store %s; stop it first", db_name(hub->db));
}

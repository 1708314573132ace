#include "engine/hub.h"

#include "base/clock.h"
#include "base/log.h"
#include "config/changes.h"
#include "engine/schedule/node.h"
#include "engine/tables/configuration.h"
#include "engine/tables/schema.h"
#include "engine/trace/audit.h"

enum { JOINING_LOOK = 5 * MILLISECOND, LONGEST_JOINING_WAIT = 10 * SECOND };

static Hub *hub_on(const Config *config, Runtime *runtime)
{
    Arena *arena = arena_new();
    Hub *hub = arena_make(arena, Hub, 1);
    *hub = (Hub){
        .config = config, .arena = arena, .schema = schema_of(config->kinds, arena), .runtime = runtime};
    runtime->n_hubs++;
    return hub;
}

Hub *hub_new(const Config *config)
{
    return hub_on(config, runtime_new(config->store, config->store_connections));
}

Hub *hub_new_after(const Config *config, const Hub *former)
{
    return hub_on(config, former->runtime);
}

void hub_free(Hub *hub)
{
    if (!hub)
        return;
    hub->runtime->n_hubs--;
    if (hub->runtime->n_hubs == 0)
        runtime_free(hub->runtime);
    g_free(hub->superseded);
    arena_free(hub->arena);
}

bool hub_open(Hub *hub, GError **error)
{
    g_autoptr(PooledDb) db = db_pool_take(hub->runtime->readers, READ_QUICK);
    return store_migrate(db, &hub->schema, error);
}

static void follow(Tx *tx, Hub *hub)
{
    int64_t serial = configuration_serial(tx);
    Strs differing = configuration_follow(tx, hub->config);
    if (tx_failed(tx))
        return;
    hub->serial = serial;
    g_free(hub->superseded);
    hub->superseded = differing.n > 0 ? g_strdup(config_list_flows(differing, tx_arena(tx))) : NULL;
}

typedef struct {
    Hub *hub;
    const Hub *former; /* NULL but for a reload. */
    bool takes_over;
} Enrolment;

/* A reload of unchanged files changes much, if another node had superseded them. */
static const char *describe_reload(Tx *tx, const Config *former, const Config *config)
{
    Arena *arena = tx_arena(tx);
    if (!g_str_equal(former->digest, config->digest) || !configuration_is_superseded(tx, config))
        return config_changes(former, config, arena);
    return arena_printf(arena, "made it current again, for %s",
                        config_list_flows(configuration_follow(tx, config), arena));
}

static void enrol(Tx *tx, void *arg)
{
    const Enrolment *self = arg;
    const Config *config = self->hub->config;
    Runtime *runtime = self->hub->runtime;
    Rows rows = db_query(tx, "SELECT tag FROM store");
    for (const char *tag; !runtime->tag && rows_next(&rows, &tag);)
        runtime->tag = arena_strdup(runtime->arena, tag);

    if (self->former)
        audit_add(tx, "SIGHUP", "", "reloaded the configuration of %s: %s", node_name(runtime),
                  describe_reload(tx, self->former->config, config));
    if (self->takes_over || !configuration_is_superseded(tx, config) || !nodes_are_up(tx, runtime))
        configuration_take_up(tx, config, self->former != NULL);
    follow(tx, self->hub);
    node_record_alerts(tx, runtime);
}

static bool join(Enrolment *enrolment, GError **error)
{
    Hub *hub = enrolment->hub;
    /* Its broken flows would be retired, as if they had been removed. */
    if (!config_check_whole(hub->config, error))
        return false;
    hub->enrolled = node_attend(hub->runtime, error) && hub_write(hub, enrol, enrolment, error);
    return hub->enrolled;
}

/* Of two processes that took their seats together, each would see another node up, and neither would bring
 * back a superseded configuration. So they join one at a time, unless the one ahead hangs. */
static bool await_turn_to_join(StoreClaim *joining, GError **error)
{
    int64_t deadline = clock_steady() + LONGEST_JOINING_WAIT;
    while (claim_try(joining, error)) {
        if (claim_is_held(joining) || clock_steady() > deadline)
            return true;
        g_usleep(JOINING_LOOK);
    }
    return false;
}

bool hub_enrol(Hub *hub, bool take_over, GError **error)
{
    StoreClaim joining = {.claims = hub->runtime->claims, .name = "joining"};
    if (!hub_open(hub, error) || !await_turn_to_join(&joining, error))
        return false;
    bool joined = join(&(Enrolment){.hub = hub, .takes_over = take_over}, error);
    claim_release(&joining);
    return joined;
}

bool hub_succeed(Hub *hub, const Hub *former, GError **error)
{
    return join(&(Enrolment){.hub = hub, .former = former, .takes_over = true}, error);
}

static bool follow_if_changed(Hub *hub, GError **error)
{
    g_autoptr(Arena) arena = arena_new();
    Tx *tx = hub_read(hub, READ_QUICK, arena);
    if (configuration_serial(tx) != hub->serial)
        follow(tx, hub);
    return db_commit(tx, error);
}

static void alert_if_superseded(Hub *hub)
{
    g_autofree char *text = NULL;
    if (hub->superseded)
        text = g_strdup_printf(
            "The node %s does not have the current configuration, and so does no work for %s. "
            "Give it the current files, and reload it. A reload with the files that it has makes those "
            "current "
            "again",
            node_name(hub->runtime), hub->superseded);
    if (node_set_alert(hub->runtime, NODE_ALERT_CONFIGURATION, text) && text)
        log_event(LOG_WARNING, "%s", text);
}

bool hub_attend(Hub *hub)
{
    int64_t serial = hub->serial;
    g_autoptr(GError) error = NULL;
    if (node_attend(hub->runtime, &error) && follow_if_changed(hub, &error)) {
        alert_if_superseded(hub);
        node_publish_alerts(hub->runtime, &error);
    }
    if (error) {
        /* This tells the committer of an outage that no write has met yet. */
        committer_probe(hub->runtime->committer, NULL);
        node_note_store_error(hub->runtime, error);
    }
    return hub->serial != serial;
}

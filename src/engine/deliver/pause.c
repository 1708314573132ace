#include "engine/deliver/pause.h"

#include "engine/schedule/bulk.h"
#include "engine/schedule/node.h"
#include "engine/tables/endpoint.h"
#include "engine/trace/audit.h"

#include <inttypes.h>

static void clear_some_timers(Tx *tx, void *endpoint)
{
    endpoint_clear_timers(tx, *(const int64_t *)endpoint);
}

/* Makes what waits after a failure due now: in a flow, or only for one `partner` or one `endpoint` of it. It
 * counts the timers first, since a sender that still fails sets new ones all the while. */
static bool clear_timers(Hub *hub, const Flow *flow, const char *partner, int64_t endpoint, GError **error)
{
    g_autoptr(Arena) arena = arena_new();
    Tx *tx = hub_read(hub, READ_JOB, arena);
    Rows rows =
        db_query(tx,
                 "SELECT id, partner, (SELECT COUNT(*) FROM deliveries WHERE endpoint = e.id AND due > 0) "
                 "FROM endpoints e WHERE flow = :flow AND retired = 0",
                 PARAM(flow, flow->name));
    if (!db_commit(tx, error))
        return false;
    const char *whose;
    for (int64_t id, n_left; rows_next(&rows, &id, &whose, &n_left);) {
        if ((partner && !g_str_equal(partner, whose)) || (endpoint && endpoint != id))
            continue;
        for (; n_left > 0; n_left -= TIMERS_A_COMMIT) {
            if (!hub_write(hub, clear_some_timers, &id, error))
                return false;
            bulk_give_way();
        }
    }
    return true;
}

typedef struct {
    const Flow *flow;
    const char *who;
    bool paused;
    int64_t next_number;
} Pause;

static void set_paused(Tx *tx, void *arg)
{
    const Pause *pause = arg;
    db_exec(tx,
            "INSERT INTO flows (name, kind, paused) VALUES (:flow, :kind, :paused) "
            "ON CONFLICT (name) DO UPDATE SET paused = :paused",
            PARAM(flow, pause->flow->name), PARAM(kind, pause->flow->kind->name), pause->paused);
    audit_add(tx, pause->who, pause->flow->name, "%s deliveries", pause->paused ? "paused" : "resumed");
}

bool pause_begin(Hub *hub, const Flow *flow, const char *who, GError **error)
{
    return hub_write(hub, set_paused, &(Pause){flow, who, true}, error);
}

static void resume(Tx *tx, void *arg)
{
    const Pause *pause = arg;
    const Flow *flow = pause->flow;
    set_paused(tx, arg);
    /* That ends the rest of a sender whose destination has been failing. */
    db_exec(tx,
            "UPDATE endpoints SET n_changes = n_changes + 1 WHERE flow = :flow AND role <> 'from' "
            "AND error IS NOT NULL",
            PARAM(flow, flow->name));
    Work work = flow_work(flow, tx);
    if (!flow->kind->outputs.numbered && pause->next_number)
        tx_fail(tx, ERROR_REQUEST, "a flow of kind %s has no sequence number to set", flow->kind->name);
    if (!flow->kind->outputs.numbered || (!pause->next_number && work_may_take_number(&work)))
        return;

    int64_t last =
        MAX(db_number(tx, "SELECT last_number FROM flows WHERE name = :flow", PARAM(flow, flow->name)), 0);
    if (pause->next_number <= last)
        tx_fail(tx, ERROR_REQUEST,
                "the store knows of %s's files up to number %" PRId64
                ", but after a restore its partner may have "
                "later ones; give --next-sequence, with a number past all of them",
                flow->name, last);
    /* enrol comes first, so that it sees the doubt that is ending. */
    flow->kind->tables.enrol(&work);
    db_exec(tx, "UPDATE flows SET last_number = :last, number_in_doubt = 0 WHERE name = :flow",
            PARAM(last, pause->next_number - 1), PARAM(flow, flow->name));
}

bool pause_end(Hub *hub, const Flow *flow, int64_t next_number, const char *who, GError **error)
{
    Pause pause = {.flow = flow, .who = who, .next_number = next_number};
    return clear_timers(hub, flow, NULL, 0, error) && hub_write(hub, resume, &pause, error);
}

typedef struct {
    const Endpoint *endpoint;
    const char *who;
    bool paused;
} Switch;

static void switch_endpoint(Tx *tx, void *arg)
{
    const Switch *self = arg;
    const Endpoint *endpoint = self->endpoint;
    db_exec(tx, "UPDATE endpoints SET paused = :paused, n_changes = n_changes + 1 WHERE id = :id",
            self->paused, endpoint->id);
    audit_add(tx, self->who, endpoint->flow->name, "%s %s", self->paused ? "paused" : "resumed",
              endpoint_label(endpoint, tx_arena(tx)));
}

bool pause_set_endpoint(Hub *hub, const Endpoint *endpoint, bool paused, const char *who, GError **error)
{
    Switch self = {.endpoint = endpoint, .who = who, .paused = paused};
    if (!paused && !clear_timers(hub, endpoint->flow, NULL, endpoint->id, error))
        return false;
    return hub_write(hub, switch_endpoint, &self, error);
}

typedef struct {
    const Config *config;
    const Side *side;
    const char *who;
    bool paused;
} SideSwitch;

static void switch_side(Tx *tx, void *arg)
{
    const SideSwitch *self = arg;
    const Flow *flow = self->side->flow;
    /* The side may be newer than the hub's last run. While one runs, its own configuration counts. */
    bool may_enrol = config_is_whole(self->config) && !nodes_are_up(tx, NULL);
    for (Role role = ROLE_TO; may_enrol && role < N_ROLES; role++)
        endpoints_enrol(tx, flow, role);
    /* Also those that it had once, since they may come back. */
    if (!db_number(tx,
                   "UPDATE endpoints SET paused = :paused, n_changes = n_changes + 1 WHERE flow = :flow "
                   "AND partner = :partner AND role <> 'from' RETURNING id",
                   self->paused, PARAM(flow, flow->name), self->side->partner))
        tx_fail(tx, ERROR_REQUEST, "the hub has no destination of %s in %s", self->side->partner, flow->name);
    audit_add(tx, self->who, flow->name, "%s deliveries to %s", self->paused ? "paused" : "resumed",
              self->side->partner);
}

bool pause_set_side(Hub *hub, const Side *side, bool paused, const char *who, GError **error)
{
    SideSwitch self = {.config = hub->config, .side = side, .who = who, .paused = paused};
    if (!paused && !clear_timers(hub, side->flow, side->partner, 0, error))
        return false;
    return hub_write(hub, switch_side, &self, error);
}

bool pause_holds_flow(Tx *tx, const Flow *flow)
{
    return db_number(tx, "SELECT paused FROM flows WHERE name = :flow", PARAM(flow, flow->name));
}

Strs pause_list_partners(Tx *tx, const Flow *flow)
{
    return rows_texts(db_query(tx,
                               "SELECT DISTINCT partner FROM endpoints WHERE flow = :flow AND partner <> '' "
                               "AND role <> 'from' AND paused = 1 AND retired = 0 ORDER BY partner",
                               PARAM(flow, flow->name)),
                      tx_arena(tx));
}

void pause_after_restore(Tx *tx, const Config *config)
{
    for (const FlowKind *const *kind = config->kinds; *kind; kind++)
        if ((*kind)->tables.restored)
            (*kind)->tables.restored(tx);
    /* A flow that is newer than the backup may have sent things too. */
    for (size_t i = 0; i < config->flows.n; i++) {
        const Flow *flow = config->flows.items[i];
        db_exec(tx, "INSERT INTO flows (name, kind) VALUES (:flow, :kind) ON CONFLICT (name) DO NOTHING",
                PARAM(flow, flow->name), PARAM(kind, flow->kind->name));
    }
    db_exec(tx, "UPDATE flows SET paused = 1, busy = 0, number_in_doubt = 1");
    /* On another machine, a hidden file that is missing proves nothing. */
    db_exec(tx, "UPDATE deliveries SET staged = NULL WHERE due IS NOT NULL AND staged IS NOT NULL");
}

#include "engine/schedule/worker.h"

#include "base/log.h"
#include "engine/schedule/node.h"
#include "engine/schedule/wakeup.h"

enum {
    SLICE = 50 * MILLISECOND, /* After so long, others that wait for a thread come first. */
    LINGER = 1 * SECOND,      /* A turn outlasts its work by so much, in case more comes. */
    MOST_LINGERING = 256,     /* Each claim takes room in the server's table of locks. */
    FIRST_LOOK = 20 * MILLISECOND,
    LONGEST_TURN = 5 * SECOND,
    CLAIM_LOOK = 50 * MILLISECOND,
    KEPT_CLAIM_LOOK = 250 * MILLISECOND,
    KEPT_CLAIM_LOOK_A_FLOW =
        4 * MILLISECOND, /* So a node that stands by for many does not flood the store. */
    ONE_SHOT_CLAIM_LOOK = 2 * MILLISECOND,
    FAILURE_REST = 500 * MILLISECOND,
};

static Worker *worker_new(const WorkerKind *kind, size_t size, Assignment on, const char *name)
{
    Worker *worker = g_malloc0(size);
    *worker = (Worker){.kind = kind, .name = g_strdup(name), .on = on, .glance_at = NEVER, .descriptor = -1};
    worker->claim = (StoreClaim){.claims = on.hub->runtime->claims, .name = worker->name};
    on.hub->n_users++;
    return worker;
}

void *worker_for_chore(const WorkerKind *kind, size_t size, Hub *hub, const char *name)
{
    return worker_new(kind, size, (Assignment){.hub = hub}, name);
}

void *worker_for_flow(const WorkerKind *kind, size_t size, Hub *hub, const Flow *flow)
{
    g_autoptr(Arena) arena = arena_new();
    Assignment on = {.hub = hub, .flow = flow};
    Worker *worker = worker_new(kind, size, on, worker_name_of_flow(flow->name, arena));
    worker->version = g_strdup(flow->digest);
    return worker;
}

void *worker_for_endpoint(const WorkerKind *kind, size_t size, Hub *hub, const Endpoint *endpoint)
{
    g_autoptr(Arena) arena = arena_new();
    Assignment on = {.hub = hub, .flow = endpoint->flow, .endpoint = endpoint};
    Worker *worker = worker_new(kind, size, on, worker_name_of_endpoint(endpoint->id, arena));
    worker->version = g_strconcat(endpoint->digest, endpoint->secrets, NULL);
    worker->shared_setup = shared_setup_ref(endpoint->shared);
    worker->setup = endpoint->shared->setup;
    worker->setup.stopping = &worker->stopping;
    return worker;
}

void worker_open(Worker *worker)
{
    if (worker->on.endpoint && !worker->connector)
        worker->connector = plugin_connector(&worker->on.endpoint->plugin)->open(&worker->setup);
}

void worker_close(Worker *worker)
{
    if (worker->connector)
        plugin_connector(&worker->on.endpoint->plugin)->close(g_steal_pointer(&worker->connector));
}

void worker_free(Worker *worker)
{
    worker_close(worker);
    if (worker->kind->clear)
        worker->kind->clear(worker);
    g_clear_pointer(&worker->shared_setup, shared_setup_unref);
    worker->on.hub->n_users--;
    g_clear_error(&worker->error);
    g_free(worker->version);
    g_free(worker->name);
    g_free(worker);
}

Tx *worker_read(Worker *worker)
{
    Tx *tx = hub_read(worker->on.hub, READ_QUICK, worker->arena);
    if (!worker->kind->is_per_node)
        claim_guard(&worker->claim, tx);
    return tx;
}

void worker_rest(Worker *worker, int64_t delay)
{
    worker->not_before = MAX(worker->not_before, clock_steady() + delay);
    worker->step_at = 0;
}

bool worker_is_warm(const Worker *worker)
{
    return clock_steady() - worker->last_worked < FIRST_LOOK &&
           claims_count(worker->claim.claims) <= MOST_LINGERING;
}

void worker_return_at(Worker *worker, int64_t time)
{
    if (time > 0)
        worker->step_at = clock_steady() + MIN(time - clock_now(), G_TIME_SPAN_DAY);
}

/* Takes `error`, which is NULL after a good turn. */
static void note_outcome(Worker *worker, GError *error)
{
    if (error_is(error, ERROR_STORE) && !worker->one_shot)
        node_note_store_error(worker->on.hub->runtime, error);
    else if (error && !worker->one_shot && !worker->error)
        log_event(error_is(error, ERROR_STALE) ? LOG_NOTE : LOG_WARNING, "%s: %s", worker->name,
                  error->message);
    if (error)
        worker_rest(worker, FAILURE_REST);
    g_clear_error(&worker->error);
    worker->error = error;
    worker->has_finished = worker->one_shot;
}

static void await_claim(Worker *worker)
{
    if (worker->kind->keeps_claim) {
        int64_t n_flows = (int64_t)worker->on.hub->config->flows.n;
        worker_rest(worker, MAX(KEPT_CLAIM_LOOK, n_flows * KEPT_CLAIM_LOOK_A_FLOW));
        worker->has_finished = worker->one_shot;
    } else {
        worker_rest(worker, worker->one_shot ? ONE_SHOT_CLAIM_LOOK : CLAIM_LOOK);
    }
}

static void begin_turn(Worker *worker)
{
    GError *error = NULL;
    if (!worker->kind->is_per_node && !claim_try(&worker->claim, &error)) {
        note_outcome(worker, error);
    } else if (!worker->kind->is_per_node && !claim_is_held(&worker->claim)) {
        await_claim(worker);
    } else {
        worker->in_turn = true;
        worker->turn_began = clock_steady();
        worker->last_worked = 0;
        worker_open(worker);
    }
}

/* Takes `error`. */
static void end_turn(Worker *worker, GError *error)
{
    if (worker->kind->end_turn)
        worker->kind->end_turn(worker);
    if (claim_is_held(&worker->claim))
        claim_release(&worker->claim);
    worker->in_turn = false;
    worker->descriptor = -1;
    note_outcome(worker, error);
}

static Step take_step(Worker *worker, GError **error)
{
    worker->was_woken = worker->step_at == 0;
    worker->step_at = worker->glance_at = NEVER;
    worker->descriptor = -1;
    if (!committer_check(worker->on.hub->runtime->committer, error))
        return STEP_FAILED;
    Step step = worker->kind->step(worker, error);
    arena_reset(worker->arena);
    if (step == STEP_WORKED) {
        worker->last_worked = clock_steady();
        worker->step_at = 0;
    }
    return step;
}

/* After a step that has left nothing in flight: whether to keep the claim. If so, `step_at` is soon. */
static bool keeps_turn(Worker *worker, Step step)
{
    int64_t now = clock_steady(), idle_for = now - worker->last_worked;
    if (worker->stopping || worker->not_before > now) {
        worker->step_at = 0;
        return false;
    }
    if (worker->one_shot)
        return step == STEP_WORKED;
    if (step == STEP_IDLE &&
        (!worker->last_worked || idle_for > LINGER || claims_count(worker->claim.claims) > MOST_LINGERING))
        return false;

    /* A `run` beside us waits for the claim. */
    if (now - worker->turn_began > LONGEST_TURN) {
        worker_rest(worker, FIRST_LOOK);
        return false;
    }
    /* Nothing wakes it for what another node adds, and that node cannot do the work meanwhile. */
    worker->step_at = MIN(worker->step_at, now + MAX(idle_for, FIRST_LOOK));
    return true;
}

static void take_steps(Worker *worker)
{
    for (int64_t slice_ends = clock_steady() + SLICE;;) {
        GError *error = NULL;
        Step step = take_step(worker, &error);
        if (step == STEP_UNDER_WAY)
            continue;
        if (step == STEP_WAITING)
            return;
        if (step == STEP_FAILED || !keeps_turn(worker, step)) {
            end_turn(worker, error);
            return;
        }
        if (step == STEP_IDLE || clock_steady() > slice_ends)
            return;
    }
}

static int64_t turn_due(const Worker *worker)
{
    return MAX(worker->step_at, worker->not_before);
}

void worker_run(Worker *worker)
{
    g_autoptr(Arena) arena = arena_new();
    worker->arena = arena;
    if (worker->stopping) {
        if (worker->in_turn)
            end_turn(worker, NULL);
        return;
    }
    int64_t now = clock_steady();
    if (!worker->in_turn && worker->glance_at <= now) {
        worker->glance_at = NEVER;
        if (turn_due(worker) > now)
            worker->kind->glance(worker);
    }
    if (!worker->in_turn && turn_due(worker) <= now)
        begin_turn(worker);
    if (worker->in_turn)
        take_steps(worker);
}

int64_t worker_due(const Worker *worker)
{
    return worker->in_turn ? worker->step_at : MIN(turn_due(worker), worker->glance_at);
}

bool worker_run_alone(Worker *worker, GError **error)
{
    worker->one_shot = true;
    while (!worker->has_finished)
        worker_run(worker);
    GError *failure = g_steal_pointer(&worker->error);
    worker_free(worker);
    return !failure || fail_with(error, failure);
}

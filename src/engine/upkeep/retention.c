/* The worker that removes what is older than `retention`. At least once an hour it passes over the old part
 * of each table, a stretch at a time, and then lets each flow do the same for its own. */
#include "base/clock.h"
#include "engine/schedule/worker.h"
#include "engine/upkeep/prune.h"

enum { ROWS_A_STRETCH = 250, WRITE_TIME = 50 * MILLISECOND };

typedef struct {
    Worker worker;
    Stretch stretch;
    int64_t horizon;      /* From this id on, all is young. */
    const Pruner *pruner; /* NULL between passes. */
    size_t flow;
    Pruning pruning;
} Retention;

static bool begin_pass(Retention *self, GError **error)
{
    const Config *config = self->worker.on.hub->config;
    int64_t now = clock_now(), before = now - config->retention;
    Tx *tx = worker_read(&self->worker);
    int64_t young = db_number(tx,
                              "SELECT id FROM arrivals WHERE received >= :before AND received <= :now AND "
                              "body > 0 ORDER BY id LIMIT 1",
                              before, now);
    if (!db_commit(tx, error))
        return false;
    self->stretch = (Stretch){config, now, before};
    self->horizon = young ? young : INT64_MAX;
    self->pruner = pruners;
    self->flow = 0;
    self->pruning = (Pruning){before};
    return true;
}

typedef struct {
    const Retention *retention;
    int64_t reached;
} Removal;

/* It looks again, since a person may have resent something meanwhile. */
static void remove_some(Tx *tx, void *arg)
{
    Removal *removal = arg;
    const Retention *self = removal->retention;
    int64_t deadline = clock_steady() + WRITE_TIME;
    Ints ids = self->pruner->find(tx, &self->stretch);
    size_t n = 0;
    while (n < ids.n && (n == 0 || clock_steady() < deadline))
        self->pruner->remove(tx, &self->stretch, ids.items[n++]);
    removal->reached = n < ids.n ? ids.items[n - 1] : self->stretch.last;
}

static bool prune_stretch(Retention *self, GError **error)
{
    Stretch *stretch = &self->stretch;
    Tx *tx = worker_read(&self->worker);
    const char *sql = arena_printf(
        tx_arena(tx),
        "SELECT MAX(id) FROM (SELECT id FROM %s WHERE id > :after AND id < :horizon ORDER BY id LIMIT :n) s",
        self->pruner->table);
    stretch->last = db_number(tx, sql, stretch->after, self->horizon, PARAM(n, ROWS_A_STRETCH));
    bool has_work = stretch->last && self->pruner->find(tx, stretch).n > 0;
    Removal removal = {self, stretch->last};
    if (!db_commit(tx, error) || (has_work && !hub_write(self->worker.on.hub, remove_some, &removal, error)))
        return false;
    stretch->after = removal.reached;
    if (!stretch->last)
        self->pruner++;
    return true;
}

typedef struct {
    const Flow *flow;
    const Pruning *from;
    Pruning reached;
    bool more;
} FlowStep;

static void prune_in_flow(Tx *tx, void *arg)
{
    FlowStep *step = arg;
    Work work = flow_work(step->flow, tx);
    step->reached = *step->from;
    step->more = step->flow->kind->tables.prune(&work, &step->reached);
}

static bool prune_flow(Retention *self, GError **error)
{
    FlowStep step = {self->stretch.config->flows.items[self->flow], &self->pruning};
    if (step.flow->kind->tables.prune && !hub_write(self->worker.on.hub, prune_in_flow, &step, error))
        return false;
    self->pruning = step.more ? step.reached : (Pruning){self->stretch.before};
    if (!step.more)
        self->flow++;
    return true;
}

static Step step(Worker *worker, GError **error)
{
    Retention *self = (Retention *)worker;
    int64_t started = clock_steady();
    if (!self->pruner)
        return step_worked(begin_pass(self, error));
    if (!self->pruner->table && self->flow == worker->on.hub->config->flows.n) {
        self->pruner = NULL;
        worker_rest(worker, MIN(worker->on.hub->config->retention / 10, G_TIME_SPAN_HOUR));
        return STEP_IDLE;
    }
    bool worked = self->pruner->table ? prune_stretch(self, error) : prune_flow(self, error);
    /* Live work gets the writer at least half of the time. */
    if (!worker->one_shot)
        worker_rest(worker, clock_steady() - started);
    return step_worked(worked);
}

Worker *retention_new(Hub *hub)
{
    static const WorkerKind kind = {.step = step};
    return worker_for_chore(&kind, sizeof(Retention), hub, "retention");
}

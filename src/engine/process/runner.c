/* The worker that does a flow's tasks, one at a time. */
#include "engine/process/line.h"
#include "engine/process/passing.h"
#include "engine/process/trial.h"
#include "engine/schedule/worker.h"
#include "engine/tables/added_codes.h"

enum {
    /* How often a flow is asked whether a file that it reads live has changed. */
    RENEWAL_LOOK = 500 * MILLISECOND,
    GATE_LOOK = 50 * MILLISECOND,
    LONGEST_GATE_WAIT = 10 * SECOND, /* Then another node may have the flow. */
    JOB_SPELL = 200 * MILLISECOND,
    JOB_BREAK = 1 * SECOND,
};

typedef struct {
    Worker worker;
    Passing *passing;
    bool busy;           /* The store may say that this node has the flow's work in hand. */
    bool renewed;        /* The settings have changed, and the store has yet to hear of it. */
    bool needs_trial;    /* Its next task must run while no other flow does. */
    size_t n_singly;     /* So many of the next tasks take one item, to find which of a batch failed. */
    int64_t spell_began; /* Since when jobs have been due without a break, on the steady clock; or 0. */
} Runner;

static const ProblemDef INTERNAL_ERROR = {"internal-error",
                                          "That is a fault in Crossdock. Please report it."};

/* A big arrival leaves the job much to do. So after each spell of that, reports and small arrivals go first
 * for a while. */
static bool jobs_give_way(Runner *self)
{
    int64_t now = clock_steady();
    if (self->worker.one_shot || !self->spell_began)
        return false;
    if (now > self->spell_began + JOB_SPELL)
        self->spell_began = now + JOB_BREAK;
    return now < self->spell_began;
}

/* Jobs and reports run only here, so that they never see half of an arrival. `next` is the arrival to be
 * split, or NULL. A one-shot runner leaves jobs until all input is in. */
static bool find_between_arrivals(Runner *self, Tx *tx, QueueEntry *next, size_t max, Task *task)
{
    if (jobs_give_way(self)) {
        bool is_small = next && next->arrival_size <= LARGEST_SMALL_ARRIVAL;
        if (job_find(tx, max, JOBS_UNDER_WAY, task) || report_find(tx, task) ||
            (is_small && split_find(next, task)))
            return true;
    }
    if (job_find(tx, max, self->worker.one_shot && next ? JOBS_UNDER_WAY : JOBS_DUE, task)) {
        if (!self->spell_began)
            self->spell_began = clock_steady();
        return true;
    }
    self->spell_began = 0;
    return report_find(tx, task) || (next && split_find(next, task));
}

static bool find_task(Runner *self, Tx *tx, Task *task)
{
    size_t max = self->n_singly > 0 ? 1 : QUEUE_BATCH;
    const Flow *flow = self->worker.on.flow;
    bool needs_head = flow->kind->split || flow->sides.n > 0;
    QueueEntries first = needs_head ? queue_head(tx, flow, 0, 1) : (QueueEntries){0};
    QueueEntry *head = first.n > 0 ? first.items : NULL;
    if (!self->worker.one_shot && passing_find(self->passing, tx, head, max, task))
        return true;
    if (head && !head->whole)
        return job_find(tx, max, JOBS_UNDER_WAY, task) || batch_find(tx, max, 0, task);
    return find_between_arrivals(self, tx, head, max, task) || batch_find(tx, max, 0, task) ||
           (self->worker.one_shot && job_find(tx, max, JOBS_ALL, task));
}

static void take_over(Tx *tx, void *arg)
{
    const Runner *self = arg;
    if (db_number(tx, "SELECT busy FROM flows WHERE name = :flow", PARAM(flow, self->worker.on.flow->name)))
        trial_accuse(tx, self->worker.on.flow);
    db_exec(tx, "UPDATE flows SET busy = :node WHERE name = :flow",
            PARAM(node, self->worker.on.hub->runtime->node_id), PARAM(flow, self->worker.on.flow->name));
}

static void hand_back(Tx *tx, void *arg)
{
    const Runner *self = arg;
    db_exec(tx, "UPDATE flows SET busy = 0 WHERE name = :flow AND busy = :node",
            PARAM(flow, self->worker.on.flow->name), PARAM(node, self->worker.on.hub->runtime->node_id));
}

static bool run_task(Runner *self, const Task *task, GError **error)
{
    g_autoptr(GError) failure = NULL;
    if (self->n_singly > 0)
        self->n_singly--;
    if (task->crashes > 0 ? trial_run(task, &failure) : task->kind->run(task, &failure))
        return true;
    if (!error_is(failure, ERROR_BUG))
        return fail_with(error, g_steal_pointer(&failure));
    if (task->n > 1) {
        self->n_singly = task->n;
        return true;
    }
    const char *cause = arena_printf(task->arena, "It cannot be saved: %s.", failure->message);
    return task->kind->give_up(task, &INTERNAL_ERROR, cause, error);
}

static void enrol_again(Tx *tx, void *arg)
{
    const Flow *flow = arg;
    configuration_require(tx, flow);
    Work work = flow_work(flow, tx);
    flow->kind->tables.enrol(&work);
}

static void glance(Worker *worker)
{
    Runner *self = (Runner *)worker;
    const Flow *flow = worker->on.flow;
    if (!flow->kind->state.renew)
        return;
    if (!self->renewed)
        self->renewed = flow_runtime_renew(flow->runtime);
    if (self->renewed)
        worker->step_at = 0;
    worker->glance_at = clock_steady() + RENEWAL_LOOK;
}

static bool renew(Runner *self, GError **error)
{
    glance(&self->worker);
    if (self->renewed && !hub_write(self->worker.on.hub, enrol_again, (void *)self->worker.on.flow, error))
        return false;
    self->renewed = false;
    return true;
}

static Step do_next_task(Runner *self, GError **error)
{
    Worker *worker = &self->worker;
    bool is_alone = self->needs_trial;
    self->needs_trial = false;
    if (!renew(self, error))
        return STEP_FAILED;
    Hub *hub = worker->on.hub;
    const Flow *flow = worker->on.flow;
    Task task = {.hub = hub, .flow = flow, .arena = worker->arena};
    int64_t busy = 0;
    Tx *tx = worker_read(worker);
    bool found = find_task(self, tx, &task);
    if (found) {
        configuration_require(tx, flow);
        /* From the task's own snapshot, so that a retry finds the code that was added before it. */
        added_codes_load(tx, flow);
        busy = db_number(tx, "SELECT busy FROM flows WHERE name = :flow", PARAM(flow, flow->name));
    } else if (!worker_is_warm(worker)) {
        worker_return_at(worker, job_next_due(tx, flow));
    }
    if (!db_commit(tx, error))
        return STEP_FAILED;
    if (!found)
        return STEP_IDLE;

    self->busy = true;
    if (busy != hub->runtime->node_id)
        return step_worked(hub_write(hub, take_over, self, error));
    if (trial_is_due(&task) == is_alone)
        return step_worked(run_task(self, &task, error));

    /* It came through the gate in the wrong way for this task. */
    self->needs_trial = !is_alone;
    return STEP_UNDER_WAY;
}

static Step wait_at_gate(Worker *worker)
{
    if (!worker->one_shot && clock_steady() - worker->turn_began > LONGEST_GATE_WAIT) {
        worker_rest(worker, GATE_LOOK);
        return STEP_IDLE;
    }
    worker->step_at = clock_steady() + GATE_LOOK;
    return STEP_WAITING;
}

static Step step(Worker *worker, GError **error)
{
    Runner *self = (Runner *)worker;
    TrialGate *gate = worker->on.hub->runtime->trial_gate;
    if (!(self->needs_trial ? trial_gate_enter_alone(gate) : trial_gate_enter(gate)))
        return wait_at_gate(worker);
    Step outcome = do_next_task(self, error);
    trial_gate_leave(gate);
    return outcome;
}

static void end_turn(Worker *worker)
{
    Runner *self = (Runner *)worker;
    if (self->busy && hub_write(worker->on.hub, hand_back, self, NULL))
        self->busy = false;
}

static void clear(Worker *worker)
{
    passing_free(((Runner *)worker)->passing);
}

Worker *runner_new(Hub *hub, const Flow *flow)
{
    static const WorkerKind kind = {.step = step, .glance = glance, .end_turn = end_turn, .clear = clear};
    Runner *self = worker_for_flow(&kind, sizeof *self, hub, flow);
    self->passing = passing_new();
    return &self->worker;
}

/* The worker that does a flow's tasks, one at a time. */
#include "engine/process/task.h"
#include "engine/schedule/worker.h"

typedef struct {
    Worker worker;
    const Flow *flow;
    bool busy;       /* The store may say that this node has the flow's work in hand. */
    bool renewed;    /* The settings have changed, and the store has yet to hear of it. */
    size_t n_singly; /* So many of the next tasks take one item, to find which of a batch failed. */
} Runner;

static const ProblemDef INTERNAL_ERROR = {"internal-error",
                                          "That is a fault in Crossdock. Please report it."};

/* Jobs and reports run between arrivals, so that they never see half of one. A hurried runner leaves jobs
 * until all input is in. */
static bool find_task(const Runner *self, Tx *tx, Task *task)
{
    size_t max = self->n_singly > 0 ? 1 : QUEUE_BATCH;
    Entries head = self->flow->kind->split ? queue_head(tx, self->flow, 1) : (Entries){0};
    if (head.n > 0 && !head.items[0].whole)
        return job_find(tx, max, JOBS_UNDER_WAY, task) || batch_find(tx, max, task);
    JobReach reach = self->worker.hurried && head.n > 0 ? JOBS_UNDER_WAY : JOBS_DUE;
    if (job_find(tx, max, reach, task) || report_find(tx, task))
        return true;
    if (head.n > 0)
        return split_find(head.items, task);
    return batch_find(tx, max, task) || (self->worker.hurried && job_find(tx, max, JOBS_ALL, task));
}

static void take_over(Tx *tx, void *arg)
{
    const Runner *self = arg;
    if (db_number(tx, "SELECT busy FROM flows WHERE name = :flow", PARAM(flow, self->flow->name)))
        trial_accuse(tx, self->flow);
    db_exec(tx, "UPDATE flows SET busy = :node WHERE name = :flow", self->worker.hub->node,
            PARAM(flow, self->flow->name));
}

static void hand_back(Tx *tx, void *arg)
{
    const Runner *self = arg;
    db_exec(tx, "UPDATE flows SET busy = 0 WHERE name = :flow AND busy = :node",
            PARAM(flow, self->flow->name), self->worker.hub->node);
}

static bool run_task(Runner *self, const Task *task, GError **error)
{
    g_autoptr(GError) failure = NULL;
    self->n_singly -= self->n_singly > 0;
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
    const Runner *self = arg;
    Work work = flow_work(self->flow, tx);
    self->flow->kind->enrol(&work);
}

static bool renew(Runner *self, GError **error)
{
    const Flow *flow = self->flow;
    self->renewed = self->renewed || (flow->kind->renew && flow->kind->renew(flow->settings));
    self->renewed = self->renewed && !hub_write(self->worker.hub, enrol_again, self, error);
    return !self->renewed;
}

/* From the task's own snapshot, so that a retry finds the code that was added before it. */
static void load_added_codes(Tx *tx, const Flow *flow)
{
    const Reading *reading = flow_reading(flow);
    if (!reading)
        return;
    Rows rows = db_query(tx, "SELECT code_table || ' ' || code FROM codes WHERE flow = :flow",
                         PARAM(flow, flow->name));
    code_tables_set_added(reading->tables, rows_texts(rows, tx_arena(tx)));
}

static Step step(Worker *worker, GError **error)
{
    Runner *self = (Runner *)worker;
    if (!renew(self, error))
        return STEP_FAILED;
    Task task = {worker->hub, self->flow, worker->db, worker->arena};
    Tx *tx = worker_read(worker);
    bool found = find_task(self, tx, &task);
    if (found)
        load_added_codes(tx, self->flow);
    int64_t busy =
        found ? db_number(tx, "SELECT busy FROM flows WHERE name = :flow", PARAM(flow, self->flow->name)) : 0;
    if (!db_commit(tx, error))
        return STEP_FAILED;
    if (!found)
        return STEP_IDLE;

    self->busy = true;
    if (busy != worker->hub->node)
        return step_worked(hub_write(worker->hub, take_over, self, error));
    if (!run_task(self, &task, error))
        return STEP_FAILED;
    for (Role role = ROLE_TO; role < N_ROLES; role++)
        for (size_t i = 0; i < self->flow->endpoints[role].n; i++)
            bell_ring(self->flow->endpoints[role].items[i]->bell);
    if (self->flow->next)
        bell_ring(self->flow->next->bell);
    return STEP_WORKED;
}

static void end_turn(Worker *worker)
{
    Runner *self = (Runner *)worker;
    self->busy = self->busy && !hub_write(worker->hub, hand_back, self, NULL);
}

Worker *runner_new(Hub *hub, const Flow *flow)
{
    static const WorkerKind kind = {step, end_turn};
    Runner *self = worker_new(&kind, sizeof *self, hub, flow->bell, "flow %s", flow->name);
    self->flow = flow;
    return &self->worker;
}

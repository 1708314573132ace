#include "engine/schedule/survey.h"

#include "engine/schedule/wakeup.h"

enum {
    LEAST_REST = 250 * MILLISECOND,
    MOST_REST = 1 * SECOND,
    REST_PER_WORK = 100,
};

typedef struct {
    Worker worker;
    Scheduler *scheduler;
    size_t n_losses;     /* Of the claims, as last seen. */
    bool store_answered; /* In this turn. */
} Survey;

/* Each subquery names its index's order, so that it costs one probe however long the queue is. */
static Rows flows_with_work(Tx *tx)
{
    return db_query(
        tx,
        "SELECT name FROM flows f WHERE COALESCE("
        "(SELECT id FROM messages WHERE flow = f.name AND state = 'waiting' ORDER BY arrival, id LIMIT 1), "
        "(SELECT id FROM marks WHERE flow = f.name AND due <= :now ORDER BY due LIMIT 1), "
        "(SELECT id FROM reports WHERE flow = f.name ORDER BY id LIMIT 1)) IS NOT NULL",
        PARAM(now, clock_now()));
}

static Rows endpoints_with_work(Tx *tx)
{
    return db_query(tx,
                    "SELECT id FROM endpoints e WHERE CASE WHEN role = 'from' OR retired + paused > 0 THEN 0 "
                    "WHEN (SELECT id FROM deliveries WHERE endpoint = e.id AND due <= :now "
                    "ORDER BY due, id LIMIT 1) IS NULL THEN 0 "
                    "ELSE 1 - COALESCE((SELECT paused FROM flows WHERE name = e.flow), 0) END = 1",
                    PARAM(now, clock_now()));
}

/* An idle subscriber asks the store nothing, so it must be told when its claim may be gone. */
static void end_turn(Worker *worker)
{
    Survey *self = (Survey *)worker;
    size_t n_losses = claims_count_losses(worker->on.hub->runtime->claims);
    if (!self->store_answered || n_losses != self->n_losses)
        scheduler_wake_claim_keepers(self->scheduler);
    self->n_losses = n_losses;
    self->store_answered = false;
}

static Step step(Worker *worker, GError **error)
{
    Scheduler *scheduler = ((Survey *)worker)->scheduler;
    int64_t started = clock_steady();
    Tx *tx = worker_read(worker);
    Rows flows = flows_with_work(tx), endpoints = endpoints_with_work(tx);
    Rows changed = db_query(tx, "SELECT id, n_changes FROM endpoints WHERE n_changes > 0 AND retired = 0");
    if (!db_commit(tx, error))
        return STEP_FAILED;
    ((Survey *)worker)->store_answered = true;

    for (const char *name; rows_next(&flows, &name);)
        scheduler_wake(scheduler, worker_name_of_flow(name, worker->arena));
    for (int64_t id; rows_next(&endpoints, &id);)
        scheduler_wake(scheduler, worker_name_of_endpoint(id, worker->arena));
    for (int64_t id, n_changes; rows_next(&changed, &id, &n_changes);)
        scheduler_note_changes(scheduler, worker_name_of_endpoint(id, worker->arena), n_changes);

    int64_t cost = clock_steady() - started;
    worker_rest(worker, CLAMP(cost * REST_PER_WORK, LEAST_REST, MOST_REST));
    return STEP_IDLE;
}

Worker *survey_new(Hub *hub, Scheduler *scheduler)
{
    static const WorkerKind kind = {.step = step, .end_turn = end_turn, .is_per_node = true};
    Survey *self = worker_for_chore(&kind, sizeof *self, hub, "survey");
    self->scheduler = scheduler;
    return &self->worker;
}

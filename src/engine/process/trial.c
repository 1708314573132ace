#include "engine/process/trial.h"

#include "base/clock.h"
#include "base/log.h"
#include "engine/process/line.h"
#include "engine/process/task.h"

#include <pthread.h>
#include <stdatomic.h>

/* An item's `crashes`. */
enum {
    SUSPECT = 1,
    CHARGED = 2, /* And one more for each trial that was adjourned. */
    CONVICTED = 100,
};

enum {
    FIRST_TRIAL_AFTER = 1 * SECOND,
    /* Flows are kept out for so long, in the hope that those at work will finish. If not, they get a while.
     */
    CLEARING_TIME = 1 * SECOND,
    CLEARING_REST = 4 * SECOND,
    /* A trial that keeps the others waiting for longer is adjourned: it goes on beside them, and proves
     * nothing. The next has four times as long, so slow harm is found too. */
    FIRST_TRIAL_TIME = 5 * SECOND,
    MOST_ADJOURNMENTS = 8,
    ACQUIT_TRIES = 8,
    ACQUIT_REST = 600 * MILLISECOND,
};

/* A change to the `crashes` of a task's item. */
typedef struct {
    const Task *task;
    int64_t from, to;
} Verdict;

struct TrialGate {
    _Atomic int64_t cleared_id; /* An item that came through its trial, which the store may not have heard. */

    pthread_mutex_t lock; /* Of the next four. */
    size_t n_inside;
    bool is_taken;    /* The one inside is to stay alone. */
    int64_t opens_at; /* For trials; 0 until one has been asked for. */
    int64_t clears_until;

    pthread_mutex_t trial_lock; /* Of the rest. Whoever has it may write to the store, and take `lock`. */
    const Task *on_trial;       /* Or NULL. */
    int64_t adjourns_at;
};

static const ProblemDef CRASHED = {"crashed",
                                   "That is a fault in Crossdock, or the machine lacks memory for it. "
                                   "Please report it, and retry once the cause is mended."};

static void accuse_from(Tx *tx, const Flow *flow, int64_t arrival)
{
    db_exec(tx,
            "UPDATE messages SET crashes = 1 WHERE crashes = 0 AND id IN (SELECT id FROM messages "
            "WHERE flow = :flow AND state = 'waiting' AND arrival >= :arrival ORDER BY arrival, id LIMIT :n)",
            PARAM(flow, flow->name), arrival, PARAM(n, QUEUE_BATCH));
}

void trial_accuse(Tx *tx, const Flow *flow)
{
    /* Behind a big arrival, any other may have been passing it, or being split for one that was. */
    Line line = line_read(tx, flow);
    for (size_t i = 0; i < line.n && (i == 0 || line.items[0].is_big); i++)
        accuse_from(tx, flow, line.items[i].id);
    db_exec(tx,
            "UPDATE marks SET crashes = 1 WHERE crashes = 0 AND flow = :flow AND key IN "
            "(SELECT key FROM marks WHERE flow = :flow ORDER BY due LIMIT :n)",
            PARAM(flow, flow->name), PARAM(n, QUEUE_BATCH));
    db_exec(tx, "UPDATE reports SET crashes = 1 WHERE crashes = 0 AND flow = :flow", PARAM(flow, flow->name));
}

static void record(Tx *tx, void *arg)
{
    const Verdict *verdict = arg;
    const Task *task = verdict->task;
    const char *sql = arena_printf(tx_arena(tx),
                                   "UPDATE %s SET crashes = :to "
                                   "WHERE id = :id AND unindexed_text(flow) = :flow AND crashes = :from",
                                   task->kind->table);
    db_exec(tx, sql, verdict->to, task->id, PARAM(flow, task->flow->name), verdict->from);
}

static bool change_crashes(const Task *task, int64_t from, int64_t to, GError **error)
{
    return hub_write(task->hub, record, &(Verdict){.task = task, .from = from, .to = to}, error);
}

TrialGate *trial_gate_new(Arena *arena)
{
    TrialGate *gate = arena_make(arena, TrialGate, 1);
    *gate = (TrialGate){.lock = PTHREAD_MUTEX_INITIALIZER, .trial_lock = PTHREAD_MUTEX_INITIALIZER};
    return gate;
}

static void adjourn_if_overdue(TrialGate *gate)
{
    if (pthread_mutex_trylock(&gate->trial_lock) != 0)
        return;
    const Task *task = gate->on_trial;
    if (task && clock_steady() > gate->adjourns_at &&
        change_crashes(task, CONVICTED, MIN(task->crashes + 1, CHARGED + MOST_ADJOURNMENTS), NULL)) {
        log_event(LOG_NOTE, "%s: work that may have crashed the hub is slow, so other flows go on beside it",
                  task->flow->name);
        gate->on_trial = NULL;
        pthread_mutex_lock(&gate->lock);
        gate->is_taken = false;
        pthread_mutex_unlock(&gate->lock);
    }
    pthread_mutex_unlock(&gate->trial_lock);
}

bool trial_gate_enter(TrialGate *gate)
{
    pthread_mutex_lock(&gate->lock);
    bool enters = !gate->is_taken && clock_steady() >= gate->clears_until;
    if (enters)
        gate->n_inside++;
    pthread_mutex_unlock(&gate->lock);
    if (!enters)
        adjourn_if_overdue(gate);
    return enters;
}

bool trial_gate_enter_alone(TrialGate *gate)
{
    int64_t now = clock_steady();
    pthread_mutex_lock(&gate->lock);
    if (gate->opens_at == 0)
        gate->opens_at = now + FIRST_TRIAL_AFTER;
    bool may_begin = now >= gate->opens_at && !gate->is_taken;
    bool enters = may_begin && gate->n_inside == 0;
    if (enters) {
        gate->n_inside = 1;
        gate->is_taken = true;
        gate->clears_until = 0;
    } else if (may_begin && (gate->clears_until == 0 || now > gate->clears_until + CLEARING_REST)) {
        gate->clears_until = now + CLEARING_TIME;
    }
    pthread_mutex_unlock(&gate->lock);
    return enters;
}

void trial_gate_leave(TrialGate *gate)
{
    pthread_mutex_lock(&gate->lock);
    gate->n_inside--;
    gate->is_taken = false;
    pthread_mutex_unlock(&gate->lock);
}

bool trial_is_due(const Task *task)
{
    return task->crashes >= CHARGED && task->crashes < CONVICTED;
}

/* Work that was finished has lost its count already. One that stays too high only leads to a trial. */
static bool run_suspect(const Task *task, GError **error)
{
    bool ran = change_crashes(task, SUSPECT, CHARGED, error) && task->kind->run(task, error);
    change_crashes(task, CHARGED, SUSPECT, NULL);
    return ran;
}

static void set_on_trial(TrialGate *gate, const Task *task, int64_t adjourns_at)
{
    pthread_mutex_lock(&gate->trial_lock);
    gate->on_trial = task;
    gate->adjourns_at = adjourns_at;
    pthread_mutex_unlock(&gate->trial_lock);
}

/* A store that fails must not pass for a crash. */
static void acquit(TrialGate *gate, const Task *task)
{
    for (int tries = 0; tries < ACQUIT_TRIES; tries++) {
        if (change_crashes(task, CONVICTED, task->crashes, NULL))
            return;
        g_usleep(ACQUIT_REST);
    }
    gate->cleared_id = task->id;
}

static bool run_on_trial(const Task *task, GError **error)
{
    TrialGate *gate = task->hub->runtime->trial_gate;
    int64_t time_allowed = (int64_t)FIRST_TRIAL_TIME << 2 * (task->crashes - CHARGED);
    bool ran = change_crashes(task, task->crashes, CONVICTED, error);
    if (ran) {
        set_on_trial(gate, task, clock_steady() + time_allowed);
        ran = task->kind->run(task, error);
        set_on_trial(gate, NULL, NEVER);
    }
    acquit(gate, task);
    return ran;
}

bool trial_run(const Task *task, GError **error)
{
    if (task->crashes == SUSPECT)
        return run_suspect(task, error);
    if (trial_is_due(task))
        return run_on_trial(task, error);

    TrialGate *gate = task->hub->runtime->trial_gate;
    if (task->id != gate->cleared_id)
        return task->kind->give_up(
            task, &CRASHED, "Crossdock kept stopping while working on this, even with no other work in hand.",
            error);
    if (!change_crashes(task, CONVICTED, CHARGED, error))
        return false;
    gate->cleared_id = 0;
    return true;
}

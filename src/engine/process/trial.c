/* Finds what crashes the program. */
#include "base/clock.h"
#include "engine/process/task.h"

enum { MAX_CRASHES = 3, ACQUIT_TRIES = 8, ACQUIT_REST = 600 * MILLISECOND };

static const ProblemDef CRASHED = {"crashed",
                                   "That is a fault in Crossdock, or the machine lacks memory for it. "
                                   "Please report it, and retry once the cause is mended."};

void trial_accuse(Tx *tx, const Flow *flow)
{
    db_exec(
        tx,
        "UPDATE messages SET crashes = 1 WHERE crashes = 0 AND id IN "
        "(SELECT id FROM messages WHERE flow = :flow AND state = 'waiting' ORDER BY arrival, id LIMIT :n)",
        PARAM(flow, flow->name), PARAM(n, QUEUE_BATCH));
    db_exec(tx,
            "UPDATE marks SET crashes = 1 WHERE crashes = 0 AND flow = :flow AND key IN "
            "(SELECT key FROM marks WHERE flow = :flow ORDER BY due LIMIT :n)",
            PARAM(flow, flow->name), PARAM(n, QUEUE_BATCH));
    db_exec(tx, "UPDATE reports SET crashes = 1 WHERE crashes = 0 AND flow = :flow", PARAM(flow, flow->name));
}

static void set_crashes(Tx *tx, const Task *task, int64_t from, int64_t to)
{
    const char *sql = arena_printf(tx_arena(tx),
                                   "UPDATE %s SET crashes = :to "
                                   "WHERE id = :id AND unindexed_text(flow) = :flow AND crashes = :from",
                                   task->kind->table);
    db_exec(tx, sql, to, task->id, PARAM(flow, task->flow->name), from);
}

static void charge(Tx *tx, void *arg)
{
    const Task *task = arg;
    set_crashes(tx, task, task->crashes, task->crashes + 1);
}

static void acquit(Tx *tx, void *arg)
{
    const Task *task = arg;
    set_crashes(tx, task, task->crashes + 1, task->crashes);
}

bool trial_run(const Task *task, GError **error)
{
    if (task->crashes >= MAX_CRASHES)
        return task->kind->give_up(task, &CRASHED, "Crossdock stopped three times while working on this.",
                                   error);

    Hub *hub = task->hub;
    pthread_mutex_lock(&hub->runtime->trial);
    bool ran = hub_write(hub, charge, (void *)task, error) && task->kind->run(task, error);
    /* Work that was finished has lost its count already. A store that failed must not pass for a crash. */
    for (int tries = 0; !hub_write(hub, acquit, (void *)task, NULL) && tries < ACQUIT_TRIES; tries++)
        g_usleep(ACQUIT_REST);
    pthread_mutex_unlock(&hub->runtime->trial);
    return ran;
}

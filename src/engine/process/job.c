/* Runs a flow's job for the marks that are due. */
#include "base/clock.h"
#include "engine/process/task.h"
#include "engine/upkeep/alert.h"

/* When a mark is due whose job is under way. One whose job cannot be run is NEVER due. */
#define AT_ONCE 0

typedef struct {
    const Task *task;
    const void *plan;
    const char *cause;
} Job;

static const char *alert_subject(const Mark *mark, Arena *arena)
{
    return arena_printf(arena, "job %.*s", STR_ARG(mark->key));
}

static bool marks_unchanged(Tx *tx, const Task *task)
{
    const Mark *marks = task->items;
    Strs keys = {0};
    Ints ids = {0};
    for (size_t i = 0; i < task->n; i++) {
        list_add(tx_arena(tx), &keys, marks[i].key);
        list_add(tx_arena(tx), &ids, marks[i].version);
    }
    return db_number(tx, "SELECT COUNT(*) FROM marks WHERE flow = :flow AND key IN :keys AND id IN :ids",
                     PARAM(flow, task->flow->name), db_texts(&keys), db_ints(&ids)) == (int64_t)task->n;
}

static void publish(Tx *tx, void *arg)
{
    const Job *job = arg;
    const Task *task = job->task;
    if (!marks_unchanged(tx, task))
        return;
    Work work = task_work(task, tx);
    const Mark *marks = task->items;
    for (const Mark *mark = marks; mark < marks + task->n; mark++) {
        if (mark->unfinished)
            db_exec(tx,
                    "UPDATE marks SET id = :id, due = :due, patient = 0, crashes = 0 "
                    "WHERE flow = :flow AND key = :key",
                    PARAM(id, db_next_id(tx)), PARAM(due, AT_ONCE), work.flow, mark->key);
        else
            db_exec(tx, "DELETE FROM marks WHERE flow = :flow AND key = :key", work.flow, mark->key);
        alert_end(tx, work.flow, alert_subject(mark, work.arena));
    }
    task->flow->kind->job.publish(&work, job->plan);
}

static bool run_job(const Task *task, GError **error)
{
    Work work = task_work(task, hub_read(task->hub, READ_JOB, task->arena));
    Job job = {task, task->flow->kind->job.compute(&work, task->items, task->n)};
    return db_commit(work.tx, error) && hub_write(task->hub, publish, &job, error);
}

static void park(Tx *tx, void *arg)
{
    const Job *job = arg;
    const char *flow = job->task->flow->name;
    const Mark *mark = job->task->items;
    db_exec(tx, "UPDATE marks SET due = :never, patient = 1 WHERE flow = :flow AND key = :key AND id = :id",
            PARAM(never, NEVER), flow, mark->key, PARAM(id, mark->version));
    alert_raise(tx, flow, alert_subject(mark, tx_arena(tx)),
                arena_printf(tx_arena(tx), "Nothing is sent for %.*s until its data comes again. %s",
                             STR_ARG(mark->key), job->cause));
}

static bool give_up(const Task *task, const ProblemDef *def G_GNUC_UNUSED, const char *cause, GError **error)
{
    return hub_write(task->hub, park, &(Job){task, .cause = cause}, error);
}

int64_t job_next_due(Tx *tx, const Flow *flow)
{
    if (!flow->kind->job.compute)
        return 0;
    return db_number(tx, "SELECT due FROM marks WHERE flow = :flow ORDER BY due LIMIT 1",
                     PARAM(flow, flow->name));
}

enum { MARKS_A_JOB = 64 };

static bool take_marks(Tx *tx, Rows rows, Task *task)
{
    static const TaskKind kind = {"marks", run_job, give_up};
    int64_t crashes, first_crashes = 0;
    LIST_OF(Mark) marks = {0};
    for (Mark mark = {0}; first_crashes == 0 && rows_next(&rows, &mark.key, &mark.version, &crashes);) {
        if (crashes > 0 && marks.n > 0)
            break;
        first_crashes = crashes;
        list_add(tx_arena(tx), &marks, mark);
    }
    if (marks.n > 0)
        task_fill(task, &kind, marks.items, marks.n, marks.items[0].version, first_crashes);
    return marks.n > 0;
}

bool job_find(Tx *tx, size_t max, JobReach reach, Task *task)
{
    if (!task->flow->kind->job.compute)
        return false;
    int64_t now = clock_now();
    const int64_t horizons[] = {[JOBS_UNDER_WAY] = AT_ONCE, [JOBS_DUE] = now, [JOBS_ALL] = NEVER};
    Rows rows = db_query(tx,
                         "SELECT key, id, crashes FROM marks WHERE flow = :flow AND due <= :horizon "
                         "AND (patient = 0 OR due <= :now) ORDER BY due LIMIT :n",
                         PARAM(flow, task->flow->name), PARAM(horizon, horizons[reach]), now,
                         PARAM(n, MIN(max, MARKS_A_JOB)));
    return take_marks(tx, rows, task);
}

bool job_find_among(Tx *tx, size_t max, const Strs *keys, Task *task)
{
    Rows rows = db_query(tx,
                         "SELECT key, id, crashes FROM marks WHERE flow = :flow AND key IN :keys "
                         "AND unindexed(due) <= :now LIMIT :n",
                         PARAM(flow, task->flow->name), db_texts(keys), PARAM(now, clock_now()),
                         PARAM(n, MIN(max, MARKS_A_JOB)));
    return take_marks(tx, rows, task);
}

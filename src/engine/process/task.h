/* One piece of a flow's work: a batch of messages, a file to split, a job or a report. */
#pragma once

#include "engine/process/split_cache.h"
#include "engine/tables/configuration.h"

typedef struct Task Task;

typedef struct {
    const char *table; /* Where its items are, each with a `flow`, an `id` and its `crashes`. */
    bool (*run)(const Task *task, GError **error);
    /* Sets aside the one item of a task that cannot be run, so that the flow goes on. */
    bool (*give_up)(const Task *task, const ProblemDef *def, const char *cause, GError **error);
} TaskKind;

struct Task {
    Hub *hub;
    const Flow *flow;
    Arena *arena;
    SplitCache *cache; /* With one, a split stores only some of its parts, and leaves the rest here. */

    const TaskKind *kind;
    void *items;
    size_t n;
    int64_t id, crashes; /* Of the first item. One that may have crashed is alone in its task. */
    int64_t passer;      /* For a batch that passes earlier messages: its arrival. Otherwise 0. */
};

typedef enum { JOBS_UNDER_WAY, JOBS_DUE, JOBS_ALL } JobReach;

/* Each fills in the second half of `task` and returns true, if it finds work. */
bool batch_find(Tx *tx, size_t max, int64_t passer, Task *task);
bool split_find(QueueEntry *head, Task *task);
bool job_find(Tx *tx, size_t max, JobReach reach, Task *task);
bool job_find_among(Tx *tx, size_t max, const Strs *keys, Task *task);
bool report_find(Tx *tx, Task *task);

/* When the first of the flow's marks is due; or 0. */
int64_t job_next_due(Tx *tx, const Flow *flow);

/* Notes that an arrival's sender is owed a report, if its side gets them. */
void report_owe(Tx *tx, const Flow *flow, const Message *whole);

static inline void task_fill(Task *task, const TaskKind *kind, void *items, size_t n, int64_t id,
                             int64_t crashes)
{
    *task = (Task){task->hub, task->flow, task->arena, task->cache, kind, items, n, id, crashes};
}

/* Fails the transaction if the flow has been configured otherwise meanwhile. */
static inline Work task_work(const Task *task, Tx *tx)
{
    configuration_require(tx, task->flow);
    return flow_work(task->flow, tx);
}

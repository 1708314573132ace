/* Lets a partner's small arrival pass a big one, between the tasks of that.
 *
 *  1. No arrival passes an earlier one of its own partner's. Ours pass none, unless their data never meets a
 * partner's.
 *  2. Where partners' data may meet, it passes only arrivals that have none of its keys. To know those, it
 * has all before it split first.
 *  3. Once begun it runs to its end, so that no job sees half of it. */
#pragma once

#include "engine/process/task.h"

typedef struct Passing Passing;

Passing *passing_new(void);
void passing_free(Passing *passing);

/* `head` is the flow's first waiting message, or NULL. Finds the next task for an arrival that passes it.
 * Either way the task is given the cache that a split is to use, if any. */
bool passing_find(Passing *passing, Tx *tx, const QueueEntry *head, size_t max, Task *task);

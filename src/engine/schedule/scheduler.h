/* Runs workers on a pool of threads, each when it is due.
 *
 * 1. There is one worker of a name, and it runs on one thread at a time.
 * 2. A wake-up is never lost: one that comes while the worker runs has it run again.
 * 3. A worker is replaced only between its turns, and waits for no other. */
#pragma once

#include "engine/schedule/worker.h"

typedef struct Scheduler Scheduler;

Scheduler *scheduler_new(void);

/* Stops all workers, and waits for them to finish what is in hand. */
void scheduler_free(Scheduler *scheduler);

/* Takes these workers, in place of all that it has. It does not wait. One that has the name and the version
 * of a present worker only gives that its assignment. Any other present worker is stopped. */
void scheduler_replace(Scheduler *scheduler, const GPtrArray *workers);

/* Waits until all one-shot workers have finished, and fails as the first of them did. */
bool scheduler_await(Scheduler *scheduler, GError **error);

/* Asks for a step. A name that no worker has is ignored. */
void scheduler_wake(Scheduler *scheduler, const char *name);

/* Asks for a step of each worker that keeps its claim while it is idle. */
void scheduler_wake_claim_keepers(Scheduler *scheduler);

/* If `n_changes` is news, a person has done something to the worker's endpoint: that also ends its rest. */
void scheduler_note_changes(Scheduler *scheduler, const char *name, int64_t n_changes);

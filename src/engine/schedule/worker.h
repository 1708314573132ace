/* A thread that looks after one source, flow or destination.
 *
 * It works in turns. For a turn it holds a claim in the store, so that no other process does the same work,
 * and a process that dies frees its claims at once. That is all there is to running several nodes. */
#pragma once

#include "engine/hub.h"

typedef enum {
    STEP_FAILED, /* The error is set. */
    STEP_IDLE,
    STEP_WORKED,
    STEP_UNDER_WAY, /* Something is in flight, so the turn cannot end yet. */
} Step;

typedef struct Worker Worker;

typedef struct {
    Step (*step)(Worker *worker, GError **error);
    void (*end_turn)(Worker *worker); /* Optional. */
    void (*clear)(Worker *worker);    /* Optional. */
    bool keeps_claim; /* Its turn goes on while all is well, so a hurried one does not wait for another's. */
} WorkerKind;

/* The start of each kind's own struct. */
struct Worker {
    const WorkerKind *kind;
    Hub *hub;
    char *claim;
    Bell *bell;
    Db *db;       /* For reading. It holds the claim, so a read fails once that is lost. */
    Arena *arena; /* Lasts for one step. */

    bool hurried;       /* It has one turn, for all that can move whatever the timers say. */
    int64_t not_before; /* On the steady clock: a step sets it to end the turn and rest until then. */

    const Endpoint *endpoint; /* If it has one, a person who resumes that ends its rest. */
    int64_t roused;           /* How often one has, as far as it knows. */
    void *connector;          /* Open for that endpoint. */

    pthread_t thread;
    GError *error; /* Why its last turn failed. */
};

void *worker_new(const WorkerKind *kind, size_t size, Hub *hub, Bell *bell, const char *claim_format, ...)
    G_GNUC_PRINTF(5, 6);
void *worker_for_endpoint(const WorkerKind *kind, size_t size, Hub *hub, const Endpoint *endpoint);
void worker_free(Worker *worker);

/* Drops whatever its connector has on its way. */
void worker_reopen(Worker *worker);

/* A hurried worker ends by itself; any other once the hub is stopping. */
void worker_start(Worker *worker, bool hurried);
void worker_join(Worker *worker);

static inline Tx *worker_read(Worker *worker)
{
    return db_begin(worker->db, TX_READ, worker->arena);
}

static inline Step step_worked(bool succeeded)
{
    return succeeded ? STEP_WORKED : STEP_FAILED;
}

/* The kinds. */
Worker *source_new(Hub *hub, const Endpoint *endpoint);
Worker *subscriber_new(Hub *hub, const Endpoint *endpoint);
Worker *runner_new(Hub *hub, const Flow *flow);
Worker *sender_new(Hub *hub, const Endpoint *endpoint);
Worker *watch_new(Hub *hub);
Worker *retention_new(Hub *hub);

/* A worker looks after one source, flow or destination, or does one chore. It has no thread and no
 * connection: the scheduler runs it when it is due, and it borrows a connection for each read.
 *
 * It works in turns, and a turn is a series of steps. For a turn it holds a claim in the store, so that no
 * other process does the same work, and a process that dies frees its claims at once. That is all there is to
 * running several nodes. */
#pragma once

#include "base/clock.h"
#include "engine/hub.h"

typedef enum {
    STEP_FAILED, /* The error is set. */
    STEP_IDLE,
    STEP_WORKED,
    STEP_UNDER_WAY, /* Something is in flight, so the next step follows at once. */
    STEP_WAITING,   /* The turn goes on at `step_at`, or when `descriptor` can be read. */
} Step;

typedef struct Worker Worker;

typedef struct {
    Step (*step)(Worker *worker, GError **error);
    /* Optional: runs between turns at `glance_at`, with no claim and no store. It may ask for a turn. */
    void (*glance)(Worker *worker);
    void (*end_turn)(Worker *worker); /* Optional. */
    void (*clear)(Worker *worker);    /* Optional. */
    /* Its turn goes on while all is well, so `run` does not wait for another node's, nor a reload for its
     * own: its assignment may change between any two steps. */
    bool keeps_claim;
    bool is_per_node; /* Every node does this for itself, with no claim. */
} WorkerKind;

/* What a worker has from one reading of the configuration. */
typedef struct {
    Hub *hub;
    const Flow *flow;         /* Or NULL. */
    const Endpoint *endpoint; /* Or NULL. */
} Assignment;

/* The start of each kind's own struct. Times are on the steady clock. */
struct Worker {
    const WorkerKind *kind;
    char *name;    /* Also that of its claim. */
    char *version; /* While this stays the same, a reload leaves it at its work. NULL if none does. */
    Assignment on;
    Arena *arena; /* Lasts for one step or glance. */

    /* An endpoint's worker has these, and keeps them when it is given another assignment. */
    void *connector; /* NULL while it is closed. */
    ConnectorSetup setup;
    SharedSetup *shared_setup; /* Keeps what `setup` points to. */

    bool one_shot;        /* It has one turn, for all that can move whatever the timers say. */
    atomic_bool stopping; /* It is to finish what is in hand, and start nothing more. */

    /* When it wants to run again. The first three are unset before each step. */
    int64_t step_at; /* Waking it makes this 0. */
    int64_t glance_at;
    int descriptor;
    int64_t not_before; /* It takes no turn until then, even if it is woken. */

    bool was_woken; /* This step was asked for, and is not just due to its time or its descriptor. */

    StoreClaim claim;
    bool in_turn, has_finished;
    int64_t turn_began, last_worked;
    GError *error; /* Why its last turn failed. */
};

/* Each gives a zeroed struct of `size` bytes that starts with the worker. It keeps the hub from being freed.
 */
void *worker_for_chore(const WorkerKind *kind, size_t size, Hub *hub, const char *name);
void *worker_for_flow(const WorkerKind *kind, size_t size, Hub *hub, const Flow *flow);
void *worker_for_endpoint(const WorkerKind *kind, size_t size, Hub *hub, const Endpoint *endpoint);
void worker_free(Worker *worker);

/* For the scheduler: does what is due, for a short while unless a step is slow. */
void worker_run(Worker *worker);
int64_t worker_due(const Worker *worker);

/* Gives it its one turn on this thread, and frees it. */
bool worker_run_alone(Worker *worker, GError **error);

/* For a step: a quick read, which fails if the claim has been lost. */
Tx *worker_read(Worker *worker);

/* For a step: ends the turn, and takes the next after `delay` and no sooner. */
void worker_rest(Worker *worker, int64_t delay);

/* For an idle step: whether work has only just ended, so that another step follows in a moment anyway. */
bool worker_is_warm(const Worker *worker);

/* For a step: asks for another at this time of the calendar. 0 asks for none. */
void worker_return_at(Worker *worker, int64_t time);

/* The connector is opened for each turn if need be. Closing it drops whatever it has on its way. */
void worker_open(Worker *worker);
void worker_close(Worker *worker);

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
Worker *sweeper_new(Hub *hub);
Worker *timers_new(Hub *hub);

/* Waiting for what comes of an arrival, with no thread for each that waits.
 *
 * One thread looks for all of them in one query: at once when a runner of this node has committed, and many
 * times a second for what another process did. While nothing waits, it sleeps. */
#pragma once

#include "engine/flow/work.h"
#include "engine/schedule/runtime.h"

/* How a message of an arrival ended. */
typedef struct {
    int64_t message;
    const char *state; /* NULL if that is not known. */
    const char *code, *note;
    const char *problems; /* As JSON; or NULL. */
} ArrivalOutcome;

typedef struct OutcomeWait OutcomeWait;
struct OutcomeWait {
    const char *flow;
    int64_t arrival;
    int64_t deadline; /* On the steady clock. */
    Arena *arena;     /* For the outcome. Nothing else may use it during the wait. */

    /* Called once, when the outcome is known, the deadline has passed or the store has failed. It runs on the
     * watch's thread, so it must not block. */
    void (*done)(OutcomeWait *wait);
    void *user;
    ArrivalOutcome outcome;
};

typedef struct OutcomeWatch OutcomeWatch;

OutcomeWatch *outcome_watch_new(Runtime *runtime);

/* Every wait must be done. */
void outcome_watch_free(OutcomeWatch *watch);

/* Does not block. */
void outcome_watch_add(OutcomeWatch *watch, OutcomeWait *wait);

/* For a transaction that ends messages: has this node's watch look once it has committed. */
void outcomes_announce(Tx *tx);

/* Words its problems and its note for the partner that sent it. */
void outcome_show_to_partner(Outcome *outcome);

/* Settles claims.h for the open round, and for the trips that wait for another to leave. */
#pragma once

#include "flow/trips/hub/hub.h"
#include "flow/trips/rules/claims.h"

typedef struct {
    Claimants claimants; /* Those of the open round first. */
    size_t n_in_round;
    bool any_record; /* The round has one, or will once this is published. */
} Turns;

Turns turns_compute(Work *work);

/* How these trips would fare if the round closed now. It changes nothing. */
Claimants turns_foresee(Work *work, const Strs *trips);

/* Gives a record to each trip whose turn has come or gone, and leaves on the round's records what rendering
 * needs to know of other trips. */
void turns_publish(Work *work, const Turns *turns);

/* Has the job run when the next waiting trip may have its turn. */
void turns_remind(Work *work);

/* Has the job run at once if any trip waits, since the settings may have changed. */
void turns_review_soon(Work *work);

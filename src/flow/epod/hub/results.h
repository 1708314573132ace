/* Drivers' results in the store. They are the proofs of delivery, and nothing ever removes one. */
#pragma once

#include "flow/epod/hub/hub.h"
#include "flow/epod/rules/goods.h"

/* A result's message has this and its job's id as its key. */
#define RESULT_KEY "job "

/* Stores a result_from_request and applies it, unless its driver has sent one with that id. `attempt` is 0
 * if the device did not say. */
void result_take(Work *work, const json_t *proof, int64_t attempt);

typedef struct {
    int64_t id;
    const json_t *proof; /* As it goes to `to`. NULL if the flow has no such result. */
    const Plan *job;     /* As it was when the result came; NULL if there was none. */
    const Plan *seen;    /* As the driver had it; NULL if that is not known. */
    int64_t attempt;
    const char *owner; /* Its job's. NULL if there was no such job, even if there is now. */
    const char *vehicle;
    const char *conflict, *settled; /* Why it is one, and what was decided; or NULL. */
} StoredResult;

/* Has the flow's job send it. */
void result_mark_to_send(Work *work, int64_t id);

StoredResult result_fetch(Work *work, int64_t id);

JobOutcome result_outcome(const json_t *proof);

/* Only a job that is reported complete can be short. */
GoodsVerdict result_goods(const StoredResult *result, Arena *arena);

/* The name of its files, without an extension. */
const char *result_name(const StoredResult *result, Arena *arena);

/* With the photos that have come by now. */
Str result_pdf(Work *work, const StoredResult *result, const char *company);

/* Summaries: of the results of a load's jobs, oldest first; and of those with these ids, newest first. */
json_t *results_of_load(Work *work, const Load *load);
json_t *results_with_ids(Work *work, const Ints *ids);

/* Ends a conflict. With `apply` the job gets the result's outcome, whatever it has now. Either way its photos
 * no longer count towards the quota. */
void result_settle(Work *work, int64_t id, bool apply, const char *who);

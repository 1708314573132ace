/* Applies a load's plan, from a file or from an operator, to what is in a workset. */
#pragma once

#include "engine/flow.h"
#include "flow/epod/rules/workset.h"

/* What a message asks of a load. */
typedef struct {
    const Plan *load;

    /* NULL for a whole plan. For a claim's case, the one job that it is about, or empty for the driver. */
    const char *only;

    /* For a trip's load: the owners of the orders on it that are not its own owner's, by job id. Or NULL. */
    GHashTable *job_owners;
} PlanRequest;

typedef struct {
    bool daily_ids; /* A job id means something only together with its date. */
    bool at_once;   /* Its sender waits for the answer, so it is refused or warned, and nothing is claimed. */
} PutRules;

typedef enum {
    PUT_APPLIED,
    PUT_OUTDATED, /* Later data stands for all of it. */
    PUT_REFUSED,  /* The message has errors, and the workset must not be saved. */
} PutResult;

/* The date that a plan is for. A deletion has none of its own. */
const char *plan_day_meant(const Plan *said, const Load *load);

/* Whether the message may state the load anew or, with `takes_away`, delete it or take jobs from it. If not,
 * the message is now a case. */
bool load_check_rights(const Load *load, Message *message, bool takes_away);

/* The message's value is a PlanRequest. It gets its problems and its note. */
PutResult workset_put(Workset *set, Message *message, PutRules rules);

/* Lays what a file says over a plan that an operator may have corrected, by engine/records/revision.h. */
#pragma once

#include "engine/flow.h"
#include "flow/epod/rules/plan.h"

/* An operator's value that the file replaces. */
typedef struct {
    Place place;
    Str former;
} PlanOverruling;

typedef struct {
    Plan *plan;
    LIST_OF(PlanOverruling) overruled;
} RevisedPlan;

/* A new plan: `now`, with what `said` has differently from `filed`. `filed` is NULL if no file has spoken of
 * it. An edit gives `said`. It is for the caller to leave alone a record that a later arrival wrote. */
RevisedPlan plan_revise(const Plan *now, const Plan *filed, const Plan *said, const Message *message,
                        Arena *arena);

/* The same for a load's own values, without its jobs. */
RevisedPlan plan_revise_values(const Plan *now, const Plan *filed, const Plan *said, const Message *message,
                               Arena *arena);

void plan_warn_overruled(const RevisedPlan *revised, Message *message);

/* What a partner reads where the warning would name a driver, a vehicle or a load that the office chose. */
#define REPLACES_OFFICES_CHOICE                                                                              \
    "It replaces what the office had chosen. Tell the office if that was not meant."

/* Hospital cases for stored facts that take no effect. Only a whole reconciliation can tell which those are.
 */
#pragma once

#include "flow/ocean/hub/stored.h"

typedef struct {
    LIST_OF(Message) opened;
    Strs closed; /* The keys of cases whose facts have taken effect, or have been replaced. */
} Cases;

/* It points into nothing but `arena`. */
Cases cases_plan(Work *work, const Progress *progress, const Reconciliation *result, Arena *arena);

void cases_save(Work *work, const Cases *self);

/* Hospital cases for stored facts that take no effect. Only a whole reconciliation can tell which those are.
 */
#pragma once

#include "flow/ocean/hub/fact_store.h"

typedef struct {
    LIST_OF(Message) opened;
    LIST_OF(Message) refused; /* These are their senders' own, and stay until a person acts. */
    Strs closed;              /* The keys of cases whose facts have taken effect, or have been replaced. */
} OceanCases;

/* It points into nothing but `arena`. */
OceanCases cases_plan(Work *work, const OceanProgress *progress, const Reconciliation *result, Arena *arena);

void cases_save(Work *work, const OceanCases *self);

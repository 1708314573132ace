/* Old legs are sealed: their counts become facts, and their moves can go. */
#pragma once

#include "flow/ocean/hub/fact_store.h"

typedef struct {
    int64_t seal; /* The new one. */
    FactRowsList counts;
} Sealing;

/* It points into nothing but `arena`. */
Sealing sealing_plan(Work *work, const OceanProgress *progress, const Reconciliation *result, Arena *arena);

void sealing_save(Work *work, OceanProgress *progress, const Sealing *self);

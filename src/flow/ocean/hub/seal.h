/* Old legs are sealed: their counts become facts, and their moves can go. */
#pragma once

#include "flow/ocean/hub/stored.h"

typedef struct {
    int64_t seal; /* The new one. */
    Packs counts;
} Sealing;

/* It points into nothing but `arena`. */
Sealing sealing_plan(Work *work, const Progress *progress, const Reconciliation *result, Arena *arena);

void sealing_save(Work *work, Progress *progress, const Sealing *self);

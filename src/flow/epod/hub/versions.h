/* Which attempt at a job a device is speaking of, and what that job said when the device last saw it. */
#pragma once

#include "flow/epod/hub/hub.h"

/* Keeps a job's plan as it is replaced by one with a later stamp. */
void version_keep(Tx *tx, const char *flow, int64_t attempt, const Plan *job);

/* How a lock or a result names its job. */
typedef struct {
    const char *load, *job;
    int64_t attempt; /* 0 if the device does not say. */
    int64_t stamp;   /* The latest that the device is known to have had; or 0. */
} JobReference;

/* Fetches the attempt that is meant into a new workset. Returns it, or NULL. */
Job *version_fetch_job(Work *work, const JobReference *reference, Workset *set);

/* What the attempt said under this stamp; NULL if it never had it, or that has been pruned. */
const Plan *version_of(Work *work, const Job *job, int64_t stamp);

/* Removes the versions that were replaced so long ago that no phone is working from them. */
bool versions_prune(Work *work, Pruning *pruning);

/* A restore may have taken stamps back, so every device must get everything again. */
void epod_restored(Tx *tx);

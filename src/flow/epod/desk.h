/* The loads and jobs that one change concerns, and the rules by which they change. Every write, the office's
 * or a driver's, is made here, between a fetch and a save in one transaction. */
#pragma once

#include "base/fold.h"
#include "flow/epod/plan.h"

typedef enum { PENDING = 'P', IN_PROGRESS = 'I', COMPLETE = 'C', CANCELLED = 'X', UNFINISHED = 'U' } Status;

typedef struct {
    Plan *plan;
    const char *load; /* Empty once it has been removed. It is kept even so, for its status and its stamps. */
    Status status;
    const char *holder; /* Who locked it, while it is in progress. */
    int64_t locked;
    int64_t arrival; /* Of the plan that last named or removed it. */

    Status stored_status;
    bool dirty;
} Job;

typedef struct {
    Plan *plan; /* With the load's stamp, and no children. It is `deleted` if there is no such load. */
    int64_t arrival;
    int64_t planned; /* The stamp of the office's last change. */
    int64_t seen;    /* The newest stamp that its driver's device has shown it has. */
    int64_t contact;
    bool dirty;
} Load;

typedef LIST_OF(Job *) Jobs;

typedef struct {
    Arena *arena;
    int64_t now;
    LIST_OF(Load *) loads;
    Jobs jobs;
} Desk;

static inline bool job_is_open(const Job *job)
{
    return job->status == PENDING || job->status == IN_PROGRESS;
}

static inline bool load_is_with(const Load *load, const char *driver)
{
    return !load->plan->deleted && names_equal(load->plan->values[LOAD_DRIVER], driver);
}

/* One that is not on the desk has never existed. */
Load *desk_load(Desk *desk, const char *id);

/* NULL if it is not on the desk. */
Job *desk_job(const Desk *desk, const char *id);

/* By sequence, and then by id. */
Jobs desk_jobs_of(const Desk *desk, const char *load);

/* The office. */

typedef enum { PUT_CHANGED, PUT_UNCHANGED, PUT_OUTDATED, PUT_REFUSED } PutResult;

/* Sets or deletes a whole load, or refuses it whole. It sets the stamps of `wanted`. `arrival` orders it
 * among other plans: nothing that a later one wrote is undone. */
PutResult desk_put(Desk *desk, Plan *wanted, int64_t arrival, const char *file, Problems *problems);

/* These two override locks. The second acts on every open job, and with `release` takes the driver off. */
void desk_set_status(Desk *desk, Job *job, Status status);
void desk_set_load_status(Desk *desk, Load *load, Status status, bool release);

/* A driver. */

/* NULL unless the job is on that load of that driver. */
Job *desk_drivers_job(Desk *desk, const char *driver, const char *load, const char *job);

/* Does nothing to a job that is not pending. */
void desk_lock(Desk *desk, Job *job, const char *driver);

typedef struct {
    const char *driver, *load, *job;
    int64_t plan_stamp;
    Status outcome;
} Ending;

/* Ends the job if it can. Returns why the office must look at it, or NULL. */
const char *desk_end(Desk *desk, const Ending *ending);

/* "in progress" */
const char *status_words(Status status);

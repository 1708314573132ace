/* The loads and jobs that one change concerns. Every write, the office's or a driver's, is made in a workset,
 * between a fetch and a save in one transaction. */
#pragma once

#include "base/fold.h"
#include "flow/epod/rules/plan.h"

typedef enum { PENDING = 'P', IN_PROGRESS = 'I', COMPLETE = 'C', CANCELLED = 'X' } JobStatus;

/* One attempt at a job. A job id has another when a failed job is planned again, or the id is used again. */
typedef struct {
    Plan *plan;
    int64_t attempt; /* From 1. */
    int64_t born;    /* Its first stamp; 0 for a first attempt. */
    bool again;      /* It is for the same consignee as the attempt before. */
    bool superseded; /* Its id has a later attempt. */
    const char *owner;

    const char *load; /* Empty once it has been removed. It is kept even so, for its status and its stamps. */
    const char *day;  /* Its load's date, unless the load has gone on to another day since it was started. */
    bool struck;      /* It was an operator who removed it. */
    JobStatus status;
    const char *holder; /* Who locked it, while it is in progress. */
    int64_t locked;
    int64_t result; /* The one that gave it its status; 0 if the office did. */

    /* What files last said. `plan` is NULL if none has named it, and `load` is empty if none names it now. */
    struct {
        const Plan *plan;
        const char *load, *day;
        bool by_trip;
    } filed;
    int64_t rank; /* Of the latest file that named it, or edit that changed it. */
    bool alerted; /* An alert about it may be up. */

    /* As the store has it. `plan` is NULL for a new one. */
    struct {
        const Plan *plan;
        JobStatus status;
    } stored;
    bool dirty;
} Job;

typedef struct {
    Plan *plan;      /* With the load's stamp, and no children. It is `deleted` if there is no such load. */
    bool withdrawn;  /* It was deleted, and is there only as long as it has jobs. */
    int64_t planned; /* The stamp of the office's last change. */
    int64_t seen;    /* The newest stamp that its driver's device has shown it has. */
    int64_t contact;
    const char *owner;
    bool is_stored; /* If not it has never existed, and is nobody's. */

    const Plan *filed; /* What files last said of its own values, and whether it is deleted; or NULL. */
    const char *file_times;
    int64_t rank;        /* Of its latest plan, */
    int64_t filed_rank;  /* of the latest that was a file's, */
    int64_t edited_rank; /* and of an operator's last change to its own values. */
    bool alerted;

    const Plan *left; /* Its values on the day that it has just left; or NULL. */
    bool past;        /* It stands for such a day, and is never saved. */
    bool dirty;
} Load;

typedef enum {
    CLAIM_LOCKED = 'L', /* It would change a job that was in progress. A case. */
    CLAIM_ENDED = 'E',  /* The job had ended elsewhere. A case. */
    CLAIM_RIVAL = 'R',  /* Another load's plan has taken the job. An alert. */
} ClaimKind;

/* Something that a load's latest file for a day says, and that has not been applied. */
typedef struct {
    const char *load;
    const char *job; /* Empty if it is about the load's driver. */
    int64_t attempt; /* The one that stood in its way. */
    const char *day;
    Plan *plan; /* The job, or NULL for its removal; or the load's own values. */
    ClaimKind kind;
    int64_t rank;

    enum { CLAIM_STORED, CLAIM_RESTATED, CLAIM_MADE, CLAIM_DROPPED } state;
    Problems problems; /* For the case of one that has just been made. */
} PlanClaim;

/* An alert's subject is one of these and an id. */
#define ALERT_LOAD_BACK "load-back "
#define ALERT_JOB_BACK "job-back "
#define ALERT_JOB_TAKEN "taken "
#define ALERT_JOBS_DROPPED "dropped "

typedef struct {
    const char *subject;
    const char *text; /* NULL ends it. */
} WorksetAlert;

typedef LIST_OF(Job *) Jobs;

typedef struct {
    Arena *arena;
    int64_t now;
    LIST_OF(Load *) loads;
    Jobs jobs;
    LIST_OF(PlanClaim *) claims;
    LIST_OF(WorksetAlert) alerts;
} Workset;

static inline bool job_is_open(const Job *job)
{
    return job->status == PENDING || job->status == IN_PROGRESS;
}

static inline bool job_is_on(const Job *job, const char *load)
{
    return g_str_equal(job->load, load);
}

/* Whether it has ended on another day than the one that its load is on now. */
static inline bool job_is_past(const Job *job, const Load *load)
{
    return !job_is_open(job) && !g_str_equal(job->day, load->plan->values[LOAD_DATE]);
}

static inline bool load_is_with(const Load *load, const char *driver)
{
    return !load->plan->deleted && names_equal(load->plan->values[LOAD_DRIVER], driver);
}

/* One that is not in the workset has never existed. */
Load *workset_load(Workset *set, const char *id);

/* That attempt, or for 0 the latest. NULL if it is not in the workset. */
Job *workset_job(const Workset *set, const char *id, int64_t attempt);

/* Those of the load's day, by sequence and then by id. Of two attempts at one job it gives the later. */
Jobs workset_jobs_of(const Workset *set, const Load *load);

/* For reading many loads: puts a workset of each load and its jobs in `parts`, under the load's id. */
void workset_split_by_load(const Workset *set, GHashTable *parts);

/* NULL if there is none. */
PlanClaim *workset_claim(const Workset *set, const char *load, const char *job);

/* With no text it ends the alert. */
void workset_alert(Workset *set, const char *kind, const char *id, const char *text);
void workset_end_job_alerts(Workset *set, Job *job);
void workset_end_load_alerts(Workset *set, Load *load);

/* The office. */

/* Later than every stamp in the workset, even if the clock stands still or steps back. */
int64_t workset_next_stamp(const Workset *set);

/* Notes a change that the driver's device has yet to fetch. */
void load_stamp_for_office(Load *load, int64_t stamp);

void load_assign(Load *load, const char *driver);

/* These override locks. `result` is the one whose outcome this is, or 0. */
void workset_set_status(Workset *set, Job *job, JobStatus status, int64_t result);
void workset_set_open_jobs(Workset *set, Load *load, JobStatus status);

/* Releases every lock, and takes the driver off. */
void workset_release_load(Workset *set, Load *load, int64_t rank);

/* A driver. */

/* Does nothing to a job that is not pending. */
void workset_lock(Workset *set, Job *job, const char *driver);

typedef enum { OUTCOME_COMPLETE = 'C', OUTCOME_FAILED = 'X', OUTCOME_UNFINISHED = 'U' } JobOutcome;

typedef struct {
    const char *driver, *load;
    JobOutcome outcome;
    Job *job;         /* The attempt that the driver worked on; NULL if there is no such job. */
    const Plan *seen; /* That job as the driver had it; NULL if that is not known. */
} JobEnding;

/* Ends the job if it can, and sets `ended` if it did. Returns why the office must look at it, or NULL.
 * Unfinished work only frees its driver's lock. */
const char *workset_end(Workset *set, const JobEnding *ending, bool *ended);

/* "in progress" */
const char *status_words(JobStatus status);

/* The same, and "failed" for one that a driver could not do. */
const char *job_status_words(const Job *job);

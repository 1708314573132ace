/* What is shared by the rules for a load (put.c), for its jobs (put_job.h), for claims (put_claim.c) and
 * for owners (put_rights.c). */
#pragma once

#include "flow/epod/rules/put.h"
#include "flow/epod/rules/revise.h"

typedef struct {
    Workset *set;
    Message *message;
    PutRules rules;
    const Plan *said;
    Load *load;
    const char *id;
    bool is_file;
    int64_t rank, stamp;
    PlanClaim *resumed; /* The claim whose case this message is; or NULL. */

    const char *said_day; /* The date as the message has it, */
    const char *old_day;  /* as the load had it, */
    const char *day;      /* and as the load has it now. */
    int64_t deleted_by;   /* The rank of the operator's deletion that this file undoes; or 0. */

    bool changed;
    Strs left_alone; /* In words. */
    Strs taken;      /* "J1 from L2" */
    Strs left_out;   /* The ids of jobs that it names and does not get, */
    Strs removed;    /* and of those that it takes off the load. */
} Put;

extern const ProblemDef JOB_LOCKED;

/* Whether both dates are known, and the first is the later. */
static inline bool day_is_after(const char *a, const char *b)
{
    return *a && *b && strcmp(a, b) > 0;
}

/* Whether what cannot be applied becomes a claim. If not, the sender is refused or warned. */
static inline bool put_may_wait(const Put *put)
{
    return put->is_file && !put->rules.at_once;
}

/* Whether the plan is a trip's, from another flow. */
static inline bool put_is_of_trip(const Put *put)
{
    return put->message->origin.is_addressed;
}

static inline Place put_place(const Put *put, const char *field, const char *value)
{
    return (Place){put->message->file, .field = field, .value = str_of(value)};
}

/* Notes that a load, this one or another, has changed. */
void put_touch(Put *put, Load *load);

/* Sets aside what the message says of a job, or with none of the driver. Returns the list for the reason. */
Problems *put_claim(Put *put, ClaimKind kind, const Job *job, const Plan *plan);

/* The load's claim to a job or the driver, which is added if need be. */
PlanClaim *put_claim_of(const Put *put, const char *load, const char *job);

/* Whether the load's last file said just this, and it was set aside. If so that claim stands. */
bool put_restates_claim(Put *put, const char *job, const Plan *plan);

/* Once the plan has been applied. */
void put_drop_lapsed_claims(Put *put);

/* Whether files last had the job on this load, for the message's date. */
bool put_has_filed(const Put *put, const Job *job);

/* Whether the sender may change the load and each job that the plan names. If not, the message is now a case.
 */
bool put_check_rights(const Put *put);

/* Whether the sender may take the job off its load. */
bool put_may_remove(const Put *put, const Job *job);

/* Once the plan has been applied: gives the load and the jobs that it names the owners that they now have. */
void put_settle_owners(const Put *put);

/* Whether the sender may be told the job's id. */
bool put_may_tell_of_job(const Put *put, const Job *job);

/* Where a problem with the job is. It lacks the id of one that the sender may not be told of. */
Place put_job_place(const Put *put, const Job *job);

/* Tells the sender what came of its plan. */
void put_write_note(const Put *put);

/* The first few, and how many more there are. */
const char *put_list_in_words(const Put *put, const Strs *items);

void put_name_job(Put *put, const Plan *said);

/* For each job in the workset, once all have been named: removes it if the plan leaves it out. */
void put_sweep_job(Put *put, Job *job);

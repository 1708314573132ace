/* A change to a job that a driver is working on waits for the lock, and may then come too late. */
#include "flow/epod/rules/put_job.h"

static const ProblemDef CHANGE_WAITS = {"job-locked", "The change applies by itself if the job is released."};
static const ProblemDef CHANGE_TOO_LATE = {"job-ended", APPLY_ANYWAY "to make the change even so.",
                                           .overridable = true};
static const ProblemDef REMOVAL_TOO_LATE = {"job-ended", "Tell the sender, and discard this case."};

void put_drop_other_claims(const Put *put, const Job *job, bool stays)
{
    for (size_t i = 0; put->is_file && i < put->set->claims.n; i++) {
        PlanClaim *claim = put->set->claims.items[i];
        bool is_void = claim->plan ? !put_is_of_trip(put) : stays;
        if (is_void && claim->kind == CLAIM_LOCKED && g_str_equal(claim->job, job_id(job)) &&
            !g_str_equal(claim->load, put->id))
            claim->state = CLAIM_DROPPED;
    }
}

void put_meet_lock(Put *put, const Job *job, const Plan *said, const char *deed)
{
    Problems *problems =
        put_may_wait(put) ? put_claim(put, CLAIM_LOCKED, job, said) : &put->message->problems;
    problem_add(problems, put_may_wait(put) ? &CHANGE_WAITS : &JOB_LOCKED, put_job_place(put, job),
                "%s is working on it, so it cannot be %s.", job->holder, deed);
    problem_word_for_partner(problems, "A driver is working on it, so it cannot be %s. %s", deed,
                             JOB_LOCKED.partner_advice);
}

bool put_has_waited_for_lock(const Put *put)
{
    return put->resumed && put->resumed->kind == CLAIM_LOCKED;
}

bool put_came_too_late(Put *put, const Job *job, const Plan *said)
{
    if (!put_has_waited_for_lock(put) || job_is_open(job) || put->message->apply_anyway)
        return false;
    problem_add(&put->message->problems, said ? &CHANGE_TOO_LATE : &REMOVAL_TOO_LATE, put_job_place(put, job),
                "It has ended as %s while this waited, so it %s.", job_status_words(job),
                said ? "was not changed" : "stays on its load");
    return true;
}

/* How a plan makes, repeats and gives up its claims. */
#include "flow/epod/rules/put_private.h"

PlanClaim *put_claim_of(const Put *put, const char *load, const char *job)
{
    Workset *set = put->set;
    PlanClaim *claim = workset_claim(set, load, job);
    if (claim)
        return claim;
    claim = arena_make(set->arena, PlanClaim, 1);
    *claim = (PlanClaim){.load = load, .job = job};
    list_add(set->arena, &set->claims, claim);
    return claim;
}

Problems *put_claim(Put *put, ClaimKind kind, const Job *job, const Plan *plan)
{
    Workset *set = put->set;
    if (put->resumed && kind != CLAIM_RIVAL)
        return &put->message->problems;
    PlanClaim *claim = put_claim_of(put, put->id, job ? plan_key(job->plan) : "");
    *claim = (PlanClaim){.load = put->id,
                         .job = claim->job,
                         .attempt = job ? job->attempt : 0,
                         .day = put->said_day,
                         .plan = plan ? plan_copy(plan, set->arena) : NULL,
                         .kind = kind,
                         .rank = put->rank,
                         .state = CLAIM_MADE,
                         .problems.arena = set->arena};
    return &claim->problems;
}

bool put_restates_claim(Put *put, const char *job, const Plan *plan)
{
    PlanClaim *claim = put->is_file && !put->resumed ? workset_claim(put->set, put->id, job) : NULL;
    if (!claim || !g_str_equal(claim->day, put->said_day) ||
        (claim->kind == CLAIM_RIVAL && !put_is_of_trip(put)))
        return false;
    bool is_same = plan && claim->plan ? plan_same_work(plan, claim->plan) : !plan && !claim->plan;
    if (is_same)
        claim->state = CLAIM_RESTATED;
    return is_same;
}

/* A file is its sender's whole word on the load, so what it does not say again is no longer claimed. But it
 * does not answer the case of another job on an earlier day. */
static bool has_lapsed(const Put *put, const PlanClaim *claim)
{
    if (put->resumed)
        return claim == put->resumed;
    const Job *job = workset_job(put->set, claim->job, claim->attempt);
    if (job && !put_is_of_trip(put) && !put_may_remove(put, job))
        return false;
    bool is_of_earlier_day = *claim->job && claim->kind != CLAIM_RIVAL &&
                             day_is_after(put->said_day, claim->day) &&
                             !plan_child(put->said, LEVEL_JOB, claim->job);
    return put->is_file && g_str_equal(claim->load, put->id) && !is_of_earlier_day;
}

void put_drop_lapsed_claims(Put *put)
{
    for (size_t i = 0; i < put->set->claims.n; i++) {
        PlanClaim *claim = put->set->claims.items[i];
        if (claim->state != CLAIM_STORED || !has_lapsed(put, claim))
            continue;
        claim->state = CLAIM_DROPPED;
        if (claim->kind == CLAIM_RIVAL)
            workset_alert(put->set, ALERT_JOB_TAKEN, claim->job, NULL);
    }
}

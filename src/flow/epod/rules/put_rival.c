/* One job that is planned on two loads. */
#include "flow/epod/rules/put_job.h"

static const ProblemDef ON_LATER_LOAD = {"job-on-later-load", .warning = true};

static void alert_of_rival(Put *put, Job *job, const char *winner, const char *loser)
{
    job->alerted = true;
    job->dirty = true;
    workset_alert(
        put->set, ALERT_JOB_TAKEN, job_id(job),
        arena_printf(put->set->arena,
                     "The job %s is planned twice. It was still open, and was taken from %s for %s. "
                     "Take it out of the plan that is not to have it.",
                     job_id(job), loser, winner));
}

bool put_yields_to_later_load(const Put *put, const Job *job)
{
    if (!put_is_of_trip(put) || !*job->filed.load || g_str_equal(job->filed.load, put->id))
        return false;
    const PlanClaim *claim = workset_claim(put->set, put->id, job_id(job));
    bool had_lost = claim && claim->kind == CLAIM_RIVAL && g_str_equal(job->filed.day, put->said_day);
    return had_lost || day_is_after(job->filed.day, put->said_day);
}

void put_yield(Put *put, Job *job, const Plan *said)
{
    const char *winner = put_load_and_day(put, job->filed.load, job->filed.day);
    put_claim(put, CLAIM_RIVAL, job, said);
    list_add(put->set->arena, &put->left_out, str_of(put_job_in_words(put, job)));
    problem_add(&put->message->problems, &ON_LATER_LOAD, put_job_place(put, job), "It stays on %s.", winner);
    problem_word_for_partner(&put->message->problems, "It stays on %s.",
                             put_load_for_partner(put, job->filed.load, job->filed.day));
    if (job_is_open(job) && *job->load)
        alert_of_rival(put, job, winner, put_load_and_day(put, put->id, put->said_day));
}

void put_claim_for_loser(Put *put, Job *job)
{
    Workset *set = put->set;
    bool is_contested = put_is_of_trip(put) || (put_may_wait(put) && day_is_after(put->day, job->day));
    if (!is_contested || !*job->filed.load || g_str_equal(job->filed.load, put->id))
        return;
    PlanClaim *claim = put_claim_of(put, job->filed.load, job_id(job));
    if (claim->kind == CLAIM_LOCKED && !claim->plan)
        return;
    *claim = (PlanClaim){.load = job->filed.load,
                         .job = job_id(job),
                         .attempt = job->attempt,
                         .day = job->filed.day,
                         .plan = plan_copy(job->filed.plan, set->arena),
                         .kind = CLAIM_RIVAL,
                         .rank = job->rank,
                         .state = CLAIM_MADE};
    alert_of_rival(put, job, put_load_and_day(put, put->id, put->day),
                   put_load_and_day(put, claim->load, claim->day));
}

void put_pass_to_rival(Put *put, Job *job)
{
    PlanClaim *best = NULL;
    for (size_t i = 0; i < put->set->claims.n; i++) {
        PlanClaim *claim = put->set->claims.items[i];
        if (claim->kind == CLAIM_RIVAL && g_str_equal(claim->job, job_id(job)) &&
            !g_str_equal(claim->load, put->id) && !workset_load(put->set, claim->load)->withdrawn &&
            (!best || strcmp(claim->day, best->day) > 0))
            best = claim;
    }
    if (!best)
        return;
    put_note_return(put, job, best->load);
    Plan *plan = plan_revise(job->plan, job->filed.plan, best->plan, put->message, put->set->arena).plan;
    put_on_load(put, job, plan, workset_load(put->set, best->load));
    job->filed.plan = best->plan;
    job->filed.load = best->load;
    job->filed.day = best->day;
    best->state = CLAIM_DROPPED;
}

/* Which attempt at a job a plan means, where its id has had several. */
#include "flow/epod/rules/put_job.h"

/* Whether a job that has ended goes along with a date that is only being corrected. */
static bool follows_date(const Put *put, const Job *job, const Plan *said)
{
    return g_str_equal(job->day, put->old_day) && !day_is_after(put->day, put->old_day) &&
           (!put->load->left || job_has_consignee_of(job, said));
}

bool put_job_is_here(const Put *put, const Job *job, const Plan *said)
{
    return job_is_on(job, put->id) && (g_str_equal(job->day, put->day) || follows_date(put, job, said));
}

bool put_job_is_repeated(const Put *put, const Job *job)
{
    return put->is_file && put_has_filed(put, job);
}

/* How a plan may mean one attempt at a job that it names, from the least sure to the most. */
typedef enum {
    MEANT_NOT,
    MEANT_AS_LATEST,
    MEANT_BY_DAY,
    MEANT_BY_LOAD,
    MEANT_BY_LOAD_AND_DAY,
    MEANT_AS_FILED,
    MEANT_BY_NUMBER
} Meant;

static Meant how_meant(const Put *put, const Job *job, const Plan *said)
{
    if (!g_str_equal(job_id(job), plan_key(said)))
        return MEANT_NOT;
    if (put_has_waited_for_lock(put) && put->resumed->attempt == job->attempt)
        return MEANT_BY_NUMBER;
    if (!put->is_file && said->attempt == job->attempt && job_is_open(job))
        return MEANT_BY_NUMBER;
    if (put_job_is_repeated(put, job))
        return MEANT_AS_FILED;
    if (job_is_on(job, put->id) && g_str_equal(job->day, put->day))
        return MEANT_BY_LOAD_AND_DAY;
    if (put_job_is_here(put, job, said) || (job_is_on(job, put->id) && job->status == IN_PROGRESS))
        return MEANT_BY_LOAD;
    if (put->rules.daily_ids && g_str_equal(job->day, put->day))
        return MEANT_BY_DAY;
    return job->superseded ? MEANT_NOT : MEANT_AS_LATEST;
}

Job *put_attempt_meant(const Put *put, const Plan *said)
{
    Job *best = NULL;
    Meant surest = MEANT_NOT;
    for (size_t i = 0; i < put->set->jobs.n; i++) {
        Job *job = put->set->jobs.items[i];
        Meant meant = how_meant(put, job, said);
        if (meant > surest || (best && meant == surest && job->attempt > best->attempt)) {
            best = job;
            surest = meant;
        }
    }
    return best;
}

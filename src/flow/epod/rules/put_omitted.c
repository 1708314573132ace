/* What a plan does to a job by leaving it out. */
#include "flow/epod/rules/put_job.h"

static bool is_left_out(const Put *put, const Job *job)
{
    const Plan *said = plan_child(put->said, LEVEL_JOB, job_id(job));
    bool is_on_it = job_is_on(job, put->id);
    if (said && (!job->superseded || !job_is_open(job) || put_attempt_meant(put, said) == job))
        return false;
    if (!put->is_file || (put->load->withdrawn && is_on_it))
        return is_on_it;
    return put_has_filed(put, job) || (is_on_it && g_str_equal(job->filed.load, put->id));
}

static void remove_job(Put *put, Job *job)
{
    put_warn_if_operator_placed(put, job, "");
    if (job_is_on(job, put->id))
        list_add(put->set->arena, &put->removed, str_of(job_id(job)));
    workset_end_job_alerts(put->set, job);
    put_leave_load(put, job);
    job->struck = !put->is_file;
    job->rank = MAX(job->rank, put->rank);
}

void put_sweep_job(Put *put, Job *job)
{
    if (!is_left_out(put, job) || !put_may_remove(put, job))
        return;
    bool goes = job_is_open(job) && *job->load;
    if (put_is_outranked(put, job)) {
        if (goes)
            put_leave_alone(put, job);
        return;
    }
    if (put_restates_claim(put, job_id(job), NULL))
        return;
    if (put_came_too_late(put, job, NULL))
        return;
    if (job->status == IN_PROGRESS) {
        put_meet_lock(put, job, NULL, "removed");
        return;
    }
    if (goes)
        remove_job(put, job);
    if (!put->is_file)
        return;
    job->filed.load = "";
    job->rank = MAX(job->rank, put->rank);
    job->dirty = true;
    if (job_is_open(job) && put_is_of_trip(put))
        put_pass_to_rival(put, job);
}

/* How a put names a job in problems, and writes it to the workset. */
#include "flow/epod/rules/put_job.h"

static const ProblemDef JOB_OUTDATED = {"job-outdated", .warning = true};

const char *job_id(const Job *job)
{
    return plan_key(job->plan);
}

Place put_job_place(const Put *put, const Job *job)
{
    return put_may_tell_of_job(put, job) ? put_place(put, "job", job_id(job))
                                         : put_place(put, "load", put->id);
}

const char *put_job_in_words(const Put *put, const Job *job)
{
    return put_may_tell_of_job(put, job) ? job_id(job) : "a job";
}

const char *put_load_and_day(const Put *put, const char *load, const char *day)
{
    return *load ? arena_printf(put->set->arena, "the load %s%s%s", load, *day ? " of " : "", day)
                 : "an earlier load";
}

bool job_has_consignee_of(const Job *job, const Plan *said)
{
    return plan_same_consignee(job->plan, said) ||
           (job->filed.plan && plan_same_consignee(job->filed.plan, said));
}

bool job_is_for_someone_else(const Job *job, const Plan *said)
{
    const Plan *was = job->filed.plan ? job->filed.plan : job->plan;
    return !job_has_consignee_of(job, said) && !g_str_equal(was->values[JOB_NAME], said->values[JOB_NAME]) &&
           !g_str_equal(was->values[JOB_ADDRESS], said->values[JOB_ADDRESS]);
}

void put_note_said(const Put *put, Job *job, const Plan *said)
{
    if (!put->is_file)
        return;
    job->filed.plan = said;
    job->filed.load = put->id;
    job->filed.day = put->said_day;
    job->filed.by_trip = put_is_of_trip(put);
    job->rank = MAX(job->rank, put->rank);
    job->dirty = true;
}

void put_leave_load(Put *put, Job *job)
{
    Workset *set = put->set;
    for (size_t i = 0; job->attempt > 1 && i < set->jobs.n; i++) {
        Job *earlier = set->jobs.items[i];
        if (earlier == job || !job_is_on(earlier, job->load) || !g_str_equal(job_id(earlier), job_id(job)))
            continue;
        earlier->plan = plan_copy(earlier->plan, set->arena);
        earlier->plan->stamp = put->stamp;
        earlier->dirty = true;
    }
    put_touch(put, workset_load(set, job->load));
    job->load = "";
    job->dirty = true;
}

void put_on_load(Put *put, Job *job, Plan *plan, Load *load)
{
    bool arrives = !job_is_on(job, plan_key(load->plan));
    if (!plan_restamp(plan, arrives ? NULL : job->plan, put->stamp))
        return;
    if (arrives && *job->load)
        put_leave_load(put, job);
    if (arrives)
        job->day = load->plan->values[LOAD_DATE];
    if (!put->is_file)
        workset_end_job_alerts(put->set, job);
    job->plan = plan;
    job->struck = false;
    job->load = plan_key(load->plan);
    job->rank = MAX(job->rank, put->rank);
    job->dirty = true;
    put_touch(put, load);
}

/* A dispatcher's corrections, such as to the address at which a job failed, hold for its next attempt. */
static Plan *plan_to_try_again(const Put *put, const Job *before, const Plan *said)
{
    Plan *plan = plan_revise(before->plan, before->filed.plan, said, put->message, put->set->arena).plan;
    plan->values[JOB_SEQUENCE] = said->values[JOB_SEQUENCE];
    return plan;
}

void put_add_attempt(Put *put, const Plan *said)
{
    Workset *set = put->set;
    Job *before = workset_job(set, plan_key(said), 0), *job = arena_make(set->arena, Job, 1);
    if (before && !put_check_job_rights(put, before))
        return;
    *job = (Job){.plan = plan_copy(said, set->arena),
                 .attempt = 1,
                 .owner = put_owner_of_named(put, plan_key(said)),
                 .load = "",
                 .status = PENDING,
                 .holder = "",
                 .filed = {.load = "", .day = ""},
                 .stored.status = PENDING};
    if (before) {
        job->attempt = before->attempt + 1;
        job->born = put->stamp;
        job->again = job_has_consignee_of(before, said) &&
                     (before->status == CANCELLED || (before->status == COMPLETE && !put->rules.daily_ids));
        if (job->again && before->status == CANCELLED)
            job->plan = plan_to_try_again(put, before, said);
        /* A job that is tried again stays its owner's, even at a corrected address. */
        if (job->again || (before->status == CANCELLED && !job_is_for_someone_else(before, said)))
            job->owner = before->owner;
        before->superseded = true;
        before->dirty = true;
    }
    list_add(set->arena, &set->jobs, job);
    put_on_load(put, job, job->plan, put->load);
    put_note_said(put, job, said);
}

bool put_was_struck_off(const Put *put, const Job *job)
{
    return job->struck && job->rank != put->deleted_by;
}

void put_note_return(Put *put, Job *job, const char *load)
{
    if (!put->is_file || !put_was_struck_off(put, job))
        return;
    job->alerted = true;
    workset_alert(put->set, ALERT_JOB_BACK, job_id(job),
                  arena_printf(put->set->arena,
                               "An operator had removed the job %s, and %s has brought it back with other "
                               "data, on the load %s. Remove it again if it is not to be done.",
                               job_id(job), put->message->file, load));
}

void put_warn_if_operator_placed(const Put *put, const Job *job, const char *load)
{
    if (!put->is_file || job_is_on(job, job->filed.load) || !put_may_tell_of_job(put, job))
        return;
    const char *field = arena_printf(put->set->arena, "load_id of the job %s", job_id(job));
    revision_warn_overruled(put->message, put_place(put, field, load), str_of(job->load));
    problem_word_for_partner(&put->message->problems, REPLACES_OFFICES_CHOICE);
}

void put_leave_alone(Put *put, const Job *job)
{
    if (!put_may_tell_of_job(put, job))
        return;
    Arena *arena = put->set->arena;
    list_add(arena, &put->left_alone, str_of(arena_printf(arena, "the job %s", job_id(job))));
    if (!job_is_on(job, put->id))
        problem_add(&put->message->problems, &JOB_OUTDATED, put_job_place(put, job),
                    "A later change has moved or removed it, and that stands.");
}

bool put_is_outranked(const Put *put, const Job *job)
{
    return put->rank < job->rank && !put->resumed;
}

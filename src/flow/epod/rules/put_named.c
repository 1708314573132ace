/* What a plan does to a job by naming it. */
#include "flow/epod/rules/put_job.h"

static const ProblemDef JOB_TWICE = {"repeated-record", "Put it on one."};
static const ProblemDef CHANGED_WHEN_COMPLETE = {
    "job-ended", "To have more done, plan a job with another id.", .warning = true};
/* For a job that has ended elsewhere: as a case, and as a warning to a sender who waits. */
static const ProblemDef DELIVERED[] = {
    {"already-delivered", APPLY_ANYWAY "to have it done again.", .overridable = true},
    {"already-delivered", "To have it done again, give it another id.", .warning = true}};
static const ProblemDef ENDED_LATER[] = {
    {"job-ended", APPLY_ANYWAY "to plan it as a new attempt.", .overridable = true},
    {"job-ended", "To have it done on an earlier day, set it to pending first.", .warning = true}};

/* What the plan would do to a locked job that it may not, as a participle; or NULL. */
static const char *deed_against_lock(const Put *put, const Job *job, const Plan *plan, const Load *load)
{
    if (!job_is_on(job, plan_key(load->plan)))
        return "moved";
    const char *sequence = plan->values[JOB_SEQUENCE];
    if (!put_may_wait(put) && *sequence && !g_str_equal(sequence, job->plan->values[JOB_SEQUENCE]))
        return "changed";
    if (put_may_wait(put) && !put_job_is_repeated(put, job) && day_is_after(put->day, job->day))
        return "moved to another day";
    return plan_same_work(plan, job->plan) ? NULL : "changed";
}

static void note_taking(Put *put, Job *job)
{
    Arena *arena = put->set->arena;
    bool may_tell = message_may_tell_of(put->message, workset_load(put->set, job->load)->owner);
    list_add(arena, &put->taken,
             str_of(arena_printf(arena, "%s from %s", put_job_in_words(put, job),
                                 may_tell ? job->load : "another load")));
    put_warn_if_operator_placed(put, job, put->id);
    put_claim_for_loser(put, job);
}

/* Its id stays on the load, so only the name tells a dispatcher which work has been dropped. */
static void note_displaced(Put *put, const Job *job)
{
    Arena *arena = put->set->arena;
    list_add(arena, &put->removed,
             str_of(arena_printf(arena, "%s for %s", job_id(job), job->plan->values[JOB_NAME])));
}

static void warn_if_completed(const Put *put, const Job *job, const Plan *plan)
{
    if (put->is_file && !put->resumed && job->status == COMPLETE && !plan_same_work(plan, job->plan))
        problem_add(&put->message->problems, &CHANGED_WHEN_COMPLETE, put_job_place(put, job),
                    "It is complete already, so no driver will act on this change.");
}

/* The plan speaks of this attempt, which it changes, moves or brings back. */
static void revise(Put *put, Job *job, const Plan *said)
{
    Workset *set = put->set;
    bool is_repeat = put_job_is_repeated(put, job);
    if (is_repeat && put_was_struck_off(put, job) && plan_same_work(job->filed.plan, said)) {
        put_note_said(put, job, said);
        return;
    }
    /* Corrections to a job that has gone, or whose day has, are not for another consignee who has its id. */
    bool is_displaced =
        put->is_file && day_is_after(put->day, job->day) && job_is_for_someone_else(job, said);
    bool is_other = !is_repeat && (*job->load ? is_displaced : !job_has_consignee_of(job, said));
    RevisedPlan revised =
        plan_revise(job->plan, is_other ? job->plan : job->filed.plan, said, put->message, set->arena);
    Load *load = is_repeat && *job->load ? workset_load(set, job->load) : put->load;
    if (job->status == IN_PROGRESS) {
        const char *deed = deed_against_lock(put, job, revised.plan, load);
        put_drop_other_claims(put, job, !deed);
        if (deed) {
            put_meet_lock(put, job, said, deed);
            return;
        }
    }
    if (put_came_too_late(put, job, said))
        return;

    if (!*job->load)
        put_note_return(put, job, put->id);
    else if (!job_is_on(job, plan_key(load->plan)))
        note_taking(put, job);
    else if (!is_repeat && g_str_equal(job->day, put->old_day))
        job->day = put->day;
    if (is_other && job_is_on(job, put->id))
        note_displaced(put, job);
    warn_if_completed(put, job, revised.plan);
    if (put_may_tell_of_job(put, job))
        plan_warn_overruled(&revised, put->message);
    put_on_load(put, job, revised.plan, load);
    put_note_said(put, job, said);
}

static void set_aside(Put *put, const Job *job, const Plan *said)
{
    const ProblemDef *defs =
        job->status == COMPLETE && job_has_consignee_of(job, said) ? DELIVERED : ENDED_LATER;
    list_add(put->set->arena, &put->left_out, str_of(put_job_in_words(put, job)));
    Problems *problems = put_may_wait(put) ? put_claim(put, CLAIM_ENDED, job, said) : &put->message->problems;
    problem_add(problems, &defs[put_may_wait(put) ? 0 : 1], put_job_place(put, job),
                "It has ended as %s, on %s, and stays so.", job_status_words(job),
                put_load_and_day(put, job->load, job->day));
    problem_word_for_partner(
        problems, "It has ended as %s, on %s, and stays so. To have it done again, give it another id.",
        job_status_words(job), put_load_for_partner(put, job->load, job->day));
}

/* The job has ended on another load, or on another day of this one. */
static void name_ended(Put *put, const Job *job, const Plan *said)
{
    bool is_earlier = day_is_after(job->day, put->day);
    bool is_new = put->rules.daily_ids || (put->resumed && put->message->apply_anyway) ||
                  (!is_earlier && job->status == CANCELLED);
    /* A correction of the address that came too late must not have the goods delivered twice. */
    if (!is_new && put_came_too_late(put, job, said))
        return;
    if (is_new || (!is_earlier && !job_has_consignee_of(job, said)))
        put_add_attempt(put, said);
    else
        set_aside(put, job, said);
}

/* With daily ids, another day's job is another job, unless an operator is moving it. One that is in progress
 * on this very load must end first, since a device gets only one of the two. */
static bool is_of_another_day(const Put *put, const Job *job, const Plan *said)
{
    bool days_differ = day_is_after(job->day, put->day) || day_is_after(put->day, job->day);
    return put->rules.daily_ids && days_differ && (put->is_file || !job_has_consignee_of(job, said)) &&
           !(job->status == IN_PROGRESS && job_is_on(job, put->id));
}

/* A load with no date has no later day, so only a wholly different consignee shows that an id is used again.
 */
static bool is_reused_without_date(const Put *put, const Job *job, const Plan *said)
{
    return put->is_file && !put->resumed && !job_is_open(job) && !*put->day &&
           job_is_for_someone_else(job, said);
}

static bool is_named_twice(const Put *put, const Job *job)
{
    return put->is_file && job_is_open(job) && job->rank == put->rank && *job->filed.load &&
           !g_str_equal(job->filed.load, put->id);
}

/* Whether the plan gives the id of another owner's job, which has gone or whose day has, to someone else. */
static bool is_reused_by_another(const Put *put, const Job *job, const Plan *said)
{
    return job->owner && g_strcmp0(job->owner, put_owner_of_named(put, job_id(job))) != 0 &&
           job->status == PENDING && (!*job->load || (put->is_file && day_is_after(put->day, job->day))) &&
           job_is_for_someone_else(job, said);
}

/* The new job is an attempt of its own, so that each of the two owners gets only its own proof. */
static void replace(Put *put, Job *job, const Plan *said)
{
    const char *alert = NULL;
    if (*job->load) {
        alert =
            arena_printf(put->set->arena,
                         "The job %s was still open on %s, and another job has taken its id. Ask its owner "
                         "to send it again with a new id if it is still to be done.",
                         job_id(job), put_load_and_day(put, job->load, job->day));
        workset_end_job_alerts(put->set, job);
        put_leave_load(put, job);
    }
    job->filed.load = "";
    put_add_attempt(put, said);
    if (!alert)
        return;
    workset_alert(put->set, ALERT_JOB_TAKEN, job_id(job), alert);
    workset_job(put->set, job_id(job), 0)->alerted = true;
}

/* Files did not have the job on this load and day, or the plan is an operator's. */
static void name_anew(Put *put, Job *job, const Plan *said)
{
    if (is_of_another_day(put, job, said) && !put_job_is_here(put, job, said))
        put_add_attempt(put, said);
    else if (!job_is_open(job) && !put_job_is_here(put, job, said))
        name_ended(put, job, said);
    else if (put_yields_to_later_load(put, job))
        put_yield(put, job, said);
    else if (is_named_twice(put, job))
        problem_add(&put->message->problems, &JOB_TWICE, put_job_place(put, job),
                    "The same file has it on the load %s.", job->filed.load);
    else if (is_reused_by_another(put, job, said))
        replace(put, job, said);
    else
        revise(put, job, said);
}

void put_name_job(Put *put, const Plan *said)
{
    if (put_restates_claim(put, plan_key(said), said))
        return;
    Job *job = put_attempt_meant(put, said);
    if (job && !put_check_job_rights(put, job))
        return;
    if (job && put_is_outranked(put, job)) {
        if (!job_is_on(job, put->id) || !plan_same(job->plan, said))
            put_leave_alone(put, job);
    } else if (!job || is_reused_without_date(put, job, said)) {
        put_add_attempt(put, said);
    } else if (put_job_is_repeated(put, job)) {
        revise(put, job, said);
    } else {
        name_anew(put, job, said);
    }
}

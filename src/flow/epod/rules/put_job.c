/* What a plan does to a job, by naming it or by leaving it out. */
#include "flow/epod/rules/put_private.h"

#define APPLY_ANYWAY "Discard this case, or retry it by its number (Apply anyway) "

static const ProblemDef JOB_TWICE = {"repeated-record", "Put it on one."};
static const ProblemDef JOB_OUTDATED = {"job-outdated", .warning = true};
static const ProblemDef CHANGE_WAITS = {"job-locked", "The change applies by itself if the job is released."};
static const ProblemDef CHANGE_TOO_LATE = {"job-ended", APPLY_ANYWAY "to make the change even so.",
                                           .overridable = true};
static const ProblemDef REMOVAL_TOO_LATE = {"job-ended", "Tell the sender, and discard this case."};
static const ProblemDef CHANGED_WHEN_COMPLETE = {
    "job-ended", "To have more done, plan a job with another id.", .warning = true};
static const ProblemDef ON_LATER_LOAD = {"job-on-later-load", .warning = true};

/* For a job that has ended elsewhere: as a case, and as a warning to a sender who waits. */
static const ProblemDef DELIVERED[] = {
    {"already-delivered", APPLY_ANYWAY "to have it done again.", .overridable = true},
    {"already-delivered", "To have it done again, give it another id.", .warning = true}};
static const ProblemDef ENDED_LATER[] = {
    {"job-ended", APPLY_ANYWAY "to plan it as a new attempt.", .overridable = true},
    {"job-ended", "To have it done on an earlier day, set it to pending first.", .warning = true}};

static const char *id_of(const Job *job)
{
    return plan_key(job->plan);
}

static Place place_of(const Put *put, const Job *job)
{
    return put_place(put, "job", id_of(job));
}

/* "the load L1 of 2027-01-12" */
static const char *load_and_day(const Put *put, const char *load, const char *day)
{
    return *load ? arena_printf(put->set->arena, "the load %s%s%s", load, *day ? " of " : "", day)
                 : "an earlier load";
}

static bool has_consignee_of(const Job *job, const Plan *said)
{
    return plan_same_consignee(job->plan, said) ||
           (job->filed.plan && plan_same_consignee(job->filed.plan, said));
}

/* A correction seldom changes both the name and the address, so this is an id that is used again. */
static bool is_for_someone_else(const Job *job, const Plan *said)
{
    const Plan *was = job->filed.plan ? job->filed.plan : job->plan;
    return !has_consignee_of(job, said) && !g_str_equal(was->values[JOB_NAME], said->values[JOB_NAME]) &&
           !g_str_equal(was->values[JOB_ADDRESS], said->values[JOB_ADDRESS]);
}

/* Writing */

static void note_said(const Put *put, Job *job, const Plan *said)
{
    if (!put->is_file)
        return;
    job->filed.plan = said;
    job->filed.load = put->id;
    job->filed.day = put->said_day;
    job->rank = MAX(job->rank, put->rank);
    job->dirty = true;
}

/* A device gets in full an earlier attempt that this one hid. */
static void leave_load(Put *put, Job *job)
{
    Workset *set = put->set;
    for (size_t i = 0; job->attempt > 1 && i < set->jobs.n; i++) {
        Job *earlier = set->jobs.items[i];
        if (earlier == job || !job_is_on(earlier, job->load) || !g_str_equal(id_of(earlier), id_of(job)))
            continue;
        earlier->plan = plan_copy(earlier->plan, set->arena);
        earlier->plan->stamp = put->stamp;
        earlier->dirty = true;
    }
    put_touch(put, workset_load(set, job->load));
    job->load = "";
    job->dirty = true;
}

/* Gives the job this plan, on this load. */
static void place(Put *put, Job *job, Plan *plan, Load *load)
{
    bool arrives = !job_is_on(job, plan_key(load->plan));
    if (!plan_restamp(plan, arrives ? NULL : job->plan, put->stamp))
        return;
    if (arrives && *job->load)
        leave_load(put, job);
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

static void add_attempt(Put *put, const Plan *said)
{
    Workset *set = put->set;
    Job *before = workset_job(set, plan_key(said), 0), *job = arena_make(set->arena, Job, 1);
    *job = (Job){.plan = plan_copy(said, set->arena),
                 .attempt = 1,
                 .load = "",
                 .status = PENDING,
                 .holder = "",
                 .filed = {.load = "", .day = ""},
                 .stored.status = PENDING};
    if (before) {
        job->attempt = before->attempt + 1;
        job->born = put->stamp;
        job->again = has_consignee_of(before, said) &&
                     (before->status == CANCELLED || (before->status == COMPLETE && !put->rules.daily_ids));
        if (job->again && before->status == CANCELLED)
            job->plan = plan_to_try_again(put, before, said);
        before->superseded = true;
        before->dirty = true;
    }
    list_add(set->arena, &set->jobs, job);
    place(put, job, job->plan, put->load);
    note_said(put, job, said);
}

/* Locks */

/* The last file to name a locked job has the say, as it would have had of any other. If it leaves the job
 * where it is, no other load has it to give up. */
static void drop_other_claims(const Put *put, const Job *job, bool stays)
{
    for (size_t i = 0; put->is_file && i < put->set->claims.n; i++) {
        PlanClaim *claim = put->set->claims.items[i];
        bool is_void = claim->plan ? !put_is_of_trip(put) : stays;
        if (is_void && claim->kind == CLAIM_LOCKED && g_str_equal(claim->job, id_of(job)) &&
            !g_str_equal(claim->load, put->id))
            claim->state = CLAIM_DROPPED;
    }
}

/* `said` is NULL for its removal. */
static void meet_lock(Put *put, const Job *job, const Plan *said, const char *deed)
{
    problem_add(put_may_wait(put) ? put_claim(put, CLAIM_LOCKED, job, said) : &put->message->problems,
                put_may_wait(put) ? &CHANGE_WAITS : &JOB_LOCKED, place_of(put, job),
                "%s is working on it, so it cannot be %s.", job->holder, deed);
}

static bool has_waited_for_lock(const Put *put)
{
    return put->resumed && put->resumed->kind == CLAIM_LOCKED;
}

/* Returns true if the message is a change that waited in vain, as the job has ended, and is a case again. */
static bool came_too_late(Put *put, const Job *job, const Plan *said)
{
    if (!has_waited_for_lock(put) || job_is_open(job) || put->message->apply_anyway)
        return false;
    problem_add(&put->message->problems, said ? &CHANGE_TOO_LATE : &REMOVAL_TOO_LATE, place_of(put, job),
                "It has ended as %s while this waited, so it %s.", job_status_words(job),
                said ? "was not changed" : "stays on its load");
    return true;
}

/* Jobs that an operator removed */

/* Whether an operator removed the job by itself, and not with a load that is now coming back. */
static bool was_struck_off(const Put *put, const Job *job)
{
    return job->struck && job->rank != put->deleted_by;
}

static void note_return(Put *put, Job *job, const char *load)
{
    if (!put->is_file || !was_struck_off(put, job))
        return;
    job->alerted = true;
    workset_alert(put->set, ALERT_JOB_BACK, id_of(job),
                  arena_printf(put->set->arena,
                               "An operator had removed the job %s, and %s has brought it back with other "
                               "data, on the load %s. Remove it again if it is not to be done.",
                               id_of(job), put->message->file, load));
}

/* One job on two loads */

static void alert_of_rival(Put *put, Job *job, const char *winner, const char *loser)
{
    job->alerted = true;
    job->dirty = true;
    workset_alert(
        put->set, ALERT_JOB_TAKEN, id_of(job),
        arena_printf(put->set->arena,
                     "The job %s is planned twice. It was still open, and was taken from %s for %s. "
                     "Take it out of the plan that is not to have it.",
                     id_of(job), loser, winner));
}

/* A trips flow sends each trip's load by itself, so there the later day counts and not the later message. */
static bool yields_to_later_load(const Put *put, const Job *job)
{
    if (!put_is_of_trip(put) || !*job->filed.load || g_str_equal(job->filed.load, put->id))
        return false;
    const PlanClaim *claim = workset_claim(put->set, put->id, id_of(job));
    bool had_lost = claim && claim->kind == CLAIM_RIVAL && g_str_equal(job->filed.day, put->said_day);
    return had_lost || day_is_after(job->filed.day, put->said_day);
}

static void yield(Put *put, Job *job, const Plan *said)
{
    const char *winner = load_and_day(put, job->filed.load, job->filed.day);
    put_claim(put, CLAIM_RIVAL, job, said);
    list_add(put->set->arena, &put->left_out, str_of(id_of(job)));
    problem_add(&put->message->problems, &ON_LATER_LOAD, place_of(put, job), "It stays on %s.", winner);
    if (job_is_open(job) && *job->load)
        alert_of_rival(put, job, winner, load_and_day(put, put->id, put->said_day));
}

/* A load that loses a job to another trip's, or to a later day's, goes on asking for it until its own plan
 * says otherwise. */
static void claim_for_loser(Put *put, Job *job)
{
    Workset *set = put->set;
    bool is_contested = put_is_of_trip(put) || (put_may_wait(put) && day_is_after(put->day, job->day));
    if (!is_contested || !*job->filed.load || g_str_equal(job->filed.load, put->id))
        return;
    PlanClaim *claim = put_claim_of(put, job->filed.load, id_of(job));
    if (claim->kind == CLAIM_LOCKED && !claim->plan)
        return;
    *claim = (PlanClaim){.load = job->filed.load,
                         .job = id_of(job),
                         .attempt = job->attempt,
                         .day = job->filed.day,
                         .plan = plan_copy(job->filed.plan, set->arena),
                         .kind = CLAIM_RIVAL,
                         .rank = job->rank,
                         .state = CLAIM_MADE};
    alert_of_rival(put, job, load_and_day(put, put->id, put->day),
                   load_and_day(put, claim->load, claim->day));
}

/* Gives a job that its trip has given up to the latest of those that still ask for it. */
static void pass_to_rival(Put *put, Job *job)
{
    PlanClaim *best = NULL;
    for (size_t i = 0; i < put->set->claims.n; i++) {
        PlanClaim *claim = put->set->claims.items[i];
        if (claim->kind == CLAIM_RIVAL && g_str_equal(claim->job, id_of(job)) &&
            !g_str_equal(claim->load, put->id) && !workset_load(put->set, claim->load)->withdrawn &&
            (!best || strcmp(claim->day, best->day) > 0))
            best = claim;
    }
    if (!best)
        return;
    note_return(put, job, best->load);
    Plan *plan = plan_revise(job->plan, job->filed.plan, best->plan, put->message, put->set->arena).plan;
    place(put, job, plan, workset_load(put->set, best->load));
    job->filed.plan = best->plan;
    job->filed.load = best->load;
    job->filed.day = best->day;
    best->state = CLAIM_DROPPED;
}

/* Naming a job */

/* Whether a job that has ended goes along with a date that is only being corrected. */
static bool follows_date(const Put *put, const Job *job, const Plan *said)
{
    return g_str_equal(job->day, put->old_day) && !day_is_after(put->day, put->old_day) &&
           (!put->load->left || has_consignee_of(job, said));
}

static bool is_here(const Put *put, const Job *job, const Plan *said)
{
    return job_is_on(job, put->id) && (g_str_equal(job->day, put->day) || follows_date(put, job, said));
}

static bool is_repeated(const Put *put, const Job *job)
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
    if (!g_str_equal(id_of(job), plan_key(said)))
        return MEANT_NOT;
    if (has_waited_for_lock(put) && put->resumed->attempt == job->attempt)
        return MEANT_BY_NUMBER;
    if (!put->is_file && said->attempt == job->attempt && job_is_open(job))
        return MEANT_BY_NUMBER;
    if (is_repeated(put, job))
        return MEANT_AS_FILED;
    if (job_is_on(job, put->id) && g_str_equal(job->day, put->day))
        return MEANT_BY_LOAD_AND_DAY;
    if (is_here(put, job, said) || (job_is_on(job, put->id) && job->status == IN_PROGRESS))
        return MEANT_BY_LOAD;
    if (put->rules.daily_ids && g_str_equal(job->day, put->day))
        return MEANT_BY_DAY;
    return job->superseded ? MEANT_NOT : MEANT_AS_LATEST;
}

static Job *attempt_meant(const Put *put, const Plan *said)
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

/* What the plan would do to a locked job that it may not, as a participle; or NULL. */
static const char *deed_against_lock(const Put *put, const Job *job, const Plan *plan, const Load *load)
{
    if (!job_is_on(job, plan_key(load->plan)))
        return "moved";
    const char *sequence = plan->values[JOB_SEQUENCE];
    if (!put_may_wait(put) && *sequence && !g_str_equal(sequence, job->plan->values[JOB_SEQUENCE]))
        return "changed";
    if (put_may_wait(put) && !is_repeated(put, job) && day_is_after(put->day, job->day))
        return "moved to another day";
    return plan_same_work(plan, job->plan) ? NULL : "changed";
}

/* `load` is where the file puts it; empty for nowhere. */
static void warn_if_operator_placed(const Put *put, const Job *job, const char *load)
{
    const char *field = arena_printf(put->set->arena, "load_id of the job %s", id_of(job));
    if (put->is_file && !job_is_on(job, job->filed.load))
        revision_warn_overruled(put->message, put_place(put, field, load), str_of(job->load));
}

static void note_taking(Put *put, Job *job)
{
    Arena *arena = put->set->arena;
    list_add(arena, &put->taken, str_of(arena_printf(arena, "%s from %s", id_of(job), job->load)));
    warn_if_operator_placed(put, job, put->id);
    claim_for_loser(put, job);
}

/* Its id stays on the load, so only the name tells a dispatcher which work has been dropped. */
static void note_displaced(Put *put, const Job *job)
{
    Arena *arena = put->set->arena;
    list_add(arena, &put->removed,
             str_of(arena_printf(arena, "%s for %s", id_of(job), job->plan->values[JOB_NAME])));
}

static void warn_if_completed(const Put *put, const Job *job, const Plan *plan)
{
    if (put->is_file && !put->resumed && job->status == COMPLETE && !plan_same_work(plan, job->plan))
        problem_add(&put->message->problems, &CHANGED_WHEN_COMPLETE, place_of(put, job),
                    "It is complete already, so no driver will act on this change.");
}

/* The plan speaks of this attempt, which it changes, moves or brings back. */
static void revise(Put *put, Job *job, const Plan *said)
{
    Workset *set = put->set;
    bool is_repeat = is_repeated(put, job);
    if (is_repeat && was_struck_off(put, job) && plan_same_work(job->filed.plan, said)) {
        note_said(put, job, said);
        return;
    }
    /* Corrections to a job that has gone, or whose day has, are not for another consignee who has its id. */
    bool is_displaced = put->is_file && day_is_after(put->day, job->day) && is_for_someone_else(job, said);
    bool is_other = !is_repeat && (*job->load ? is_displaced : !has_consignee_of(job, said));
    RevisedPlan revised =
        plan_revise(job->plan, is_other ? job->plan : job->filed.plan, said, put->message, set->arena);
    Load *load = is_repeat && *job->load ? workset_load(set, job->load) : put->load;
    if (job->status == IN_PROGRESS) {
        const char *deed = deed_against_lock(put, job, revised.plan, load);
        drop_other_claims(put, job, !deed);
        if (deed) {
            meet_lock(put, job, said, deed);
            return;
        }
    }
    if (came_too_late(put, job, said))
        return;

    if (!*job->load)
        note_return(put, job, put->id);
    else if (!job_is_on(job, plan_key(load->plan)))
        note_taking(put, job);
    else if (!is_repeat && g_str_equal(job->day, put->old_day))
        job->day = put->day;
    if (is_other && job_is_on(job, put->id))
        note_displaced(put, job);
    warn_if_completed(put, job, revised.plan);
    plan_warn_overruled(&revised, put->message);
    place(put, job, revised.plan, load);
    note_said(put, job, said);
}

static void set_aside(Put *put, const Job *job, const Plan *said)
{
    const ProblemDef *defs = job->status == COMPLETE && has_consignee_of(job, said) ? DELIVERED : ENDED_LATER;
    list_add(put->set->arena, &put->left_out, str_of(id_of(job)));
    problem_add(put_may_wait(put) ? put_claim(put, CLAIM_ENDED, job, said) : &put->message->problems,
                &defs[put_may_wait(put) ? 0 : 1], place_of(put, job),
                "It has ended as %s, on %s, and stays so.", job_status_words(job),
                load_and_day(put, job->load, job->day));
}

/* The job has ended on another load, or on another day of this one. */
static void name_ended(Put *put, const Job *job, const Plan *said)
{
    bool is_earlier = day_is_after(job->day, put->day);
    bool is_new = put->rules.daily_ids || (put->resumed && put->message->apply_anyway) ||
                  (!is_earlier && job->status == CANCELLED);
    /* A correction of the address that came too late must not have the goods delivered twice. */
    if (!is_new && came_too_late(put, job, said))
        return;
    if (is_new || (!is_earlier && !has_consignee_of(job, said)))
        add_attempt(put, said);
    else
        set_aside(put, job, said);
}

/* With daily ids, another day's job is another job, unless an operator is moving it. One that is in progress
 * on this very load must end first, since a device gets only one of the two. */
static bool is_of_another_day(const Put *put, const Job *job, const Plan *said)
{
    bool days_differ = day_is_after(job->day, put->day) || day_is_after(put->day, job->day);
    return put->rules.daily_ids && days_differ && (put->is_file || !has_consignee_of(job, said)) &&
           !(job->status == IN_PROGRESS && job_is_on(job, put->id));
}

/* A load with no date has no later day, so only a wholly different consignee shows that an id is used again.
 */
static bool is_reused_without_date(const Put *put, const Job *job, const Plan *said)
{
    return put->is_file && !put->resumed && !job_is_open(job) && !*put->day && is_for_someone_else(job, said);
}

static void leave_alone(Put *put, const Job *job)
{
    Arena *arena = put->set->arena;
    list_add(arena, &put->left_alone, str_of(arena_printf(arena, "the job %s", id_of(job))));
    if (!job_is_on(job, put->id))
        problem_add(&put->message->problems, &JOB_OUTDATED, place_of(put, job),
                    "A later change has moved or removed it, and that stands.");
}

/* A case that has waited is older than the repeats that came meanwhile, and they were no news. */
static bool is_outranked(const Put *put, const Job *job)
{
    return put->rank < job->rank && !put->resumed;
}

static bool is_named_twice(const Put *put, const Job *job)
{
    return put->is_file && job_is_open(job) && job->rank == put->rank && *job->filed.load &&
           !g_str_equal(job->filed.load, put->id);
}

/* Files did not have the job on this load and day, or the plan is an operator's. */
static void name_anew(Put *put, Job *job, const Plan *said)
{
    if (is_of_another_day(put, job, said) && !is_here(put, job, said))
        add_attempt(put, said);
    else if (!job_is_open(job) && !is_here(put, job, said))
        name_ended(put, job, said);
    else if (yields_to_later_load(put, job))
        yield(put, job, said);
    else if (is_named_twice(put, job))
        problem_add(&put->message->problems, &JOB_TWICE, place_of(put, job),
                    "The same file has it on the load %s.", job->filed.load);
    else
        revise(put, job, said);
}

void put_name_job(Put *put, const Plan *said)
{
    if (put_restates_claim(put, plan_key(said), said))
        return;
    Job *job = attempt_meant(put, said);
    if (job && is_outranked(put, job)) {
        if (!job_is_on(job, put->id) || !plan_same(job->plan, said))
            leave_alone(put, job);
    } else if (!job || is_reused_without_date(put, job, said)) {
        add_attempt(put, said);
    } else if (is_repeated(put, job)) {
        revise(put, job, said);
    } else {
        name_anew(put, job, said);
    }
}

/* Leaving a job out */

static bool is_left_out(const Put *put, const Job *job)
{
    const Plan *said = plan_child(put->said, LEVEL_JOB, id_of(job));
    bool is_on_it = job_is_on(job, put->id);
    if (said && (!job->superseded || !job_is_open(job) || attempt_meant(put, said) == job))
        return false;
    if (!put->is_file || (put->load->withdrawn && is_on_it))
        return is_on_it;
    return put_has_filed(put, job) || (is_on_it && g_str_equal(job->filed.load, put->id));
}

static void remove_job(Put *put, Job *job)
{
    warn_if_operator_placed(put, job, "");
    if (job_is_on(job, put->id))
        list_add(put->set->arena, &put->removed, str_of(id_of(job)));
    workset_end_job_alerts(put->set, job);
    leave_load(put, job);
    job->struck = !put->is_file;
    job->rank = MAX(job->rank, put->rank);
}

void put_sweep_job(Put *put, Job *job)
{
    if (!is_left_out(put, job))
        return;
    bool goes = job_is_open(job) && *job->load;
    if (is_outranked(put, job)) {
        if (goes)
            leave_alone(put, job);
        return;
    }
    if (put_restates_claim(put, id_of(job), NULL))
        return;
    if (came_too_late(put, job, NULL))
        return;
    if (job->status == IN_PROGRESS) {
        meet_lock(put, job, NULL, "removed");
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
        pass_to_rival(put, job);
}

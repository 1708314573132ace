/* Whose loads and jobs a plan may change, whose they are afterwards, and which its sender may be told of.
 *
 * 1. A plan that names another's load or job is refused whole, before anything changes.
 * 2. A plan that leaves out another's job on its own load leaves that job alone. So what the office adds to a
 *    load never keeps its owner from correcting it.
 * 3. A trip's load may have another owner's order, which the trips flow has let onto it. For that job the
 * plan speaks for the order's owner, and the trip may take off again whatever it has put on. */
#include "flow/epod/rules/put_job.h"

static bool refuse(Message *message, const Plan *named, const char *owner)
{
    g_autofree char *what =
        g_strdup_printf("%s %s", named->level == LEVEL_LOAD ? "Load" : "Job", plan_key(named));
    message_refuse_not_yours(message, (Place){.file = message->file}, what, owner);
    return false;
}

bool load_check_rights(const Load *load, Message *message, bool takes_away)
{
    if (!load->is_stored)
        return true;
    bool may =
        takes_away ? message_may_remove(message, load->owner) : message_may_change(message, load->owner);
    return may || refuse(message, load->plan, load->owner);
}

/* The owner that a trip gives for this job, if that is not its own; or NULL. A claim is void once its job has
 * a new owner, so one that still stands was made for the present one. */
static const char *other_owner(const Put *put, const char *id)
{
    if (put->resumed && put_is_of_trip(put)) {
        const Job *job = workset_job(put->set, id, put->resumed->attempt);
        return job && g_strcmp0(job->owner, message_owner(put->message)) != 0 ? job->owner : NULL;
    }
    GHashTable *owners = ((const PlanRequest *)put->message->value)->job_owners;
    return owners ? g_hash_table_lookup(owners, id) : NULL;
}

const char *put_owner_of_named(const Put *put, const char *job)
{
    const char *other = other_owner(put, job);
    return other ? other : message_owner(put->message);
}

bool put_may_remove(const Put *put, const Job *job)
{
    bool goes_with_its_file = !job->owner || (job->filed.by_trip && put_is_of_trip(put));
    return (goes_with_its_file && g_str_equal(job->filed.load, put->id)) ||
           message_may_remove(put->message, job->owner);
}

static bool is_open_elsewhere(const Put *put, const Job *job)
{
    bool is_another_days = put->rules.daily_ids && !g_str_equal(job->day, put->said_day);
    return job_is_open(job) && *job->load && !job_is_on(job, put->id) && !is_another_days;
}

bool put_check_job_rights(const Put *put, const Job *job)
{
    if (job->owner && g_str_equal(job->owner, put_owner_of_named(put, job_id(job))))
        return true;
    bool may =
        is_open_elsewhere(put, job) ? put_may_remove(put, job) : message_may_change(put->message, job->owner);
    return may || refuse(put->message, job->plan, job->owner);
}

bool put_check_rights(const Put *put)
{
    if (!load_check_rights(put->load, put->message, put->said->deleted))
        return false;
    /* Which attempt is meant depends on the day that the load is about to have. */
    Put dated = *put;
    dated.day = put->said_day;
    for (size_t i = 0; i < put->said->children.n; i++) {
        const Job *job = put_attempt_meant(&dated, put->said->children.items[i]);
        if (job && !put_check_job_rights(put, job))
            return false;
    }
    return true;
}

/* What other loads had asked of a job is void once it, or its id, is someone else's. */
static void drop_former_claims(const Put *put, const Job *job)
{
    for (size_t i = 0; i < put->set->claims.n; i++) {
        PlanClaim *claim = put->set->claims.items[i];
        if (!g_str_equal(claim->job, job_id(job)) || g_str_equal(claim->load, put->id))
            continue;
        if (claim->kind == CLAIM_RIVAL || claim->attempt == job->attempt)
            claim->state = CLAIM_DROPPED;
        /* The alert of a new attempt is not about that claim. */
        if (claim->kind == CLAIM_RIVAL && job->stored.plan)
            workset_alert(put->set, ALERT_JOB_TAKEN, claim->job, NULL);
    }
}

static void pass_job(const Put *put, Job *job)
{
    const char *other = other_owner(put, job_id(job)), *owner = message_next_owner(put->message, job->owner);
    if (other)
        owner = !job->owner || put->message->is_given ? other : job->owner;
    if (g_strcmp0(owner, job->owner) == 0)
        return;
    if (job->owner)
        drop_former_claims(put, job);
    job->owner = owner;
    job->dirty = true;
}

/* The open jobs of its former owner's files go with it, or neither owner could take them off it. */
static void pass_load(const Put *put)
{
    Load *load = put->load;
    const char *former = load->owner;
    load->owner = load->is_stored ? message_next_owner(put->message, former) : message_owner(put->message);
    if (g_strcmp0(load->owner, former) == 0)
        return;
    load->dirty = true;
    for (size_t i = 0; i < put->set->jobs.n; i++) {
        Job *job = put->set->jobs.items[i];
        if (job_is_open(job) && g_str_equal(job->filed.load, put->id) && g_strcmp0(job->owner, former) == 0)
            pass_job(put, job);
    }
}

void put_settle_owners(const Put *put)
{
    pass_load(put);
    for (size_t i = 0; i < put->said->children.n; i++) {
        Job *job = put_attempt_meant(put, put->said->children.items[i]);
        if (!job)
            continue;
        pass_job(put, job);
        const Job *before = job->stored.plan ? NULL : workset_job(put->set, job_id(job), job->attempt - 1);
        if (before && before->owner && g_strcmp0(before->owner, job->owner) != 0)
            drop_former_claims(put, job);
    }
}

bool put_may_tell_of_job(const Put *put, const Job *job)
{
    bool sender_named_it = plan_child(put->said, LEVEL_JOB, job_id(job)) && !other_owner(put, job_id(job));
    return sender_named_it || message_may_tell_of(put->message, job->owner);
}

const char *put_load_for_partner(const Put *put, const char *load, const char *day)
{
    bool may_tell = !*load || g_str_equal(load, put->id) ||
                    message_may_tell_of(put->message, workset_load(put->set, load)->owner);
    return may_tell ? put_load_and_day(put, load, day) : "another load";
}

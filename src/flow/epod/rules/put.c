#include "flow/epod/rules/put_private.h"

const ProblemDef JOB_LOCKED = {"job-locked", "Release the job first, or leave it as it is.",
                               .partner_advice = "Leave it as it is, or ask the office."};
static const ProblemDef DRIVER_WAITS = {"job-locked",
                                        "The change applies by itself once that job is released or ends."};
static const ProblemDef LOAD_TWICE = {"repeated-record", "Send the load again, with all of its rows."};
static const ProblemDef EARLIER_DAY = {
    "earlier-day",
    "Discard this case, or retry it by its number (Apply anyway) to take the load back to that day.",
    .overridable = true, .partner_advice = "If this date is right, ask the office."};

void put_touch(Put *put, Load *load)
{
    load_stamp_for_office(load, put->stamp);
    put->changed = true;
}

bool put_has_filed(const Put *put, const Job *job)
{
    return g_str_equal(job->filed.load, put->id) && g_str_equal(job->filed.day, put->said_day);
}

/* The load's own values */

static Plan *own_values(const Plan *load, Arena *arena)
{
    Plan *values = plan_new(LEVEL_LOAD, arena);
    memcpy(values->values, load->values, sizeof load->values);
    values->deleted = load->deleted;
    return values;
}

static const Job *locked_job(const Put *put)
{
    for (size_t i = 0; i < put->set->jobs.n; i++)
        if (job_is_on(put->set->jobs.items[i], put->id) && put->set->jobs.items[i]->status == IN_PROGRESS)
            return put->set->jobs.items[i];
    return NULL;
}

static bool has_ended_on(const Put *put, const char *day, const char *id)
{
    for (size_t i = 0; i < put->set->jobs.n; i++) {
        const Job *job = put->set->jobs.items[i];
        if (job_is_on(job, put->id) && !job_is_open(job) && g_str_equal(job->day, day) &&
            (!id || g_str_equal(plan_key(job->plan), id)))
            return true;
    }
    return false;
}

/* Returns false if the load must stay with the driver who is working on it. */
static bool may_go_to(Put *put, const char *driver)
{
    const Job *locked = load_is_with(put->load, driver) ? NULL : locked_job(put);
    Plan *asked = plan_new(LEVEL_LOAD, put->set->arena);
    asked->values[PLAN_KEY] = put->id;
    asked->values[LOAD_DRIVER] = driver;
    if (put_restates_claim(put, "", asked))
        return false;
    if (!locked)
        return true;
    bool waits = put_may_wait(put);
    Problems *problems = waits ? put_claim(put, CLAIM_LOCKED, NULL, asked) : &put->message->problems;
    problem_add(problems, waits ? &DRIVER_WAITS : &JOB_LOCKED, put_job_place(put, locked),
                "%s is working on it, so its load cannot go to another driver.", locked->holder);
    problem_word_for_partner(problems, "A job is in progress, so the load cannot go to another driver. %s",
                             JOB_LOCKED.partner_advice);
    return false;
}

static void set_values(Put *put, const Plan *values)
{
    Load *load = put->load;
    Arena *arena = put->set->arena;
    Plan *wanted = own_values(values, arena), *filed = own_values(put->said, arena);
    if (!may_go_to(put, wanted->values[LOAD_DRIVER])) {
        wanted->values[LOAD_DRIVER] = load->plan->values[LOAD_DRIVER];
        filed->values[LOAD_DRIVER] = (load->filed ? load->filed : load->plan)->values[LOAD_DRIVER];
    }
    if (put->is_file)
        load->filed = filed;
    if (!load->withdrawn && plan_values_equal(load->plan, wanted))
        return;

    put->day = wanted->values[LOAD_DATE];
    if (*put->old_day && *put->day && !g_str_equal(put->old_day, put->day))
        load->left = own_values(load->plan, arena);
    load_assign(load, wanted->values[LOAD_DRIVER]);
    memcpy(load->plan->values, wanted->values, sizeof wanted->values);
    load->plan->deleted = false;
    load->withdrawn = false;
    if (!put->is_file)
        load->edited_rank = put->rank;
    put_touch(put, load);
}

static void revise_values(Put *put)
{
    const Load *load = put->load;
    bool is_news = !load->filed || !g_str_equal(load->filed->values[LOAD_DATE], put->said_day);
    /* What the dispatcher chose for a day that has been driven is not for the next. */
    bool is_new_day =
        is_news && day_is_after(put->said_day, put->old_day) && has_ended_on(put, put->old_day, NULL);
    if (is_new_day || (load->withdrawn && !put->deleted_by)) {
        set_values(put, put->said);
        return;
    }
    RevisedPlan revised =
        plan_revise_values(load->plan, load->filed, put->said, put->message, put->set->arena);
    plan_warn_overruled(&revised, put->message);
    set_values(put, revised.plan);
}

static void withdraw(Put *put)
{
    Load *load = put->load;
    if (put->is_file) {
        Plan *filed = own_values(load->filed ? load->filed : load->plan, put->set->arena);
        filed->deleted = true;
        load->filed = filed;
    }
    if (load->withdrawn)
        return;
    load->withdrawn = true;
    if (!put->is_file)
        load->edited_rank = put->rank;
    put_touch(put, load);
}

static void resume_driver(Put *put)
{
    Load *load = put->load;
    const char *driver = put->said->values[LOAD_DRIVER];
    if (!may_go_to(put, driver))
        return;
    Plan *filed = own_values(load->filed ? load->filed : load->plan, put->set->arena);
    filed->values[LOAD_DRIVER] = driver;
    load->filed = filed;
    load_assign(load, driver);
    put_touch(put, load);
}

/* Files that bring no news */

static bool is_deleted_by_operator(const Load *load)
{
    return load->withdrawn && load->edited_rank > 0 && !(load->filed && load->filed->deleted);
}

/* Whether the file says of the load and its jobs just what the last one did. */
static bool is_repeat(Put *put)
{
    if (!put->load->filed || !plan_values_equal(put->load->filed, put->said))
        return false;
    g_autoptr(GHashTable) repeated = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < put->set->jobs.n; i++) {
        const Job *job = put->set->jobs.items[i];
        if (!put_has_filed(put, job) || !put_may_remove(put, job))
            continue;
        const Plan *named = plan_child(put->said, LEVEL_JOB, plan_key(job->plan));
        if (named && plan_same(named, job->filed.plan))
            g_hash_table_add(repeated, (void *)plan_key(named));
        else if (!named && !put_restates_claim(put, plan_key(job->plan), NULL))
            return false;
    }
    for (size_t i = 0; i < put->said->children.n; i++) {
        const Plan *named = put->said->children.items[i];
        if (!g_hash_table_contains(repeated, plan_key(named)) &&
            !put_restates_claim(put, plan_key(named), named))
            return false;
    }
    return true;
}

/* Whether the file would take the load back to a day that it has been driven on, and has left. */
static bool is_for_past_day(const Put *put)
{
    const Plan *filed = put->load->filed;
    return !put->said->deleted && !put->message->apply_anyway && day_is_after(put->old_day, put->said_day) &&
           has_ended_on(put, put->said_day, NULL) &&
           !(filed && g_str_equal(filed->values[LOAD_DATE], put->said_day));
}

static bool names_only_ended_jobs(const Put *put)
{
    for (size_t i = 0; i < put->said->children.n; i++)
        if (!has_ended_on(put, put->said_day, plan_key(put->said->children.items[i])))
            return false;
    return true;
}

/* Whether the load has work on its present day that going back would lose. */
static bool has_work_of_its_own(const Put *put)
{
    Jobs jobs = workset_jobs_of(put->set, put->load);
    for (size_t i = 0; i < jobs.n; i++) {
        const char *id = plan_key(jobs.items[i]->plan);
        if (!plan_child(put->said, LEVEL_JOB, id) || has_ended_on(put, put->said_day, id))
            return true;
    }
    return false;
}

static void check_file(Put *put)
{
    Message *message = put->message;
    /* A stray row that has been given its load's id is not all of that load. But another file of one archive
     * is. */
    if (put->load->filed_rank == message->arrival && !message_is_of_own_file(message))
        problem_add(&message->problems, &LOAD_TWICE, put_place(put, "load", put->id),
                    "Other rows of the same file have set it, and these would replace them.");
    else if (is_for_past_day(put) && !names_only_ended_jobs(put) && has_work_of_its_own(put))
        problem_add(&message->problems, &EARLIER_DAY, put_place(put, "date", put->said_day),
                    "The load was driven on that day, and has other work now, for %s.", put->old_day);
}

/* The note for a file that is to have no effect on the load; or NULL. */
static const char *why_file_is_idle(Put *put)
{
    const Load *load = put->load;
    if (put->said->deleted)
        return load->filed && load->filed->deleted ? "Nothing in the load changed" : NULL;
    if (is_deleted_by_operator(load) && is_repeat(put))
        return "Nothing in the load changed, so it stays deleted";
    if (is_for_past_day(put) && names_only_ended_jobs(put))
        return "The jobs of that day have ended, and the load has gone on to a later one";
    return NULL;
}

/* A whole plan */

static bool is_outdated(const Put *put)
{
    const Load *load = put->load;
    if (((const PlanRequest *)put->message->value)->only)
        return !put->resumed || put->resumed->rank != put->rank || (load->withdrawn && put->resumed->plan);
    if (put->rank < load->filed_rank)
        return true;
    if (!put->is_file || put->said->deleted)
        return put->rank < MAX(load->rank, load->edited_rank);
    return load->withdrawn && put->rank < load->edited_rank;
}

static void raise_load_alert(Put *put, const char *kind, const char *text)
{
    workset_alert(put->set, kind, put->id, text);
    put->load->alerted = true;
}

static void put_values(Put *put)
{
    Load *load = put->load;
    Arena *arena = put->set->arena;
    if (put->said->deleted) {
        withdraw(put);
    } else if (put->rank >= load->edited_rank) {
        revise_values(put);
    } else if (!plan_values_equal(load->plan, put->said)) {
        list_add(arena, &put->left_alone, STR("its driver, vehicle and date"));
    }
    if (!put->is_file)
        workset_end_load_alerts(put->set, load);
    if (put->deleted_by)
        raise_load_alert(put, ALERT_LOAD_BACK,
                         arena_printf(arena,
                                      "An operator had deleted the load %s, and %s has brought it back with "
                                      "other data. Delete it again if it is not to be driven.",
                                      put->id, put->message->file));
}

/* A device may have forgotten the jobs of a day that the load comes back to, so it gets them in full. */
static void carry_to_day(Put *put, Job *job)
{
    if (!job_is_on(job, put->id) || g_str_equal(put->day, put->old_day))
        return;
    job->dirty = true;
    if (!job_is_open(job) && g_str_equal(job->day, put->day)) {
        job->plan = plan_copy(job->plan, put->set->arena);
        job->plan->stamp = put->stamp;
    } else if (job->status == PENDING || (!put->load->left && g_str_equal(job->day, put->old_day))) {
        job->day = put->day;
    }
}

static void note_rank(const Put *put)
{
    Load *load = put->load;
    if (put->is_file)
        load->filed_rank = put->rank;
    load->rank = MAX(load->rank, put->rank);
    load->dirty = true;
}

static void put_whole(Put *put)
{
    Workset *set = put->set;
    Load *load = put->load;
    if (put->is_file && !put->said->deleted && is_deleted_by_operator(load))
        put->deleted_by = load->edited_rank;
    put_values(put);
    for (size_t i = 0; i < put->said->children.n; i++) {
        put_name_job(put, put->said->children.items[i]);
        if (message_is_refused_for_rights(put->message))
            return;
    }
    for (size_t i = 0; i < set->jobs.n; i++)
        put_sweep_job(put, set->jobs.items[i]);
    for (size_t i = 0; i < set->jobs.n; i++)
        carry_to_day(put, set->jobs.items[i]);

    if (put->is_file && put->removed.n > 0 && day_is_after(put->day, put->old_day))
        raise_load_alert(put, ALERT_JOBS_DROPPED,
                         arena_printf(set->arena,
                                      "The load %s has come again for %s, without jobs that were still open "
                                      "on %s: %s. Plan them again if they are still to be done.",
                                      put->id, put->day, put->old_day,
                                      put_list_in_words(put, &put->removed)));
    note_rank(put);
}

/* One claim, as its case runs again */

static void put_claimed(Put *put)
{
    const PlanClaim *claim = put->resumed;
    if (!*claim->job) {
        resume_driver(put);
        return;
    }
    if (put->said->children.n > 0)
        put_name_job(put, put->said->children.items[0]);
    Job *job = workset_job(put->set, claim->job, claim->attempt);
    if (job)
        put_sweep_job(put, job);
}

const char *plan_day_meant(const Plan *said, const Load *load)
{
    const Plan *dated = !said->deleted ? said : load->filed ? load->filed : load->plan;
    return dated->values[LOAD_DATE];
}

PutResult workset_put(Workset *set, Message *message, PutRules rules)
{
    const PlanRequest *request = message->value;
    Load *load = workset_load(set, plan_key(request->load));
    PlanClaim *resumed = request->only ? workset_claim(set, plan_key(load->plan), request->only) : NULL;
    Put put = {.set = set,
               .message = message,
               .rules = rules,
               .said = request->load,
               .load = load,
               .id = plan_key(load->plan),
               .is_file = !message_is_edit(message),
               .rank = message->origin.rank,
               .stamp = workset_next_stamp(set),
               .resumed = resumed,
               .said_day = resumed ? resumed->day : plan_day_meant(request->load, load),
               .old_day = load->plan->values[LOAD_DATE],
               .day = load->plan->values[LOAD_DATE]};
    if (!put_check_rights(&put))
        return PUT_REFUSED;
    if (is_outdated(&put)) {
        if (message->is_given) {
            put_settle_owners(&put);
            message->note = "The load has a new owner. A later change to it stands, so send it again";
            return PUT_APPLIED;
        }
        message->note = "A later change has replaced this load, so it was left alone";
        return PUT_OUTDATED;
    }
    if (put.is_file && !resumed) {
        check_file(&put);
        if (message->problems.errors > 0)
            return PUT_REFUSED;
        message->note = why_file_is_idle(&put);
        if (message->note) {
            note_rank(&put);
            put_settle_owners(&put);
            return PUT_APPLIED;
        }
    }

    if (resumed)
        put_claimed(&put);
    else
        put_whole(&put);
    if (message->problems.errors > 0)
        return PUT_REFUSED;
    put_drop_lapsed_claims(&put);
    put_settle_owners(&put);
    put_write_note(&put);
    return PUT_APPLIED;
}

#include "flow/epod/rules/workset.h"

const char *status_words(JobStatus status)
{
    return status == PENDING       ? "pending"
           : status == IN_PROGRESS ? "in progress"
           : status == COMPLETE    ? "complete"
                                   : "cancelled";
}

const char *job_status_words(const Job *job)
{
    return job->status == CANCELLED && job->result ? "failed" : status_words(job->status);
}

Load *workset_load(Workset *set, const char *id)
{
    for (size_t i = 0; i < set->loads.n; i++)
        if (g_str_equal(plan_key(set->loads.items[i]->plan), id))
            return set->loads.items[i];
    Load *load = arena_make(set->arena, Load, 1);
    *load = (Load){.plan = plan_new(LEVEL_LOAD, set->arena), .withdrawn = true, .file_times = ""};
    load->plan->values[PLAN_KEY] = id;
    load->plan->deleted = true;
    list_add(set->arena, &set->loads, load);
    return load;
}

Job *workset_job(const Workset *set, const char *id, int64_t attempt)
{
    for (size_t i = 0; i < set->jobs.n; i++) {
        Job *job = set->jobs.items[i];
        if (g_str_equal(plan_key(job->plan), id) && (attempt ? job->attempt == attempt : !job->superseded))
            return job;
    }
    return NULL;
}

static int by_sequence(const void *a, const void *b)
{
    const Plan *x = (*(Job *const *)a)->plan, *y = (*(Job *const *)b)->plan;
    int64_t step = g_ascii_strtoll(x->values[JOB_SEQUENCE], NULL, 10) -
                   g_ascii_strtoll(y->values[JOB_SEQUENCE], NULL, 10);
    return step ? (int)step : strcmp(plan_key(x), plan_key(y));
}

Jobs workset_jobs_of(const Workset *set, const Load *load)
{
    Jobs jobs = {0};
    g_autoptr(GHashTable) place_of = g_hash_table_new(g_str_hash, g_str_equal); /* In `jobs`, by id. */
    for (size_t i = 0; i < set->jobs.n; i++) {
        Job *job = set->jobs.items[i];
        if (!job_is_on(job, plan_key(load->plan)) || job_is_past(job, load))
            continue;
        void *place;
        if (jobs.n == 0 || !g_hash_table_lookup_extended(place_of, plan_key(job->plan), NULL, &place)) {
            g_hash_table_insert(place_of, (void *)plan_key(job->plan), GSIZE_TO_POINTER(jobs.n));
            list_add(set->arena, &jobs, job);
        } else if (job->attempt > jobs.items[GPOINTER_TO_SIZE(place)]->attempt) {
            jobs.items[GPOINTER_TO_SIZE(place)] = job;
        }
    }
    list_sort(&jobs, by_sequence);
    return jobs;
}

void workset_split_by_load(const Workset *set, GHashTable *parts)
{
    g_autoptr(GHashTable) own = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < set->loads.n; i++) {
        Load *load = set->loads.items[i];
        Workset *part = arena_make(set->arena, Workset, 1);
        *part = (Workset){.arena = set->arena, .now = set->now};
        list_add(set->arena, &part->loads, load);
        g_hash_table_insert(own, (void *)plan_key(load->plan), part);
        g_hash_table_insert(parts, (void *)plan_key(load->plan), part);
    }
    for (size_t i = 0; i < set->jobs.n; i++) {
        Workset *part = g_hash_table_lookup(own, set->jobs.items[i]->load);
        if (part)
            list_add(set->arena, &part->jobs, set->jobs.items[i]);
    }
}

PlanClaim *workset_claim(const Workset *set, const char *load, const char *job)
{
    for (size_t i = 0; i < set->claims.n; i++)
        if (g_str_equal(set->claims.items[i]->load, load) && g_str_equal(set->claims.items[i]->job, job))
            return set->claims.items[i];
    return NULL;
}

void workset_alert(Workset *set, const char *kind, const char *id, const char *text)
{
    list_add(set->arena, &set->alerts, (WorksetAlert){arena_printf(set->arena, "%s%s", kind, id), text});
}

void workset_end_job_alerts(Workset *set, Job *job)
{
    if (!job->alerted)
        return;
    workset_alert(set, ALERT_JOB_BACK, plan_key(job->plan), NULL);
    workset_alert(set, ALERT_JOB_TAKEN, plan_key(job->plan), NULL);
    job->alerted = false;
    job->dirty = true;
}

void workset_end_load_alerts(Workset *set, Load *load)
{
    if (!load->alerted)
        return;
    workset_alert(set, ALERT_LOAD_BACK, plan_key(load->plan), NULL);
    workset_alert(set, ALERT_JOBS_DROPPED, plan_key(load->plan), NULL);
    load->alerted = false;
    load->dirty = true;
}

int64_t workset_next_stamp(const Workset *set)
{
    int64_t stamp = set->now;
    for (size_t i = 0; i < set->loads.n; i++)
        stamp = MAX(stamp, set->loads.items[i]->plan->stamp + 1);
    /* A device may still know a job from a load that it has left. */
    for (size_t i = 0; i < set->jobs.n; i++) {
        int64_t its = plan_last_changed(set->jobs.items[i]->plan);
        stamp = MAX(stamp, its + 1);
    }
    return stamp;
}

void load_stamp_for_office(Load *load, int64_t stamp)
{
    load->plan->stamp = stamp;
    load->planned = stamp;
    load->dirty = true;
}

void load_assign(Load *load, const char *driver)
{
    if (!load_is_with(load, driver)) {
        load->seen = 0;
        load->contact = 0;
    }
    load->plan->values[LOAD_DRIVER] = driver;
}

static void set_status(Workset *set, Job *job, JobStatus status)
{
    job->status = status;
    job->holder = "";
    job->locked = 0;
    job->result = 0;
    job->dirty = true;
    if (!job_is_open(job))
        workset_end_job_alerts(set, job);
    else if (*job->load)
        job->day = workset_load(set, job->load)->plan->values[LOAD_DATE];
}

void workset_set_status(Workset *set, Job *job, JobStatus status, int64_t result)
{
    if (job->status == status && !result)
        return;
    set_status(set, job, status);
    job->result = result;
    if (!*job->load)
        return;
    int64_t stamp = workset_next_stamp(set);
    job->plan = plan_copy(job->plan, set->arena);
    job->plan->stamp = stamp;
    load_stamp_for_office(workset_load(set, job->load), stamp);
}

void workset_set_open_jobs(Workset *set, Load *load, JobStatus status)
{
    Jobs jobs = workset_jobs_of(set, load);
    for (size_t i = 0; i < jobs.n; i++)
        if (job_is_open(jobs.items[i]))
            workset_set_status(set, jobs.items[i], status, 0);
}

void workset_release_load(Workset *set, Load *load, int64_t rank)
{
    workset_set_open_jobs(set, load, PENDING);
    if (load_is_with(load, ""))
        return;
    load_assign(load, "");
    load->edited_rank = rank;
    load_stamp_for_office(load, workset_next_stamp(set));
}

static void set_status_for_driver(Workset *set, Job *job, JobStatus status)
{
    Load *load = workset_load(set, job->load);
    set_status(set, job, status);
    load->plan->stamp = workset_next_stamp(set);
    load->contact = set->now;
    load->dirty = true;
}

void workset_lock(Workset *set, Job *job, const char *driver)
{
    if (job->status != PENDING)
        return;
    set_status_for_driver(set, job, IN_PROGRESS);
    job->holder = driver;
    job->locked = set->now;
}

/* NULL if the driver may end it. */
static const char *why_it_cannot_end(Workset *set, const JobEnding *ending)
{
    const Job *job = ending->job;
    if (!job)
        return "there is no such job";
    if (!*job->load)
        return "the job had been removed";
    if (!job_is_on(job, ending->load))
        return arena_printf(set->arena, "the job is on the load %s", job->load);
    const Load *load = workset_load(set, job->load);
    if (!job_is_past(job, load) && !load_is_with(load, ending->driver))
        return "the load is no longer that driver's";
    if (job_is_open(job))
        return NULL;
    return arena_printf(set->arena, "the job %s %s already%s",
                        job->status == CANCELLED && job->result ? "had" : "was", job_status_words(job),
                        job->superseded ? ", and its id has been planned again" : "");
}

const char *workset_end(Workset *set, const JobEnding *ending, bool *ended)
{
    const char *obstacle = why_it_cannot_end(set, ending);
    *ended = !obstacle && ending->outcome != OUTCOME_UNFINISHED;
    if (ending->outcome == OUTCOME_UNFINISHED) {
        if (!obstacle && ending->job->status == IN_PROGRESS)
            set_status_for_driver(set, ending->job, PENDING);
        return NULL;
    }
    if (obstacle)
        return obstacle;
    set_status_for_driver(set, ending->job, (JobStatus)ending->outcome);
    if (ending->seen && plan_same_work(ending->seen, ending->job->plan))
        return NULL;
    return "the job had changed since the driver last saw it";
}

#include "flow/epod/rules/desk.h"

const char *status_words(Status status)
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

Load *desk_load(Desk *desk, const char *id)
{
    for (size_t i = 0; i < desk->loads.n; i++)
        if (g_str_equal(plan_key(desk->loads.items[i]->plan), id))
            return desk->loads.items[i];
    Load *load = arena_make(desk->arena, Load, 1);
    *load = (Load){.plan = plan_new(LEVEL_LOAD, desk->arena), .withdrawn = true, .file_times = ""};
    load->plan->values[PLAN_KEY] = id;
    load->plan->deleted = true;
    list_add(desk->arena, &desk->loads, load);
    return load;
}

Job *desk_job(const Desk *desk, const char *id, int64_t attempt)
{
    for (size_t i = 0; i < desk->jobs.n; i++) {
        Job *job = desk->jobs.items[i];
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

static bool has_later_attempt(const Jobs *jobs, const Job *job)
{
    for (size_t i = 0; job->superseded && i < jobs->n; i++)
        if (jobs->items[i]->attempt > job->attempt &&
            g_str_equal(plan_key(jobs->items[i]->plan), plan_key(job->plan)))
            return true;
    return false;
}

Jobs desk_jobs_of(const Desk *desk, const Load *load)
{
    Jobs all = {0}, jobs = {0};
    for (size_t i = 0; i < desk->jobs.n; i++)
        if (job_is_on(desk->jobs.items[i], plan_key(load->plan)) && !job_is_past(desk->jobs.items[i], load))
            list_add(desk->arena, &all, desk->jobs.items[i]);
    for (size_t i = 0; i < all.n; i++)
        if (!has_later_attempt(&all, all.items[i]))
            list_add(desk->arena, &jobs, all.items[i]);
    list_sort(&jobs, by_sequence);
    return jobs;
}

Claim *desk_claim(const Desk *desk, const char *load, const char *job)
{
    for (size_t i = 0; i < desk->claims.n; i++)
        if (g_str_equal(desk->claims.items[i]->load, load) && g_str_equal(desk->claims.items[i]->job, job))
            return desk->claims.items[i];
    return NULL;
}

void desk_alert(Desk *desk, const char *kind, const char *id, const char *text)
{
    list_add(desk->arena, &desk->alerts, (DeskAlert){arena_printf(desk->arena, "%s%s", kind, id), text});
}

void desk_end_job_alerts(Desk *desk, Job *job)
{
    if (!job->alerted)
        return;
    desk_alert(desk, ALERT_JOB_BACK, plan_key(job->plan), NULL);
    desk_alert(desk, ALERT_JOB_TAKEN, plan_key(job->plan), NULL);
    job->alerted = false;
    job->dirty = true;
}

void desk_end_load_alerts(Desk *desk, Load *load)
{
    if (!load->alerted)
        return;
    desk_alert(desk, ALERT_LOAD_BACK, plan_key(load->plan), NULL);
    desk_alert(desk, ALERT_JOBS_DROPPED, plan_key(load->plan), NULL);
    load->alerted = false;
    load->dirty = true;
}

int64_t desk_next_stamp(const Desk *desk)
{
    int64_t stamp = desk->now;
    for (size_t i = 0; i < desk->loads.n; i++)
        stamp = MAX(stamp, desk->loads.items[i]->plan->stamp + 1);
    /* A device may still know a job from a load that it has left. */
    for (size_t i = 0; i < desk->jobs.n; i++) {
        int64_t its = plan_last_changed(desk->jobs.items[i]->plan);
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

static void set_status(Desk *desk, Job *job, Status status)
{
    job->status = status;
    job->holder = "";
    job->locked = 0;
    job->result = 0;
    job->dirty = true;
    if (!job_is_open(job))
        desk_end_job_alerts(desk, job);
    else if (*job->load)
        job->day = desk_load(desk, job->load)->plan->values[LOAD_DATE];
}

void desk_set_status(Desk *desk, Job *job, Status status, int64_t result)
{
    if (job->status == status && !result)
        return;
    set_status(desk, job, status);
    job->result = result;
    if (!*job->load)
        return;
    int64_t stamp = desk_next_stamp(desk);
    job->plan = plan_copy(job->plan, desk->arena);
    job->plan->stamp = stamp;
    load_stamp_for_office(desk_load(desk, job->load), stamp);
}

void desk_set_open_jobs(Desk *desk, Load *load, Status status)
{
    Jobs jobs = desk_jobs_of(desk, load);
    for (size_t i = 0; i < jobs.n; i++)
        if (job_is_open(jobs.items[i]))
            desk_set_status(desk, jobs.items[i], status, 0);
}

void desk_release_load(Desk *desk, Load *load, int64_t rank)
{
    desk_set_open_jobs(desk, load, PENDING);
    if (load_is_with(load, ""))
        return;
    load_assign(load, "");
    load->edited_rank = rank;
    load_stamp_for_office(load, desk_next_stamp(desk));
}

static void set_status_for_driver(Desk *desk, Job *job, Status status)
{
    Load *load = desk_load(desk, job->load);
    set_status(desk, job, status);
    load->plan->stamp = desk_next_stamp(desk);
    load->contact = desk->now;
    load->dirty = true;
}

void desk_lock(Desk *desk, Job *job, const char *driver)
{
    if (job->status != PENDING)
        return;
    set_status_for_driver(desk, job, IN_PROGRESS);
    job->holder = driver;
    job->locked = desk->now;
}

/* NULL if the driver may end it. */
static const char *why_it_cannot_end(Desk *desk, const Ending *ending)
{
    const Job *job = ending->job;
    if (!job)
        return "there is no such job";
    if (!*job->load)
        return "the job had been removed";
    if (!job_is_on(job, ending->load))
        return arena_printf(desk->arena, "the job is on the load %s", job->load);
    const Load *load = desk_load(desk, job->load);
    if (!job_is_past(job, load) && !load_is_with(load, ending->driver))
        return "the load is no longer that driver's";
    if (job_is_open(job))
        return NULL;
    return arena_printf(desk->arena, "the job %s %s already%s",
                        job->status == CANCELLED && job->result ? "had" : "was", job_status_words(job),
                        job->superseded ? ", and its id has been planned again" : "");
}

const char *desk_end(Desk *desk, const Ending *ending, bool *ended)
{
    const char *obstacle = why_it_cannot_end(desk, ending);
    *ended = !obstacle && ending->outcome != OUTCOME_UNFINISHED;
    if (ending->outcome == OUTCOME_UNFINISHED) {
        if (!obstacle && ending->job->status == IN_PROGRESS)
            set_status_for_driver(desk, ending->job, PENDING);
        return NULL;
    }
    if (obstacle)
        return obstacle;
    set_status_for_driver(desk, ending->job, (Status)ending->outcome);
    if (ending->seen && plan_same_work(ending->seen, ending->job->plan))
        return NULL;
    return "the job had changed since the driver last saw it";
}

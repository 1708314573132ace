#include "flow/epod/desk.h"

static const ProblemDef JOB_LOCKED = {"job-locked", "Release the job first, or leave it as it is."};
static const ProblemDef JOB_TWICE = {"repeated-record", "Put it on one."};
static const ProblemDef LOAD_TWICE = {"repeated-record", "Send the load again, with all of its rows."};
static const ProblemDef JOB_OUTDATED = {"job-outdated", .warning = true};

const char *status_words(Status status)
{
    return status == PENDING       ? "pending"
           : status == IN_PROGRESS ? "in progress"
           : status == COMPLETE    ? "complete"
                                   : "cancelled";
}

Load *desk_load(Desk *desk, const char *id)
{
    for (size_t i = 0; i < desk->loads.n; i++)
        if (g_str_equal(plan_key(desk->loads.items[i]->plan), id))
            return desk->loads.items[i];
    Load *load = arena_make(desk->arena, Load, 1);
    load->plan = plan_new(LEVEL_LOAD, desk->arena);
    load->plan->values[PLAN_KEY] = id;
    load->plan->deleted = true;
    list_add(desk->arena, &desk->loads, load);
    return load;
}

Job *desk_job(const Desk *desk, const char *id)
{
    for (size_t i = 0; i < desk->jobs.n; i++)
        if (g_str_equal(plan_key(desk->jobs.items[i]->plan), id))
            return desk->jobs.items[i];
    return NULL;
}

static int by_sequence(const void *a, const void *b)
{
    const Plan *x = (*(Job *const *)a)->plan, *y = (*(Job *const *)b)->plan;
    int64_t step = g_ascii_strtoll(x->values[JOB_SEQUENCE], NULL, 10) -
                   g_ascii_strtoll(y->values[JOB_SEQUENCE], NULL, 10);
    return step ? (int)step : strcmp(plan_key(x), plan_key(y));
}

Jobs desk_jobs_of(const Desk *desk, const char *load)
{
    Jobs jobs = {0};
    for (size_t i = 0; i < desk->jobs.n; i++)
        if (g_str_equal(desk->jobs.items[i]->load, load))
            list_add(desk->arena, &jobs, desk->jobs.items[i]);
    list_sort(&jobs, by_sequence);
    return jobs;
}

/* A clock that stands still or steps back loses nothing. */
static int64_t next_stamp(const Desk *desk, const Load *load)
{
    return MAX(desk->now, load->plan->stamp + 1);
}

static void stamp_for_office(Load *load, int64_t stamp)
{
    load->plan->stamp = load->planned = stamp;
    load->dirty = true;
}

static void assign(Load *load, const char *driver)
{
    if (!load_is_with(load, driver))
        load->seen = load->contact = 0;
    load->plan->values[LOAD_DRIVER] = driver;
}

/* One load's new plan, against what is there. */
typedef struct {
    Desk *desk;
    Load *load;
    Plan *wanted;
    int64_t arrival, stamp;
    const char *file;
    Problems *problems;
} Put;

static bool is_here(const Put *put, const Job *job)
{
    return g_str_equal(job->load, plan_key(put->wanted));
}

static void refuse_locked(const Put *put, const Job *job, const char *what)
{
    problem_add(put->problems, &JOB_LOCKED,
                (Place){put->file, .field = "job", .value = str_of(plan_key(job->plan))},
                "%s is working on it, so %s.", job->holder, what);
}

/* Past that of each job that comes from elsewhere too, since a device may still know the job from there. */
static int64_t stamp_of_put(const Put *put)
{
    int64_t stamp = next_stamp(put->desk, put->load);
    for (size_t i = 0; i < put->wanted->children.n; i++) {
        const Job *job = desk_job(put->desk, plan_key(put->wanted->children.items[i]));
        int64_t its = job ? plan_last_changed(job->plan) : 0;
        stamp = MAX(stamp, its + 1);
    }
    return stamp;
}

static void check_job(const Put *put, const Job *job, bool reassigns)
{
    Plan *named = plan_child(put->wanted, LEVEL_JOB, plan_key(job->plan));
    Place place = {put->file, .field = "job", .value = str_of(plan_key(job->plan))};
    if (!is_here(put, job) && !named)
        return;
    if (!is_here(put, job) && job->arrival > put->arrival)
        problem_add(put->problems, &JOB_OUTDATED, place,
                    "A later change has moved or removed it, and that stands.");
    else if (!is_here(put, job) && job->arrival == put->arrival && *job->load)
        problem_add(put->problems, &JOB_TWICE, place, "The same file has it on the load %s.", job->load);
    else if (job->status != IN_PROGRESS)
        return;
    else if (!is_here(put, job))
        refuse_locked(put, job, "it cannot be moved");
    else if (!named)
        refuse_locked(put, job, "it cannot be removed");
    else if (reassigns)
        refuse_locked(put, job, "its load cannot go to another driver");
    else if (plan_restamp(named, job->plan, put->stamp))
        refuse_locked(put, job, "it cannot be changed");
}

/* Returns whether anything changed. */
static bool place_job(const Put *put, Plan *plan)
{
    Desk *desk = put->desk;
    Job *job = desk_job(desk, plan_key(plan));
    if (!job) {
        job = arena_make(desk->arena, Job, 1);
        *job = (Job){.load = "", .status = PENDING, .holder = "", .stored_status = PENDING};
        list_add(desk->arena, &desk->jobs, job);
    }
    bool arrives = !is_here(put, job);
    if (arrives && job->arrival > put->arrival)
        return false;
    if (arrives && *job->load) {
        Load *left = desk_load(desk, job->load);
        stamp_for_office(left, next_stamp(desk, left));
    }
    bool changed = plan_restamp(plan, arrives ? NULL : job->plan, put->stamp);
    job->plan = plan;
    job->load = plan_key(put->wanted);
    job->arrival = put->arrival;
    job->dirty = true;
    return changed;
}

static bool remove_unnamed_jobs(const Put *put)
{
    bool any = false;
    for (size_t i = 0; i < put->desk->jobs.n; i++) {
        Job *job = put->desk->jobs.items[i];
        if (!is_here(put, job) || plan_child(put->wanted, LEVEL_JOB, plan_key(job->plan)))
            continue;
        job->load = "";
        job->arrival = put->arrival;
        any = job->dirty = true;
    }
    return any;
}

PutResult desk_put(Desk *desk, Plan *wanted, int64_t arrival, const char *file, Problems *problems)
{
    Load *load = desk_load(desk, plan_key(wanted));
    if (load->arrival > arrival)
        return PUT_OUTDATED;
    /* A stray row that has been given its load's id is not all of that load. */
    if (load->arrival == arrival) {
        problem_add(problems, &LOAD_TWICE, (Place){file, .field = "load", .value = str_of(plan_key(wanted))},
                    "Other rows of the same file have set it, and these would replace them.");
        return PUT_REFUSED;
    }
    Put put = {desk, load, wanted, arrival, .file = file, .problems = problems};
    put.stamp = stamp_of_put(&put);
    size_t errors = problems->errors;
    for (size_t i = 0; i < desk->jobs.n; i++)
        check_job(&put, desk->jobs.items[i], !load_is_with(load, wanted->values[LOAD_DRIVER]));
    if (problems->errors > errors)
        return PUT_REFUSED;

    bool changed = remove_unnamed_jobs(&put) || load->plan->deleted != wanted->deleted ||
                   (!wanted->deleted && !plan_values_equal(load->plan, wanted));
    for (size_t i = 0; i < wanted->children.n; i++)
        changed |= place_job(&put, wanted->children.items[i]);
    assign(load, wanted->values[LOAD_DRIVER]);
    memcpy(load->plan->values, wanted->values, sizeof wanted->values);
    load->plan->deleted = wanted->deleted;
    load->arrival = arrival;
    load->dirty = true;
    if (changed)
        stamp_for_office(load, put.stamp);
    return changed ? PUT_CHANGED : PUT_UNCHANGED;
}

static void set_status(Job *job, Status status)
{
    job->status = status;
    job->holder = "";
    job->locked = 0;
    job->dirty = true;
}

void desk_set_status(Desk *desk, Job *job, Status status)
{
    if (job->status == status)
        return;
    set_status(job, status);
    if (!*job->load)
        return;
    Load *load = desk_load(desk, job->load);
    stamp_for_office(load, job->plan->stamp = next_stamp(desk, load));
}

void desk_set_load_status(Desk *desk, Load *load, Status status, bool release)
{
    Jobs jobs = desk_jobs_of(desk, plan_key(load->plan));
    for (size_t i = 0; i < jobs.n; i++)
        if (job_is_open(jobs.items[i]))
            desk_set_status(desk, jobs.items[i], status);
    if (release && !load_is_with(load, "")) {
        assign(load, "");
        stamp_for_office(load, next_stamp(desk, load));
    }
}

Job *desk_drivers_job(Desk *desk, const char *driver, const char *load, const char *job)
{
    Job *found = desk_job(desk, job);
    return found && g_str_equal(found->load, load) && load_is_with(desk_load(desk, load), driver) ? found
                                                                                                  : NULL;
}

static void set_status_for_driver(Desk *desk, Job *job, Status status)
{
    Load *load = desk_load(desk, job->load);
    set_status(job, status);
    load->plan->stamp = next_stamp(desk, load);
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

const char *desk_end(Desk *desk, const Ending *ending)
{
    Job *job = desk_job(desk, ending->job);
    if (ending->outcome == UNFINISHED) {
        if (job && g_str_equal(job->load, ending->load) && names_equal(job->holder, ending->driver))
            set_status_for_driver(desk, job, PENDING);
        return NULL;
    }
    if (!job)
        return "there is no such job";
    if (!*job->load)
        return "the job had been removed";
    if (!g_str_equal(job->load, ending->load))
        return arena_printf(desk->arena, "the job is on the load %s", job->load);
    if (!load_is_with(desk_load(desk, job->load), ending->driver))
        return "the load is no longer that driver's";
    if (!job_is_open(job))
        return arena_printf(desk->arena, "the job was %s already", status_words(job->status));
    set_status_for_driver(desk, job, ending->outcome);
    return ending->plan_stamp == plan_last_changed(job->plan)
               ? NULL
               : "the job had changed since the driver last saw it";
}

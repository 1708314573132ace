#include "flow/epod/hub/tell.h"

#include "flow/epod/hub/results.h"
#include "flow/epod/hub/stored.h"
#include "flow/epod/plan_json.h"
#include "ops/json.h"

static json_t *job_with_status(const Job *job)
{
    json_t *object = plan_to_json(job->plan);
    json_object_set_new(object, "status", json_sprintf("%c", job->status));
    return object;
}

json_t *load_as_sent(const Desk *desk, const Load *load)
{
    json_t *object = plan_to_json(load->plan), *list = json_array();
    Jobs jobs = desk_jobs_of(desk, plan_key(load->plan));
    for (size_t i = 0; i < jobs.n; i++)
        json_array_append_new(list, job_with_status(jobs.items[i]));
    json_object_del(object, "id");
    json_object_set_new(object, "jobs", list);
    return object;
}

json_t *load_in_detail(Work *work, const Desk *desk, const Load *load)
{
    json_t *locks = json_array();
    Strs ids = {0};
    Jobs jobs = desk_jobs_of(desk, plan_key(load->plan));
    for (size_t i = 0; i < jobs.n; i++) {
        const Job *job = jobs.items[i];
        list_add(work->arena, &ids, str_of(plan_key(job->plan)));
        if (job->status == IN_PROGRESS)
            json_array_append_new(locks,
                                  json_pack("{ss ss so}", "job", plan_key(job->plan), "holder", job->holder,
                                            "since", json_time(job->locked, work->arena)));
    }
    return json_pack("{ss ss so so sb so so}", "id", plan_key(load->plan), "version",
                     stamp_text(load->planned, work->arena), "load", load_as_sent(desk, load), "locks", locks,
                     "phone_has_latest", load->seen >= load->planned, "last_contact",
                     json_time(load->contact, work->arena), "results", results_of_jobs(work, &ids));
}

json_t *job_now(Work *work, const char *id)
{
    Desk desk = desk_fetch_one(work, NULL, id);
    const Job *job = desk_job(&desk, id);
    if (!job)
        return json_null();
    return json_pack("{so so ss ss}", "job", plan_to_json(job->plan), "status",
                     json_sprintf("%c", job->status), "load", job->load, "driver",
                     desk_load(&desk, job->load)->plan->values[LOAD_DRIVER]);
}

static void describe_load(GString *text, const Desk *desk, const Load *load, Arena *arena)
{
    const char *driver = load->plan->values[LOAD_DRIVER];
    Jobs jobs = desk_jobs_of(desk, plan_key(load->plan));
    size_t n_open = 0;
    for (size_t i = 0; i < jobs.n; i++)
        n_open += job_is_open(jobs.items[i]);
    g_string_append_printf(text, "%zu of its %zu job%s open.", n_open, jobs.n, jobs.n == 1 ? " is" : "s are");
    for (size_t i = 0; i < jobs.n; i++)
        if (jobs.items[i]->status == IN_PROGRESS)
            g_string_append_printf(text, " %s is in progress since %s.", plan_key(jobs.items[i]->plan),
                                   clock_iso(jobs.items[i]->locked, arena));
    if (!*driver)
        g_string_append(text, " It has no driver.");
    else if (!load->contact)
        g_string_append_printf(text, " The phone of %s has not fetched it.", driver);
    else
        g_string_append_printf(text, " The phone of %s %s its latest change; last contact %s.", driver,
                               load->seen >= load->planned ? "has" : "does not have yet",
                               clock_iso(load->contact, arena));
}

/* A plan's key is its load's id, and a result's is RESULT_KEY and its job's. */
const char *epod_describe(Work *work, Str key)
{
    bool of_job = str_starts(key, STR(RESULT_KEY));
    const char *id = arena_copy(work->arena, of_job ? str_skip(key, strlen(RESULT_KEY)) : key).p;
    Desk desk = desk_fetch_one(work, of_job ? NULL : id, of_job ? id : NULL);
    const Job *job = of_job ? desk_job(&desk, id) : NULL;
    if (job)
        return arena_printf(work->arena, "It is %s, on %s%s.", status_words(job->status),
                            *job->load ? "the load " : "no load", job->load);
    if (desk.loads.n == 0)
        return NULL;
    if (desk.loads.items[0]->plan->deleted)
        return "The load has been deleted.";
    GString *text = arena_string(work->arena);
    describe_load(text, &desk, desk.loads.items[0], work->arena);
    return text->str;
}

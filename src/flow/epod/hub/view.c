#include "flow/epod/hub/view.h"

#include "flow/epod/hub/claims.h"
#include "flow/epod/hub/proof_outputs.h"
#include "flow/epod/hub/workset_store.h"
#include "flow/epod/rules/plan_json.h"
#include "format/json/values.h"

/* A plan leaves out what is empty, so one of ours has no such member. */
static void add_owner(json_t *object, const char *owner)
{
    if (owner_partner(owner))
        json_object_set_new(object, "owner", json_string(owner));
}

static json_t *job_with_status(const Job *job)
{
    json_t *object = plan_to_json(job->plan);
    json_object_set_new(object, "status", json_sprintf("%c", job->status));
    if (job->attempt > 1)
        json_object_set_new(object, "attempt", json_integer(job->attempt));
    add_owner(object, job->owner);
    return object;
}

json_t *load_as_sent(const Workset *set, const Load *load)
{
    json_t *object = plan_to_json(load->plan), *list = json_array();
    Jobs jobs = workset_jobs_of(set, load);
    for (size_t i = 0; i < jobs.n; i++)
        json_array_append_new(list, job_with_status(jobs.items[i]));
    json_object_del(object, "id");
    add_owner(object, load->owner);
    json_object_set_new(object, "jobs", list);
    return object;
}

GHashTable *known_drivers(Work *work)
{
    GHashTable *names = arena_table(work->arena);
    Strs drivers = caller_names_in_role(work->tx, AS_DRIVER, work->flow);
    for (size_t i = 0; i < drivers.n; i++)
        g_hash_table_add(names, (void *)name_folded(drivers.items[i], work->arena));
    return names;
}

json_t *load_in_detail(Work *work, const Workset *set, const Load *load, GHashTable *drivers)
{
    json_t *locks = json_array(), *retries = json_array();
    Jobs jobs = workset_jobs_of(set, load);
    for (size_t i = 0; i < jobs.n; i++) {
        const Job *job = jobs.items[i];
        if (job->again)
            json_array_append_new(retries, json_string(plan_key(job->plan)));
        if (job->status == IN_PROGRESS)
            json_array_append_new(locks,
                                  json_pack("{ss ss so}", "job", plan_key(job->plan), "holder", job->holder,
                                            "since", json_time(job->locked, work->arena)));
    }
    const char *id = plan_key(load->plan), *driver = load->plan->values[LOAD_DRIVER];
    bool is_stranger = *driver && !g_hash_table_contains(drivers, name_folded(str_of(driver), work->arena));
    return json_pack("{ss ss so so sb so so so so sb sb ss?}", "id", id, "version",
                     stamp_text(load->planned, work->arena), "load", load_as_sent(set, load), "locks", locks,
                     "phone_has_latest", load->seen >= load->planned, "last_contact",
                     json_time(load->contact, work->arena), "results", results_of_load(work, load),
                     "new_attempts", retries, "cases", load->past ? json_array() : cases_of_load(work, id),
                     "unknown_driver", is_stranger, "past", load->past, "owner", owner_partner(load->owner));
}

/* For a job of a day that its load has left, the load as it was then. */
static const Load *load_of(Work *work, Workset *set, const Job *job)
{
    const Load *load = workset_load(set, job->load);
    if (!*job->load || !job_is_past(job, load))
        return load;
    Workset past = workset_fetch_past(work, &(Strs){&(Str){job->load, strlen(job->load)}, 1}, job->day);
    return workset_load(&past, job->load);
}

json_t *job_now(Work *work, const char *id, int64_t attempt)
{
    Workset set;
    const Job *job = workset_fetch_job(work, id, attempt, &set);
    if (!job)
        return json_null();
    const Load *load = load_of(work, &set, job);
    return json_pack("{so so ss ss sI ss sb ss?}", "job", plan_to_json(job->plan), "status",
                     json_sprintf("%c", job->status), "load", job->load, "driver",
                     load->plan->values[LOAD_DRIVER], "attempt", (json_int_t)job->attempt, "date",
                     load->plan->values[LOAD_DATE], "failed", job->status == CANCELLED && job->result,
                     "owner", owner_partner(job->owner));
}

/* A sentence that follows another; empty for what is ours. */
static const char *owner_in_words(const char *owner, Arena *arena)
{
    return owner_partner(owner) ? arena_printf(arena, " It belongs to %s.", owner) : "";
}

static void describe_load(GString *text, const Workset *set, const Load *load, Arena *arena)
{
    const char *driver = load->plan->values[LOAD_DRIVER];
    Jobs jobs = workset_jobs_of(set, load);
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

static const char *describe_job(Work *work, const char *id)
{
    Workset set;
    const Job *job = workset_fetch_job(work, id, 0, &set);
    if (!job)
        return NULL;
    const char *subject = job->attempt > 1
                              ? arena_printf(work->arena, "Its latest attempt, number %d,", (int)job->attempt)
                              : "It";
    return arena_printf(work->arena, "%s %s %s, on %s%s.%s", subject,
                        job->status == CANCELLED && job->result ? "has" : "is", job_status_words(job),
                        *job->load ? "the load " : "no load", job->load,
                        owner_in_words(job->owner, work->arena));
}

/* The job that a result's key or a claim's names. NULL for a plan's, which is its load's id. */
static const char *job_of_key(const char *key, Arena *arena)
{
    if (g_str_has_prefix(key, RESULT_KEY)) {
        const char *job = key + strlen(RESULT_KEY), *proof = g_strrstr(job, PROOF_KEY);
        return proof ? arena_copy(arena, (Str){job, (size_t)(proof - job)}).p : job;
    }
    const char *claimed = strstr(key, CLAIM_KEY_JOB);
    return claimed ? claimed + strlen(CLAIM_KEY_JOB) : NULL;
}

const char *epod_owner(Work *work, Str key)
{
    const char *id = arena_copy(work->arena, key).p, *job_id = job_of_key(id, work->arena);
    if (!job_id) {
        Workset loads = workset_fetch_load(work, id);
        return workset_load(&loads, id)->owner;
    }
    Workset set;
    const Job *job = workset_fetch_job(work, job_id, 0, &set);
    return job ? job->owner : NULL;
}

const char *epod_describe(Work *work, Str key)
{
    const char *text_of_key = arena_copy(work->arena, key).p, *job = job_of_key(text_of_key, work->arena);
    if (job)
        return describe_job(work, job);
    Workset set = workset_fetch_load(work, text_of_key);
    if (set.loads.n == 0)
        return NULL;
    const Load *load = set.loads.items[0];
    GString *text = arena_string(work->arena);
    if (load->plan->deleted)
        g_string_append(text, "The load has been deleted.");
    else
        describe_load(text, &set, load, work->arena);
    return g_string_append(text, owner_in_words(load->owner, work->arena))->str;
}

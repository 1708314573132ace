#include "flow/epod/hub/recall.h"

#include "engine/body.h"
#include "engine/reference.h"
#include "flow/epod/put.h"
#include "format/json_text.h"

/* NULL if `retention` has removed it, or it no longer reads. */
static const Plan *last_file(Work *work, const char *load, int64_t *arrival)
{
    Rows rows = db_query(work->tx,
                         "SELECT m.arrival, m.context, m.body, m.original IS NOT NULL FROM refs r "
                         "CROSS JOIN messages m CROSS JOIN arrivals a WHERE r.ref = :ref AND m.id = r.owner "
                         "AND a.id = m.arrival AND m.flow || '' = :flow AND m.key || '' = :load "
                         "AND m.state || '' = 'done' AND a.format <> 'edit' ORDER BY r.owner DESC LIMIT 1",
                         reference_fold(str_of(load), work->arena), work->flow, load);
    Message message = {.file = "", .problems.arena = work->arena};
    int64_t body;
    if (!rows_next(&rows, arrival, &message.context, &body, &message.edited))
        return NULL;
    message.body = body_get(work->tx, body);
    message.format = looks_like_json(message.body) ? FORMAT_JSON : FORMAT_FILE;
    epod_prepare(work->settings, &message, work->arena);
    return message.problems.errors == 0 ? ((const PlanRequest *)message.value)->load : NULL;
}

/* A job that is on another load may have been moved there by a file. So it counts as this load's only if the
 * new file names it too, and leaving it out cannot take it from there. */
static void recall_job(Job *job, const Plan *last, const Plan *said)
{
    const char *load = plan_key(last), *id = plan_key(job->plan);
    const Plan *named = plan_child(last, LEVEL_JOB, id);
    if (named && (job_is_on(job, load) || plan_child(said, LEVEL_JOB, id))) {
        job->filed.plan = named;
        job->filed.load = load;
        job->struck = !*job->load;
        job->filed.day = last->values[LOAD_DATE];
        job->dirty = true;
    } else if (!named && g_str_equal(job->filed.load, load)) {
        job->filed.load = "";
        job->dirty = true;
    }
}

void recall_last_file(Work *work, Desk *desk, const Plan *said)
{
    Load *load = desk_load(desk, plan_key(said));
    int64_t arrival;
    const Plan *last = load->filed && !load->filed_rank ? last_file(work, plan_key(said), &arrival) : NULL;
    if (!last)
        return;
    load->filed = last;
    if (load->withdrawn)
        memcpy(load->plan->values, last->values, sizeof last->values);
    for (size_t i = 0; i < desk->jobs.n; i++)
        if (desk->jobs.items[i]->rank > arrival && desk->jobs.items[i]->attempt == 1)
            recall_job(desk->jobs.items[i], last, said);
}

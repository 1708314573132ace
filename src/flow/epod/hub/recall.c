#include "flow/epod/hub/recall.h"

#include "engine/flow.h"
#include "flow/epod/rules/put.h"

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

void recall_last_file(Work *work, Workset *set, const Plan *said)
{
    Load *load = workset_load(set, plan_key(said));
    const Message *file = load->filed && !load->filed_rank ? work_recall_file(work, plan_key(said)) : NULL;
    const Plan *last = file ? ((const PlanRequest *)file->value)->load : NULL;
    if (!last)
        return;
    load->filed = last;
    if (load->withdrawn)
        memcpy(load->plan->values, last->values, sizeof last->values);
    for (size_t i = 0; i < set->jobs.n; i++)
        if (set->jobs.items[i]->rank > file->arrival && set->jobs.items[i]->attempt == 1)
            recall_job(set->jobs.items[i], last, said);
}

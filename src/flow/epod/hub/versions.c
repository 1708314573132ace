#include "flow/epod/hub/versions.h"

#include "base/clock.h"
#include "flow/epod/hub/workset_store.h"
#include "flow/epod/rules/plan_json.h"

void version_keep(Tx *tx, const char *flow, int64_t attempt, const Plan *job)
{
    db_exec(tx,
            "INSERT INTO epod_versions VALUES (:flow, :job, :stamp, :attempt, :plan, :now) "
            "ON CONFLICT DO NOTHING",
            flow, plan_key(job), PARAM(stamp, plan_last_changed(job)), attempt,
            PARAM(plan, plan_pack(job, tx_arena(tx))), PARAM(now, clock_now()));
}

/* The one that once had the very stamp; or else the latest that was there by then, on that load if any is. */
static int64_t attempt_meant(Work *work, const JobReference *reference)
{
    int64_t attempt = db_number(
        work->tx, "SELECT attempt FROM epod_versions WHERE flow = :flow AND job = :job AND stamp = :stamp",
        work->flow, reference->job, reference->stamp);
    if (attempt)
        return attempt;
    return db_number(work->tx,
                     "SELECT attempt FROM epod_attempts WHERE flow = :flow AND id = :job AND born <= :stamp "
                     "ORDER BY CASE WHEN load_id = :load THEN 0 ELSE 1 END, attempt DESC LIMIT 1",
                     work->flow, reference->job,
                     PARAM(stamp, reference->stamp ? reference->stamp : INT64_MAX), reference->load);
}

Job *version_fetch_job(Work *work, const JobReference *reference, Workset *set)
{
    Job *job = workset_fetch_job(work, reference->job, reference->attempt, set);
    if (!job || reference->attempt || job->attempt == 1 || plan_last_changed(job->plan) == reference->stamp)
        return job;
    return workset_fetch_job(work, reference->job, attempt_meant(work, reference), set);
}

const Plan *version_of(Work *work, const Job *job, int64_t stamp)
{
    if (plan_last_changed(job->plan) == stamp)
        return job->plan;
    Rows rows =
        db_query(work->tx,
                 "SELECT plan FROM epod_versions WHERE flow = :flow AND job = :job AND stamp = :stamp "
                 "AND attempt = :attempt",
                 work->flow, PARAM(job, plan_key(job->plan)), stamp, job->attempt);
    Str packed;
    return rows_next(&rows, &packed) ? plan_unpack(packed, work->arena) : NULL;
}

/* However short `retention` is, a phone may be working with no signal for as long as its sign-on lasts. */
bool versions_prune(Work *work, Pruning *pruning)
{
    enum { VERSIONS_A_STEP = 200 };
    Rows rows = db_query(work->tx,
                         "SELECT job, stamp, attempt FROM epod_versions WHERE flow = :flow "
                         "AND replaced < :before ORDER BY flow, replaced LIMIT :n",
                         work->flow, PARAM(before, MIN(pruning->before, work->now - SIGN_ON_LIFE)),
                         PARAM(n, VERSIONS_A_STEP));
    const char *job;
    for (int64_t stamp, attempt; rows_next(&rows, &job, &stamp, &attempt);)
        db_exec(work->tx,
                "DELETE FROM epod_versions WHERE flow = :flow AND job = :job AND stamp = :stamp "
                "AND attempt = :attempt",
                work->flow, job, stamp, attempt);
    return rows.n == VERSIONS_A_STEP;
}

/* Devices may be working on these under the stamps that they had. */
static void keep_open_jobs(Tx *tx)
{
    Rows rows = db_query(tx, "SELECT flow, attempt, stamp, plan FROM epod_attempts "
                             "WHERE load_id <> '' AND status IN ('P', 'I')");
    const char *flow;
    Str packed;
    for (int64_t attempt, stamp; rows_next(&rows, &flow, &attempt, &stamp, &packed);) {
        Plan *job = plan_unpack(packed, tx_arena(tx));
        job->stamp = stamp;
        version_keep(tx, flow, attempt, job);
    }
}

void epod_restored(Tx *tx)
{
    keep_open_jobs(tx);
    db_exec(tx, "UPDATE epod_loads SET stamp = CASE WHEN stamp < :now THEN :now ELSE stamp + 1 END",
            PARAM(now, clock_now()));
    db_exec(tx, "UPDATE epod_loads SET planned = stamp");
    db_exec(tx,
            "UPDATE epod_attempts SET stamp = (SELECT stamp FROM epod_loads WHERE flow = epod_attempts.flow "
            "AND id = epod_attempts.load_id) WHERE load_id <> '' AND past = 0");
}

#include "flow/epod/hub/workset_store.h"

#include "flow/epod/hub/claims.h"
#include "flow/epod/hub/versions.h"
#include "flow/epod/rules/plan_json.h"

#define HEADING_SLOTS(load)                                                                                  \
    &(load)->plan->values[PLAN_KEY], &(load)->plan->values[LOAD_DRIVER],                                     \
        &(load)->plan->values[LOAD_VEHICLE], &(load)->plan->values[LOAD_DATE], &(load)->plan->deleted,       \
        &(load)->plan->stamp, &(load)->planned, &(load)->seen, &(load)->contact, &(load)->owner

static Load *add_load(Workset *set)
{
    Load *load = arena_make(set->arena, Load, 1);
    load->plan = plan_new(LEVEL_LOAD, set->arena);
    load->is_stored = true;
    list_add(set->arena, &set->loads, load);
    return load;
}

void workset_add_headings(Workset *set, Rows rows)
{
    for (size_t i = 0; i < rows.n; i++) {
        Load *load = add_load(set);
        rows_next(&rows, HEADING_SLOTS(load));
    }
}

static void add_loads(Work *work, Workset *set, const Strs *ids)
{
    Rows rows = db_query(work->tx,
                         "SELECT " HEADING_COLUMNS ", withdrawn, filed_driver, filed_vehicle, filed_day, "
                         "filed_deleted, is_filed, file_times, arrival, filed_rank, edited_rank, "
                         "alerted FROM epod_loads WHERE flow = :flow AND id IN :ids",
                         work->flow, db_texts(ids));
    for (size_t i = 0; i < rows.n; i++) {
        Load *load = add_load(set);
        Plan *filed = plan_new(LEVEL_LOAD, set->arena);
        bool is_filed;
        rows_next(&rows, HEADING_SLOTS(load), &load->withdrawn, &filed->values[LOAD_DRIVER],
                  &filed->values[LOAD_VEHICLE], &filed->values[LOAD_DATE], &filed->deleted, &is_filed,
                  &load->file_times, &load->rank, &load->filed_rank, &load->edited_rank, &load->alerted);
        filed->values[PLAN_KEY] = plan_key(load->plan);
        load->filed = is_filed ? filed : NULL;
    }
}

#define JOBS_OF_FLOW                                                                                         \
    "SELECT attempt, born, again, superseded, load_id, day, status, holder, locked, result, filed_load, "    \
    "filed_day, arrival, alerted, stamp, plan, filed, struck, owner, filed_by_trip FROM epod_attempts j "    \
    "WHERE flow = :flow AND "

static void add_jobs(Workset *set, Rows rows)
{
    for (size_t i = 0; i < rows.n; i++) {
        Job *job = arena_make(set->arena, Job, 1);
        const char *status, *filed;
        int64_t stamp;
        Str packed;
        rows_next(&rows, &job->attempt, &job->born, &job->again, &job->superseded, &job->load, &job->day,
                  &status, &job->holder, &job->locked, &job->result, &job->filed.load, &job->filed.day,
                  &job->rank, &job->alerted, &stamp, &packed, &filed, &job->struck, &job->owner,
                  &job->filed.by_trip);
        job->status = (JobStatus)*status;
        job->plan = plan_unpack(packed, set->arena);
        job->plan->stamp = stamp;
        if (filed)
            job->filed.plan = *filed ? plan_unpack(str_of(filed), set->arena) : job->plan;
        job->stored.plan = job->plan;
        job->stored.status = job->status;
        list_add(set->arena, &set->jobs, job);
    }
}

Workset workset_fetch_loads(Work *work, const Strs *loads)
{
    Workset set = {.arena = work->arena, .now = work->now};
    add_jobs(&set,
             db_query(work->tx, JOBS_OF_FLOW "load_id IN :loads AND past = 0", work->flow, db_texts(loads)));
    add_loads(work, &set, loads);
    return set;
}

Workset workset_fetch_load(Work *work, const char *load)
{
    Str id = str_of(load);
    return workset_fetch_loads(work, &(Strs){&id, id.n > 0});
}

Load *workset_need_load(Work *work, const char *id, Workset *set)
{
    *set = workset_fetch_load(work, id);
    Load *load = workset_load(set, id);
    if (load->plan->deleted)
        tx_fail(work->tx, ERROR_NOT_FOUND, "there is no load %s", id);
    return load;
}

Workset workset_fetch_past(Work *work, const Strs *loads, const char *day)
{
    Workset set = {.arena = work->arena, .now = work->now};
    add_jobs(&set, db_query(work->tx, JOBS_OF_FLOW "load_id IN :loads AND past = 1 AND day = :day",
                            work->flow, db_texts(loads), day));
    if (set.jobs.n == 0)
        return set;
    workset_add_headings(
        &set, db_query(work->tx,
                       "SELECT id, driver, vehicle, day, 0, 0, 0, 0, 0, (SELECT owner FROM epod_loads "
                       "WHERE flow = d.flow AND id = d.id) FROM epod_days d "
                       "WHERE flow = :flow AND day = :day AND id IN :loads AND " HAS_PAST_JOBS,
                       work->flow, day, db_texts(loads)));
    for (size_t i = 0; i < set.loads.n; i++)
        set.loads.items[i]->past = true;
    return set;
}

Job *workset_fetch_job(Work *work, const char *id, int64_t attempt, Workset *set)
{
    *set = (Workset){.arena = work->arena, .now = work->now};
    add_jobs(set,
             db_query(work->tx, JOBS_OF_FLOW "id = :id AND attempt <= :attempt ORDER BY attempt DESC LIMIT 1",
                      work->flow, id, PARAM(attempt, attempt ? attempt : INT64_MAX)));
    Job *job = workset_job(set, id, attempt);
    if (job)
        add_loads(work, set, &(Strs){&(Str){job->load, strlen(job->load)}, 1});
    return job;
}

static void add_other_loads(Work *work, Workset *set, const char *own)
{
    Strs others = {0};
    for (size_t i = 0; i < set->jobs.n; i++)
        if (*set->jobs.items[i]->load && !job_is_on(set->jobs.items[i], own))
            list_add(work->arena, &others, str_of(set->jobs.items[i]->load));
    for (size_t i = 0; i < set->claims.n; i++)
        if (!g_str_equal(set->claims.items[i]->load, own))
            list_add(work->arena, &others, str_of(set->claims.items[i]->load));
    if (others.n > 0)
        add_loads(work, set, &others);
}

/* An id may have an attempt for each day of the year. So of a named job's earlier ones a plan needs only
 * those of its own day, and those that the latest hides on its load. */
#define IS_HIDDEN                                                                                            \
    "unindexed(past) = 0 AND unindexed_text(load_id) = (SELECT load_id FROM epod_attempts WHERE flow = "     \
    "j.flow AND id = j.id "                                                                                  \
    "ORDER BY attempt DESC LIMIT 1)"
#define JOBS_NAMED                                                                                           \
    JOBS_OF_FLOW "id IN :named AND (superseded = 0 OR unindexed_text(day) = :day OR (" IS_HIDDEN "))"
#define JOBS_PRESENT JOBS_OF_FLOW "load_id = :load AND past = 0"
#define JOBS_OF_THAT_DAY JOBS_OF_FLOW "load_id = :load AND past = 1 AND day = :day"
#define JOBS_FILED JOBS_OF_FLOW "filed_load = :load AND filed_day = :day"

Workset workset_fetch_for_plan(Work *work, const PlanRequest *request)
{
    Workset set = {.arena = work->arena, .now = work->now};
    const Plan *said = request->load;
    const char *id = plan_key(said);
    add_loads(work, &set, &(Strs){&(Str){id, strlen(id)}, 1});
    Strs named = {0};
    for (size_t i = 0; i < said->children.n; i++)
        list_add(work->arena, &named, str_of(plan_key(said->children.items[i])));
    if (request->only)
        add_jobs(&set, db_query(work->tx, JOBS_PRESENT " UNION " JOBS_OF_FLOW "id = :job", work->flow,
                                PARAM(load, id), PARAM(job, request->only)));
    else
        add_jobs(&set,
                 db_query(work->tx,
                          JOBS_PRESENT " UNION " JOBS_OF_THAT_DAY " UNION " JOBS_FILED " UNION " JOBS_NAMED,
                          work->flow, PARAM(load, id),
                          PARAM(day, plan_day_meant(said, workset_load(&set, id))), db_texts(&named)));
    claims_fetch(work, &set, id);
    add_other_loads(work, &set, id);
    return set;
}

static void save_job(Work *work, Workset *set, const Job *job)
{
    const Plan *filed = job->filed.plan;
    const char *filed_text = !filed ? NULL : plan_same(filed, job->plan) ? "" : plan_pack(filed, work->arena);
    bool past = *job->load && job_is_past(job, workset_load(set, job->load));
    db_exec(work->tx,
            "INSERT INTO epod_attempts VALUES (:flow, :id, :attempt, :born, :again, :superseded, :load, "
            ":day, :past, :status, :holder, :locked, :result, :filed_load, :filed_day, :rank, :alerted, "
            ":stamp, :plan, :filed, :struck, :owner, :by_trip) ON CONFLICT (flow, id, attempt) DO UPDATE SET "
            "superseded = :superseded, load_id = :load, day = :day, past = :past, status = :status, "
            "holder = :holder, locked = :locked, result = :result, filed_load = :filed_load, "
            "filed_day = :filed_day, arrival = :rank, alerted = :alerted, stamp = :stamp, plan = :plan, "
            "filed = :filed, struck = :struck, owner = :owner, filed_by_trip = :by_trip",
            work->flow, PARAM(id, plan_key(job->plan)), job->attempt, job->born, job->again, job->superseded,
            job->load, job->day, past, PARAM(status, arena_printf(work->arena, "%c", job->status)),
            job->holder, job->locked, job->result, PARAM(filed_load, job->filed.load),
            PARAM(filed_day, job->filed.day), job->rank, job->alerted, job->plan->stamp,
            PARAM(plan, plan_pack(job->plan, work->arena)), PARAM(filed, filed_text), job->struck, job->owner,
            job->filed.by_trip);
    if (job->stored.plan && plan_last_changed(job->stored.plan) != plan_last_changed(job->plan))
        version_keep(work->tx, work->flow, job->attempt, job->stored.plan);
}

/* A change that has waited for a lock runs again when that ends, and if the job is reopened afterwards. */
static void watch_lock(Work *work, const Job *job)
{
    if (job->status == PENDING && (job->stored.status == COMPLETE || job->stored.status == CANCELLED))
        claims_retry(work, job);
    if ((job->status == IN_PROGRESS) == (job->stored.status == IN_PROGRESS))
        return;
    const char *mark = arena_printf(work->arena, LOCK_MARK "%s", plan_key(job->plan));
    if (job->status == IN_PROGRESS) {
        work_remind(work, str_of(mark), ((const EpodSettings *)work->settings)->old_lock);
        return;
    }
    work_end_alert(work, mark);
    claims_retry(work, job);
}

#define ITS_JOBS "SELECT 1 FROM epod_attempts WHERE flow = :flow AND load_id = :id AND past = 0"
#define IS_GONE "CASE WHEN EXISTS (" ITS_JOBS ") THEN 0 ELSE CAST(:withdrawn AS BIGINT) END"
#define HAS_WORK "CASE WHEN EXISTS (" ITS_JOBS " AND status IN ('P', 'I')) THEN 1 ELSE 0 END"

/* After its jobs, since they say whether it has work, and whether a withdrawn one is gone. */
static void save_load(Work *work, const Load *load)
{
    const Plan *plan = load->plan, *filed = load->filed ? load->filed : plan;
    const char *driver_key = name_folded(str_of(plan->values[LOAD_DRIVER]), work->arena);
    db_exec(work->tx,
            "INSERT INTO epod_loads VALUES (:flow, :id, :driver, :vehicle, :day, " IS_GONE
            ", :stamp, :planned, "
            ":seen, :contact, :rank, " HAS_WORK ", :driver_key, :withdrawn, :filed_driver, :filed_vehicle, "
            ":filed_day, :filed_deleted, :is_filed, :file_times, :filed_rank, :edited_rank, :alerted, "
            ":owner) "
            "ON CONFLICT (flow, id) DO UPDATE SET driver = :driver, vehicle = :vehicle, day = :day, "
            "deleted = excluded.deleted, stamp = :stamp, planned = :planned, seen = :seen, "
            "contact = :contact, arrival = :rank, has_work = excluded.has_work, driver_key = :driver_key, "
            "withdrawn = :withdrawn, filed_driver = :filed_driver, filed_vehicle = :filed_vehicle, "
            "filed_day = :filed_day, filed_deleted = :filed_deleted, is_filed = :is_filed, "
            "file_times = :file_times, filed_rank = :filed_rank, edited_rank = :edited_rank, "
            "alerted = :alerted, owner = :owner",
            work->flow, PARAM(id, plan_key(plan)), PARAM(driver, plan->values[LOAD_DRIVER]),
            PARAM(vehicle, plan->values[LOAD_VEHICLE]), PARAM(day, plan->values[LOAD_DATE]), load->withdrawn,
            plan->stamp, load->planned, load->seen, load->contact, load->rank, driver_key,
            PARAM(filed_driver, filed->values[LOAD_DRIVER]),
            PARAM(filed_vehicle, filed->values[LOAD_VEHICLE]), PARAM(filed_day, filed->values[LOAD_DATE]),
            PARAM(filed_deleted, filed->deleted), PARAM(is_filed, load->filed != NULL), load->file_times,
            load->filed_rank, load->edited_rank, load->alerted, load->owner);
    if (*driver_key)
        db_exec(work->tx, "INSERT INTO epod_drivers VALUES (:flow, :id, :driver) ON CONFLICT DO NOTHING",
                work->flow, PARAM(id, plan_key(plan)), PARAM(driver, driver_key));
    if (load->left)
        db_exec(work->tx,
                "INSERT INTO epod_days VALUES (:flow, :day, :id, :driver, :vehicle) "
                "ON CONFLICT (flow, day, id) DO UPDATE SET driver = :driver, vehicle = :vehicle",
                work->flow, PARAM(day, load->left->values[LOAD_DATE]), PARAM(id, plan_key(plan)),
                PARAM(driver, load->left->values[LOAD_DRIVER]),
                PARAM(vehicle, load->left->values[LOAD_VEHICLE]));
}

/* A load's alerts last until its work is over. */
static void watch_alerts(Work *work, Workset *set, Load *load)
{
    if (load->alerted &&
        !db_number(work->tx, "SELECT " HAS_WORK, work->flow, PARAM(id, plan_key(load->plan))))
        workset_end_load_alerts(set, load);
}

void workset_save(Work *work, Workset *set, const Message *message)
{
    for (size_t i = 0; i < set->jobs.n; i++) {
        if (!set->jobs.items[i]->dirty)
            continue;
        save_job(work, set, set->jobs.items[i]);
        watch_lock(work, set->jobs.items[i]);
    }
    for (size_t i = 0; i < set->loads.n; i++) {
        if (!set->loads.items[i]->dirty)
            continue;
        watch_alerts(work, set, set->loads.items[i]);
        save_load(work, set->loads.items[i]);
    }
    claims_save(work, set, message);
    for (size_t i = 0; i < set->alerts.n; i++) {
        const WorksetAlert *alert = &set->alerts.items[i];
        if (alert->text)
            work_raise_alert(work, alert->subject, alert->text);
        else
            work_end_alert(work, alert->subject);
    }
}

bool load_was_ever_with(Work *work, const char *load, const char *driver)
{
    return db_number(work->tx,
                     "SELECT 1 FROM epod_drivers WHERE flow = :flow AND load_id = :load AND driver = :key",
                     work->flow, load, PARAM(key, name_folded(str_of(driver), work->arena)));
}

Ints epod_needs(Tx *tx, const Ints *messages)
{
    Rows results = db_query(tx, "SELECT id FROM epod_results WHERE id IN :messages", db_ints(messages));
    Ints needed = rows_numbers(results, tx_arena(tx));
    StoredMessages old = messages_fetch(tx, messages);
    for (const StoredMessage *one = old.items; one < old.items + old.n; one++)
        if (db_number(tx,
                      "SELECT 1 FROM epod_loads WHERE flow = :flow AND id = :key AND arrival <= :arrival "
                      "AND unindexed(deleted) = 0",
                      one->flow, one->key, one->arrival))
            list_add(tx_arena(tx), &needed, one->id);
    return needed;
}

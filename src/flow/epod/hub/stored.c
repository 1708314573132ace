#include "flow/epod/hub/stored.h"

#include "base/clock.h"
#include "flow/epod/plan_json.h"

static const char first_tables[] =
    /* Neither a load nor a job is ever deleted: it would forget its stamps, and a job its status. */
    "CREATE TABLE epod_loads (flow TEXT NOT NULL, id TEXT NOT NULL, driver TEXT NOT NULL, vehicle TEXT NOT "
    "NULL,"
    "  day TEXT NOT NULL, deleted INTEGER NOT NULL, stamp INTEGER NOT NULL, planned INTEGER NOT NULL,"
    "  seen INTEGER NOT NULL, contact INTEGER NOT NULL, arrival INTEGER NOT NULL, has_work INTEGER NOT NULL,"
    "  PRIMARY KEY (flow, id)) WITHOUT ROWID;"
    "CREATE INDEX epod_loads_by_day ON epod_loads (flow, day, id) WHERE deleted = 0;"
    "CREATE INDEX epod_loads_by_driver ON epod_loads (flow, driver, id) WHERE has_work = 1;"
    "CREATE INDEX epod_loads_with_work ON epod_loads (flow, has_work, id);"

    /* `stamp` is the job's own, and outranks the one in `plan`. */
    "CREATE TABLE epod_jobs (flow TEXT NOT NULL, id TEXT NOT NULL, load_id TEXT NOT NULL, status TEXT NOT "
    "NULL,"
    "  holder TEXT NOT NULL, locked INTEGER NOT NULL, arrival INTEGER NOT NULL, stamp INTEGER NOT NULL,"
    "  plan TEXT NOT NULL, PRIMARY KEY (flow, id));"
    "CREATE INDEX epod_jobs_by_load ON epod_jobs (flow, load_id);"

    /* Everyone who has ever had a load. */
    "CREATE TABLE epod_drivers (flow TEXT NOT NULL, load_id TEXT NOT NULL, driver TEXT NOT NULL,"
    "  PRIMARY KEY (flow, load_id, driver)) WITHOUT ROWID;"

    /* The id is that of its message. `plan` is the job as it was then, if there was one. */
    "CREATE TABLE epod_results (id INTEGER PRIMARY KEY, flow TEXT NOT NULL, driver TEXT NOT NULL,"
    "  result_id TEXT NOT NULL, load_id TEXT NOT NULL, job TEXT NOT NULL, outcome TEXT NOT NULL,"
    "  received INTEGER NOT NULL, vehicle TEXT NOT NULL, conflict TEXT, settled TEXT, plan TEXT NOT NULL,"
    "  proof TEXT NOT NULL);"
    "CREATE UNIQUE INDEX epod_results_once ON epod_results (flow, driver, result_id);"
    "CREATE INDEX epod_results_by_flow ON epod_results (flow, id);"
    "CREATE INDEX epod_results_by_job ON epod_results (flow, job, id);"
    "CREATE INDEX epod_conflicts ON epod_results (flow, id) WHERE conflict IS NOT NULL AND settled IS NULL;"

    "CREATE TABLE epod_photos (digest TEXT PRIMARY KEY, body INTEGER NOT NULL, driver TEXT NOT NULL,"
    "  received INTEGER NOT NULL)";

/* The key is the driver's name_folded, as epod_drivers has it from here on. SQL cannot fold the older rows,
 * so a query asks for the name as it is spelled too. SQLite would rather walk all of a flow's loads than take
 * an index that starts with the flow and lacks one of a query's columns. */
static const char driver_keys[] =
    "ALTER TABLE epod_loads ADD COLUMN driver_key TEXT NOT NULL DEFAULT '';"
    "UPDATE epod_loads SET driver_key = driver WHERE has_work = 1;"
    "DROP INDEX epod_loads_by_driver;"
    "CREATE INDEX epod_loads_by_driver ON epod_loads (driver_key) WHERE has_work = 1;"
    "DROP INDEX epod_loads_by_day;"
    "CREATE INDEX epod_loads_by_day ON epod_loads (flow, day, id, deleted) WHERE deleted = 0";

const char *const epod_migrations[] = {first_tables, driver_keys, NULL};

void desk_add_loads(Desk *desk, Rows rows)
{
    for (size_t i = 0; i < rows.n; i++) {
        Load *load = arena_make(desk->arena, Load, 1);
        Plan *plan = load->plan = plan_new(LEVEL_LOAD, desk->arena);
        rows_next(&rows, &plan->values[PLAN_KEY], &plan->values[LOAD_DRIVER], &plan->values[LOAD_VEHICLE],
                  &plan->values[LOAD_DATE], &plan->deleted, &plan->stamp, &load->planned, &load->seen,
                  &load->contact, &load->arrival);
        list_add(desk->arena, &desk->loads, load);
    }
}

#define JOBS_OF_FLOW                                                                                         \
    "SELECT load_id, status, holder, locked, arrival, stamp, plan FROM epod_jobs WHERE flow = :flow AND "

static void add_jobs(Desk *desk, Rows rows)
{
    for (size_t i = 0; i < rows.n; i++) {
        Job *job = arena_make(desk->arena, Job, 1);
        const char *status;
        int64_t stamp;
        Str packed;
        rows_next(&rows, &job->load, &status, &job->holder, &job->locked, &job->arrival, &stamp, &packed);
        job->status = job->stored_status = (Status)*status;
        job->plan = plan_unpack(packed, desk->arena);
        job->plan->stamp = stamp;
        list_add(desk->arena, &desk->jobs, job);
    }
}

Desk desk_fetch(Work *work, const Strs *loads, const Strs *jobs)
{
    Desk desk = {work->arena, work->now};
    if (jobs->n > 0)
        add_jobs(&desk, db_query(work->tx, JOBS_OF_FLOW "id IN :jobs AND load_id || '' NOT IN :loads",
                                 work->flow, db_texts(jobs), db_texts(loads)));
    Strs all = {0};
    for (size_t i = 0; i < desk.jobs.n; i++)
        list_add(work->arena, &all, str_of(desk.jobs.items[i]->load));
    for (size_t i = 0; i < loads->n; i++)
        list_add(work->arena, &all, loads->items[i]);
    if (loads->n > 0)
        add_jobs(&desk, db_query(work->tx, JOBS_OF_FLOW "load_id IN :loads", work->flow, db_texts(loads)));
    desk_add_loads(
        &desk, db_query(work->tx, LOADS_WHERE "flow = :flow AND id IN :loads", work->flow, db_texts(&all)));
    return desk;
}

Desk desk_fetch_one(Work *work, const char *load, const char *job)
{
    Str load_id = str_of(load), job_id = str_of(job);
    return desk_fetch(work, &(Strs){&load_id, load_id.n > 0}, &(Strs){&job_id, job_id.n > 0});
}

static void save_job(Work *work, const Job *job)
{
    db_exec(work->tx,
            "INSERT INTO epod_jobs VALUES (:flow, :id, :load, :status, :holder, :locked, :arrival, :stamp, "
            ":plan) "
            "ON CONFLICT (flow, id) DO UPDATE SET load_id = :load, status = :status, holder = :holder, "
            "locked = :locked, arrival = :arrival, stamp = :stamp, plan = :plan",
            work->flow, plan_key(job->plan), job->load, arena_printf(work->arena, "%c", job->status),
            job->holder, job->locked, job->arrival, job->plan->stamp, plan_pack(job->plan, work->arena));
    if ((job->status == IN_PROGRESS) == (job->stored_status == IN_PROGRESS))
        return;
    const char *mark = arena_printf(work->arena, LOCK_MARK "%s", plan_key(job->plan));
    if (job->status == IN_PROGRESS)
        work_remind(work, str_of(mark), ((const EpodSettings *)work->settings)->old_lock);
    else
        work_end_alert(work, mark);
}

static void save_load(Work *work, const Load *load)
{
    const Plan *plan = load->plan;
    const char *driver_key = name_folded(str_of(plan->values[LOAD_DRIVER]), work->arena);
    db_exec(work->tx,
            "INSERT INTO epod_loads VALUES (:flow, :id, :driver, :vehicle, :day, :deleted, :stamp, :planned, "
            ":seen, :contact, :arrival, CASE WHEN EXISTS (SELECT 1 FROM epod_jobs WHERE flow = :flow "
            "AND load_id = :id AND status IN ('P', 'I')) THEN 1 ELSE 0 END, :driver_key) "
            "ON CONFLICT (flow, id) DO UPDATE SET driver = :driver, vehicle = :vehicle, day = :day, "
            "deleted = :deleted, stamp = :stamp, planned = :planned, seen = :seen, contact = :contact, "
            "arrival = :arrival, has_work = excluded.has_work, driver_key = :driver_key",
            work->flow, plan_key(plan), plan->values[LOAD_DRIVER], plan->values[LOAD_VEHICLE],
            plan->values[LOAD_DATE], plan->deleted, plan->stamp, load->planned, load->seen, load->contact,
            load->arrival, driver_key);
    if (*driver_key)
        db_exec(work->tx, "INSERT INTO epod_drivers VALUES (:flow, :id, :driver) ON CONFLICT DO NOTHING",
                work->flow, plan_key(plan), driver_key);
}

void desk_save(Work *work, const Desk *desk)
{
    for (size_t i = 0; i < desk->jobs.n; i++)
        if (desk->jobs.items[i]->dirty)
            save_job(work, desk->jobs.items[i]);
    for (size_t i = 0; i < desk->loads.n; i++)
        if (desk->loads.items[i]->dirty)
            save_load(work, desk->loads.items[i]);
}

bool stored_was_drivers(Work *work, const char *load, const char *driver)
{
    return db_number(
        work->tx,
        "SELECT 1 FROM epod_drivers WHERE flow = :flow AND load_id = :load AND driver IN (:key, :driver)",
        work->flow, load, name_folded(str_of(driver), work->arena), driver);
}

Ints epod_needs(Tx *tx, const Ints *messages)
{
    return rows_numbers(
        db_query(tx,
                 "SELECT id FROM epod_results WHERE id IN :ids UNION ALL "
                 "SELECT id FROM messages m WHERE id IN :ids AND EXISTS (SELECT 1 FROM epod_loads l "
                 "WHERE l.flow = m.flow AND l.id = m.key AND l.arrival <= m.arrival AND l.deleted + 0 = 0)",
                 db_ints(messages)),
        tx_arena(tx));
}

void epod_restored(Tx *tx)
{
    db_exec(tx, "UPDATE epod_loads SET stamp = CASE WHEN stamp < :now THEN :now ELSE stamp + 1 END",
            clock_now());
    db_exec(tx, "UPDATE epod_loads SET planned = stamp");
    db_exec(tx, "UPDATE epod_jobs SET stamp = (SELECT stamp FROM epod_loads WHERE flow = epod_jobs.flow "
                "AND id = epod_jobs.load_id) WHERE load_id <> ''");
}

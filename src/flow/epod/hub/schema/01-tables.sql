-- Neither a load nor a job is ever deleted: it would forget its stamps, and a job its status.
CREATE TABLE epod_loads (
    flow TEXT NOT NULL,
    id TEXT NOT NULL,
    driver TEXT NOT NULL,
    vehicle TEXT NOT NULL,
    day TEXT NOT NULL,
    deleted INTEGER NOT NULL,
    stamp INTEGER NOT NULL,
    planned INTEGER NOT NULL,
    seen INTEGER NOT NULL,
    contact INTEGER NOT NULL,
    arrival INTEGER NOT NULL,
    has_work INTEGER NOT NULL,
    PRIMARY KEY (flow, id)
) WITHOUT ROWID;
CREATE INDEX epod_loads_by_day ON epod_loads (flow, day, id) WHERE deleted = 0;
CREATE INDEX epod_loads_by_driver ON epod_loads (flow, driver, id) WHERE has_work = 1;
CREATE INDEX epod_loads_with_work ON epod_loads (flow, has_work, id);

-- `stamp` is the job's own, and outranks the one in `plan`.
CREATE TABLE epod_jobs (
    flow TEXT NOT NULL,
    id TEXT NOT NULL,
    load_id TEXT NOT NULL,
    status TEXT NOT NULL,
    holder TEXT NOT NULL,
    locked INTEGER NOT NULL,
    arrival INTEGER NOT NULL,
    stamp INTEGER NOT NULL,
    plan TEXT NOT NULL,
    PRIMARY KEY (flow, id)
);
CREATE INDEX epod_jobs_by_load ON epod_jobs (flow, load_id);

-- Everyone who has ever had a load.
CREATE TABLE epod_drivers (
    flow TEXT NOT NULL,
    load_id TEXT NOT NULL,
    driver TEXT NOT NULL,
    PRIMARY KEY (flow, load_id, driver)
) WITHOUT ROWID;

-- The id is that of its message. `plan` is the job as it was then, if there was one.
CREATE TABLE epod_results (
    id INTEGER PRIMARY KEY,
    flow TEXT NOT NULL,
    driver TEXT NOT NULL,
    result_id TEXT NOT NULL,
    load_id TEXT NOT NULL,
    job TEXT NOT NULL,
    outcome TEXT NOT NULL,
    received INTEGER NOT NULL,
    vehicle TEXT NOT NULL,
    conflict TEXT,
    settled TEXT,
    plan TEXT NOT NULL,
    proof TEXT NOT NULL
);
CREATE UNIQUE INDEX epod_results_once ON epod_results (flow, driver, result_id);
CREATE INDEX epod_results_by_flow ON epod_results (flow, id);
CREATE INDEX epod_results_by_job ON epod_results (flow, job, id);
CREATE INDEX epod_conflicts ON epod_results (flow, id) WHERE conflict IS NOT NULL AND settled IS NULL;

CREATE TABLE epod_photos (
    digest TEXT PRIMARY KEY,
    body INTEGER NOT NULL,
    driver TEXT NOT NULL,
    received INTEGER NOT NULL
);

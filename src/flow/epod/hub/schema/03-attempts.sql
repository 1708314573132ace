-- workset.h says what the columns mean. `deleted` says that the load is withdrawn and has no job left.
ALTER TABLE epod_loads ADD COLUMN withdrawn INTEGER NOT NULL DEFAULT 0;
ALTER TABLE epod_loads ADD COLUMN filed_driver TEXT NOT NULL DEFAULT '';
ALTER TABLE epod_loads ADD COLUMN filed_vehicle TEXT NOT NULL DEFAULT '';
ALTER TABLE epod_loads ADD COLUMN filed_day TEXT NOT NULL DEFAULT '';
ALTER TABLE epod_loads ADD COLUMN filed_deleted INTEGER NOT NULL DEFAULT 0;
ALTER TABLE epod_loads ADD COLUMN is_filed INTEGER NOT NULL DEFAULT 1;
ALTER TABLE epod_loads ADD COLUMN file_times TEXT NOT NULL DEFAULT '';
ALTER TABLE epod_loads ADD COLUMN filed_rank INTEGER NOT NULL DEFAULT 0;
ALTER TABLE epod_loads ADD COLUMN edited_rank INTEGER NOT NULL DEFAULT 0;
ALTER TABLE epod_loads ADD COLUMN alerted INTEGER NOT NULL DEFAULT 0;
UPDATE epod_loads SET withdrawn = deleted, filed_driver = driver, filed_vehicle = vehicle, filed_day =
    day, filed_deleted = deleted, edited_rank = arrival;

-- The days that a load has left, with the driver and vehicle that it had then.
CREATE TABLE epod_days (
    flow TEXT NOT NULL,
    day TEXT NOT NULL,
    id TEXT NOT NULL,
    driver TEXT NOT NULL,
    vehicle TEXT NOT NULL,
    PRIMARY KEY (flow, day, id)
) WITHOUT ROWID;

-- A row for each attempt at a job, in place of epod_jobs. `past` is job_is_past. `filed` is empty if it is
-- the same as `plan`, and NULL if no file has named the job.
CREATE TABLE epod_attempts (
    flow TEXT NOT NULL,
    id TEXT NOT NULL,
    attempt INTEGER NOT NULL,
    born INTEGER NOT NULL,
    again INTEGER NOT NULL,
    superseded INTEGER NOT NULL,
    load_id TEXT NOT NULL,
    day TEXT NOT NULL,
    past INTEGER NOT NULL,
    status TEXT NOT NULL,
    holder TEXT NOT NULL,
    locked INTEGER NOT NULL,
    result INTEGER NOT NULL,
    filed_load TEXT NOT NULL,
    filed_day TEXT NOT NULL,
    arrival INTEGER NOT NULL,
    alerted INTEGER NOT NULL,
    stamp INTEGER NOT NULL,
    plan TEXT NOT NULL,
    filed TEXT,
    struck INTEGER NOT NULL,
    PRIMARY KEY (flow, id, attempt)
);
INSERT INTO epod_attempts SELECT j.flow, j.id, 1, 0, 0, 0, j.load_id, COALESCE(l.day, ''), 0, j.status,
    j.holder, j.locked, COALESCE((SELECT MAX(r.id + 0) FROM epod_results r
    WHERE r.flow = j.flow AND r.job = j.id AND r.outcome = j.status AND (r.conflict IS NULL OR r.conflict
    LIKE 'the job had changed%' OR r.settled LIKE '% applied the driver_s outcome')), 0), j.load_id,
    COALESCE(l.day, ''), j.arrival, 0, j.stamp, j.plan, '', 0 FROM epod_jobs j LEFT JOIN epod_loads l ON
    l.flow = j.flow AND l.id = j.load_id;
DROP TABLE epod_jobs;
CREATE INDEX epod_attempts_by_load ON epod_attempts (flow, load_id, past, day);
CREATE INDEX epod_attempts_by_filing ON epod_attempts (flow, filed_load, filed_day);

-- What a job said under each stamp that it no longer has, since a device may have worked from that.
CREATE TABLE epod_versions (
    flow TEXT NOT NULL,
    job TEXT NOT NULL,
    stamp INTEGER NOT NULL,
    attempt INTEGER NOT NULL,
    plan TEXT NOT NULL,
    replaced INTEGER NOT NULL,
    PRIMARY KEY (flow, job, stamp, attempt)
);
CREATE INDEX epod_versions_by_age ON epod_versions (flow, replaced);

CREATE TABLE epod_claims (
    flow TEXT NOT NULL,
    load_id TEXT NOT NULL,
    job TEXT NOT NULL,
    attempt INTEGER NOT NULL,
    day TEXT NOT NULL,
    kind TEXT NOT NULL,
    arrival INTEGER NOT NULL,
    plan TEXT NOT NULL,
    PRIMARY KEY (flow, load_id, job)
);
CREATE INDEX epod_claims_by_job ON epod_claims (flow, job);

-- `seen` is the job as the driver had it, if that is known and has another stamp than `plan`. `goods` is a
-- GoodsVerdict, or NULL until the flow's job has worked it out.
ALTER TABLE epod_results ADD COLUMN attempt INTEGER NOT NULL DEFAULT 1;
ALTER TABLE epod_results ADD COLUMN seen TEXT NOT NULL DEFAULT '';
ALTER TABLE epod_results ADD COLUMN goods TEXT;
CREATE INDEX epod_results_by_attempt ON epod_results (job, attempt, flow);
CREATE INDEX epod_results_short ON epod_results (flow, id) WHERE goods <> 'whole';
CREATE INDEX epod_results_unjudged ON epod_results (flow, id) WHERE goods IS NULL;

-- StoredHouse in stored.h says what these mean.
ALTER TABLE air_houses ADD COLUMN decided INTEGER NOT NULL DEFAULT 0;
ALTER TABLE air_houses ADD COLUMN amended INTEGER NOT NULL DEFAULT 0;
ALTER TABLE air_houses ADD COLUMN file_times TEXT NOT NULL DEFAULT '';
ALTER TABLE air_houses ADD COLUMN filed_unknown INTEGER NOT NULL DEFAULT 0;
ALTER TABLE air_houses ADD COLUMN held INTEGER NOT NULL DEFAULT 0;
ALTER TABLE air_houses ADD COLUMN renew INTEGER NOT NULL DEFAULT 0;
ALTER TABLE air_houses ADD COLUMN cleared INTEGER NOT NULL DEFAULT 0;
ALTER TABLE air_houses ADD COLUMN twin TEXT NOT NULL DEFAULT '';
ALTER TABLE air_houses ADD COLUMN unsent INTEGER NOT NULL DEFAULT 0;
UPDATE air_houses SET unsent = 1 WHERE fhl <> '' AND flow NOT IN (SELECT flow
    FROM endpoints WHERE role = 'to');
UPDATE air_houses SET decided = COALESCE((SELECT arrival FROM messages WHERE id = air_houses.message), 0);
UPDATE air_houses SET filed_unknown = 1 WHERE records LIKE '%	enter.json	GDS	%';
CREATE INDEX air_houses_by_number ON air_houses (flow, substr(key, 14), received);

-- StoredMaster in masters.h says what these mean. upgrade.c looks at those that are `unchecked`.
ALTER TABLE air_masters ADD COLUMN held INTEGER NOT NULL DEFAULT 0;
ALTER TABLE air_masters ADD COLUMN undelivered INTEGER NOT NULL DEFAULT 0;
UPDATE air_masters SET undelivered = sent, sent = 0 WHERE sent > 0 AND flow NOT IN (SELECT flow
    FROM endpoints WHERE role = 'to');
ALTER TABLE air_masters ADD COLUMN holdup TEXT;
ALTER TABLE air_masters ADD COLUMN routes TEXT;
ALTER TABLE air_masters ADD COLUMN chosen_route TEXT;
ALTER TABLE air_masters ADD COLUMN chosen INTEGER NOT NULL DEFAULT 0;
ALTER TABLE air_masters ADD COLUMN waived TEXT;
ALTER TABLE air_masters ADD COLUMN rejection TEXT;
ALTER TABLE air_masters ADD COLUMN reply_arrival INTEGER NOT NULL DEFAULT 0;
ALTER TABLE air_masters ADD COLUMN replied INTEGER NOT NULL DEFAULT 0;
ALTER TABLE air_masters ADD COLUMN cleared INTEGER NOT NULL DEFAULT 0;
ALTER TABLE air_masters ADD COLUMN unchecked INTEGER NOT NULL DEFAULT 0;
UPDATE air_masters SET unchecked = 1;
CREATE INDEX air_masters_unchecked ON air_masters (flow, master) WHERE unchecked = 1;

-- A rejected house that came as an FHL counts as rejected.
UPDATE air_masters SET rejected = rejected + h.n, from_fhl = from_fhl - h.n
    FROM (SELECT flow, master, COUNT(*) AS n FROM air_houses WHERE rejected = 1 AND cancelled = 0 AND
    records LIKE 'F%' GROUP BY flow, master) AS h WHERE h.flow = air_masters.flow AND h.master =
    air_masters.master AND from_fhl >= h.n;
DROP INDEX air_masters_blocked;
CREATE INDEX air_masters_blocked ON air_masters (flow, latest) WHERE (incomplete + stopped + rejected +
    held + undelivered > 0 OR rejection IS NOT NULL);

-- FHLs that later ones have replaced.
CREATE TABLE air_fhls (
    flow TEXT NOT NULL,
    key TEXT NOT NULL,
    name TEXT NOT NULL,
    queued INTEGER NOT NULL,
    unsent INTEGER NOT NULL,
    heading TEXT NOT NULL,
    own INTEGER NOT NULL,
    reply_arrival INTEGER NOT NULL,
    replied INTEGER NOT NULL,
    rejected INTEGER NOT NULL,
    reply TEXT NOT NULL,
    replaced INTEGER NOT NULL,
    PRIMARY KEY (flow, key, name)
) WITHOUT ROWID;
CREATE INDEX air_fhls_by_age ON air_fhls (flow, replaced);

-- The houses that each case names. `house` is as it was written.
CREATE TABLE air_refusals (
    message INTEGER NOT NULL,
    master TEXT NOT NULL,
    house TEXT NOT NULL,
    flow TEXT NOT NULL,
    PRIMARY KEY (message, master, house)
) WITHOUT ROWID;
CREATE INDEX air_refusals_by_master ON air_refusals (flow, master);
INSERT INTO air_refusals SELECT id, substr(key, 1, 12), substr(key, 14), flow
    FROM messages WHERE flow IN (SELECT name FROM flows WHERE kind = 'air') AND state = 'hospital' AND
    by_job = 0 AND substr(key, 13, 1) = '_' AND key LIKE '___-%' AND key NOT LIKE '%:%';

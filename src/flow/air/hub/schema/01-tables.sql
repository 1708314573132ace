CREATE TABLE air_houses (
    flow TEXT NOT NULL,
    key TEXT NOT NULL,
    master TEXT NOT NULL,
    message INTEGER NOT NULL,
    received INTEGER NOT NULL,
    waiting INTEGER NOT NULL,
    cancelled INTEGER NOT NULL,
    queued INTEGER NOT NULL DEFAULT 0,
    stopped INTEGER NOT NULL DEFAULT 0,
    remark TEXT NOT NULL DEFAULT '',
    reply_arrival INTEGER NOT NULL DEFAULT 0,
    replied INTEGER NOT NULL DEFAULT 0,
    rejected INTEGER NOT NULL DEFAULT 0,
    reply TEXT NOT NULL DEFAULT '',
    fhl_name TEXT NOT NULL DEFAULT '',
    fhl TEXT NOT NULL DEFAULT '',
    records TEXT NOT NULL,
    PRIMARY KEY (flow, key)
);
CREATE INDEX air_houses_by_master ON air_houses (flow, master, key);
CREATE INDEX air_houses_by_message ON air_houses (message);
CREATE INDEX air_houses_waiting ON air_houses (flow, waiting, key) WHERE waiting > 0;

-- `latest` orders the list. The job fills in all that follows `pending`.
CREATE TABLE air_masters (
    flow TEXT NOT NULL,
    master TEXT NOT NULL,
    latest INTEGER NOT NULL,
    changed INTEGER NOT NULL,
    pending INTEGER NOT NULL DEFAULT 1,
    incomplete INTEGER,
    stopped INTEGER,
    rejected INTEGER,
    sent INTEGER,
    accepted INTEGER,
    from_fhl INTEGER,
    cancelled INTEGER,
    origin TEXT,
    destination TEXT,
    flight TEXT,
    pieces INTEGER,
    weight TEXT,
    unit TEXT,
    PRIMARY KEY (flow, master)
);
CREATE INDEX air_masters_latest ON air_masters (flow, latest);
CREATE INDEX air_masters_blocked ON air_masters (flow, latest) WHERE incomplete + stopped + rejected > 0;

CREATE TABLE air_settings (
    flow TEXT NOT NULL PRIMARY KEY,
    incomplete_after INTEGER NOT NULL,
    fhl_version INTEGER NOT NULL,
    version_since INTEGER NOT NULL
);

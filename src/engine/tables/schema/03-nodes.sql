-- Each configuration that was ever taken up. The one with the greatest id is current.
CREATE TABLE configurations (
    digest TEXT PRIMARY KEY,
    id INTEGER NOT NULL UNIQUE
);

-- The flows of the current configuration. The hub's own has the empty name.
CREATE TABLE configured_flows (
    name TEXT PRIMARY KEY,
    digest TEXT NOT NULL
) WITHOUT ROWID;

-- The digest of the endpoint as it was last configured: see config/digest.h.
ALTER TABLE endpoints ADD COLUMN digest TEXT NOT NULL DEFAULT '';

-- How often a person has paused it, resumed it or changed what waits for it.
ALTER TABLE endpoints RENAME COLUMN roused TO n_changes;

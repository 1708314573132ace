-- An arrival's origin, as engine/flow/origin.h has it. `replay_of` is the arrival that first brought its
-- bytes.
ALTER TABLE arrivals ADD COLUMN sender TEXT NOT NULL DEFAULT 'source';
ALTER TABLE arrivals ADD COLUMN actor TEXT;
ALTER TABLE arrivals ADD COLUMN endpoint INTEGER;
ALTER TABLE arrivals ADD COLUMN format TEXT NOT NULL DEFAULT 'file';
ALTER TABLE arrivals ADD COLUMN own_time INTEGER;
ALTER TABLE arrivals ADD COLUMN cause INTEGER;
ALTER TABLE arrivals ADD COLUMN replay_of INTEGER;

-- Earlier arrivals have only the words of `source` to tell it.
UPDATE arrivals SET sender = CASE WHEN partner IS NULL THEN 'operator' ELSE 'partner' END, actor =
    substr(source, CASE WHEN source LIKE 'the API%' THEN 13 ELSE 17 END), format = CASE WHEN partner IS
    NULL AND name IN ('trip.json', 'load.json') THEN 'edit' ELSE 'file' END
    WHERE source LIKE 'the API, as %' OR source LIKE 'the console, as %';
UPDATE arrivals SET sender = 'flow' WHERE source LIKE 'the flow %';
UPDATE arrivals SET sender = 'driver' WHERE source LIKE 'the phone of %';
UPDATE arrivals SET replay_of = CAST(replace(substr(source, length('a replay of arrival ') + 1),
    ltrim(substr(source, length('a replay of arrival ') + 1), '0123456789'), '') AS BIGINT)
    WHERE source LIKE 'a replay of arrival ' || '%';
UPDATE arrivals SET replay_of = (WITH RECURSIVE chain (id) AS (SELECT arrivals.replay_of UNION ALL SELECT
    o.replay_of FROM chain JOIN arrivals o ON o.id = chain.id WHERE o.replay_of IS NOT NULL) SELECT
    MIN(id) FROM chain) WHERE replay_of IS NOT NULL;
UPDATE arrivals SET sender = COALESCE((SELECT o.sender FROM arrivals o WHERE o.id = arrivals.replay_of),
    'partner') WHERE replay_of IS NOT NULL;

-- 1 while a case may be applied anyway, and 2 once a person has asked for that.
ALTER TABLE messages ADD COLUMN consent INTEGER NOT NULL DEFAULT 0;

-- `receivers` tells apart two destinations with one URL. For `changeover`, see engine/deliver/backlog.h.
ALTER TABLE endpoints ADD COLUMN receivers TEXT;
ALTER TABLE endpoints ADD COLUMN changeover INTEGER;
ALTER TABLE endpoints ADD COLUMN added INTEGER NOT NULL DEFAULT 0;
ALTER TABLE endpoints ADD COLUMN n_too_old INTEGER NOT NULL DEFAULT 0;

-- See engine/intake/enclosure.h.
ALTER TABLE arrivals ADD COLUMN came_with INTEGER;
ALTER TABLE arrivals ADD COLUMN is_cover INTEGER NOT NULL DEFAULT 0;
ALTER TABLE arrivals ADD COLUMN off_topic INTEGER NOT NULL DEFAULT 0;
ALTER TABLE arrivals ADD COLUMN answered INTEGER NOT NULL DEFAULT 0;
CREATE INDEX arrivals_by_item ON arrivals (came_with, id) WHERE came_with IS NOT NULL;

-- `url` is what may be shown of it, and `identity` its digest: see base/url.h.
ALTER TABLE endpoints ADD COLUMN identity TEXT NOT NULL DEFAULT '';
ALTER TABLE endpoints ADD COLUMN url_file TEXT;

-- Since when a refusal has been borne in the hope that it passes.
ALTER TABLE deliveries ADD COLUMN refused_since INTEGER NOT NULL DEFAULT 0;

-- Outputs that were discarded and have not been resent. These rows outlast `retention`.
CREATE TABLE discards (
    flow TEXT NOT NULL,
    key TEXT NOT NULL,
    delivery INTEGER NOT NULL,
    name TEXT NOT NULL,
    endpoint INTEGER NOT NULL,
    note TEXT,
    PRIMARY KEY (flow, key, delivery)
) WITHOUT ROWID;
INSERT INTO discards SELECT flow, key, id, name, endpoint, note FROM deliveries d
    WHERE state = 'discarded' AND subject IS NULL AND NOT EXISTS (SELECT 1
    FROM carried c JOIN carried again ON again.cause = c.cause JOIN deliveries r ON r.id = again.delivery
    WHERE c.delivery = d.id AND r.id > d.id AND r.endpoint = d.endpoint AND r.body = d.body);

-- Whose side an endpoint is on, and whose message it is. Ours have the empty name.
ALTER TABLE endpoints ADD COLUMN partner TEXT NOT NULL DEFAULT '';
ALTER TABLE messages ADD COLUMN partner TEXT NOT NULL DEFAULT '';
UPDATE messages SET partner = (SELECT partner FROM arrivals WHERE id = messages.arrival)
    WHERE by_job = 0 AND arrival IN (SELECT id FROM arrivals WHERE partner IS NOT NULL);

-- One partner's case holds no message of another's.
UPDATE messages SET state = 'waiting', note = NULL WHERE state = 'held' AND NOT EXISTS (SELECT 1
    FROM messages c WHERE c.flow = messages.flow AND c.key = messages.key AND c.state IN ('hospital', 'held')
    AND c.state || '' = 'hospital' AND c.partner = messages.partner)
    AND flow IN (SELECT flow FROM arrivals WHERE partner IS NOT NULL);

-- 1 once an operator has given its sender the records that it names.
ALTER TABLE messages ADD COLUMN given INTEGER NOT NULL DEFAULT 0;

-- For `expect`: when a hub first ran each partner's side, and when its last file came.
CREATE TABLE sides (
    flow TEXT NOT NULL,
    partner TEXT NOT NULL,
    began INTEGER NOT NULL,
    last_file INTEGER,
    PRIMARY KEY (flow, partner)
) WITHOUT ROWID;

-- A partner's later bundles have its name before their keys, and must still wait for these.
INSERT INTO bundle_keys SELECT DISTINCT k.endpoint, m.partner || '/' || k.key, k.delivery FROM bundle_keys k
    JOIN carried c ON c.delivery = k.delivery JOIN messages m ON m.id = c.cause AND m.key = k.key
    WHERE m.partner <> '';

-- StoredHouse in stored.h says what these mean. A house that is `copied` has rows in air_copies.
ALTER TABLE air_houses ADD COLUMN owner TEXT;
ALTER TABLE air_houses ADD COLUMN role INTEGER NOT NULL DEFAULT 0;
ALTER TABLE air_houses ADD COLUMN header TEXT NOT NULL DEFAULT '';
ALTER TABLE air_houses ADD COLUMN unrouted INTEGER NOT NULL DEFAULT 0;
ALTER TABLE air_houses ADD COLUMN copied INTEGER NOT NULL DEFAULT 0;

-- A house is the partner's whose arrival gave its first record: `records` starts with a letter and that id. Where
-- retention has removed the arrival, the one that last changed the house tells.
UPDATE air_houses SET owner = (SELECT partner FROM arrivals WHERE id = COALESCE(
    (SELECT id FROM arrivals WHERE id = CAST('0' || substr(air_houses.records, 2, length(air_houses.records) -
        length(ltrim(substr(air_houses.records, 2), '0123456789')) - 1) AS BIGINT)),
    (SELECT arrival FROM messages WHERE id = air_houses.message)))
    WHERE records <> '' AND flow IN (SELECT flow FROM arrivals WHERE partner IS NOT NULL);

DROP INDEX air_houses_by_number;
CREATE INDEX air_houses_by_number ON air_houses (flow, substr(key, 14), COALESCE(owner, ''), received);
DROP INDEX air_houses_waiting;
CREATE INDEX air_houses_waiting ON air_houses (flow, waiting, key, owner) WHERE waiting > 0;

-- The last FHL that each partner got of a house: HouseCopy in copies.h. Our own is in the house's row.
CREATE TABLE air_copies (
    flow TEXT NOT NULL,
    key TEXT NOT NULL,
    partner TEXT NOT NULL,
    role INTEGER NOT NULL,
    renew INTEGER NOT NULL,
    queued INTEGER NOT NULL,
    unsent INTEGER NOT NULL,
    reply_arrival INTEGER NOT NULL,
    replied INTEGER NOT NULL,
    rejected INTEGER NOT NULL,
    reply TEXT NOT NULL,
    fhl_name TEXT NOT NULL,
    header TEXT NOT NULL,
    fhl TEXT NOT NULL,
    PRIMARY KEY (flow, key, partner)
);

ALTER TABLE air_fhls ADD COLUMN replier TEXT;

ALTER TABLE air_masters ADD COLUMN carrier TEXT;
ALTER TABLE air_masters ADD COLUMN other_carrier TEXT;

-- `plain` is `house` without its punctuation. `sender` is the partner whose case it is, unless that may change
-- any house.
ALTER TABLE air_refusals ADD COLUMN plain TEXT;
ALTER TABLE air_refusals ADD COLUMN sender TEXT;
UPDATE air_refusals SET plain = house, sender = (SELECT a.partner FROM messages m JOIN arrivals a
    ON a.id = m.arrival WHERE m.id = air_refusals.message);

-- Each FHL shows its own version.
ALTER TABLE air_settings DROP COLUMN fhl_version;
ALTER TABLE air_settings DROP COLUMN version_since;

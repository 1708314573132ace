-- The arrival's rank, and NULL where that is its id.
ALTER TABLE ocean_facts ADD COLUMN origin_rank INTEGER;

-- The seal of a site, an alias or a pin tells when it changed, which is not known of those here.
UPDATE ocean_facts SET seal = 0 WHERE kind IN (4, 5, 6);

-- A run that was part way still owes news, so its flow holds nothing back.
ALTER TABLE ocean_flows ADD COLUMN upgraded INTEGER NOT NULL DEFAULT 0;
UPDATE ocean_flows SET upgraded = 1 WHERE run = 0;

-- outbox.h says what this holds.
CREATE TABLE ocean_held_news (
    id INTEGER PRIMARY KEY,
    flow TEXT NOT NULL,
    sheet TEXT NOT NULL,
    body BLOB NOT NULL
);

-- Who sent a block of moves, a report or a retraction, and whose any other fact is. Ours have the empty name, and
-- NULL is nobody.
ALTER TABLE ocean_facts ADD COLUMN owner TEXT;

-- A SenderRights. What is here has taken effect whoever sent it, and must go on doing so.
ALTER TABLE ocean_facts ADD COLUMN rights INTEGER NOT NULL DEFAULT 1;

-- Its first serial, which stays when it comes again.
ALTER TABLE ocean_facts ADD COLUMN since INTEGER NOT NULL DEFAULT 0;

UPDATE ocean_facts SET owner = (SELECT partner FROM arrivals WHERE id = ocean_facts.arrival),
    since = COALESCE(origin_rank, arrival);

-- For an arrival that another flow handed over: see engine/intake/handover.h. `carried` links it to its causes,
-- with its id as the `delivery`. Until now only `loads_to` made such arrivals.
ALTER TABLE arrivals ADD COLUMN is_addressed INTEGER NOT NULL DEFAULT 0;
ALTER TABLE arrivals ADD COLUMN n_flows_passed INTEGER NOT NULL DEFAULT 0;
UPDATE arrivals SET is_addressed = 1, n_flows_passed = 1 WHERE sender = 'flow';

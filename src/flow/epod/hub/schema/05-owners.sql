-- Owners, as engine/flow/rights.h has them. Each attempt has its own, since an id may be used for another job.
ALTER TABLE epod_loads ADD COLUMN owner TEXT;
ALTER TABLE epod_attempts ADD COLUMN owner TEXT;

-- A PUT or a DELETE is applied before it is stored. So `arrival` is then the id just before those of its body
-- and of the arrival itself.
UPDATE epod_loads SET owner = (SELECT a.partner FROM arrivals a
    WHERE a.id BETWEEN epod_loads.arrival AND epod_loads.arrival + 2 AND a.flow = epod_loads.flow
    AND (a.id = epod_loads.arrival OR a.name = 'load.json') ORDER BY a.id LIMIT 1);
UPDATE epod_attempts SET owner = (SELECT a.partner FROM arrivals a
    WHERE a.id BETWEEN epod_attempts.arrival AND epod_attempts.arrival + 2 AND a.flow = epod_attempts.flow
    AND (a.id = epod_attempts.arrival OR a.name = 'load.json') ORDER BY a.id LIMIT 1);

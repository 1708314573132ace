-- The key is the driver's name_folded, which epod_drivers has too. SQLite would rather walk all of a flow's
-- loads than take an index that starts with the flow and lacks one of a query's columns.
ALTER TABLE epod_loads ADD COLUMN driver_key TEXT NOT NULL DEFAULT '';
UPDATE epod_loads SET driver_key = driver WHERE has_work = 1;
DROP INDEX epod_loads_by_driver;
CREATE INDEX epod_loads_by_driver ON epod_loads (driver_key) WHERE has_work = 1;
DROP INDEX epod_loads_by_day;
CREATE INDEX epod_loads_by_day ON epod_loads (flow, day, id, deleted) WHERE deleted = 0;

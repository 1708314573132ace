-- The rank of the change with which a trip came to have orders, and an order its place and its reference. They say
-- which of two owners first asked for an id or an order number.
ALTER TABLE trips ADD COLUMN since INTEGER NOT NULL DEFAULT 0;
ALTER TABLE trip_orders ADD COLUMN since INTEGER NOT NULL DEFAULT 0;

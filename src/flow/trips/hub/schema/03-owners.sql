-- Owners, as engine/flow/rights.h has them. A trip that has had only headings has no `arrival`.
ALTER TABLE trips ADD COLUMN owner TEXT;
UPDATE trips SET owner = (SELECT partner FROM arrivals a
    WHERE a.id = CASE WHEN trips.arrival = 0 THEN trips.headed_by ELSE trips.arrival END);

-- An order whose arrival names nobody, such as one that an operator has corrected, goes with its trip.
ALTER TABLE trip_orders ADD COLUMN owner TEXT;
UPDATE trip_orders SET owner = COALESCE((SELECT partner FROM arrivals a WHERE a.id = trip_orders.arrival),
    (SELECT owner FROM trips t WHERE t.flow = trip_orders.flow AND t.key = trip_orders.trip));

-- The partner as whose the load was last handed over; or NULL.
ALTER TABLE trip_loads ADD COLUMN partner TEXT;

-- When each timer was set: see engine/upkeep/timers.c. It is 0 where that is not known.
ALTER TABLE marks ADD COLUMN started INTEGER NOT NULL DEFAULT 0;
ALTER TABLE sessions ADD COLUMN started INTEGER NOT NULL DEFAULT 0;
CREATE INDEX marks_by_start ON marks (started) WHERE due > 1;
CREATE INDEX sessions_by_start ON sessions (started);
CREATE INDEX deliveries_by_last_try ON deliveries (changed) WHERE due > 0;
CREATE INDEX alerts_open_by_start ON alerts (raised) WHERE ended IS NULL;

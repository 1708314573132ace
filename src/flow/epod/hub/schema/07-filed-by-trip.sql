-- Whether the file that last named the job was a trip's load.
ALTER TABLE epod_attempts ADD COLUMN filed_by_trip INTEGER NOT NULL DEFAULT 0;

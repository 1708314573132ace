-- `held` marks a photo that only doubtful results name. It counts towards the quota, and is never removed.
ALTER TABLE epod_loose_photos ADD COLUMN held INTEGER NOT NULL DEFAULT 0;
ALTER TABLE epod_awaited_photos ADD COLUMN held INTEGER NOT NULL DEFAULT 0;
DROP INDEX epod_loose_photos_by_age;
CREATE INDEX epod_loose_photos_by_age ON epod_loose_photos (received) WHERE held = 0;

-- Photos that no result names. `size` is what each counts towards its driver's quota.
CREATE TABLE epod_loose_photos (
    digest TEXT NOT NULL PRIMARY KEY,
    driver TEXT NOT NULL,
    size INTEGER NOT NULL,
    received INTEGER NOT NULL
);
CREATE INDEX epod_loose_photos_by_driver ON epod_loose_photos (driver, size);
CREATE INDEX epod_loose_photos_by_age ON epod_loose_photos (received);

-- Photos that a result names, and that have not come.
CREATE TABLE epod_awaited_photos (digest TEXT NOT NULL PRIMARY KEY);

-- SQL cannot read which photos the results so far name. So all their photos start as loose, and no photo is
-- refused or removed until photos_prune has read those results and emptied this table.
CREATE TABLE epod_unread_results (id INTEGER PRIMARY KEY);
INSERT INTO epod_unread_results SELECT id FROM epod_results;
INSERT INTO epod_loose_photos SELECT digest, driver, 0, received FROM epod_photos;

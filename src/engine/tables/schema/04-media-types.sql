-- NULL is for plain bytes. Of what is already queued, only notices of alerts had a type.
ALTER TABLE deliveries ADD COLUMN media_type TEXT;
UPDATE deliveries SET media_type = 'application/json' WHERE flow = '' AND name LIKE '%.json';

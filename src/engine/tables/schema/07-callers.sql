-- Whose a user or a token with the role `partner` is. With NULL it is its own name. With NULL for `flows`, it has
-- those in which the configuration gives that partner a side.
ALTER TABLE users ADD COLUMN partner TEXT;
ALTER TABLE tokens ADD COLUMN partner TEXT;

/* Whole stores, copied. A backup is an SQLite store, whichever kind it was taken from. */
#pragma once

#include "store/migrate.h"

/* Writes one snapshot of `db`, which others may be changing, to a new file. */
bool store_backup(Db *db, const Schema *schema, const char *path, GError **error);

/* Replaces all that `db` holds with a backup of this or an earlier release, and runs `then` in the
 * same transaction. Ids go on from beyond any that the store can have given since the backup. */
bool store_restore(Db *db, const Schema *schema, const char *path, void (*then)(Tx *tx, void *arg), void *arg,
                   GError **error);

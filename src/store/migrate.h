/* Bringing a store's tables up to this release. */
#pragma once

#include "store/db.h"

/* A part of the program that owns tables. Its version is the number of scripts that have run. */
typedef struct {
    const char *name;
    Strs scripts; /* Each is a C string too. A released one is never changed. */
    /* Optional: begins any upgrade of the store, in its transaction, and may fail that. */
    void (*begin_upgrade)(Tx *tx);
    /* Optional: ends an upgrade from that version, in its transaction, with what SQL cannot do. */
    void (*finish_upgrade)(Tx *tx, int64_t from);
} Component;

typedef LIST_OF(Component) Schema;

typedef enum { STORE_EMPTY, STORE_OLDER, STORE_CURRENT } StoreAge;

/* Changes nothing. A store from a newer release is an error. */
bool store_examine(Db *db, const Schema *schema, StoreAge *age, GError **error);

/* Changes nothing, and fails for a store from a newer release or a database that a hub could not use. */
bool store_check(Db *db, const Schema *schema, GError **error);

/* A warning if the server has no room for `n_connections` from this machine; otherwise NULL. */
const char *store_warn_of_crowding(Db *db, int64_t n_connections, Arena *arena);

/* Makes or upgrades the tables in one transaction; any number of processes may do so at once. An
 * SQLite store that has to change is first copied to STORE.before-VERSION. */
bool store_migrate(Db *db, const Schema *schema, GError **error);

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

/* The same for `check`: it also fails for a database that is set up so that a hub could not use it. */
bool store_check(Db *db, const Schema *schema, GError **error);

/* Makes or upgrades the tables in one transaction; any number of processes may do so at once. An
 * SQLite store that has to change is first copied to STORE.before-VERSION. */
bool store_migrate(Db *db, const Schema *schema, GError **error);

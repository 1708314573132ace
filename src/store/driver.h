/* What a database driver provides. Only store/ includes this.
 *
 * A driver fails with ERROR_BUG when the database refuses a statement as such, by db_fail_too_slow when it
 * has stopped one at the deadline, and otherwise with ERROR_STORE. */
#pragma once

#include "store/pool.h"
#include "store/statement.h"

typedef void RowVisitor(const Value *cells, size_t n, void *user);

typedef struct {
    size_t size; /* Of the driver's struct, which starts with a Db. */
    char *(*name)(const char *url);
    void (*disconnect)(Db *db);

    PlaceholderFn *placeholder;
    void (*forget)(void *handle);

    bool (*begin)(Db *db, TxMode mode, GError **error);
    /* With no `rows` the driver may put off the work, and report its failure from a later call. */
    bool (*run)(Db *db, Statement *statement, const Value *values, Arena *arena, Rows *rows, GError **error);
    bool (*script)(Db *db, const char *sql, GError **error);
    bool (*scan)(Db *db, const char *table, RowVisitor *visit, void *user, GError **error);
    bool (*commit)(Db *db, GError **error);
    void (*rollback)(Db *db);

    bool (*claim)(Db *db, int64_t key, bool *won, GError **error);
    bool (*release)(Db *db, int64_t key);
    bool (*probe)(Db *db, int64_t key, bool *claimed, GError **error); /* Inside a transaction. */

    const char *find_unfitness; /* Optional: a query for why a hub could not live in this database. */
    const char *count_room;  /* Optional: a query for each limit on connections and its room, least first. */
    const char *list_tables; /* A query. */
    bool (*snapshot)(Db *db, const char *path, GError **error); /* Optional: a copy as it is. */
} Driver;

struct Db {
    const Driver *driver;
    char *url, *name;
    GHashTable *statements; /* By the SQL as its caller wrote it. */
    int64_t deadline;       /* Of its transaction, on the steady clock; or 0. */
    DbPool *pool;           /* Or NULL. */
    ReadKind lent_for;
    bool writes_briefly;
};

struct Tx {
    Db *db;
    Arena *arena;
    Arena *lasting; /* The one that it began with. */
    GError *error;
    GHashTable *announced; /* A set of names; or NULL. */
    bool gives_back;       /* Its connection, to the pool. */
    int64_t last_id;       /* 0 until db_next_id has read the counter. */
};

extern const Driver sqlite_driver, postgres_driver;

bool db_fail_too_slow(GError **error);

/* Runs several statements that have no parameters. */
void db_script(Tx *tx, const char *sql);

Strs db_tables(Tx *tx);

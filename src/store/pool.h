/* A fixed number of connections that threads share for reading. Each is made when it is first needed.
 *
 * Slow reads may have only a part of them, so quick ones always get through. A thread that has one must not
 * wait for a second. */
#pragma once

#include "store/db.h"

typedef struct DbPool DbPool;

typedef enum {
    READ_QUICK,   /* A few rows, found by an index. */
    READ_JOB,     /* What a flow computes or reports from. */
    READ_CONSOLE, /* What a person asks for. */
    N_READ_KINDS,
} ReadKind;

DbPool *db_pool_new(const char *url, size_t size);
void db_pool_free(DbPool *pool);

/* Waits for a connection, and begins a read on it. db_commit gives it back. */
Tx *db_pool_read(DbPool *pool, ReadKind kind, Arena *arena);

/* For what needs a connection for longer than a transaction, as a backup does. */
Db *db_pool_take(DbPool *pool, ReadKind kind);
void db_pool_give_back(Db *db);

/* A connection that goes back to its pool at the end of its scope. */
typedef Db PooledDb;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PooledDb, db_pool_give_back)

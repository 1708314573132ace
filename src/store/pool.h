/* A fixed number of connections that threads share for reading. Each is made when it is first needed.
 *
 * Jobs and the console each have a share, and together never have them all, so quick reads always get
 * through. A thread that has a connection must not wait for a second, and gives it back itself. */
#pragma once

#include "store/db.h"

typedef struct DbPool DbPool;

typedef enum {
    READ_QUICK,   /* A few rows, found by an index. */
    READ_JOB,     /* What a flow computes or reports from. */
    READ_CONSOLE, /* What a person asks for. */
    N_READ_KINDS,
} ReadKind;

/* `size` is at least N_READ_KINDS. */
DbPool *db_pool_new(const char *url, size_t size);
void db_pool_free(DbPool *pool);

/* How many connections reads of one kind may have at once. */
size_t db_pool_share(const DbPool *pool, ReadKind kind);

/* Waits for a connection, and begins a read on it. db_commit gives it back. */
Tx *db_pool_read(DbPool *pool, ReadKind kind, Arena *arena);

/* For what needs a connection for longer than a transaction, as a backup does. */
Db *db_pool_take(DbPool *pool, ReadKind kind);
void db_pool_give_back(Db *db);

/* For a thread that must not wait: a connection for quick reads, or NULL if none is free. */
Db *db_pool_try_take(DbPool *pool);

/* A connection that goes back to its pool at the end of its scope. */
typedef Db PooledDb;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PooledDb, db_pool_give_back)

/* One database interface, for SQLite and PostgreSQL.
 *
 *     db_exec(tx, "UPDATE marks SET due = :due WHERE key = :key", due, mark->key);
 *
 *     Rows rows = db_query(tx, "SELECT id, key FROM messages WHERE flow = :flow", PARAM(flow, flow->name));
 *     while (rows_next(&rows, &id, &key))
 *         ...
 *
 * Arguments bind by name, in any order. One is named by the word that it ends in, as `mark->key` and
 * `db_blob(key)` are :key, or else by PARAM. A parameter with no argument, or the reverse, is an ERROR_BUG.
 * An argument is a number, a C string (NULL is SQL's NULL), a Str (text) or one of value.h's db_* values.
 *
 * A Tx keeps its first error. Later calls do nothing and give no rows, and db_commit reports it.
 * There is one write transaction at a time in a store, across all processes, and a read transaction
 * sees one snapshot. On PostgreSQL db_exec is pipelined and db_query costs a round trip, so fetch for
 * a whole batch with `IN :list`.
 *
 * Write the SQL that both accept. Columns are INTEGER (64 bits), TEXT (compared bytewise) or BLOB; a
 * table may be WITHOUT ROWID; a sum needs CAST(... AS BIGINT). Text that is not UTF-8 is repaired on
 * the way in, so exact bytes belong in a BLOB.
 *
 * A planner with no statistics yet may choose the wrong index. Three hints steer it:
 *
 *     unindexed(due), unindexed_text(state)    the column's value, but no index on it may be used
 *     seek(key, :key)                          key = :key, by the index that has the column in that place */
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "store/value.h"

typedef struct Db Db; /* A connection, for one thread at a time. */
typedef struct Tx Tx;

typedef struct {
    const Value *cells; /* Row by row, in the transaction's arena. Text is followed by a NUL. */
    size_t n, width;
    size_t next;
} Rows;

/* `url` is a path or postgresql://... Connecting waits for the first use, and is done again after a loss. */
Db *db_open(const char *url);
void db_close(Db *db);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Db, db_close)

/* Promises that its write transactions are short. A commit that gets no answer then fails after some seconds.
 * As after a lost connection, it may still take effect. */
void db_write_briefly(Db *db);

/* Stands in the message of an ERROR_STORE if the servers that answer take no writes. */
#define DB_READ_ONLY "it is read-only"

typedef enum { TX_READ, TX_WRITE } TxMode;

/* Rows live in `arena`, and outlast the transaction. */
Tx *db_begin(Db *db, TxMode mode, Arena *arena);

/* Ends the transaction, durably. If anything in it failed, rolls it back and reports that. */
bool db_commit(Tx *tx, GError **error);

Arena *tx_arena(const Tx *tx);

/* For a long transaction: later rows go to `arena`, which the caller may reset. Returns the one before. */
Arena *tx_swap_arena(Tx *tx, Arena *arena);

/* For a read: once `limit` has passed, the statement under way is stopped, and the transaction fails with
 * ERROR_TOO_SLOW. The time between statements counts too. */
void tx_limit_time(Tx *tx, int64_t limit);

bool tx_failed(const Tx *tx);
void tx_fail(Tx *tx, ErrorCode code, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* (tx, sql, arguments...) */
#define db_exec(tx, ...) db_exec_with(tx, SQL_AND_ARGUMENTS(__VA_ARGS__))
#define db_query(tx, ...) db_query_with(tx, SQL_AND_ARGUMENTS(__VA_ARGS__))

/* The first cell of the first row as a number; 0 for NULL or no row. */
#define db_number(tx, ...) rows_number(db_query(tx, __VA_ARGS__))

/* Reads the next row into an int64_t, int, bool, Str or const char * for each column. NULL gives 0, an
 * empty Str or a null pointer. */
#define rows_next(rows, ...) rows_scan(rows, (const Slot[]){EACH(SLOT, __VA_ARGS__)}, COUNT(__VA_ARGS__))

void db_exec_with(Tx *tx, const char *sql, Arguments arguments);
Rows db_query_with(Tx *tx, const char *sql, Arguments arguments);
bool rows_scan(Rows *rows, const Slot *slots, size_t n);
int64_t rows_number(Rows rows);

/* All of a query with one column. */
Ints rows_numbers(Rows rows, Arena *arena);
Strs rows_texts(Rows rows, Arena *arena);

/* A number greater than every one that this store has committed before. */
int64_t db_next_id(Tx *tx);

/* Notes a name for whoever runs the transaction to pass on once it has committed. Each is noted once. */
void tx_announce(Tx *tx, const char *name);
Strs tx_announced(const Tx *tx);

/* One connection's claims, between transactions. store/claims.h says what they are, and shares them among
 * threads. */
bool db_claim(Db *db, const char *name, bool *won, GError **error);
bool db_release(Db *db, const char *name);

/* Whether another connection holds a claim. */
bool tx_finds_claimed(Tx *tx, const char *name);

/* Whether `url` names a store that several machines can share. */
bool db_url_is_shared(const char *url);

/* The store's name, without any password. */
const char *db_name(const char *url, Arena *arena);

/* The SQLite driver. Claims are locks on bytes of an empty file beside the store. */
#include "base/clock.h"
#include "base/file.h"
#include "store/driver.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <sqlite3.h>
#include <unistd.h>

enum {
    BUSY_TRIES = 20 * 1000, /* A millisecond apart. */
    STEPS_BETWEEN_DEADLINE_CHECKS = 10 * 1000,
};

typedef struct {
    Db db;
    sqlite3 *connection;
    sqlite3_stmt *begin[2], *commit; /* The first by TxMode. */
    int claims;                      /* Valid while has_claims. */
    bool has_claims;
} Sqlite;

static bool sqlite_fail(Sqlite *self, const char *sql, GError **error)
{
    int code = sqlite3_errcode(self->connection) & 0xff;
    const char *text = sqlite3_errmsg(self->connection);
    if (code == SQLITE_INTERRUPT)
        return db_fail_too_slow(error);
    if (code == SQLITE_ERROR || code == SQLITE_CONSTRAINT || code == SQLITE_MISMATCH ||
        code == SQLITE_MISUSE || code == SQLITE_RANGE || code == SQLITE_TOOBIG)
        return fail(error, ERROR_BUG, "the store refused a statement (%s): %s", text, sql);
    if (code == SQLITE_CORRUPT || code == SQLITE_NOTADB)
        return fail(
            error, ERROR_STORE,
            "cannot use the store %s: %s; if it is damaged, move it away with its -wal and -shm files, "
            "and restore a backup",
            self->db.name, text);

    int system = code == SQLITE_IOERR || code == SQLITE_CANTOPEN ? sqlite3_system_errno(self->connection) : 0;
    return fail(error, ERROR_STORE, "cannot use the store %s: %s%s%s", self->db.name, text,
                system ? ": " : "", system ? g_strerror(system) : "");
}

static bool sqlite_script(Db *db, const char *sql, GError **error)
{
    Sqlite *self = (Sqlite *)db;
    return sqlite3_exec(self->connection, sql, NULL, NULL, NULL) == SQLITE_OK ||
           sqlite_fail(self, sql, error);
}

/* SQLite's own handler soon sleeps for 100 ms at a time, and would never get in between a busy hub's commits.
 */
static int wait_for_lock(void *unused G_GNUC_UNUSED, int tries)
{
    g_usleep(MILLISECOND);
    return tries < BUSY_TRIES;
}

static int is_past_deadline(void *arg)
{
    const Db *db = arg;
    return db->deadline && clock_steady() >= db->deadline;
}

static void configure_library(void)
{
    /* Keeping them takes one lock, across all threads, for each allocation. */
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
    sqlite3_initialize();
}

/* Changing to WAL does not wait for its lock, so processes that start together must take turns. */
static bool use_wal(Sqlite *self, GError **error)
{
    const char *sql = "PRAGMA journal_mode = WAL";
    int status;
    for (int tries = 0; (status = sqlite3_exec(self->connection, sql, NULL, NULL, NULL)) == SQLITE_BUSY;)
        if (!wait_for_lock(NULL, tries += 100))
            break;
    return status == SQLITE_OK || sqlite_fail(self, sql, error);
}

static bool connect_once(Sqlite *self, GError **error)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (self->connection)
        return true;
    pthread_once(&once, configure_library);

    g_autofree char *path = g_canonicalize_filename(self->db.url, NULL);
    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX;
    bool ready = sqlite3_open_v2(path, &self->connection, flags, NULL) == SQLITE_OK ||
                 sqlite_fail(self, "open", error);
    ready = ready && sqlite3_busy_handler(self->connection, wait_for_lock, NULL) == SQLITE_OK &&
            use_wal(self, error) &&
            sqlite_script(&self->db,
                          "PRAGMA synchronous = FULL; PRAGMA secure_delete = OFF; PRAGMA cache_size = -8192;"
                          "PRAGMA temp_store = MEMORY; PRAGMA wal_autocheckpoint = 4096;"
                          "PRAGMA journal_size_limit = 33554432",
                          error);
    if (ready)
        sqlite3_progress_handler(self->connection, STEPS_BETWEEN_DEADLINE_CHECKS, is_past_deadline, self);
    else
        sqlite3_close(g_steal_pointer(&self->connection));
    return ready;
}

static void sqlite_disconnect(Db *db)
{
    Sqlite *self = (Sqlite *)db;
    sqlite3_finalize(self->begin[TX_READ]);
    sqlite3_finalize(self->begin[TX_WRITE]);
    sqlite3_finalize(self->commit);
    sqlite3_close(self->connection);
    if (self->has_claims)
        close(self->claims);
}

static char *sqlite_name(const char *url)
{
    return g_strdup(url);
}

static void sqlite_placeholder(GString *sql, size_t number, bool list)
{
    g_string_append_printf(sql, list ? "(SELECT value FROM json_each(?%zu))" : "?%zu", number);
}

static void sqlite_forget(void *handle)
{
    sqlite3_finalize(handle);
}

static bool prepare_once(Sqlite *self, const char *sql, sqlite3_stmt **handle, GError **error)
{
    return *handle ||
           sqlite3_prepare_v3(self->connection, sql, -1, SQLITE_PREPARE_PERSISTENT, handle, NULL) ==
               SQLITE_OK ||
           sqlite_fail(self, sql, error);
}

static bool run_bare(Sqlite *self, const char *sql, sqlite3_stmt **handle, GError **error)
{
    bool done = prepare_once(self, sql, handle, error) &&
                (sqlite3_step(*handle) == SQLITE_DONE || sqlite_fail(self, sql, error));
    sqlite3_reset(*handle);
    return done;
}

static bool sqlite_begin(Db *db, TxMode mode, GError **error)
{
    Sqlite *self = (Sqlite *)db;
    return connect_once(self, error) &&
           run_bare(self, mode == TX_WRITE ? "BEGIN IMMEDIATE" : "BEGIN", &self->begin[mode], error);
}

static bool sqlite_commit(Db *db, GError **error)
{
    return run_bare((Sqlite *)db, "COMMIT", &((Sqlite *)db)->commit, error);
}

static void sqlite_rollback(Db *db)
{
    Sqlite *self = (Sqlite *)db;
    if (self->connection && !sqlite3_get_autocommit(self->connection))
        sqlite_script(db, "ROLLBACK", NULL);
}

static Str list_as_json(const Value *list, Arena *arena)
{
    GString *json = g_string_append_c(arena_string(arena), '[');
    size_t n = list->type == VALUE_INTS ? list->ints->n : list->texts->n;
    for (size_t i = 0; i < n; i++) {
        if (i > 0)
            g_string_append_c(json, ',');
        if (list->type == VALUE_INTS)
            g_string_append_printf(json, "%" PRId64, list->ints->items[i]);
        else
            string_append_json(json, list->texts->items[i]);
    }
    return str_of_string(g_string_append_c(json, ']'));
}

static int bind(sqlite3_stmt *handle, int number, const Value *value, Arena *arena)
{
    if (value->null)
        return sqlite3_bind_null(handle, number);
    if (value->type == VALUE_INT)
        return sqlite3_bind_int64(handle, number, value->number);
    if (value->type == VALUE_BLOB)
        return sqlite3_bind_blob64(handle, number, value->bytes.p, value->bytes.n, SQLITE_STATIC);
    Str text = value->type == VALUE_TEXT ? value->bytes : list_as_json(value, arena);
    return sqlite3_bind_text64(handle, number, text.p, text.n, SQLITE_STATIC, SQLITE_UTF8);
}

static Value read_column(sqlite3_stmt *handle, int column, Arena *arena)
{
    int type = sqlite3_column_type(handle, column);
    if (type == SQLITE_NULL)
        return (Value){.null = true};
    if (type == SQLITE_INTEGER || type == SQLITE_FLOAT)
        return db_int(sqlite3_column_int64(handle, column));
    const char *bytes = sqlite3_column_blob(handle, column);
    Str copy = arena_copy(arena, (Str){bytes, (size_t)sqlite3_column_bytes(handle, column)});
    return type == SQLITE_TEXT ? db_text(copy) : db_blob(copy);
}

static bool sqlite_run(Db *db, Statement *statement, const Value *values, Arena *arena, Rows *rows,
                       GError **error)
{
    Sqlite *self = (Sqlite *)db;
    sqlite3_stmt *handle = statement->handle;
    if (!prepare_once(self, statement->text, &handle, error))
        return false;
    statement->handle = handle;

    for (size_t i = 0; i < statement->n_parameters; i++)
        if (bind(handle, (int)i + 1, &values[i], arena) != SQLITE_OK)
            return sqlite_fail(self, statement->text, error);

    LIST_OF(Value) cells = {0};
    int status, width = sqlite3_column_count(handle);
    while ((status = sqlite3_step(handle)) == SQLITE_ROW)
        for (int column = 0; column < width; column++)
            list_add(arena, &cells, read_column(handle, column, arena));
    if (rows && width > 0)
        *rows = (Rows){cells.items, cells.n / (size_t)width, (size_t)width};

    bool done = status == SQLITE_DONE || sqlite_fail(self, statement->text, error);
    sqlite3_reset(handle);
    return done;
}

static bool sqlite_scan(Db *db, const char *table, RowVisitor *visit, void *user, GError **error)
{
    Sqlite *self = (Sqlite *)db;
    g_autofree char *sql = g_strconcat("SELECT * FROM ", table, NULL);
    sqlite3_stmt *handle;
    if (sqlite3_prepare_v2(self->connection, sql, -1, &handle, NULL) != SQLITE_OK)
        return sqlite_fail(self, sql, error);

    g_autoptr(Arena) arena = arena_new();
    int status, width = sqlite3_column_count(handle);
    while ((status = sqlite3_step(handle)) == SQLITE_ROW) {
        Value *cells = arena_make(arena, Value, width);
        for (int column = 0; column < width; column++)
            cells[column] = read_column(handle, column, arena);
        visit(cells, (size_t)width, user);
        arena_reset(arena);
    }
    bool done = status == SQLITE_DONE || sqlite_fail(self, sql, error);
    sqlite3_finalize(handle);
    return done;
}

static int lock_byte(const Sqlite *self, int64_t offset, short type)
{
    struct flock byte = {.l_type = type, .l_whence = SEEK_SET, .l_start = offset, .l_len = 1};
    return fcntl(self->claims, F_OFD_SETLK, &byte);
}

static bool open_claims(Sqlite *self, GError **error)
{
    if (self->has_claims)
        return true;
    if (!connect_once(self, error))
        return false;
    /* SQLite's name for the store has its links resolved, so every way to it leads to one file. */
    g_autofree char *path = g_strconcat(sqlite3_db_filename(self->connection, "main"), "-claims", NULL);
    self->claims = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    self->has_claims = self->claims >= 0;
    return self->has_claims || fail_errno(error, ERROR_STORE, "cannot open %s", path);
}

static bool sqlite_claim(Db *db, int64_t key, bool *won, GError **error)
{
    Sqlite *self = (Sqlite *)db;
    if (!open_claims(self, error))
        return false;
    *won = lock_byte(self, key, F_WRLCK) == 0;
    return *won || errno == EAGAIN || errno == EACCES ||
           fail_errno(error, ERROR_STORE, "cannot lock the store %s", db->name);
}

static bool sqlite_release(Db *db, int64_t key)
{
    return lock_byte((Sqlite *)db, key, F_UNLCK) == 0;
}

static bool sqlite_probe(Db *db, int64_t key, bool *claimed, GError **error)
{
    Sqlite *self = (Sqlite *)db;
    struct flock byte = {.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = key, .l_len = 1};
    if (!open_claims(self, error))
        return false;
    if (fcntl(self->claims, F_OFD_GETLK, &byte) != 0)
        return fail_errno(error, ERROR_STORE, "cannot read the locks of the store %s", db->name);
    *claimed = byte.l_type != F_UNLCK;
    return true;
}

static bool sqlite_snapshot(Db *db, const char *path, GError **error)
{
    char *sql = sqlite3_mprintf("VACUUM INTO %Q", path);
    unlink(path);
    bool copied = connect_once((Sqlite *)db, error) && sqlite_script(db, sql, error);
    sqlite3_free(sql);
    if (!copied)
        return false;
    g_auto(Fd) fd = open(path, O_RDONLY | O_CLOEXEC);
    return (fd >= 0 && fsync(fd) == 0) || fail_errno(error, ERROR_STORE, "cannot sync %s", path);
}

const Driver sqlite_driver = {
    .size = sizeof(Sqlite),
    .name = sqlite_name,
    .disconnect = sqlite_disconnect,
    .placeholder = sqlite_placeholder,
    .forget = sqlite_forget,
    .begin = sqlite_begin,
    .run = sqlite_run,
    .script = sqlite_script,
    .scan = sqlite_scan,
    .commit = sqlite_commit,
    .rollback = sqlite_rollback,
    .claim = sqlite_claim,
    .release = sqlite_release,
    .probe = sqlite_probe,
    .list_tables =
        "SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite%' ORDER BY 1",
    .snapshot = sqlite_snapshot,
};

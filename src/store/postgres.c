/* The PostgreSQL driver. A connection is always in pipeline mode, so statements whose rows nobody
 * wants cost no round trip. Claims are session advisory locks.
 *
 * Write transactions take one advisory lock. That makes the order of ids the order of commits, as it
 * is on SQLite, and lets the engine reason about one writer whatever the store. */
#include "base/clock.h"
#include "store/driver.h"
#include "store/postgres_values.h"

#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <unistd.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(PGresult, PQclear)

/* Every statement is written for an index. The planner's guesses about tables that were empty a
 * moment ago would have it scan or sort a queue of a million. */
static const char session_settings[] =
    "SET enable_seqscan = off; SET enable_bitmapscan = off; SET enable_sort = off; SET enable_hashjoin = off;"
    "SET enable_mergejoin = off; SET jit = off; SET plan_cache_mode = force_generic_plan;"
    "SET max_parallel_workers_per_gather = 0; SET client_min_messages = error; SET lock_timeout = '20s';"
    "SET default_transaction_isolation = 'read committed'; SET default_statistics_target = 10;"
    "SET tcp_keepalives_idle = 5; SET tcp_keepalives_interval = 2; SET tcp_keepalives_count = 3;"
    "SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = "
    "'off'";

/* The time-out frees the others from a node that froze while writing. */
static const char take_write_lock[] = "SELECT pg_advisory_xact_lock(-4850181387282572139), "
                                      "set_config('idle_in_transaction_session_timeout', '15s', true)";

typedef struct {
    Db db;
    PGconn *connection;
    size_t n_prepared, n_claims;
    int64_t n_inserted; /* Rows, since the tables were last measured. */
} Postgres;

static char *postgres_name(const char *url)
{
    g_autoptr(GUri) uri = g_uri_parse(url, G_URI_FLAGS_HAS_PASSWORD | G_URI_FLAGS_PARSE_RELAXED, NULL);
    return uri ? g_uri_to_string_partial(uri, G_URI_HIDE_PASSWORD | G_URI_HIDE_QUERY)
               : g_strdup("PostgreSQL");
}

static void forget_prepared(Postgres *self)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, self->db.statements);
    for (Statement *statement; g_hash_table_iter_next(&each, NULL, (void **)&statement);)
        g_clear_pointer(&statement->handle, g_free);
}

static void postgres_disconnect(Db *db)
{
    Postgres *self = (Postgres *)db;
    PQfinish(g_steal_pointer(&self->connection));
    self->n_claims = 0;
}

static bool away(Postgres *self, const char *why, GError **error)
{
    return fail(error, ERROR_STORE, "cannot use the store %s: %.*s", self->db.name, (int)strcspn(why, "\n"),
                why);
}

static bool connection_lost(Postgres *self, GError **error)
{
    away(self, self->connection ? PQerrorMessage(self->connection) : "the connection was lost", error);
    postgres_disconnect(&self->db);
    return false;
}

static bool password_missing(Postgres *self, GError **error)
{
    const PGconn *connection = self->connection;
    g_autofree char *usual = g_build_filename(g_get_home_dir(), ".pgpass", NULL);
    const char *file = g_getenv("PGPASSFILE") ? g_getenv("PGPASSFILE") : usual;
    bool shut = access(file, R_OK) != 0 && errno == EACCES;
    g_autofree char *why =
        g_strdup_printf("it asks for a password; put the line %s:%s:%s:%s:PASSWORD in %s, with mode 600%s",
                        PQhost(connection), PQport(connection), PQdb(connection), PQuser(connection), file,
                        shut ? ", and make this account its owner: it may not read it" : "");
    postgres_disconnect(&self->db);
    return away(self, why, error);
}

static bool statement_failed(Postgres *self, const PGresult *result, GError **error)
{
    const char *state = PQresultErrorField(result, PG_DIAG_SQLSTATE);
    const char *text = PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY);
    bool was_cancelled = g_strcmp0(state, "57014") == 0;
    if (was_cancelled && self->db.deadline)
        return db_fail_too_slow(error);
    /* Classes of SQLSTATE: data, constraints, syntax (but for privileges) and limits. */
    bool ours = state && !g_str_equal(state, "42501") &&
                (g_str_has_prefix(state, "22") || g_str_has_prefix(state, "23") ||
                 g_str_has_prefix(state, "42") || g_str_has_prefix(state, "54"));
    if (ours)
        return fail(error, ERROR_BUG, "the store refused a statement: %s", text);
    return away(self, text ? text : PQresultErrorMessage(result), error);
}

static void ignore_notice(void *unused G_GNUC_UNUSED, const char *notice G_GNUC_UNUSED)
{
}

static bool hung_up(const Postgres *self)
{
    struct pollfd socket = {PQsocket(self->connection), POLLRDHUP, 0};
    return poll(&socket, 1, 0) != 0;
}

/* A connection that died while idle is replaced quietly, unless its owner must learn that claims ended. */
static bool connect_once(Postgres *self, GError **error)
{
    if (self->connection && (self->n_claims > 0 || !hung_up(self)))
        return true;
    postgres_disconnect(&self->db);
    forget_prepared(self);

    /* The URL's own options override those that stand before it. */
    const char *const keys[] = {
        "connect_timeout",  "keepalives_idle", "keepalives_interval", "tcp_user_timeout",
        "application_name", "dbname",          "client_encoding",     NULL};
    const char *const values[] = {"5", "5", "2", "15000", "crossdock", self->db.url, "UTF8", NULL};
    self->connection = PQconnectdbParams(keys, values, 1);
    if (PQstatus(self->connection) != CONNECTION_OK && PQconnectionNeedsPassword(self->connection))
        return password_missing(self, error);
    if (PQstatus(self->connection) != CONNECTION_OK)
        return connection_lost(self, error);
    PQsetNoticeProcessor(self->connection, ignore_notice, NULL);
    g_autoptr(PGresult) result = PQexec(self->connection, session_settings);
    if (PQresultStatus(result) != PGRES_TUPLES_OK || !PQenterPipelineMode(self->connection))
        return connection_lost(self, error);
    return true;
}

static bool send_text(Postgres *self, const char *sql, GError **error)
{
    return PQsendQueryParams(self->connection, sql, 0, NULL, NULL, NULL, NULL, 1) ||
           connection_lost(self, error);
}

static bool read_rows(const PGresult *result, Arena *arena, Rows *rows, GError **error)
{
    *rows = (Rows){postgres_cells(result, arena), (size_t)PQntuples(result), (size_t)PQnfields(result)};
    return rows->cells ||
           fail(error, ERROR_BUG, "a column is not INTEGER, TEXT or BLOB; does a sum lack its CAST?");
}

/* Waits for all that was sent. Reports the first failure, or else gives the last statement's rows. */
static bool collect(Postgres *self, Arena *arena, Rows *rows, GError **error)
{
    if (!PQpipelineSync(self->connection))
        return connection_lost(self, error);
    g_autoptr(PGresult) last = NULL;
    GError *first = NULL;
    while (PQstatus(self->connection) == CONNECTION_OK) {
        g_autoptr(PGresult) result = PQgetResult(self->connection);
        if (!result)
            continue;
        ExecStatusType status = PQresultStatus(result);
        if (status == PGRES_PIPELINE_SYNC)
            return first ? fail_with(error, first) : !rows || read_rows(last, arena, rows, error);
        if (status == PGRES_FATAL_ERROR && !first)
            statement_failed(self, result, &first);
        if (g_str_has_prefix(PQcmdStatus(result), "INSERT"))
            self->n_inserted += g_ascii_strtoll(PQcmdTuples(result), NULL, 10);
        PQclear(last);
        last = g_steal_pointer(&result);
    }
    connection_lost(self, first ? NULL : &first);
    return fail_with(error, first);
}

static void postgres_placeholder(GString *sql, size_t number, bool list)
{
    if (list && g_str_has_suffix(sql->str, "NOT IN "))
        g_string_append_printf(g_string_truncate(sql, sql->len - strlen("NOT IN ")), "<> ALL($%zu)", number);
    else if (list && g_str_has_suffix(sql->str, "IN "))
        g_string_append_printf(g_string_truncate(sql, sql->len - strlen("IN ")), "= ANY($%zu)", number);
    else if (list)
        g_string_append_printf(sql, "(SELECT unnest($%zu) AS value)", number);
    else
        g_string_append_printf(sql, "$%zu", number);
}

static bool postgres_begin(Db *db, TxMode mode, GError **error)
{
    Postgres *self = (Postgres *)db;
    if (!connect_once(self, error))
        return false;
    if (mode == TX_READ)
        return send_text(self, "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY", error);
    return send_text(self, "BEGIN", error) && send_text(self, take_write_lock, error);
}

/* A plan that was made while a table was small may compare each of its rows with each item of a list, until
 * the table is next analysed. One that is made for the list at hand hashes it. */
static bool deserves_own_plan(const Statement *statement, const Value *values)
{
    enum { LONG_LIST = 64 };
    for (size_t i = 0; i < statement->n_parameters; i++)
        if (values[i].type == VALUE_TEXTS && values[i].texts->n > LONG_LIST)
            return strstr(statement->text, "= ANY(") != NULL;
    return false;
}

/* The server times each statement by itself, so each is given what is left of the transaction's time. */
static bool send_time_left(Postgres *self, Arena *arena, GError **error)
{
    int64_t left = (self->db.deadline - clock_steady()) / MILLISECOND + 1;
    int timeout = (int)CLAMP(left, 1, INT_MAX);
    return send_text(self, arena_printf(arena, "SET LOCAL statement_timeout = %d", timeout), error);
}

static bool postgres_run(Db *db, Statement *statement, const Value *values, Arena *arena, Rows *rows,
                         GError **error)
{
    Postgres *self = (Postgres *)db;
    int n = (int)statement->n_parameters;
    Parameters in = postgres_parameters(values, statement->n_parameters, arena);
    if (db->deadline && !send_time_left(self, arena, error))
        return false;
    if (!statement->handle) {
        statement->handle = g_strdup_printf("s%zu", ++self->n_prepared);
        if (!PQsendPrepare(self->connection, statement->handle, statement->text, n, in.types))
            return connection_lost(self, error);
    }
    bool own_plan = deserves_own_plan(statement, values);
    if (own_plan && !send_text(self, "SET LOCAL plan_cache_mode = force_custom_plan", error))
        return false;
    if (!PQsendQueryPrepared(self->connection, statement->handle, n, in.values, in.lengths, in.formats, 1))
        return connection_lost(self, error);
    return (!rows || collect(self, arena, rows, error)) &&
           (!own_plan || send_text(self, "SET LOCAL plan_cache_mode = force_generic_plan", error));
}

static bool postgres_script(Db *db, const char *sql, GError **error)
{
    g_auto(GStrv) statements = postgres_statements(sql);
    for (char **statement = statements; *statement; statement++)
        if (*g_strstrip(*statement) && !send_text((Postgres *)db, *statement, error))
            return false;
    return collect((Postgres *)db, NULL, NULL, error);
}

static bool postgres_scan(Db *db, const char *table, RowVisitor *visit, void *user, GError **error)
{
    Postgres *self = (Postgres *)db;
    g_autofree char *declare = g_strconcat("DECLARE scan NO SCROLL CURSOR FOR SELECT * FROM ", table, NULL);
    if (!send_text(self, declare, error))
        return false;
    g_autoptr(Arena) arena = arena_new();
    for (;; arena_reset(arena)) {
        Rows rows = {0};
        /* Few at a time, since a row may be a megabyte. */
        if (!send_text(self, "FETCH 64 FROM scan", error) || !collect(self, arena, &rows, error))
            return false;
        if (rows.n == 0)
            return send_text(self, "CLOSE scan", error);
        for (size_t i = 0; i < rows.n; i++)
            visit(rows.cells + i * rows.width, rows.width, user);
    }
}

/* Those that this connection adds to, since the database may hold other people's too. */
static Strs filled_tables(const Db *db, Arena *arena)
{
    Strs tables = {0};
    GHashTableIter each;
    g_hash_table_iter_init(&each, db->statements);
    for (void *sql; g_hash_table_iter_next(&each, &sql, NULL);) {
        Str rest = str_of(sql);
        if (str_is(str_cut(&rest, ' '), "INSERT") && str_is(str_cut(&rest, ' '), "INTO"))
            list_add(arena, &tables, str_cut(&rest, ' '));
    }
    return tables;
}

/* A statement keeps its plan until one of its tables is analysed, and in a table that is nearly empty all
 * indexes look alike. Autovacuum comes a minute later at best, so a first load would go quadratic. Analysing
 * a table whenever it has doubled renews the plans of every connection. It is only a help, so it may fail. */
static void analyse_outgrown(Postgres *self)
{
    static const char outgrown[] =
        "SELECT string_agg(CAST(CAST(oid AS regclass) AS TEXT), ', ') FROM pg_class "
        "WHERE oid = ANY(ARRAY(SELECT to_regclass(name) FROM unnest($1) name)) "
        "AND pg_relation_size(oid) / 8192 > 2 * CAST(relpages AS BIGINT) + 4";
    g_autoptr(Arena) arena = arena_new();
    Strs tables = filled_tables(&self->db, arena);
    Parameters in = postgres_parameters((Value[]){db_texts(&tables)}, 1, arena);
    Rows rows = {0};
    const char *names = NULL;
    if (PQsendQueryParams(self->connection, outgrown, 1, in.types, in.values, in.lengths, in.formats, 1) &&
        collect(self, arena, &rows, NULL) && rows_next(&rows, &names) && names)
        postgres_script(&self->db, arena_printf(arena, "ANALYZE (SKIP_LOCKED) %s", names), NULL);
}

static bool postgres_commit(Db *db, GError **error)
{
    enum { ROWS_A_MEASURING = 1000 };
    Postgres *self = (Postgres *)db;
    if (!send_text(self, "COMMIT", error) || !collect(self, NULL, NULL, error))
        return false;
    if (self->n_inserted >= ROWS_A_MEASURING) {
        self->n_inserted = 0;
        analyse_outgrown(self);
    }
    return true;
}

static void postgres_rollback(Db *db)
{
    Postgres *self = (Postgres *)db;
    if (self->connection)
        collect(self, NULL, NULL, NULL);
    /* The server skipped what followed a failure, and that may have included preparing statements. */
    if (self->connection && !postgres_script(db, "ROLLBACK; DEALLOCATE ALL", NULL))
        postgres_disconnect(db);
    forget_prepared(self);
}

static bool call_lock(Postgres *self, const char *function, int64_t key, bool *answer, GError **error)
{
    g_autoptr(Arena) arena = arena_new();
    Rows rows = {0};
    if (!send_text(self, arena_printf(arena, "SELECT %s(%" PRId64 ")", function, key), error) ||
        !collect(self, arena, &rows, error))
        return false;
    *answer = rows_number(rows) != 0;
    return true;
}

static bool postgres_claim(Db *db, int64_t key, bool *won, GError **error)
{
    Postgres *self = (Postgres *)db;
    if (!connect_once(self, error) || !call_lock(self, "pg_try_advisory_lock", key, won, error))
        return false;
    self->n_claims += *won;
    return true;
}

static bool postgres_release(Db *db, int64_t key)
{
    Postgres *self = (Postgres *)db;
    bool held = false;
    if (self->connection && !call_lock(self, "pg_advisory_unlock", key, &held, NULL))
        postgres_disconnect(db);
    self->n_claims -= held;
    return held;
}

/* A shared lock, so that two that probe at once do not take each other for the holder. */
static bool postgres_probe(Db *db, int64_t key, bool *claimed, GError **error)
{
    bool is_free = true;
    bool answered = call_lock((Postgres *)db, "pg_try_advisory_xact_lock_shared", key, &is_free, error);
    *claimed = !is_free;
    return answered;
}

const Driver postgres_driver = {
    .size = sizeof(Postgres),
    .name = postgres_name,
    .disconnect = postgres_disconnect,
    .placeholder = postgres_placeholder,
    .forget = g_free,
    .begin = postgres_begin,
    .run = postgres_run,
    .script = postgres_script,
    .scan = postgres_scan,
    .commit = postgres_commit,
    .rollback = postgres_rollback,
    .claim = postgres_claim,
    .release = postgres_release,
    .probe = postgres_probe,
    .find_unfitness =
        "SELECT 'its encoding cannot hold every name; create the database with --encoding UTF8' "
        "WHERE getdatabaseencoding() NOT IN ('UTF8', 'SQL_ASCII') UNION ALL "
        "SELECT 'this user may not create tables in it; make the user its owner' "
        "WHERE to_regclass('versions') IS NULL AND has_schema_privilege(current_schema(), 'CREATE') IS NOT "
        "TRUE",
    .list_tables = "SELECT tablename FROM pg_tables WHERE schemaname = current_schema() ORDER BY 1",
};

/* The PostgreSQL driver. A connection is always in pipeline mode, so statements whose rows nobody
 * wants cost no round trip. Claims are session advisory locks.
 *
 * Write transactions take one advisory lock. That makes the order of ids the order of commits, as it
 * is on SQLite, and lets the engine reason about one writer whatever the store. */
#include "base/clock.h"
#include "store/driver.h"
#include "store/postgres_server.h"
#include "store/postgres_values.h"

#include <inttypes.h>
#include <poll.h>

enum {
    LOCK_PATIENCE = 20 * SECOND, /* As `lock_timeout` has it. */
    COMMIT_PATIENCE = 15 * SECOND,
};

/* Values of SQLSTATE. */
#define READ_ONLY_TRANSACTION "25006"
#define LOCK_NOT_AVAILABLE "55P03"

#define STANDBY_HINT "a synchronous standby may be gone"

/* Every statement is written for an index. The planner's guesses about tables that were empty a
 * moment ago would have it scan or sort a queue of a million. */
static const char session_settings[] =
    "SET enable_seqscan = off; SET enable_bitmapscan = off; SET enable_sort = off; SET enable_hashjoin = off;"
    "SET enable_mergejoin = off; SET jit = off; SET plan_cache_mode = force_generic_plan;"
    "SET max_parallel_workers_per_gather = 0; SET client_min_messages = warning; SET lock_timeout = '20s';"
    "SET default_transaction_isolation = 'read committed'; SET default_statistics_target = 10;"
    "SET tcp_keepalives_idle = 5; SET tcp_keepalives_interval = 2; SET tcp_keepalives_count = 3;"
    "SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = "
    "'off'";

/* The time-out frees the others from a node that froze while writing. */
static const char take_write_lock[] = "SELECT pg_advisory_xact_lock(-4850181387282572139), "
                                      "set_config('idle_in_transaction_session_timeout', '15s', true)";

/* Only a commit that has written something waits for the standby. One that has not may still vouch for what
 * it has read, as the answer to a repeated request does. */
static const char write_something[] =
    "UPDATE store SET last_id = last_id WHERE txid_current_if_assigned() IS NULL";

typedef struct {
    Db db;
    PGconn *connection;
    size_t n_prepared, n_claims;
    int64_t n_inserted; /* Rows, since the tables were last measured. */
    bool is_held_up;    /* A write has waited in vain, so the next wait only briefly. */

    /* Of the transaction. */
    bool writes, has_answered;
    bool is_unconfirmed; /* Its wait for the standby was cancelled. */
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
    postgres_server_disconnect(g_steal_pointer(&self->connection));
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

static bool leave_read_only_server(Postgres *self, GError **error)
{
    postgres_server_leave(self->connection);
    postgres_disconnect(&self->db);
    return away(self, DB_READ_ONLY, error);
}

static bool has_state(const PGresult *result, const char *state)
{
    return g_strcmp0(PQresultErrorField(result, PG_DIAG_SQLSTATE), state) == 0;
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
    if (self->writes && has_state(result, LOCK_NOT_AVAILABLE)) {
        self->is_held_up = true;
        return away(self, "an earlier write does not end; " STANDBY_HINT, error);
    }
    return away(self, text ? text : PQresultErrorMessage(result), error);
}

/* The server reports success for a commit whose wait for the standby was cancelled, and only warns. That
 * warning has no code of its own, and its words may be translated. */
static void hear_notice(void *arg, const PGresult *notice)
{
    Postgres *self = arg;
    if (g_strcmp0(PQresultErrorField(notice, PG_DIAG_SOURCE_FUNCTION), "SyncRepWaitForLSN") == 0)
        self->is_unconfirmed = true;
}

/* A connection that died while idle is replaced quietly, unless its owner must learn that claims ended. */
static bool connect_once(Postgres *self, GError **error)
{
    if (self->connection && (self->n_claims > 0 || !postgres_server_hung_up(self->connection)))
        return true;
    postgres_disconnect(&self->db);
    forget_prepared(self);

    self->connection = postgres_server_connect(self->db.url, error);
    if (!self->connection) {
        g_prefix_error(error, "cannot use the store %s: ", self->db.name);
        return false;
    }
    PQsetNoticeReceiver(self->connection, hear_notice, self);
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

/* Returns false if the deadline passes first. It looks now and then anyway, since TLS may hold bytes back. */
static bool await_result(Postgres *self, int64_t deadline)
{
    enum { LOOK_MILLISECONDS = 100 };
    while (deadline != NEVER && PQisBusy(self->connection)) {
        int n_ready =
            poll(&(struct pollfd){.fd = PQsocket(self->connection), .events = POLLIN}, 1, LOOK_MILLISECONDS);
        if (n_ready == 0 && clock_steady() > deadline)
            return false;
        if (!PQconsumeInput(self->connection))
            break;
    }
    return true;
}

typedef struct {
    PGresult *last, *first_failure;
} Results;

static void results_clear(Results *results)
{
    PQclear(results->last);
    PQclear(results->first_failure);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Results, results_clear)

/* Takes `result`. */
static void add_result(Postgres *self, Results *results, PGresult *result)
{
    if (g_str_has_prefix(PQcmdStatus(result), "INSERT"))
        self->n_inserted += g_ascii_strtoll(PQcmdTuples(result), NULL, 10);
    if (PQresultStatus(result) == PGRES_FATAL_ERROR && !results->first_failure) {
        results->first_failure = result;
    } else {
        PQclear(results->last);
        results->last = result;
    }
}

/* Waits for the results of all that was sent. Fails only with the connection. */
static bool receive(Postgres *self, int64_t deadline, Results *results, GError **error)
{
    if (!PQpipelineSync(self->connection))
        return connection_lost(self, error);
    while (PQstatus(self->connection) == CONNECTION_OK) {
        if (!await_result(self, deadline)) {
            self->is_held_up = true;
            postgres_disconnect(&self->db);
            return away(self, "a commit gets no answer; " STANDBY_HINT, error);
        }
        PGresult *result = PQgetResult(self->connection);
        if (result && PQresultStatus(result) == PGRES_PIPELINE_SYNC) {
            PQclear(result);
            self->has_answered = true;
            return true;
        }
        if (result)
            add_result(self, results, result);
    }
    if (!results->first_failure)
        return connection_lost(self, error);
    postgres_disconnect(&self->db);
    return statement_failed(self, results->first_failure, error);
}

/* Before release 14 a server does not announce that it has turned read-only, and only a write finds out. */
static bool check_results(Postgres *self, const Results *results, GError **error)
{
    const PGresult *failure = results->first_failure;
    if (postgres_server_is_read_only(self->connection) ||
        (self->writes && failure && has_state(failure, READ_ONLY_TRANSACTION)))
        return leave_read_only_server(self, error);
    return !failure || statement_failed(self, failure, error);
}

/* Waits for all that was sent. Reports the first failure, or else gives the last statement's rows. */
static bool collect(Postgres *self, Arena *arena, Rows *rows, GError **error)
{
    g_auto(Results) results = {0};
    return receive(self, NEVER, &results, error) && check_results(self, &results, error) &&
           (!rows || read_rows(results.last, arena, rows, error));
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
    self->writes = mode == TX_WRITE;
    self->has_answered = self->is_unconfirmed = false;
    if (mode == TX_READ)
        return send_text(self, "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY", error);
    return send_text(self, "BEGIN", error) &&
           (!self->is_held_up || send_text(self, "SET LOCAL lock_timeout = '500ms'", error)) &&
           send_text(self, take_write_lock, error);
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

/* A commit waits for a synchronous standby for ever. To cancel it would show its changes to all, so it is
 * left to the server, where it keeps the write lock until the standby has it. */
static bool commit_write(Postgres *self, GError **error)
{
    int64_t patience = COMMIT_PATIENCE + (self->has_answered ? 0 : LOCK_PATIENCE);
    int64_t deadline = self->db.writes_briefly ? clock_steady() + patience : NEVER;
    g_auto(Results) results = {0};
    if (!send_text(self, write_something, error) || !send_text(self, "COMMIT", error) ||
        !receive(self, deadline, &results, error))
        return false;
    if (results.first_failure)
        return check_results(self, &results, error);
    self->is_held_up = false;
    return !self->is_unconfirmed || away(self, "a commit's wait for the standby was cancelled", error);
}

static bool postgres_commit(Db *db, GError **error)
{
    enum { ROWS_A_MEASURING = 1000 };
    Postgres *self = (Postgres *)db;
    if (!self->writes)
        return send_text(self, "COMMIT", error) && collect(self, NULL, NULL, error);
    if (!commit_write(self, error))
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
    if (held)
        self->n_claims--;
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
    /* The connections of a hub on this machine are those that room is wanted for, so they do not count. */
    .count_room =
        "WITH others AS (SELECT datname, usename FROM pg_stat_activity "
        "WHERE datid IS NOT NULL AND usesysid IS NOT NULL AND pid <> pg_backend_pid() "
        "AND NOT (application_name = 'crossdock' AND datname = current_database() AND usename = session_user "
        "AND client_addr IS NOT DISTINCT FROM inet_client_addr())) "
        "SELECT 'the server''s max_connections', CAST(current_setting('max_connections') AS BIGINT) - "
        "CAST(current_setting('superuser_reserved_connections') AS BIGINT) - (SELECT COUNT(*) FROM others) "
        "UNION ALL SELECT 'this user''s CONNECTION LIMIT', "
        "rolconnlimit - (SELECT COUNT(*) FROM others WHERE usename = session_user) "
        "FROM pg_roles WHERE rolname = session_user AND rolconnlimit >= 0 AND NOT rolsuper "
        "UNION ALL SELECT 'the database''s CONNECTION LIMIT', "
        "datconnlimit - (SELECT COUNT(*) FROM others WHERE datname = current_database()) "
        "FROM pg_database WHERE datname = current_database() AND datconnlimit >= 0 ORDER BY 2",
    .list_tables = "SELECT tablename FROM pg_tables WHERE schemaname = current_schema() ORDER BY 1",
};

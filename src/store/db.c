#include "base/clock.h"
#include "store/driver.h"

enum { MAX_PARAMETERS = 64 };

bool db_url_is_shared(const char *url)
{
    return g_str_has_prefix(url, "postgresql://") || g_str_has_prefix(url, "postgres://");
}

static const Driver *driver_for(const char *url)
{
    return db_url_is_shared(url) ? &postgres_driver : &sqlite_driver;
}

Db *db_open(const char *url)
{
    const Driver *driver = driver_for(url);
    Db *db = g_malloc0(driver->size);
    *db = (Db){driver, g_strdup(url), driver->name(url),
               g_hash_table_new_full(text_hash, g_str_equal, g_free, (GDestroyNotify)statement_free)};
    return db;
}

void db_close(Db *db)
{
    if (!db)
        return;
    GHashTableIter each;
    g_hash_table_iter_init(&each, db->statements);
    for (Statement *statement; g_hash_table_iter_next(&each, NULL, (void **)&statement);)
        db->driver->forget(statement->handle);
    db->driver->disconnect(db);
    g_hash_table_unref(db->statements);
    g_free(db->url);
    g_free(db->name);
    g_free(db);
}

void db_write_briefly(Db *db)
{
    db->writes_briefly = true;
}

const char *db_name(const char *url, Arena *arena)
{
    return arena_own(arena, driver_for(url)->name(url), g_free);
}

Tx *db_begin(Db *db, TxMode mode, Arena *arena)
{
    Tx *tx = arena_make(arena, Tx, 1);
    *tx = (Tx){.db = db, .arena = arena, .lasting = arena};
    db->driver->begin(db, mode, &tx->error);
    return tx;
}

bool db_commit(Tx *tx, GError **error)
{
    if (tx->last_id > 0)
        db_exec(tx, "UPDATE store SET last_id = :id", PARAM(id, tx->last_id));
    bool committed = !tx->error && tx->db->driver->commit(tx->db, &tx->error);
    tx->db->deadline = 0;
    if (!committed)
        tx->db->driver->rollback(tx->db);
    if (tx->gives_back)
        db_pool_give_back(g_steal_pointer(&tx->db));
    return committed || fail_with(error, g_steal_pointer(&tx->error));
}

void tx_announce(Tx *tx, const char *name)
{
    if (!tx->announced)
        tx->announced = arena_table(tx->lasting);
    if (!g_hash_table_contains(tx->announced, name))
        g_hash_table_add(tx->announced, (void *)arena_strdup(tx->lasting, name));
}

Strs tx_announced(const Tx *tx)
{
    Strs names = {0};
    if (!tx->announced)
        return names;
    GHashTableIter each;
    g_hash_table_iter_init(&each, tx->announced);
    for (void *name; g_hash_table_iter_next(&each, &name, NULL);)
        list_add(tx->lasting, &names, str_of(name));
    return names;
}

Arena *tx_arena(const Tx *tx)
{
    return tx->arena;
}

Arena *tx_swap_arena(Tx *tx, Arena *arena)
{
    Arena *before = tx->arena;
    tx->arena = arena;
    return before;
}

void tx_limit_time(Tx *tx, int64_t limit)
{
    tx->db->deadline = clock_steady() + limit;
}

bool db_fail_too_slow(GError **error)
{
    return fail(error, ERROR_TOO_SLOW, "a read of the store ran past its time limit");
}

bool tx_failed(const Tx *tx)
{
    return tx->error != NULL;
}

void tx_fail(Tx *tx, ErrorCode code, const char *format, ...)
{
    if (tx->error)
        return;
    va_list args;
    va_start(args, format);
    tx->error = g_error_new_valist(CROSSDOCK_ERROR, (int)code, format, args);
    va_end(args);
}

int64_t db_next_id(Tx *tx)
{
    if (tx->last_id == 0)
        tx->last_id = db_number(tx, "SELECT last_id FROM store");
    return ++tx->last_id;
}

/* PostgreSQL refuses text that is not UTF-8 or has a NUL, so neither store is given any. */
static Str repaired(Arena *arena, Str text)
{
    if (text.n == 0 || g_utf8_validate_len(text.p, text.n, NULL))
        return text;
    return str_of(arena_own(arena, g_utf8_make_valid(text.p, (gssize)text.n), g_free));
}

static Value checked(Arena *arena, Value value)
{
    if (value.type == VALUE_TEXT)
        value.bytes = repaired(arena, value.bytes);
    if (value.type == VALUE_TEXTS) {
        Strs *texts = arena_make(arena, Strs, 1);
        for (size_t i = 0; i < value.texts->n; i++)
            list_add(arena, texts, repaired(arena, value.texts->items[i]));
        value.texts = texts;
    }
    return value;
}

static void run(Tx *tx, const char *sql, const Arguments *arguments, Rows *rows)
{
    if (tx->error)
        return;
    Db *db = tx->db;
    if (db->deadline && clock_steady() >= db->deadline) {
        db_fail_too_slow(&tx->error);
        return;
    }

    Statement *statement = g_hash_table_lookup(db->statements, sql);
    if (!statement) {
        statement = statement_new(sql, arguments, db->driver->placeholder);
        g_hash_table_insert(db->statements, g_strdup(sql), statement);
    }
    Value bound[MAX_PARAMETERS];
    g_assert(arguments->n <= MAX_PARAMETERS);
    if (!statement_bind(statement, arguments, bound, &tx->error))
        return;
    for (size_t i = 0; i < arguments->n; i++)
        bound[i] = checked(tx->arena, bound[i]);
    db->driver->run(db, statement, bound, tx->arena, rows, &tx->error);
}

void db_exec_with(Tx *tx, const char *sql, Arguments arguments)
{
    run(tx, sql, &arguments, NULL);
}

Rows db_query_with(Tx *tx, const char *sql, Arguments arguments)
{
    Rows rows = {0};
    run(tx, sql, &arguments, &rows);
    return tx->error ? (Rows){0} : rows;
}

void db_script(Tx *tx, const char *sql)
{
    if (!tx->error)
        tx->db->driver->script(tx->db, sql, &tx->error);
}

Strs db_tables(Tx *tx)
{
    return rows_texts(db_query(tx, tx->db->driver->list_tables), tx->arena);
}

static void read_cell(const Value *cell, Slot slot)
{
    g_assert(cell->null || (cell->type == VALUE_INT) == (slot.type <= SLOT_BOOL));
    int64_t number = cell->null ? 0 : cell->number;
    switch (slot.type) {
    case SLOT_INT64:
        *(int64_t *)slot.target = number;
        break;
    case SLOT_INT:
        *(int *)slot.target = (int)number;
        break;
    case SLOT_BOOL:
        *(bool *)slot.target = number != 0;
        break;
    case SLOT_STR:
        *(Str *)slot.target = cell->null ? STR("") : cell->bytes;
        break;
    case SLOT_STRING:
        *(const char **)slot.target = cell->null ? NULL : cell->bytes.p;
        break;
    }
}

bool rows_scan(Rows *rows, const Slot *slots, size_t n)
{
    if (rows->next >= rows->n)
        return false;
    g_assert(n == rows->width);
    const Value *cells = rows->cells + rows->next++ * rows->width;
    for (size_t i = 0; i < n; i++)
        read_cell(&cells[i], slots[i]);
    return true;
}

int64_t rows_number(Rows rows)
{
    return rows.n > 0 && !rows.cells[0].null ? rows.cells[0].number : 0;
}

Ints rows_numbers(Rows rows, Arena *arena)
{
    Ints numbers = {0};
    for (int64_t number; rows_next(&rows, &number);)
        list_add(arena, &numbers, number);
    return numbers;
}

Strs rows_texts(Rows rows, Arena *arena)
{
    Strs texts = {0};
    for (Str text; rows_next(&rows, &text);)
        list_add(arena, &texts, text);
    return texts;
}

static int64_t claim_key(const char *name)
{
    return (int64_t)(str_hash(str_of(name), 0) >> 2);
}

bool db_claim(Db *db, const char *name, bool *won, GError **error)
{
    *won = false;
    return db->driver->claim(db, claim_key(name), won, error);
}

bool db_release(Db *db, const char *name)
{
    return db->driver->release(db, claim_key(name));
}

bool tx_finds_claimed(Tx *tx, const char *name)
{
    bool claimed = false;
    if (!tx->error)
        tx->db->driver->probe(tx->db, claim_key(name), &claimed, &tx->error);
    return claimed;
}

#include "store/copy.h"

#include "base/clock.h"
#include "base/file.h"
#include "store/driver.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

enum { ROWS_IN_FLIGHT = 4096 };

typedef struct {
    Tx *to;
    const char *table;
    GString *insert;
    Arena *scratch;
    size_t n_rows;
} Copy;

static void copy_row(const Value *cells, size_t n, void *user)
{
    Copy *copy = user;
    if (copy->insert->len == 0) {
        g_string_printf(copy->insert, "INSERT INTO %s VALUES (", copy->table);
        for (size_t i = 0; i < n; i++)
            g_string_append_printf(copy->insert, ":c%zu%s", i, i + 1 < n ? ", " : ")");
    }
    /* One transaction holds the whole copy, so nothing may pile up in its arena or its pipeline. */
    Arena *lasting = tx_swap_arena(copy->to, copy->scratch);
    db_exec_with(copy->to, copy->insert->str, (Arguments){.values = cells, .n = n});
    if (++copy->n_rows % ROWS_IN_FLIGHT == 0)
        db_query(copy->to, "SELECT 1");
    arena_reset(tx_swap_arena(copy->to, lasting));
}

/* The tables are named by the SQLite side, since a PostgreSQL database may hold other people's too. */
static void copy_tables(Db *source, Tx *to)
{
    g_autoptr(Arena) scratch = arena_new();
    Tx *from = db_begin(source, TX_READ, to->arena);
    Strs tables = db_tables(source->driver == &sqlite_driver ? from : to);
    for (size_t i = 0; i < tables.n && !tx_failed(from) && !tx_failed(to); i++) {
        Copy copy = {to, tables.items[i].p, arena_string(to->arena), scratch};
        db_script(to, arena_printf(to->arena, "DELETE FROM %s", copy.table));
        source->driver->scan(source, copy.table, copy_row, &copy, &from->error);
    }
    db_commit(from, to->error ? NULL : &to->error);
}

static void remove_store(const char *path)
{
    static const char *const endings[] = {"", "-wal", "-shm", "-claims", (".before-" CROSSDOCK_VERSION)};
    for (size_t i = 0; i < G_N_ELEMENTS(endings); i++) {
        g_autofree char *file = g_strconcat(path, endings[i], NULL);
        unlink(file);
    }
}

static bool write_backup(Db *db, const Schema *schema, const char *path, GError **error)
{
    if (db->driver->snapshot)
        return db->driver->snapshot(db, path, error);

    g_autoptr(Arena) arena = arena_new();
    g_autoptr(Db) backup = db_open(path);
    if (!store_migrate(backup, schema, error))
        return false;
    Tx *to = db_begin(backup, TX_WRITE, arena);
    copy_tables(db, to);
    /* Leaving WAL mode puts everything in the one file, and says so if it cannot. */
    return db_commit(to, error) && backup->driver->script(backup, "PRAGMA journal_mode = DELETE", error);
}

bool store_backup(Db *db, const Schema *schema, const char *path, GError **error)
{
    if (access(path, F_OK) == 0)
        return fail(error, ERROR_SETUP, "%s exists already; choose another name or remove it", path);
    g_autofree char *folder = g_path_get_dirname(path);
    if (access(folder, W_OK) != 0)
        return fail_errno(error, ERROR_SETUP, "cannot write in %s", folder);

    g_autofree char *temporary = g_strdup_printf("%s.%08x.tmp", path, g_random_int());
    bool written = write_backup(db, schema, temporary, error) &&
                   (rename(temporary, path) == 0 || fail_errno(error, ERROR_SETUP, "cannot write %s", path));
    remove_store(temporary);
    return written && folder_sync(folder, error);
}

/* SQLite's own words would name the temporary copy, and call it the store. */
static bool check_backup(Db *backup, GError **error)
{
    g_autoptr(Arena) arena = arena_new();
    Tx *tx = db_begin(backup, TX_READ, arena);
    bool sound = db_number(tx, "SELECT quick_check = 'ok' FROM pragma_quick_check");
    return (db_commit(tx, NULL) && sound) ||
           fail(error, ERROR_SETUP, "it seems to be damaged, compressed or no Crossdock backup");
}

static bool replace_all(Db *db, const Schema *schema, const char *path, void (*then)(Tx *tx, void *arg),
                        void *arg, GError **error)
{
    g_autoptr(Db) backup = db_open(path);
    StoreAge age;
    if (!check_backup(backup, error) || !store_examine(backup, schema, &age, error))
        return false;
    if (age == STORE_EMPTY)
        return fail(error, ERROR_SETUP, "it is not a Crossdock backup");
    if (!store_migrate(backup, schema, error))
        return false;

    g_autoptr(Arena) arena = arena_new();
    Tx *tx = db_begin(db, TX_WRITE, arena);
    int64_t before = db_number(tx, "SELECT last_id FROM store");
    copy_tables(backup, tx);
    /* The store that was lost may have gone further than either, but never at an id a microsecond. */
    db_exec(tx, "UPDATE store SET last_id = :floor WHERE last_id < :floor",
            PARAM(floor, MAX(before, clock_now())));
    then(tx, arg);
    return db_commit(tx, error);
}

bool store_restore(Db *db, const Schema *schema, const char *path, void (*then)(Tx *tx, void *arg), void *arg,
                   GError **error)
{
    /* Opening a store may write to it, so the backup itself is only ever read as a file. */
    g_autofree char *name = g_strdup_printf("crossdock-restore-%08x.tmp", g_random_int());
    g_autofree char *folder = db->driver->snapshot ? g_path_get_dirname(db->url) : g_strdup(g_get_tmp_dir());
    g_autofree char *temporary = g_build_filename(folder, name, NULL);
    bool restored = file_copy(path, temporary, error) && replace_all(db, schema, temporary, then, arg, error);
    remove_store(temporary);
    if (!restored)
        g_prefix_error(error, "cannot restore %s, and nothing was changed: ", path);
    return restored;
}

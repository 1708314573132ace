#include "store/migrate.h"

#include "store/driver.h"

#include <inttypes.h>

/* `tag` tells this store's ids from those of any other. */
static const char first_tables[] =
    "CREATE TABLE versions (component TEXT PRIMARY KEY, version INTEGER NOT NULL);"
    "CREATE TABLE store (tag TEXT NOT NULL, last_id INTEGER NOT NULL)";

static int64_t latest(const Component *component)
{
    return (int64_t)component->scripts.n;
}

static bool has_versions(Tx *tx)
{
    Strs tables = db_tables(tx);
    for (size_t i = 0; i < tables.n; i++)
        if (str_is(tables.items[i], "versions"))
            return true;
    return false;
}

/* Gives the store's version of each component, or NULL for an empty store. */
static const int64_t *read_versions(Tx *tx, const Schema *schema)
{
    if (!has_versions(tx))
        return NULL;
    int64_t *versions = arena_make(tx->arena, int64_t, schema->n), version;
    Rows rows = db_query(tx, "SELECT component, version FROM versions");
    for (const char *name; rows_next(&rows, &name, &version);) {
        size_t i = 0;
        while (i < schema->n && !g_str_equal(schema->items[i].name, name))
            i++;
        if (i < schema->n && version <= latest(&schema->items[i]))
            versions[i] = version;
        else
            tx_fail(
                tx, ERROR_SETUP,
                "the store %s was written by a newer release of Crossdock (its \"%s\" tables are at version "
                "%" PRId64 "). It was left untouched; use that release or a later one",
                tx->db->name, name, version);
    }
    return versions;
}

static StoreAge age_of(const int64_t *versions, const Schema *schema)
{
    if (!versions)
        return STORE_EMPTY;
    for (size_t i = 0; i < schema->n; i++)
        if (versions[i] < latest(&schema->items[i]))
            return STORE_OLDER;
    return STORE_CURRENT;
}

bool store_examine(Db *db, const Schema *schema, StoreAge *age, GError **error)
{
    g_autoptr(Arena) arena = arena_new();
    Tx *tx = db_begin(db, TX_READ, arena);
    const int64_t *versions = read_versions(tx, schema);
    *age = age_of(versions, schema);
    return db_commit(tx, error);
}

bool store_check(Db *db, const Schema *schema, GError **error)
{
    g_autoptr(Arena) arena = arena_new();
    Tx *tx = db_begin(db, TX_READ, arena);
    read_versions(tx, schema);
    Rows rows = db->driver->find_unfitness ? db_query(tx, db->driver->find_unfitness) : (Rows){0};
    const char *cause;
    if (rows_next(&rows, &cause))
        tx_fail(tx, ERROR_SETUP, "%s", cause);
    return db_commit(tx, error);
}

const char *store_warn_of_crowding(Db *db, int64_t n_connections, Arena *arena)
{
    if (!db->driver->count_room)
        return NULL;
    Tx *tx = db_begin(db, TX_READ, arena);
    Rows rows = db_query(tx, db->driver->count_room);
    g_autoptr(GError) error = NULL;
    if (!db_commit(tx, &error))
        return arena_printf(arena, "its connections could not be counted: %s", error->message);
    const char *limit;
    int64_t room;
    if (!rows_next(&rows, &limit, &room) || room >= n_connections)
        return NULL;
    return arena_printf(arena,
                        "%s leaves room for %" PRId64 " of the %" PRId64
                        " connections that a node may open; raise it, or lower `store_connections`",
                        limit, MAX(room, 0), n_connections);
}

static bool upgrade(Db *db, const Schema *schema, GError **error)
{
    g_autoptr(Arena) arena = arena_new();
    Tx *tx = db_begin(db, TX_WRITE, arena);
    const int64_t *versions = read_versions(tx, schema);
    if (!versions) {
        db_script(tx, first_tables);
        db_exec(tx, "INSERT INTO store VALUES (:tag, 0)",
                PARAM(tag, arena_printf(arena, "%08x", g_random_int())));
    }
    for (size_t i = 0; i < schema->n && age_of(versions, schema) == STORE_OLDER; i++)
        if (schema->items[i].begin_upgrade)
            schema->items[i].begin_upgrade(tx);
    for (size_t i = 0; i < schema->n; i++) {
        const Component *component = &schema->items[i];
        for (int64_t version = versions ? versions[i] : 0; version < latest(component); version++) {
            db_script(tx, component->scripts.items[version].p);
            db_exec(tx,
                    "INSERT INTO versions VALUES (:component, :version) "
                    "ON CONFLICT (component) DO UPDATE SET version = :version",
                    PARAM(component, component->name), PARAM(version, version + 1));
        }
        if (versions && versions[i] < latest(component) && component->finish_upgrade)
            component->finish_upgrade(tx, versions[i]);
    }
    return db_commit(tx, error);
}

static bool copy_and_upgrade(Db *db, const Schema *schema, GError **error)
{
    StoreAge age;
    if (!store_examine(db, schema, &age, error))
        return false;
    g_autofree char *copy = g_strconcat(db->url, ".before-" CROSSDOCK_VERSION, NULL);
    return age == STORE_CURRENT || (db->driver->snapshot(db, copy, error) && upgrade(db, schema, error));
}

bool store_migrate(Db *db, const Schema *schema, GError **error)
{
    StoreAge age;
    if (!store_examine(db, schema, &age, error))
        return false;
    if (age == STORE_CURRENT)
        return true;
    if (age == STORE_EMPTY && !store_check(db, schema, error)) {
        g_prefix_error(error, "cannot set up the store %s: ", db->name);
        return false;
    }
    if (age == STORE_EMPTY || !db->driver->snapshot)
        return upgrade(db, schema, error);

    /* Without the claim, a second process could replace the copy with one of the upgraded store. */
    for (bool won = false; !won; g_usleep(10 * G_TIME_SPAN_MILLISECOND))
        if (!db_claim(db, "migration", &won, error))
            return false;
    bool upgraded = copy_and_upgrade(db, schema, error);
    db_release(db, "migration");
    return upgraded;
}

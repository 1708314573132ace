/* backup and restore. */
#include "app/commands.h"
#include "auth/rights.h"
#include "base/file.h"
#include "engine/deliver/pause.h"
#include "engine/schedule/node.h"
#include "engine/trace/stats.h"
#include "store/copy.h"

#include <unistd.h>

static bool examine_store(Hub *hub, StoreAge *age, GError **error)
{
    g_autoptr(PooledDb) db = db_pool_take(hub->runtime->readers, READ_QUICK);
    return store_examine(db, &hub->schema, age, error);
}

static bool write_backup(Hub *hub, const char *path, GError **error)
{
    g_autoptr(PooledDb) db = db_pool_take(hub->runtime->readers, READ_QUICK);
    return store_backup(db, &hub->schema, path, error);
}

static ExitStatus backup(const Call *call, GError **error)
{
    if (g_str_equal(call->operands[0], "-"))
        return exit_fine_if(fail(error, ERROR_SETUP, "a backup cannot go to standard output; name a file"));
    Hub *hub = call_hub(call, error);
    StoreAge age;
    if (!hub || !examine_store(hub, &age, error))
        return EXIT_WRONG;
    /* A backup job that points at the wrong place must not seem to work. */
    if (age == STORE_EMPTY)
        return exit_fine_if(fail(error, ERROR_SETUP,
                                 "no hub has used the store %s, so there is nothing to back up",
                                 hub->runtime->store_name));
    /* An absolute folder that is missing may be a share that is not mounted. */
    g_autofree char *folder = g_path_get_dirname(call->operands[0]);
    if (!g_path_is_absolute(folder) && !folder_make(folder, true, error))
        return EXIT_WRONG;
    if (!hub_open(hub, error) || !write_backup(hub, call->operands[0], error))
        return EXIT_WRONG;
    say("Wrote %s.", call->operands[0]);
    return EXIT_FINE;
}

const Command backup_command = {
    .name = "backup",
    .operands = "FILE",
    .summary = "Write a consistent copy of the store, even while the hub runs",
    .details = "The copy is one file, and restores into SQLite or PostgreSQL, whichever it came from.",
    .example = "crossdock backup backups/2027-01-12.db",
    .reads_config = true,
    .needs_only_store = true,
    .run = backup,
};

/* A service's configuration lies where its account cannot write, and so may a backup that was fetched. */
static char *folder_for_present_store(const Config *config, const char *backup)
{
    const char *neighbours[] = {db_url_is_shared(config->store) ? config->file : config->store, backup};
    for (size_t i = 0; i < G_N_ELEMENTS(neighbours); i++) {
        g_autofree char *folder = g_path_get_dirname(neighbours[i]);
        if (access(folder, W_OK) == 0)
            return g_steal_pointer(&folder);
    }
    return g_strdup(g_get_home_dir());
}

/* Gives NULL as the path if the store has nothing to lose. */
static bool save_present_store(Hub *hub, const char *backup, const char **path, GError **error)
{
    Tx *tx = hub_read(hub, READ_QUICK, hub->arena);
    bool used = stats_last_arrival(tx) != 0;
    g_autofree char *folder = folder_for_present_store(hub->config, backup);
    *path =
        used ? arena_printf(hub->arena, "%s/before-restore-%" PRId64 ".db", folder, clock_now() / MILLISECOND)
             : NULL;
    return db_commit(tx, error) && (!used || write_backup(hub, *path, error));
}

typedef struct {
    const Config *config;
    Rights rights;
    bool knew_rights; /* The replaced store was a later state of the backup's. */
} Restoring;

static bool read_rights(Hub *hub, Rights *rights, GError **error)
{
    Tx *tx = hub_read(hub, READ_QUICK, hub->arena);
    *rights = rights_read(tx);
    return db_commit(tx, error);
}

static void finish_restore(Tx *tx, void *arg)
{
    Restoring *self = arg;
    pause_after_restore(tx, self->config);
    self->knew_rights = rights_apply(tx, self->rights);
}

static bool replace_store(Hub *hub, const char *backup, Restoring *restoring, GError **error)
{
    g_autoptr(PooledDb) db = db_pool_take(hub->runtime->readers, READ_QUICK);
    return store_restore(db, &hub->schema, backup, finish_restore, restoring, error);
}

static void say_who_has_access(Hub *hub)
{
    Tx *tx = hub_read(hub, READ_QUICK, hub->arena);
    Strs holders = rights_holders(tx);
    if (!db_commit(tx, NULL) || holders.n == 0)
        return;
    say("The store that was here could not tell who has lost access since. These now have it:");
    for (size_t i = 0; i < holders.n; i++)
        say("  %s", holders.items[i].p);
}

static void say_next_steps(Hub *hub)
{
    Tx *tx = hub_read(hub, READ_QUICK, hub->arena);
    int64_t last = stats_last_arrival(tx);
    if (db_commit(tx, NULL) && last)
        say("Its last arrival came at %s. Have later ones sent again.", clock_iso(last, hub->arena));
    say("Deliveries are paused, since some may have been sent after the backup. Free each flow's with:");
    for (size_t i = 0; i < hub->config->flows.n; i++) {
        const Flow *flow = hub->config->flows.items[i];
        say("  crossdock resume %s%s", flow->name, flow->kind->outputs.numbered ? " --next-sequence N" : "");
    }
}

static ExitStatus restore(const Call *call, GError **error)
{
    Hub *hub = call_hub(call, error);
    if (!hub)
        return EXIT_WRONG;
    if (!g_str_equal(call->operands[0], "-") && !g_file_test(call->operands[0], G_FILE_TEST_IS_REGULAR))
        return exit_fine_if(fail(error, ERROR_SETUP, "there is no file %s", call->operands[0]));
    const char *saved;
    Restoring restoring = {hub->config};
    if (!hub_open(hub, error) || !node_exclude_others(hub->runtime, error) ||
        !read_rights(hub, &restoring.rights, error) ||
        !save_present_store(hub, call->operands[0], &saved, error)) {
        /* It refuses a statement of ours when it has lost a table. */
        g_prefix_error(error, "nothing was restored%s: ",
                       error_is(*error, ERROR_BUG) ? "; if the present store is damaged, use an empty one"
                                                   : "");
        return EXIT_WRONG;
    }
    if (!replace_store(hub, call->operands[0], &restoring, error)) {
        if (saved)
            remove(saved);
        return EXIT_WRONG;
    }
    say("Restored %s.%s%s%s", call->operands[0], saved ? " What the store held before is in " : "",
        saved ? saved : "", saved ? "." : "");
    if (!restoring.knew_rights)
        say_who_has_access(hub);
    say_next_steps(hub);
    return EXIT_FINE;
}

const Command restore_command = {
    .name = "restore",
    .operands = "FILE",
    .summary = "Replace the store with a backup, and pause every flow's deliveries",
    .details = "Stop every node first. What the store holds now is saved to a file before it is replaced.",
    .example = "crossdock restore backups/2027-01-12.db\ncrossdock resume manifests",
    .reads_config = true,
    .run = restore,
};

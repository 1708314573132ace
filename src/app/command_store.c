/* pause, resume, backup and restore. */
#include "app/commands.h"
#include "ops/repair.h"
#include "store/copy.h"

static ExitStatus pause_flow(const Call *call, GError **error)
{
    const Flow *flow = config_need_flow(call->hub->config, call->operands[0], error);
    if (!flow || !repair_pause(call->hub, flow, call_user(), error))
        return EXIT_WRONG;
    say("The deliveries of %s are paused. It still takes in and processes.", flow->name);
    return EXIT_FINE;
}

typedef struct {
    int64_t next_sequence;
} ResumeFlags;

static ExitStatus resume_flow(const Call *call, GError **error)
{
    const Flow *flow = config_need_flow(call->hub->config, call->operands[0], error);
    int64_t next = ((const ResumeFlags *)call->flags)->next_sequence;
    if (!flow || !repair_resume(call->hub, flow, next, call_user(), error))
        return EXIT_WRONG;
    say("The deliveries of %s are free to go.", flow->name);
    return EXIT_FINE;
}

const Command pause_command = {
    .name = "pause",
    .operands = "FLOW",
    .summary = "Hold a flow's deliveries",
    .details = "The flow goes on taking in and processing. Deliveries that are on their way still arrive.",
    .example = "crossdock pause manifests",
    .opens_hub = true,
    .run = pause_flow,
};

const Command resume_command = {
    .name = "resume",
    .operands = "FLOW",
    .summary = "Free a flow's deliveries, after a pause or a restore",
    .example = "crossdock resume manifests\ncrossdock resume unison --next-sequence 4712",
    .flags = SHAPE(ResumeFlags,
                   FIELD(ResumeFlags, next_sequence, FIELD_INT,
                         .help = "For a restored trips flow: a number past every file that was sent")),
    .opens_hub = true,
    .run = resume_flow,
};

static ExitStatus backup(const Call *call, GError **error)
{
    if (g_str_equal(call->operands[0], "-"))
        return exit_fine_if(fail(error, ERROR_SETUP, "a backup cannot go to standard output; name a file"));
    Hub *hub = call_hub(call, error);
    StoreAge age;
    if (!hub || !store_examine(hub->db, &hub->schema, &age, error))
        return EXIT_WRONG;
    /* A backup job that points at the wrong place must not seem to work. */
    if (age == STORE_EMPTY)
        return exit_fine_if(fail(error, ERROR_SETUP,
                                 "no hub has used the store %s, so there is nothing to back up",
                                 db_name(hub->db)));
    if (!hub_open(hub, error) || !store_backup(hub->db, &hub->schema, call->operands[0], error))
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
    .run = backup,
};

/* Gives NULL as the path if the store has nothing to lose. */
static bool save_present_store(Hub *hub, const char **path, GError **error)
{
    Tx *tx = db_begin(hub->db, TX_READ, hub->arena);
    bool used = db_number(tx, "SELECT id FROM arrivals LIMIT 1");
    g_autofree char *folder =
        g_path_get_dirname(db_url_is_shared(hub->config->store) ? hub->config->file : hub->config->store);
    *path =
        used ? arena_printf(hub->arena, "%s/before-restore-%" PRId64 ".db", folder, clock_now() / MILLISECOND)
             : NULL;
    return db_commit(tx, error) && (!used || store_backup(hub->db, &hub->schema, *path, error));
}

static ExitStatus restore(const Call *call, GError **error)
{
    Hub *hub = call_hub(call, error);
    if (!hub)
        return EXIT_WRONG;
    if (!g_str_equal(call->operands[0], "-") && !g_file_test(call->operands[0], G_FILE_TEST_IS_REGULAR))
        return exit_fine_if(fail(error, ERROR_SETUP, "there is no file %s", call->operands[0]));
    const char *saved;
    if (!hub_exclude_others(hub, error) || !hub_open(hub, error) || !save_present_store(hub, &saved, error)) {
        if (error_is(*error, ERROR_STORE))
            g_prefix_error(error,
                           "nothing was restored; if the present store is damaged, move it away first: ");
        return EXIT_WRONG;
    }
    if (!store_restore(hub->db, &hub->schema, call->operands[0], repair_after_restore, hub, error)) {
        if (saved)
            remove(saved);
        return EXIT_WRONG;
    }
    say("Restored %s.%s%s%s", call->operands[0], saved ? " What the store held before is in " : "",
        saved ? saved : "", saved ? "." : "");
    say("Deliveries are paused, since some may have been sent after the backup. Free each flow's with "
        "`crossdock resume FLOW`.");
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

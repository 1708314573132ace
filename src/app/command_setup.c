/* init and check. */
#include "app/commands.h"
#include "app/registry.h"
#include "base/builtin.h"
#include "base/file.h"
#include "config/load.h"
#include "engine/tables/endpoint.h"
#include "http/listen.h"

#include <unistd.h>

static ExitStatus init(const Call *call, GError **error)
{
    const char *folder = call->n_operands > 0 ? call->operands[0] : ".";
    const char *path =
        call->n_operands > 0 ? arena_printf(call->arena, "%s/" DEFAULT_CONFIG, folder) : DEFAULT_CONFIG;
    if (access(path, F_OK) == 0)
        return exit_fine_if(fail(error, ERROR_SETUP, "%s exists already, and was left as it is", path));
    for (const char *const *source = CHOICES("air", "rheinfracht", "nordluft"); *source; source++)
        if (!folder_make(arena_printf(call->arena, "%s/in/%s", folder, *source), true, error))
            return EXIT_WRONG;
    if (!file_write(path, builtin_file("init/" DEFAULT_CONFIG), true, error))
        return EXIT_WRONG;
    say("Wrote %s. Put a manifest in the folder in/air beside it, and there run `crossdock run`.", path);
    return EXIT_FINE;
}

const Command init_command = {
    .name = "init",
    .operands = "[DIR]",
    .summary = "Write a starting configuration, with comments",
    .example = "crossdock init hub\ncd hub && crossdock check",
    .run = init,
};

typedef struct {
    const char *partner;
    bool connect, json;
} CheckFlags;

/* Takes `error`, which is NULL if all is well. Returns the entry. */
static json_t *add_check(json_t *checks, const char *what, GError *error)
{
    g_autofree char *name = g_utf8_make_valid(what, -1);
    g_autofree char *cause = error ? g_utf8_make_valid(error->message, -1) : NULL;
    json_t *entry = json_pack("{ss sn ss?}", "what", name, "partner", "error", cause);
    json_array_append_new(checks, entry);
    g_clear_error(&error);
    return entry;
}

/* With a partner, only those of its side. */
static void check_endpoints(const Flow *flow, const char *partner, json_t *checks, Arena *arena)
{
    for (Role role = 0; role < N_ROLES; role++) {
        for (size_t i = 0; i < flow->endpoints[role].n; i++) {
            const Endpoint *endpoint = flow->endpoints[role].items[i];
            const char *whose = endpoint->side->partner;
            if (partner && g_strcmp0(whose, partner) != 0)
                continue;
            GError *error = NULL;
            endpoint_check(endpoint, &error);
            json_t *entry = add_check(checks,
                                      arena_printf(arena, "%s %s %s", flow_label(flow), role_names[role],
                                                   endpoint_label(endpoint, arena)),
                                      error);
            json_object_set_new(entry, "partner", json_pack("s?", whose));
        }
    }
}

static void check_store(Hub *hub, json_t *checks)
{
    GError *error = NULL;
    g_autoptr(PooledDb) db = db_pool_take(hub->runtime->readers, READ_QUICK);
    const char *warning = NULL;
    if (store_check(db, &hub->schema, &error))
        warning = store_warn_of_crowding(db, hub->config->store_connections, hub->arena);
    json_t *entry = add_check(checks, arena_printf(hub->arena, "store %s", hub->runtime->store_name), error);
    if (warning)
        json_object_set_new(entry, "warning", json_string(warning));
}

static void check_connections(Hub *hub, const char *partner, json_t *checks)
{
    check_store(hub, checks);
    for (size_t f = 0; f < hub->config->flows.n; f++)
        check_endpoints(hub->config->flows.items[f], partner, checks, hub->arena);
    check_endpoints(&hub->config->own, partner, checks, hub->arena);
}

static ExitStatus check(const Call *call, GError **error)
{
    const CheckFlags *flags = call->flags;
    /* A hub makes the store's folder, which a mere check as root must not. */
    Hub *hub = flags->connect ? call_hub(call, error) : NULL;
    const Config *config = hub              ? hub->config
                           : flags->connect ? NULL
                                            : config_load(PROGRAM_REGISTRY, call->config, call->arena, error);
    if (!config || (flags->partner && !config_check_partner(config, flags->partner, error)))
        return EXIT_WRONG;
    g_autoptr(Credentials) credentials = config->tls ? credentials_read(config->tls, error) : NULL;
    if ((config->tls && !credentials) || !config_check_files(config, error))
        return EXIT_WRONG;
    json_auto_t *checks = json_array();
    add_check(checks, config->file, NULL);
    if (hub)
        check_connections(hub, flags->partner, checks);

    int64_t n_failed = 0;
    EACH_IN (each, checks) {
        const char *cause = json_text_at(each, "error"), *warning = json_text_at(each, "warning");
        n_failed += cause != NULL;
        if (flags->json)
            continue;
        if (warning)
            say("%s: warning: %s", json_text_at(each, "what"), warning);
        else
            say("%s: %s", json_text_at(each, "what"), cause ? cause : "fine");
    }
    if (flags->json)
        print_json(checks);
    return exit_fine_if(n_failed == 0 || fail(error, ERROR_SETUP, "%" PRId64 " connection%s failed", n_failed,
                                              plural(n_failed)));
}

const Command check_command = {
    .name = "check",
    .summary = "Check the configuration",
    .example = "crossdock check\ncrossdock check -c /etc/crossdock.yaml --connect",
    .flags = SHAPE(
        CheckFlags, FIELD(CheckFlags, connect, FIELD_BOOL, .help = "Also try the store and each endpoint"),
        FIELD(CheckFlags, partner, FIELD_TEXT, .help = "With --connect, try only this partner's endpoints"),
        JSON_FLAG(CheckFlags)),
    .reads_config = true,
    .run = check,
};

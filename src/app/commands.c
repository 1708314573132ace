#include "app/commands.h"

#include "app/registry.h"
#include "base/file.h"
#include "config/load.h"

#include <signal.h>

const Shape json_flag_shape = {sizeof(JsonFlag), (const Field[]){JSON_FLAG(JsonFlag), {0}}};

void call_warn(const Call *call, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    const char *text = arena_vprintf(call->arena, format, args);
    va_end(args);
    fprintf(stderr, "crossdock: warning: %s\n", arena_visible(call->arena, str_of(text)));
}

static const Config *read_config(const Call *call, GError **error)
{
    if (!call->needs_only_store)
        return config_load(PROGRAM_REGISTRY, call->config, call->arena, error);
    const Config *config = config_load_partial(PROGRAM_REGISTRY, call->config, call->arena, error);
    if (config && config->fault)
        call_warn(call, "all flows are left out: %s", config->fault);
    for (size_t i = 0; config && i < config->broken.n; i++) {
        const BrokenFlow *flow = &config->broken.items[i];
        call_warn(call, "the flow %s is left out: %s", flow->name, flow->fault);
    }
    return config;
}

Hub *call_hub(const Call *call, GError **error)
{
    /* A write past a file size limit should fail as on a full disk. */
    signal(SIGXFSZ, SIG_IGN);
    const Config *config = read_config(call, error);
    if (!config)
        return NULL;
    g_autofree char *folder = g_path_get_dirname(config->store);
    if (!db_url_is_shared(config->store) && !folder_make(folder, !g_path_is_absolute(folder), error))
        return NULL;
    return arena_own(call->arena, hub_new(config), (GDestroyNotify)hub_free);
}

const char *call_user(void)
{
    return g_get_user_name();
}

bool call_ids(const Call *call, const char *noun, const char *lister, Ints *ids, GError **error)
{
    *ids = (Ints){0};
    for (size_t i = 0; i < call->n_operands; i++) {
        int64_t id;
        if (!g_ascii_string_to_signed(call->operands[i], 10, 1, INT64_MAX, &id, NULL))
            return fail(error, ERROR_SETUP, "\"%s\" is not a %s's number; `crossdock %s` shows them",
                        call->operands[i], noun, lister);
        list_add(call->arena, ids, id);
    }
    return true;
}

json_t *select_by_partner(const json_t *objects, const char *partner)
{
    json_t *its = json_array();
    EACH_IN (one, objects)
        if (!partner || g_strcmp0(json_text_at(one, "partner"), partner) == 0)
            json_array_append(its, one);
    return its;
}

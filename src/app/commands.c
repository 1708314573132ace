#include "app/commands.h"

#include "app/configure.h"
#include "base/file.h"

#include <signal.h>
#include <stdio.h>

const Shape json_flag_shape = {sizeof(JsonFlag), (const Field[]){JSON_FLAG(JsonFlag), {0}}};

Hub *call_hub(const Call *call, GError **error)
{
    /* A write past a file size limit should fail as on a full disk. */
    signal(SIGXFSZ, SIG_IGN);
    const Config *config = config_load(call->config, call->arena, error);
    if (!config)
        return NULL;
    g_autofree char *folder = g_path_get_dirname(config->store);
    if (!db_url_is_shared(config->store) && !folder_make(folder, !g_path_is_absolute(folder), error))
        return NULL;
    return arena_own(call->arena, hub_new(config), (GDestroyNotify)hub_free);
}

Hub *call_open_hub(const Call *call, GError **error)
{
    Hub *hub = call_hub(call, error);
    return hub && hub_open(hub, error) ? hub : NULL;
}

const char *call_user(void)
{
    return g_get_user_name();
}

void print_json(const json_t *report)
{
    json_dumpf(report, stdout, JSON_INDENT(2));
    putchar('\n');
}

bool call_report(Tx *tx, json_t *report, bool json, void (*print)(const json_t *report), GError **error)
{
    json_auto_t *owned = report;
    if (!db_commit(tx, error))
        return false;
    (json ? print_json : print)(owned);
    return true;
}

void say(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *text = g_strdup_vprintf(format, args);
    va_end(args);
    g_autoptr(GString) line = g_string_new(NULL);
    string_append_visible(line, str_of(text));
    puts(line->str);
}

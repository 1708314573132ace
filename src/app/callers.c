#include "app/callers.h"

#include "base/fold.h"

static bool settle_role(void *value, const Node *map, Arena *arena G_GNUC_UNUSED, GError **error)
{
    RightsFlags *rights = value;
    if (node_get(map, "role"))
        return true;
    rights->role = AS_PARTNER;
    return rights->partner || fail(error, ERROR_SETUP, "this needs --role, or for a partner --partner");
}

const Shape rights_flags_shape = {
    .size = sizeof(RightsFlags),
    .fields =
        (const Field[]){
            FIELD(RightsFlags, role, FIELD_CHOICE, .choices = user_role_names, .help = "What it may do"),
            FIELD(RightsFlags, partner, FIELD_TEXT,
                  .help = "The partner whose it is. That implies the role, and the partner's flows"),
            FIELD(RightsFlags, flow, FIELD_LIST,
                  .help = "The flows that it is limited to; a partner that is not listed needs them"),
            {0},
        },
    .finish = settle_role,
};

void callers_warn_of_unlisted(const Call *call, const RightsFlags *rights)
{
    g_autoptr(GError) error = NULL;
    if (rights->partner && !config_check_partner(call->hub->config, rights->partner, &error))
        call_warn(call, "it has the default side, since %s", error->message);
}

static void print_caller(const json_t *one)
{
    const char *name = json_text_at(one, "name"), *partner = json_text_at(one, "partner");
    g_autoptr(GString) line = g_string_new(NULL);
    g_string_printf(line, "%s: %s", name, json_text_at(one, "role"));
    if (partner && !g_str_equal(partner, name))
        g_string_append_printf(line, " %s", partner);

    const json_t *flows = json_object_get(one, "flows");
    EACH_IN (flow, flows)
        g_string_append_printf(line, "%s%s", flow_index > 0 ? ", " : " for ", json_string_value(flow));
    if (json_array_size(flows) == 0)
        g_string_append(line, partner ? " for no flow" : " for every flow");
    if (json_is_true(json_object_get(one, "follows_configuration")))
        g_string_append(line, " (as configured)");
    say("%s, made %s%s", line->str, json_text_at(one, "created"),
        json_is_true(json_object_get(one, "disabled")) ? ", disabled" : "");
}

static void print_callers(const json_t *callers)
{
    EACH_IN (one, callers)
        print_caller(one);
    if (json_array_size(callers) == 0)
        puts("There are none.");
}

/* It may be older than the partner's place in the file, and would have the default side unnoticed. */
static void warn_of_other_case(const Call *call, const json_t *caller)
{
    const Config *config = call->hub->config;
    const char *partner = json_text_at(caller, "partner");
    for (size_t i = 0; partner && i < config->partners.n; i++) {
        const char *listed = config->partners.items[i].name;
        if (!g_str_equal(partner, listed) && names_equal(partner, listed))
            call_warn(call, "%s has the default side, since its partner is %s and the configuration has %s",
                      json_text_at(caller, "name"), partner, listed);
    }
}

ExitStatus callers_list(const Call *call, json_t *(*list)(Tx *tx, const Config *config, const Page *page),
                        GError **error)
{
    Tx *tx = hub_read(call->hub, READ_QUICK, call->arena);
    json_auto_t *page = list(tx, call->hub->config, WHOLE_LIST);
    EACH_IN (caller, json_object_get(page, "items"))
        warn_of_other_case(call, caller);
    return exit_fine_if(print_report(tx, json_incref(json_object_get(page, "items")),
                                     ((const JsonFlag *)call->flags)->json, print_callers, error));
}

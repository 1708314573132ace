#include "app/callers.h"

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
        fprintf(stderr, "crossdock: warning: it has the default side, since %s\n",
                arena_visible(call->arena, str_of(error->message)));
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

ExitStatus callers_list(const Call *call, json_t *(*list)(Tx *tx, const Config *config, const Page *page),
                        GError **error)
{
    Tx *tx = hub_read(call->hub, READ_QUICK, call->arena);
    json_auto_t *page = list(tx, call->hub->config, WHOLE_LIST);
    return exit_fine_if(print_report(tx, json_incref(json_object_get(page, "items")),
                                     ((const JsonFlag *)call->flags)->json, print_callers, error));
}

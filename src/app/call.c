#include "app/call.h"

#include "app/help.h"
#include "app/registry.h"
#include "config/document.h"
#include "config/side.h"

typedef struct {
    const Command *command;
    Arena *arena;
    GPtrArray *fields;
    Node *given; /* The flags, as a map like those of a file. */
    const char *config, *flow, *partner;
    LIST_OF(const char *) operands;
} Parse;

static const Field *find_field(Parse *parse, const char *flag, GError **error)
{
    const char **names = arena_make(parse->arena, const char *, parse->fields->len + 1);
    for (guint i = 0; i < parse->fields->len; i++) {
        names[i] = flag_name(parse->fields->pdata[i], parse->arena);
        if (g_str_equal(names[i], flag))
            return parse->fields->pdata[i];
    }
    const char *nearest = str_nearest(flag, names);
    if (nearest)
        fail(error, ERROR_SETUP, "%s has no option %s; did you mean %s?", parse->command->name, flag,
             nearest);
    else
        fail(error, ERROR_SETUP, "%s has no option %s; see `crossdock %s --help`", parse->command->name, flag,
             parse->command->name);
    return NULL;
}

static void give_another(Parse *parse, const Field *field, const char *value)
{
    Node *list = (Node *)node_get(parse->given, field->name), *item = arena_make(parse->arena, Node, 1);
    if (!list) {
        list = arena_make(parse->arena, Node, 1);
        *list = (Node){NODE_LIST, .key = field->name};
        list_add(parse->arena, &parse->given->children, list);
    }
    item->text = value;
    list_add(parse->arena, &list->children, item);
}

static bool give(Parse *parse, const Field *field, const char *flag, const char *value, GError **error)
{
    if (field->repeats) {
        give_another(parse, field, value);
        return true;
    }
    if (node_get(parse->given, field->name))
        return fail(error, ERROR_SETUP, "%s is given twice", flag);
    Node *node = arena_make(parse->arena, Node, 1);
    *node = (Node){.text = value};
    if (field->type == FIELD_NODE && (*value == '{' || *value == '[')) {
        const Node *tree = yaml_read(parse->arena, flag, str_of(value), error);
        if (!tree)
            return false;
        *node = *tree;
    }
    node->key = field->name;
    list_add(parse->arena, &parse->given->children, node);
    return true;
}

/* Reads the flag at **args, and moves *args to its last word. */
static bool read_flag(Parse *parse, char ***args, GError **error)
{
    const char *equals = strchr(**args, '=');
    const char *flag = arena_copy(parse->arena, (Str){**args, strcspn(**args, "=")}).p;
    const char *value = equals ? equals + 1 : NULL;

    const char **own = NULL;
    const Field *field = NULL;
    bool has_config = parse->command->settings || parse->command->reads_config || parse->command->opens_hub;
    if (has_config && (g_str_equal(flag, "-c") || g_str_equal(flag, "--config")))
        own = &parse->config;
    else if (parse->command->settings && g_str_equal(flag, "--flow"))
        own = &parse->flow;
    else if (parse->command->settings && g_str_equal(flag, "--partner"))
        own = &parse->partner;
    else if (!(field = find_field(parse, flag, error)))
        return false;

    if (!value && field && field->type == FIELD_BOOL)
        value = "true";
    if (!value && !(*args)[1])
        return fail(error, ERROR_SETUP, "%s needs a value", flag);
    if (!value)
        value = *++*args;
    if (!own)
        return give(parse, field, flag, value, error);
    *own = value;
    return true;
}

static bool check_operands(const Parse *parse, GError **error)
{
    const Command *command = parse->command;
    size_t least = 0, most = 0;
    for (Str rest = str_of(command->operands); rest.n > 0;) {
        Str word = str_cut(&rest, ' ');
        least += word.p[0] != '[';
        most = memchr(word.p, '.', word.n) ? SIZE_MAX : most + 1;
    }
    if (parse->operands.n < least)
        return fail(error, ERROR_SETUP, "%s needs %s; see `crossdock %s --help`", command->name,
                    command->operands, command->name);
    if (parse->operands.n > most)
        return fail(error, ERROR_SETUP, "%s has no use for \"%s\"; see `crossdock %s --help`", command->name,
                    parse->operands.items[most], command->name);
    return true;
}

static bool check_required(const Parse *parse, const Node *map, GError **error)
{
    for (guint i = 0; i < parse->fields->len; i++) {
        const Field *field = parse->fields->pdata[i];
        if (field->required && !node_get(map, field->name))
            return fail(error, ERROR_SETUP, "%s needs %s; see `crossdock %s --help`", parse->command->name,
                        flag_name(field, parse->arena), parse->command->name);
    }
    return true;
}

static const Node *find_partner(const Parse *parse, const Node *root, GError **error)
{
    const Node *partners = node_get(root, "partners"), *partner = node_get(partners, parse->partner);
    if (partner)
        return partner;
    LIST_OF(const char *) names = {0};
    for (size_t i = 0; partners && partners->type == NODE_MAP && i < partners->children.n; i++)
        list_add(parse->arena, &names, partners->children.items[i]->key);
    list_add(parse->arena, &names, NULL);
    config_fail_unlisted(parse->config, parse->partner, names.items, error);
    return NULL;
}

/* With a partner, only a flow that is among its `sides` fits. */
static const Node *choose_flow(const Parse *parse, const Node *root, const Node *sides, GError **error)
{
    const Node *flows = node_get(root, "flows"), *chosen = NULL;
    const char *kind = parse->command->kind;
    for (size_t i = 0; flows && flows->type == NODE_MAP && i < flows->children.n; i++) {
        const Node *flow = flows->children.items[i], *its_kind = node_get(flow, "kind");
        if (parse->flow && !g_str_equal(flow->key, parse->flow))
            continue;
        if (kind && !(its_kind && g_strcmp0(its_kind->text, kind) == 0))
            continue;
        if (parse->partner && !node_get(sides, flow->key))
            continue;
        if (chosen) {
            node_fail(flow, error, "both \"%s\" and \"%s\" fit; choose one with --flow", chosen->key,
                      flow->key);
            return NULL;
        }
        chosen = flow;
    }
    if (!chosen)
        fail(error, ERROR_SETUP, "%s has no flow%s%s%s%s%s%s", parse->config, parse->flow ? " named " : "",
             parse->flow ? parse->flow : "", kind ? " of kind " : "", kind ? kind : "",
             parse->partner ? " with a side of " : "", parse->partner ? parse->partner : "");
    return chosen;
}

/* The settings of the flow that -c and --flow name, or of the side in it that --partner names. */
static const Node *read_configured(const Parse *parse, GError **error)
{
    const Document *document = document_read(parse->config, parse->arena, error);
    if (!document || !document_check_whole(document, error))
        return NULL;
    if (!parse->partner)
        return choose_flow(parse, document->root, NULL, error);

    const Node *partner = find_partner(parse, document->root, error), *sides = node_get(partner, "flows");
    const Node *flow = partner ? choose_flow(parse, document->root, sides, error) : NULL;
    const FlowKind *kind = flow ? config_find_kind(PROGRAM_REGISTRY, flow, parse->arena, error) : NULL;
    return kind ? side_merge_settings(kind, flow, node_get(sides, flow->key), parse->arena, error) : NULL;
}

/* The flags, and behind them what is configured. */
static const Node *read_settings(const Parse *parse, GError **error)
{
    if (!parse->config && (parse->flow || parse->partner)) {
        const char *what = parse->flow ? "flow" : "partner";
        fail(error, ERROR_SETUP, "--%s names a %s of a configuration; give that with -c FILE", what, what);
        return NULL;
    }
    if (!parse->config)
        return parse->given;
    const Node *flow = read_configured(parse, error);
    if (!flow)
        return NULL;

    Node *merged = arena_make(parse->arena, Node, 1);
    *merged = (Node){.type = NODE_MAP, .file = flow->file, .line = flow->line};
    for (size_t i = 0; i < parse->given->children.n; i++)
        list_add(parse->arena, &merged->children, parse->given->children.items[i]);
    for (size_t i = 0; i < flow->children.n; i++)
        list_add(parse->arena, &merged->children, flow->children.items[i]);
    return merged;
}

bool call_parse(const Command *command, char **args, Call *call, GError **error)
{
    g_autoptr(GPtrArray) fields = command_fields(command);
    Parse parse = {command, call->arena, fields, arena_make(call->arena, Node, 1)};
    parse.given->type = NODE_MAP;

    for (bool flags_ended = false; *args; args++) {
        if (flags_ended || (*args)[0] != '-' || (*args)[1] == '\0')
            list_add(call->arena, &parse.operands, *args);
        else if (g_str_equal(*args, "--"))
            flags_ended = true;
        else if (!read_flag(&parse, &args, error))
            return false;
    }
    call->operands = parse.operands.items;
    call->n_operands = parse.operands.n;
    call->config = parse.config;

    const Node *settings = command->settings ? read_settings(&parse, error) : parse.given;
    if (!settings || !check_operands(&parse, error) || !check_required(&parse, settings, error))
        return false;
    if (command->flags && !(call->flags = shape_fill(command->flags, parse.given, call->arena, error)))
        return false;
    return !command->settings ||
           (call->settings = shape_fill(command->settings, settings, call->arena, error));
}

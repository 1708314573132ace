#include "flow/route/rules/rules.h"

#include "base/builtin.h"

enum { MAX_TOPIC = 200 };

static int value_compare(Str a, Str b)
{
    if (a.n != b.n)
        return a.n < b.n ? -1 : 1;
    return a.n == 0 ? 0 : g_ascii_strncasecmp(a.p, b.p, a.n);
}

bool rules_value_is_among(Str value, const Strs *values)
{
    for (size_t i = 0; i < values->n; i++)
        if (value_compare(value, values->items[i]) == 0)
            return true;
    return false;
}

/* The rule file */

/* A name with a prefix or a path would match nothing, and nothing would say so. */
static bool check_name(const char *name, const Node *node, GError **error)
{
    return !name || (*name && !strpbrk(name, ":/@<>[*, ")) ||
           node_fail(node, error, "\"%s\" must be one element's name, with no prefix or path", name);
}

static bool check_names(const Strs *names, const Node *list, GError **error)
{
    for (size_t i = 0; i < names->n; i++)
        if (!check_name(names->items[i].p, list, error))
            return false;
    return true;
}

static bool finish_payload(void *value, const Node *map, Arena *arena, GError **error)
{
    PayloadRule *rule = value;
    rule->root = map->key;
    if (!check_name(rule->root, map, error) || !check_name(rule->line, node_get(map, "line"), error) ||
        !check_name(rule->location, node_get(map, "location"), error) ||
        !check_name(rule->location_type, node_get(map, "location_type"), error) ||
        !check_name(rule->label, node_get(map, "label"), error))
        return false;
    if (!rule->schema)
        rule->schema = arena_printf(arena, "%s.xsd", rule->root);
    if (rule->line && !rule->location)
        return node_fail(map, error, "%s needs a `location`: the field of %s that names its warehouse",
                         rule->root, rule->line);
    return rule->line || !(rule->location || rule->location_type) ||
           node_fail(map, error, "%s needs a `line`: the element that has those fields", rule->root);
}

static const Field PAYLOAD_FIELDS[] = {
    FIELD(PayloadRule, schema, FIELD_TEXT),
    FIELD(PayloadRule, line, FIELD_TEXT),
    FIELD(PayloadRule, location, FIELD_TEXT),
    FIELD(PayloadRule, location_type, FIELD_TEXT),
    FIELD(PayloadRule, label, FIELD_TEXT),
    FIELD(PayloadRule, without_lines, FIELD_CHOICE, .fallback = "filter",
          .choices = CHOICES("filter", "all")),
    {0},
};
static const Shape PAYLOAD_SHAPE = {sizeof(PayloadRule), PAYLOAD_FIELDS, finish_payload};

static bool finish_file(void *value, const Node *map, Arena *arena, GError **error)
{
    RuleFile *file = value;
    if (file->types.n == 0)
        return node_fail(map, error, "types must list the types of message to route");
    if (!check_names(&file->key, node_get(map, "key"), error) ||
        !check_names(&file->references, node_get(map, "references"), error))
        return false;
    if (file->payloads->type != NODE_MAP || file->payloads->children.n == 0)
        return node_fail(file->payloads, error, "payloads must map each root's name to its settings");
    for (size_t i = 0; i < file->payloads->children.n; i++) {
        const PayloadRule *rule = shape_read(&PAYLOAD_SHAPE, file->payloads->children.items[i], arena, error);
        if (!rule)
            return false;
        list_add(arena, &file->roots, *rule);
    }
    return true;
}

static const Field FILE_FIELDS[] = {
    FIELD(RuleFile, types, FIELD_LIST, .required = true),
    FIELD(RuleFile, other_types, FIELD_CHOICE, .fallback = "error", .choices = CHOICES("filter", "error")),
    FIELD(RuleFile, warehouse_type, FIELD_TEXT, .fallback = "w"),
    FIELD(RuleFile, line_types, FIELD_LIST, .fallback = "w"),
    FIELD(RuleFile, topic, FIELD_TEXT),
    FIELD(RuleFile, key, FIELD_LIST),
    FIELD(RuleFile, references, FIELD_LIST),
    FIELD(RuleFile, payloads, FIELD_NODE, .required = true),
    {0},
};
static const Shape FILE_SHAPE = {sizeof(RuleFile), FILE_FIELDS, finish_file};

static const RuleFile *load_file(const Node *setting, Arena *arena, GError **error)
{
    const char *name = setting->text ? setting->text : "";
    const char *path = node_path(setting, name, arena);
    Str builtin = builtin_yaml("rules", name);
    if (!builtin.p && !g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
        node_fail(setting, error, "rules must be a file's path or one of %s, not \"%s\"",
                  builtin_yaml_names("rules", arena), name);
        return NULL;
    }
    const Node *root =
        builtin.p ? yaml_read(arena, name, builtin, error) : yaml_read_file(arena, path, error);
    return root ? shape_read(&FILE_SHAPE, root, arena, error) : NULL;
}

/* The settings */

static int by_code(const void *a, const void *b)
{
    return value_compare(((const Facility *)a)->code, ((const Facility *)b)->code);
}

const Facility *rules_facility(const RouteRules *rules, Str code)
{
    return bsearch(&(Facility){code}, rules->known.items, rules->known.n, sizeof(Facility), by_code);
}

static bool add_facility(RouteRules *rules, const Node *entry, Arena *arena, GError **error)
{
    if (entry->type != NODE_SCALAR || !*entry->text || !*entry->key)
        return node_fail(entry, error, "the warehouse \"%s\" needs its instance, as in `10: 1`", entry->key);
    GString *topic = g_string_assign(arena_string(arena), rules->topic);
    g_string_replace(topic, "{instance}", entry->text, 0);
    /* It becomes the name of a folder, and part of an address. */
    if (topic->len == 0 || topic->len > MAX_TOPIC || topic->str[0] == '.' || strpbrk(topic->str, "/{}\r\n"))
        return node_fail(entry, error,
                         "\"%s\" cannot be a topic, which has 1 to %d characters, no leading dot, no /, and "
                         "no braces but those of {instance}",
                         topic->str, MAX_TOPIC);

    size_t place = 0;
    while (place < rules->topics.n && !str_is(rules->topics.items[place], topic->str))
        place++;
    if (place == rules->topics.n)
        list_add(arena, &rules->topics, str_of_string(topic));
    list_add(arena, &rules->known, (Facility){str_trim(str_of(entry->key)), place});
    return true;
}

static bool read_facilities(RouteRules *rules, Arena *arena, GError **error)
{
    const Node *map = rules->facilities;
    if (map->type != NODE_MAP || map->children.n == 0)
        return node_fail(map, error,
                         "facilities must map each warehouse to its instance, as in {10: 1, 20: 2}");
    for (size_t i = 0; i < map->children.n; i++)
        if (!add_facility(rules, map->children.items[i], arena, error))
            return false;
    list_sort(&rules->known, by_code);
    for (size_t i = 1; i < rules->known.n; i++)
        if (by_code(&rules->known.items[i - 1], &rules->known.items[i]) == 0)
            return node_fail(map, error, "the warehouse %.*s stands twice; case does not matter",
                             STR_ARG(rules->known.items[i].code));
    return true;
}

static bool finish_rules(void *value, const Node *map, Arena *arena, GError **error)
{
    RouteRules *rules = value;
    rules->file = load_file(rules->rules, arena, error);
    if (!rules->file)
        return false;
    if (rules->line_types.n == 0)
        rules->line_types = rules->file->line_types;
    if (!rules->topic)
        rules->topic = rules->file->topic;
    if (!rules->topic)
        return node_fail(map, error, "the flow or its rule file needs a `topic`, such as ordersTo{instance}");
    if (rules->schema_url && (!*rules->schema_url || strpbrk(rules->schema_url, " \t\r\n")))
        return node_fail(node_get(map, "schema_url"), error, "schema_url must be a URL, with no spaces");
    if (rules->schema_url && !g_str_has_suffix(rules->schema_url, "/"))
        rules->schema_url = arena_printf(arena, "%s/", rules->schema_url);
    return read_facilities(rules, arena, error);
}

static const Field FIELDS[] = {
    FIELD(RouteRules, rules, FIELD_NODE, .fallback = "woin", .help = "A built-in rule file, or a path"),
    FIELD(RouteRules, facilities, FIELD_NODE, .required = true,
          .help = "Each warehouse's instance, as in {10: 1, 20: 2}"),
    FIELD(RouteRules, topic, FIELD_TEXT, .help = "A name with {instance}, in place of the rule file's"),
    FIELD(RouteRules, schema_url, FIELD_TEXT, .help = "Where the payloads' schemas are"),
    FIELD(RouteRules, line_types, FIELD_LIST,
          .help = "The location types to keep, in place of the rule file's"),
    FIELD(RouteRules, max_file, FIELD_SIZE, .per_side = true, .fallback = "256MB",
          .help = "The largest file"),
    FIELD(RouteRules, max_unzipped, FIELD_SIZE, .per_side = true, .fallback = "1GB",
          .help = "The most that an archive may expand to"),
    FIELD(RouteRules, max_message, FIELD_SIZE, .per_side = true, .fallback = "4MB",
          .help = "The largest message in a file"),
    {0},
};

const Shape route_rules_shape = {sizeof(RouteRules), FIELDS, finish_rules};

#include "base/shape.h"

#include "base/clock.h"

typedef struct {
    const char *suffix;
    int64_t scale;
} Unit;

static const Unit plain[] = {{"", 1}, {0}};
static const Unit sizes[] = {{"", 1}, {"B", 1}, {"KB", 1 << 10}, {"MB", 1 << 20}, {"GB", 1 << 30}, {0}};
static const Unit durations[] = {{"ms", MILLISECOND},     {"s", SECOND},          {"m", G_TIME_SPAN_MINUTE},
                                 {"h", G_TIME_SPAN_HOUR}, {"d", G_TIME_SPAN_DAY}, {0}};

static bool read_amount(const Node *node, const Unit *units, const char *wanted, int64_t *amount,
                        GError **error)
{
    char *end = NULL;
    uint64_t number = g_ascii_isdigit(*node->text) ? g_ascii_strtoull(node->text, &end, 10) : 0;
    for (const Unit *unit = units; end && unit->suffix; unit++) {
        bool matches = g_ascii_strcasecmp(end + strspn(end, " "), unit->suffix) == 0;
        /* The bound leaves room to add a duration to a time. */
        if (matches && number <= (uint64_t)(INT64_MAX / 4 / unit->scale)) {
            *amount = (int64_t)number * unit->scale;
            return true;
        }
    }
    return node_fail(node, error, "%s must be %s, not \"%s\"", node->key, wanted, node->text);
}

int choice_index(const char *const *choices, const char *text)
{
    for (int i = 0; text && choices[i]; i++)
        if (g_ascii_strcasecmp(choices[i], text) == 0)
            return i;
    return -1;
}

const char *choices_text(const char *const *choices, Arena *arena)
{
    GString *text = arena_string(arena);
    for (size_t i = 0; choices[i]; i++)
        g_string_append_printf(text, "%s%s", i == 0 ? "" : choices[i + 1] ? ", " : " or ", choices[i]);
    return text->str;
}

static bool read_choice(const Node *node, const char *const *choices, Arena *arena, int *choice,
                        GError **error)
{
    *choice = choice_index(choices, node->text);
    return *choice >= 0 || node_fail(node, error, "%s must be %s, not \"%s\"", node->key,
                                     choices_text(choices, arena), node->text);
}

static bool read_list(const Node *node, Arena *arena, Strs *list, GError **error)
{
    if (node->type == NODE_SCALAR) {
        for (Str rest = str_of(node->text); rest.n > 0;) {
            Str item = str_trim(str_cut(&rest, ','));
            if (item.n > 0)
                list_add(arena, list, arena_copy(arena, item));
        }
        return true;
    }
    for (size_t i = 0; i < node_count(node); i++) {
        const Node *item = node_at(node, i);
        if (item->type != NODE_SCALAR)
            return node_fail(item, error, "%s must be a list of plain values, such as [a, b]", node->key);
        list_add(arena, list, str_of(item->text));
    }
    return true;
}

static bool read_scalar(const Field *field, const Node *node, Arena *arena, void *member, GError **error)
{
    int choice;
    switch (field->type) {
    case FIELD_PATH:
        if (!*node->text)
            return node_fail(node, error, "%s needs a path", node->key);
        *(const char **)member = node_path(node, node->text, arena);
        return node_check_path(node, error);
    case FIELD_BOOL:
        if (!read_choice(node, CHOICES("true", "false"), arena, &choice, error))
            return false;
        *(bool *)member = choice == 0;
        return true;
    case FIELD_INT:
        return read_amount(node, plain, "a whole number", member, error);
    case FIELD_SIZE:
        return read_amount(node, sizes, "a size, such as 64KB or 256MB", member, error) &&
               (*(int64_t *)member > 0 ||
                node_fail(node, error, "%s must be above 0, such as 64KB or 256MB", node->key));
    case FIELD_DURATION:
        return read_amount(node, durations, "a time with its unit, such as 0s, 250ms, 5m or 2h", member,
                           error);
    case FIELD_CHOICE:
        return read_choice(node, field->choices, arena, member, error);
    default:
        *(const char **)member = node->text;
        return true;
    }
}

static bool fill(const Shape *shape, const Node *map, Arena *arena, char *value, GError **error);

static bool read_field(const Field *field, const Node *map, Arena *arena, void *member, GError **error)
{
    if (field->type == FIELD_GROUP)
        return fill(field->group, map, arena, member, error);

    const Node *node = node_get(map, field->name);
    if (!node && field->fallback) {
        Node *fallback = arena_make(arena, Node, 1);
        *fallback = (Node){.file = map->file,
                           .line = map->line,
                           .key = field->name,
                           .text = field->fallback,
                           .main_file = map->main_file};
        node = fallback;
    }
    if (!node)
        return !field->required || node_fail(map, error, "%s is missing%s%s", field->name,
                                             field->help ? ". " : "", field->help ? field->help : "");
    if (!field->is_read_by_entry && !node_check_variables(node, error))
        return false;
    if (field->type == FIELD_NODE) {
        *(const Node **)member = node;
        return true;
    }
    if (field->type == FIELD_LIST)
        return read_list(node, arena, member, error);
    if (node->type != NODE_SCALAR)
        return node_fail(node, error, "%s must be one plain value; quote it if it starts with { or [",
                         node->key);
    return read_scalar(field, node, arena, member, error);
}

static bool fill(const Shape *shape, const Node *map, Arena *arena, char *value, GError **error)
{
    for (const Field *field = shape->fields; field && field->name; field++)
        if (!read_field(field, map, arena, value + field->offset, error))
            return false;
    return !shape->finish || shape->finish(value, map, arena, error);
}

void *shape_fill(const Shape *shape, const Node *map, Arena *arena, GError **error)
{
    void *value = arena_alloc(arena, shape->size);
    return fill(shape, map, arena, value, error) ? value : NULL;
}

void shape_list_fields(const Shape *shape, GPtrArray *fields)
{
    for (const Field *field = shape->fields; field && field->name; field++) {
        if (field->type == FIELD_GROUP)
            shape_list_fields(field->group, fields);
        else
            g_ptr_array_add(fields, (void *)field);
    }
}

const void *shape_find_group(const Shape *shape, const void *value, const Shape *group)
{
    const void *found = shape == group ? value : NULL;
    for (const Field *field = shape->fields; !found && field && field->name; field++)
        if (field->type == FIELD_GROUP)
            found = shape_find_group(field->group, (const char *)value + field->offset, group);
    return found;
}

bool shape_check_keys(const Shape *const *shapes, const Node *map, GError **error)
{
    if (map->type != NODE_MAP)
        return node_fail(map, error, "expected settings here, as `name: value` lines");

    g_autoptr(GPtrArray) fields = g_ptr_array_new();
    for (; *shapes; shapes++)
        shape_list_fields(*shapes, fields);
    g_autofree const char **names = g_new0(const char *, fields->len + 1);
    for (guint i = 0; i < fields->len; i++)
        names[i] = ((const Field *)fields->pdata[i])->name;

    for (size_t i = 0; i < map->children.n; i++) {
        const Node *child = map->children.items[i];
        if (g_strv_contains(names, child->key))
            continue;
        const char *nearest = str_nearest(child->key, names);
        if (nearest)
            return node_fail(child, error, "unknown key \"%s\"; did you mean \"%s\"?", child->key, nearest);
        g_autofree char *known = g_strjoinv(", ", (char **)names);
        return node_fail(child, error, "unknown key \"%s\"; the keys here are %s", child->key, known);
    }
    return true;
}

void *shape_read(const Shape *shape, const Node *map, Arena *arena, GError **error)
{
    const Shape *const shapes[] = {shape, NULL};
    return shape_check_keys(shapes, map, error) ? shape_fill(shape, map, arena, error) : NULL;
}

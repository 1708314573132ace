#include "config/takes.h"

#include <fnmatch.h>

typedef struct {
    const char *attribute;
    Strs globs; /* Without case. */
} Condition;

struct Takes {
    LIST_OF(Condition) conditions; /* None for `all`. */
};

typedef LIST_OF(Field) Fields;

static void add_field(Fields *fields, const char *attribute, Arena *arena)
{
    Field field = {.name = attribute, .type = FIELD_LIST, .offset = fields->n * sizeof(Strs)};
    list_add(arena, fields, field);
}

/* That of an array of Strs, with one for each attribute. */
static Shape shape_of(const FlowKind *kind, Arena *arena)
{
    Fields fields = {0};
    add_field(&fields, "name", arena);
    add_field(&fields, "partner", arena);
    for (const char *const *each = kind->outputs.attributes; each && *each; each++)
        add_field(&fields, *each, arena);
    size_t size = fields.n * sizeof(Strs);
    list_add(arena, &fields, (Field){0});
    return (Shape){.size = size, .fields = fields.items};
}

static bool add_condition(Takes *takes, const Node *node, Strs globs, Arena *arena, GError **error)
{
    if (globs.n == 0)
        return node_fail(node, error, "%s has no value, so nothing would fit", node->key);
    for (size_t i = 0; i < globs.n; i++)
        globs.items[i] = str_of(arena_own(arena, g_utf8_casefold(globs.items[i].p, -1), g_free));
    list_add(arena, &takes->conditions, (Condition){.attribute = node->key, .globs = globs});
    return true;
}

const Takes *takes_read(const Node *node, const FlowKind *kind, Arena *arena, GError **error)
{
    Takes *takes = arena_make(arena, Takes, 1);
    if (node->type == NODE_SCALAR && g_ascii_strcasecmp(node->text, "all") == 0)
        return takes;
    if (node->type != NODE_MAP || node->children.n == 0) {
        node_fail(node, error, "takes must be `all`, or attributes with globs, as in {name: [\"*.xml\"]}");
        return NULL;
    }
    if (kind->outputs.ownership == OWNED_BY_NOBODY && node_get(node, "partner")) {
        node_fail(node_get(node, "partner"), error,
                  "a file of a flow of kind %s has all partners' data and no owner, so none would fit",
                  kind->name);
        return NULL;
    }

    Shape shape = shape_of(kind, arena);
    const Strs *globs = shape_read(&shape, node, arena, error);
    if (!globs)
        return NULL;
    for (size_t i = 0; shape.fields[i].name; i++) {
        const Node *given = node_get(node, shape.fields[i].name);
        if (given && !add_condition(takes, given, globs[i], arena, error))
            return NULL;
    }
    return takes;
}

static const char *value_of(const Output *output, const char *attribute)
{
    if (g_str_equal(attribute, "name"))
        return output->name;
    if (g_str_equal(attribute, "partner"))
        return output->owner;
    return headers_get(&output->attributes, attribute);
}

static bool condition_fits(const Condition *condition, const Output *output)
{
    const char *value = value_of(output, condition->attribute);
    if (!value || !*value)
        return false;
    g_autofree char *folded = g_utf8_casefold(value, -1);
    for (size_t i = 0; i < condition->globs.n; i++)
        if (fnmatch(condition->globs.items[i].p, folded, 0) == 0)
            return true;
    return false;
}

bool takes_fit(const Takes *takes, const Output *output)
{
    for (size_t i = 0; i < takes->conditions.n; i++)
        if (!condition_fits(&takes->conditions.items[i], output))
            return false;
    return true;
}

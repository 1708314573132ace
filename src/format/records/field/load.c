/* Reads one field of a layout. */
#include "base/shape.h"
#include "format/records/field/field.h"

enum { MAX_WIDTH = 65535 };

typedef struct {
    const char *name, *fallback, *blank, *drop, *lookup, *min, *max, *above;
    FieldKind type;
    int64_t width, min_length;
    bool required, omittable, amount;
    Strs values;
    enum { MISS_ERROR, MISS_WARNING } on_miss;
    enum { CHECK_NONE, CHECK_MOD7 } check_digit;
} Spec;

static const Shape SPEC_SHAPE = {
    sizeof(Spec),
    (const Field[]){
        FIELD(Spec, name, FIELD_TEXT, .required = true),
        FIELD(Spec, type, FIELD_CHOICE, .fallback = "text",
              .choices = CHOICES("text", "code", "digits", "whole", "number", "date")),
        FIELD(Spec, width, FIELD_INT),
        FIELD(Spec, min_length, FIELD_INT),
        FIELD(Spec, required, FIELD_BOOL),
        FIELD(Spec, omittable, FIELD_BOOL),
        FIELD(Spec, amount, FIELD_BOOL),
        {.name = "default", .type = FIELD_TEXT, .offset = offsetof(Spec, fallback)},
        FIELD(Spec, blank, FIELD_TEXT),
        FIELD(Spec, drop, FIELD_TEXT),
        FIELD(Spec, values, FIELD_LIST),
        FIELD(Spec, lookup, FIELD_TEXT),
        FIELD(Spec, on_miss, FIELD_CHOICE, .fallback = "error", .choices = CHOICES("error", "warning")),
        FIELD(Spec, check_digit, FIELD_CHOICE, .fallback = "none", .choices = CHOICES("none", "mod7")),
        FIELD(Spec, min, FIELD_TEXT),
        FIELD(Spec, max, FIELD_TEXT),
        FIELD(Spec, above, FIELD_TEXT),
        {0},
    }};

static bool is_bound(const char *text)
{
    return !text || field_is_number(str_of(text));
}

static bool leaves_no_number(const Spec *spec)
{
    if (!spec->max)
        return false;
    double max = g_ascii_strtod(spec->max, NULL);
    return (spec->min && g_ascii_strtod(spec->min, NULL) > max) ||
           (spec->above && g_ascii_strtod(spec->above, NULL) >= max);
}

/* What is wrong with the settings when they are taken together, or NULL. */
static const char *find_contradiction(const Spec *spec)
{
    bool numeric = spec->type == KIND_WHOLE || spec->type == KIND_NUMBER;
    if (!*spec->name)
        return "The field needs a `name`";
    if (spec->width > MAX_WIDTH || (spec->width > 0 && spec->min_length > spec->width))
        return "`width` must be at least `min_length`, and at most 65535";
    if (spec->type == KIND_DIGITS && spec->width == 0)
        return "`type: digits` needs a `width`";
    if (spec->check_digit != CHECK_NONE && spec->type != KIND_DIGITS)
        return "`check_digit` needs `type: digits`";
    if ((spec->min || spec->max || spec->above) && !numeric)
        return "`min`, `max` and `above` need `type: whole` or `type: number`";
    if (!is_bound(spec->min) || !is_bound(spec->max) || !is_bound(spec->above))
        return "`min`, `max` and `above` take digits with at most one point";
    if (leaves_no_number(spec))
        return "`max` must be at least `min`, and more than `above`";
    if (spec->required && spec->omittable)
        return "A field cannot be both `required` and `omittable`";
    if (spec->on_miss == MISS_WARNING && !spec->lookup)
        return "`on_miss` needs a `lookup`";
    if (spec->drop && !g_str_is_ascii(spec->drop))
        return "`drop` takes only ASCII characters";
    return NULL;
}

/* For a field that does not say: figures add up, but for those that put things in order. */
static bool is_amount_by_default(const Spec *spec)
{
    static const char *const ORDINALS[] = {"stop", "sequence", "line"};
    for (size_t i = 0; i < G_N_ELEMENTS(ORDINALS); i++)
        if (str_is_word(str_of(spec->name), ORDINALS[i]))
            return false;
    return spec->type == KIND_WHOLE || spec->type == KIND_NUMBER;
}

static LayoutField field_of(const Spec *spec, const CodeTable *table, Arena *arena)
{
    return (LayoutField){
        .name = spec->name,
        .kind = spec->type,
        .width = (size_t)spec->width,
        .min_length = (size_t)spec->min_length,
        .required = spec->required,
        .omittable = spec->omittable,
        .fallback = STR(""),
        .blank = str_of(spec->blank),
        .drop = str_of(spec->drop),
        .listed = spec->values.n > 0 ? code_table_of(spec->values, arena) : NULL,
        .values = spec->values,
        .table = table,
        .lenient = table && (spec->on_miss == MISS_WARNING || code_table_is_partial(table)),
        .mod7 = spec->check_digit == CHECK_MOD7,
        .bounded = spec->min || spec->max || spec->above,
        .min = str_of(spec->min),
        .max = str_of(spec->max),
        .above = str_of(spec->above),
    };
}

bool field_load(LayoutField *field, const Node *node, const CodeTables *tables, DateOrder date_order,
                Arena *arena, GError **error)
{
    const Spec *spec =
        node->type == NODE_SCALAR ? &(Spec){.name = node->text} : shape_read(&SPEC_SHAPE, node, arena, error);
    if (!spec)
        return false;
    const char *contradiction = find_contradiction(spec);
    if (contradiction)
        return node_fail(node, error, "%s.", contradiction);
    const CodeTable *table = spec->lookup ? code_tables_get(tables, spec->lookup) : NULL;
    if (spec->lookup && !table)
        return node_fail(node, error,
                         "There is no table %s. Built in are " BUILT_IN_TABLES
                         "; the setting `tables` adds others.",
                         spec->lookup);
    *field = field_of(spec, table, arena);
    bool says_amount = node->type == NODE_MAP && node_get(node, "amount");
    field->amount = says_amount ? spec->amount : is_amount_by_default(spec);
    Str fallback = str_trim(str_of(spec->fallback));
    if (fallback.n > 0 && !field_read_constant(field, &fallback, node, date_order, arena, error))
        return false;
    field->fallback = fallback;
    return true;
}

bool field_read_constant(const LayoutField *field, Str *value, const Node *node, DateOrder date_order,
                         Arena *arena, GError **error)
{
    Problems problems = {.arena = arena};
    FieldContext context = {.date_order = date_order, .problems = &problems, .arena = arena};
    if (field_clean(field, value, &context) && field_read(field, value, &context))
        return true;
    const Problem *problem = problems_first_error(&problems);
    return node_fail(node, error, "%s \"%s\": %s", field->name, problem->value, problem->message);
}

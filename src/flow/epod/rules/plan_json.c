#include "flow/epod/rules/plan_json.h"

#include "flow/epod/rules/sheet.h"
#include "format/json/text.h"
#include "format/json/values.h"
#include "format/records/field/field.h"

/* The members that hold records. A job's loose products stand beside its containers. */
static const struct {
    const char *member;
    Level parent, child;
} lists[] = {
    {"jobs", LEVEL_LOAD, LEVEL_JOB},        {"containers", LEVEL_JOB, LEVEL_CONTAINER},
    {"products", LEVEL_JOB, LEVEL_PRODUCT}, {"products", LEVEL_CONTAINER, LEVEL_PRODUCT},
    {"service", LEVEL_JOB, LEVEL_SERVICE},
};

typedef struct {
    const Reading *reading;
    const char *file;
    Problems *problems;
    bool is_checked; /* Its values have been through a layout already. */
} Parsing;

/* Without an exponent, which is how JSON writes a small quantity and which no layout allows. */
static const char *plain_number(double number, Arena *arena)
{
    const char *text = arena_printf(arena, "%.15g", number);
    return number >= 1e-13 && strstr(text, "e-") ? arena_printf(arena, "%.13f", number) : text;
}

/* `path` ends in the dot that a member's name would follow. */
static const char *record_at(const char *path, Arena *arena)
{
    return *path ? arena_copy(arena, (Str){path, strlen(path) - 1}).p : NULL;
}

/* Prose keeps its line breaks, which no layout allows, so it is checked with spaces in their place. */
static const char *read_value(const Parsing *self, const PlanField *field, const json_t *json,
                              const char *path)
{
    Arena *arena = self->problems->arena;
    const char *cell = json_is_real(json) && field->form == VALUE_NUMBER
                           ? plain_number(json_real_value(json), arena)
                           : json_as_cell(json, arena);
    LayoutField rule = *load_layout_field(self->reading->layout, field);
    rule.name = arena_printf(arena, "%s%s", path, field->member);
    if (!cell || json_is_boolean(json)) {
        problem_add(self->problems, &BAD_JSON, (Place){self->file, .field = rule.name},
                    "It must be text or a number.");
        return "";
    }
    if (self->is_checked)
        return plan_value(field, str_of(cell), arena);
    FieldContext context = {self->file, .date_order = self->reading->date_order, .problems = self->problems,
                            .arena = arena};
    Str value = str_trim(str_of(g_strdelimit((char *)arena_strdup(arena, cell), "\r\n\t", ' ')));
    if (!field_clean(&rule, &value, &context) || !field_read(&rule, &value, &context))
        return "";
    return plan_value(field, field->form == VALUE_PROSE ? str_trim(str_of(cell)) : value, arena);
}

static void check_members(const Parsing *self, Level level, const json_t *object, const char *path)
{
    Arena *arena = self->problems->arena;
    LIST_OF(const char *) known = {0};
    for (const PlanField *field = plan_levels[level].fields; field->member; field++)
        list_add(arena, &known, field->member);
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        if (lists[i].parent == level)
            list_add(arena, &known, lists[i].member);
    if (level <= LEVEL_JOB)
        list_add(arena, &known, level == LEVEL_JOB ? "status" : "deleted");
    if (level == LEVEL_JOB)
        list_add(arena, &known, "attempt");
    if (level <= LEVEL_JOB)
        list_add(arena, &known, "owner");
    list_add(arena, &known, NULL);

    const char *member;
    const json_t *value;
    json_object_foreach ((json_t *)object, member, value)
        if (!g_strv_contains(known.items, member))
            problem_add(self->problems, &UNKNOWN_MEMBER,
                        (Place){self->file, .field = record_at(path, arena), .value = str_of(member)},
                        "A %s has no such member. It has %s.", plan_levels[level].noun,
                        choices_text(known.items, arena));
}

static Plan *read_record(const Parsing *self, Level level, const json_t *object, const char *path);

static void read_child(const Parsing *self, Plan *parent, Level level, const json_t *object, const char *path)
{
    Place place = {self->file, .field = path};
    Plan *child = read_record(self, level, object, arena_printf(self->problems->arena, "%s.", path));
    if (child && level == LEVEL_PRODUCT && parent->level == LEVEL_JOB)
        parent = job_loose_products(parent, place, self->problems);
    if (child && parent)
        plan_adopt(parent, child, place, self->problems);
}

static void read_children(const Parsing *self, Plan *plan, const json_t *object, const char *path)
{
    Arena *arena = self->problems->arena;
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        const json_t *given = json_object_get(object, lists[i].member);
        if (lists[i].parent != plan->level || !given || json_is_null(given))
            continue;
        const char *name = arena_printf(arena, "%s%s", path, lists[i].member);
        if (lists[i].child == LEVEL_SERVICE)
            read_child(self, plan, LEVEL_SERVICE, given, name);
        else if (!json_is_array(given))
            problem_add(self->problems, &BAD_JSON, (Place){self->file, .field = name}, "It must be a list.");
        for (size_t n = 0;
             n < json_array_size(given) && (int64_t)self->problems->errors < self->reading->max_errors; n++)
            read_child(self, plan, lists[i].child, json_array_get(given, n),
                       arena_printf(arena, "%s[%zu]", name, n));
    }
}

static Plan *read_record(const Parsing *self, Level level, const json_t *object, const char *path)
{
    Problems *problems = self->problems;
    if (!json_is_object(object)) {
        problem_add(problems, &BAD_JSON, (Place){self->file, .field = record_at(path, problems->arena)},
                    "A %s must be an object.", plan_levels[level].noun);
        return NULL;
    }
    size_t errors = problems->errors;
    Plan *plan = plan_new(level, problems->arena);
    const PlanField *fields = plan_levels[level].fields;
    check_members(self, level, object, path);
    for (size_t i = 0; fields[i].member; i++)
        plan->values[i] = read_value(self, &fields[i], json_object_get(object, fields[i].member), path);
    const PlanField *missing = problems->errors == errors ? plan_lacks(plan) : NULL;
    if (missing)
        report_missing(
            level, (Place){self->file, .field = arena_printf(problems->arena, "%s%s", path, missing->member)},
            problems);
    if (problems->errors > errors)
        return level == LEVEL_LOAD ? plan : NULL;
    plan->attempt = json_integer_value(json_object_get(object, "attempt"));
    read_children(self, plan, object, path);
    return plan;
}

Plan *load_from_json(const Reading *reading, const json_t *object, Message *message)
{
    Problems *problems = &message->problems;
    const char *file = message->file;
    Parsing parsing = {.reading = reading,
                       .file = file,
                       .problems = problems,
                       .is_checked = message->by_job && !message->edited};
    Plan *load = read_record(&parsing, LEVEL_LOAD, object, "");
    const json_t *deleted = json_object_get(object, "deleted");
    if (deleted && (!json_is_boolean(deleted) || (json_is_true(deleted) && load->children.n > 0)))
        problem_add(problems, &BAD_JSON, (Place){file, .field = "deleted"},
                    "It must be true or false, and a load that is deleted has no jobs.");
    if (load)
        load->deleted = json_is_true(deleted);
    return load;
}

json_t *json_from_number(const char *text)
{
    return strchr(text, '.') ? json_real(g_ascii_strtod(text, NULL))
                             : json_integer(g_ascii_strtoll(text, NULL, 10));
}

static void append_to(json_t *object, const char *member, json_t *item)
{
    if (!json_object_get(object, member))
        json_object_set_new(object, member, json_array());
    json_array_append_new(json_object_get(object, member), item);
}

/* A sender may name that container too. It stays one if a list of products would not say all of it. */
static bool is_only_loose_products(const Plan *plan)
{
    return plan->level == LEVEL_CONTAINER && g_str_equal(plan_key(plan), LOOSE) && plan->children.n > 0 &&
           !*plan->values[CONTAINER_DESCRIPTION];
}

static void add_child(json_t *object, const Plan *child)
{
    if (is_only_loose_products(child))
        for (size_t i = 0; i < child->children.n; i++)
            append_to(object, "products", plan_to_json(child->children.items[i]));
    else if (child->level == LEVEL_SERVICE)
        json_object_set_new(object, "service", plan_to_json(child));
    else
        append_to(object,
                  child->level == LEVEL_JOB       ? "jobs"
                  : child->level == LEVEL_PRODUCT ? "products"
                                                  : "containers",
                  plan_to_json(child));
}

json_t *plan_to_json(const Plan *plan)
{
    json_t *object = json_object();
    const PlanField *fields = plan_levels[plan->level].fields;
    for (size_t i = 0; fields[i].member; i++)
        if (*plan->values[i])
            json_object_set_new(object, fields[i].member,
                                fields[i].form == VALUE_NUMBER ? json_from_number(plan->values[i])
                                                               : json_string(plan->values[i]));
    for (size_t i = 0; i < plan->children.n; i++)
        add_child(object, plan->children.items[i]);
    return object;
}

/* [level, stamp, [values], [children]] */
static json_t *packed(const Plan *plan)
{
    json_t *values = json_array(), *children = json_array();
    for (size_t i = 0; plan_levels[plan->level].fields[i].member; i++)
        json_array_append_new(values, json_string(plan->values[i]));
    for (size_t i = 0; i < plan->children.n; i++)
        json_array_append_new(children, packed(plan->children.items[i]));
    return json_pack("[i I o o]", plan->level, (json_int_t)plan->stamp, values, children);
}

const char *plan_pack(const Plan *plan, Arena *arena)
{
    json_auto_t *json = packed(plan);
    return arena_own(arena, json_dumps(json, JSON_COMPACT), free);
}

static Plan *unpacked(const json_t *json, Arena *arena)
{
    Plan *plan = plan_new((Level)json_integer_value(json_array_get(json, 0)), arena);
    plan->stamp = json_integer_value(json_array_get(json, 1));
    const json_t *values = json_array_get(json, 2);
    for (size_t i = 0; i < MIN(json_array_size(values), MAX_VALUES); i++)
        plan->values[i] = arena_strdup(arena, json_string_value(json_array_get(values, i)));
    EACH_IN (child, json_array_get(json, 3))
        list_add(arena, &plan->children, unpacked(child, arena));
    return plan;
}

Plan *plan_unpack(Str text, Arena *arena)
{
    json_auto_t *json = json_loadb(text.p, text.n, 0, NULL);
    return json ? unpacked(json, arena) : NULL;
}

#include "flow/epod/rules/sheet.h"

#include "format/records/field/field.h"

enum { MAX_ROWS = 20000 };

static const ProblemDef ROWS_DISAGREE = {"rows-disagree",
                                         "Make them the same, or leave the later ones blank."};
static const ProblemDef CUT_ROW = {"short-row", "Complete it, or remove it if it is a note."};
static const ProblemDef TOO_MANY_ROWS = {"too-many-records", "Split it."};

const LayoutField *load_layout_field(const Layout *layout, const PlanField *field)
{
    int at = record_type_find_field(&layout->types[0], field->column);
    return at < 0 ? NULL : &layout->types[0].fields[at];
}

Str row_value(const Record *record, const PlanField *field)
{
    int at = record->type ? record_type_find_field(record->type, field->column) : -1;
    return at < 0 ? STR("") : record->values[at];
}

typedef struct {
    const Record *record;
    FieldContext context;
} Row;

static Place place_of(const Row *row, const PlanField *field, const char *value)
{
    return (Place){row->context.file, row->context.line, field->column, str_of(value)};
}

/* NULL if the row has no value of that level. */
static Plan *read_level(const Row *row, Level level)
{
    Arena *arena = row->context.arena;
    Plan *plan = plan_new(level, arena);
    const PlanField *fields = plan_levels[level].fields;
    bool any = false;
    for (size_t i = 0; fields[i].member; i++) {
        int at = record_type_find_field(row->record->type, fields[i].column);
        if (at < 0 || row->record->values[at].n == 0)
            continue;
        if (fields[i].form == VALUE_NAME)
            field_check_identifier(&row->record->type->fields[at], row->record->values[at], &row->context);
        plan->values[i] = plan_value(&fields[i], row->record->values[at], arena);
        any = true;
    }
    return any ? plan : NULL;
}

/* Rows repeat the values of their load, job and container, or leave them blank. */
static void merge(const Row *row, Plan *known, const Plan *read)
{
    const PlanLevel *level = &plan_levels[known->level];
    for (size_t i = 0; level->fields[i].member; i++) {
        if (!*known->values[i])
            known->values[i] = read->values[i];
        else if (!plan_values_agree(known->level, i, read->values[i], known->values[i]))
            problem_add(
                row->context.problems, &ROWS_DISAGREE, place_of(row, &level->fields[i], read->values[i]),
                "An earlier row of the %s %s has \"%s\".", level->noun, plan_key(known), known->values[i]);
    }
}

/* The first line that the container does not have, counting from its number of products. */
static const char *next_line(const Plan *container, Arena *arena)
{
    for (size_t n = container->children.n + 1;; n++) {
        const char *line = arena_printf(arena, "%zu", n);
        if (!plan_child(container, LEVEL_PRODUCT, line))
            return line;
    }
}

/* If no row gives a sequence, the jobs are driven in the order in which they first stand. */
static void number_jobs(Plan *load, Arena *arena)
{
    for (size_t i = 0; i < load->children.n; i++)
        if (*load->children.items[i]->values[JOB_SEQUENCE])
            return;
    for (size_t i = 0; i < load->children.n; i++)
        load->children.items[i]->values[JOB_SEQUENCE] = arena_printf(arena, "%zu", i + 1);
}

/* Returns the record as `parent` has it, or NULL. */
static Plan *place_under(const Row *row, Plan *parent, Plan *read)
{
    Plan *known = read->level < LEVEL_PRODUCT ? plan_child(parent, read->level, plan_key(read)) : NULL;
    if (known) {
        merge(row, known, read);
        return known;
    }
    const PlanField *missing = plan_lacks(read);
    if (missing)
        report_missing(read->level, place_of(row, missing, NULL), row->context.problems);
    return !missing && plan_adopt(parent, read, place_of(row, plan_levels[read->level].fields, NULL),
                                  row->context.problems)
               ? read
               : NULL;
}

static void add_row(const Row *row, Plan *load)
{
    Plan *job = read_level(row, LEVEL_JOB), *container = read_level(row, LEVEL_CONTAINER);
    Plan *product = read_level(row, LEVEL_PRODUCT), *service = read_level(row, LEVEL_SERVICE);
    /* The two share the column `description`. */
    if (service && !*plan_key(service))
        service = NULL;
    if (service && product && !*plan_key(product) && !*product->values[PRODUCT_CODE] &&
        !*product->values[PRODUCT_QUANTITY])
        product = NULL;
    if (!job && !container && !product && !service)
        return;
    if (!(job = place_under(row, load, job ? job : plan_new(LEVEL_JOB, row->context.arena))))
        return;
    if (service)
        place_under(row, job, service);
    if (container)
        container = place_under(row, job, container);
    else if (product)
        container = job_loose_products(job, place_of(row, plan_levels[LEVEL_PRODUCT].fields, NULL),
                                       row->context.problems);
    if (!container || !product)
        return;
    if (!*plan_key(product))
        product->values[PLAN_KEY] = next_line(container, row->context.arena);
    place_under(row, container, product);
}

/* A note under the rows would otherwise become a load, and a file that was cut off would lose a job. */
static bool reaches_job(const Row *row, const Reader *reader)
{
    int at = record_type_find_field(row->record->type, plan_levels[LEVEL_JOB].fields[PLAN_KEY].column);
    const char *column = at < 0 ? NULL : reader_cut_column(reader, (size_t)at);
    if (column)
        problem_add(row->context.problems, &CUT_ROW, (Place){row->context.file, row->context.line},
                    "The row ends before the column %s.", column);
    return !column;
}

Plan *load_from_rows(const Reading *reading, const Message *message, Problems *problems)
{
    Arena *arena = problems->arena;
    Reading adjusted = *reading;
    excerpt_adjust(&message->context, &adjusted, arena);
    g_autoptr(Input) input = input_from_memory(message->file, message->body);
    g_autoptr(Reader) reader = reader_new(&adjusted, input, 0);

    Plan *load = NULL;
    Row row = {.context = {message->file, .problems = problems, .arena = arena}};
    for (int n = 0; (row.record = reader_next(reader, problems)); n++) {
        row.context.line = row.record->line;
        if (n == MAX_ROWS) {
            problem_add(problems, &TOO_MANY_ROWS, (Place){message->file, row.record->line},
                        "The load has more than %d rows.", MAX_ROWS);
            break;
        }
        Plan *read = row.record->type ? read_level(&row, LEVEL_LOAD) : NULL;
        if (read && load)
            merge(&row, load, read);
        load = load ? load : read;
        if (read && !row.record->bad && reaches_job(&row, reader))
            add_row(&row, load);
    }
    if (load)
        number_jobs(load, arena);
    excerpt_place_problems(&message->context, problems, 0);
    return load;
}

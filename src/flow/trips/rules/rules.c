#include "flow/trips/rules/rules.h"

#include "format/records/field/field.h"
#include "format/records/layout/stand_in.h"

enum { LONGEST_OWNER = 3, MAX_DROP_DIGITS = 9 };

static const char *const fact_names[] = {
    "Filler", "Schedule",    "TripId",       "Depot",  "Depart",   "DepartDate", "DepartTime",
    "Owner",  "OrderNumber", "DropSequence", "OmsRef", "Customer", "ExternalRef"};
G_STATIC_ASSERT(G_N_ELEMENTS(fact_names) == N_FACTS);

static bool plan_record(const RecordType *type, TripFact end, RecordPlan *plan, Arena *arena, GError **error)
{
    TripFact *facts = arena_make(arena, TripFact, type->n_fields);
    *plan = (RecordPlan){type, facts};
    for (size_t i = 1; i < type->n_fields; i++) {
        const LayoutField *field = &type->fields[i];
        for (TripFact fact = FACT_SCHEDULE; fact < end; fact++)
            facts[i] = g_str_equal(field->name, fact_names[fact]) ? fact : facts[i];
        if (facts[i] || field->fallback.n > 0 || g_str_has_prefix(field->name, fact_names[FACT_NONE]))
            continue;
        const char **known =
            memcpy(arena_make(arena, const char *, end + 1), fact_names, end * sizeof *known);
        return fail(error, ERROR_SETUP,
                    "nothing fills the field %s of %s; give it a `default`, or name it %s", field->name,
                    type->name, choices_text(known, arena));
    }
    return true;
}

static size_t width_of(const RecordPlan *plan, TripFact fact)
{
    for (size_t i = 1; i < plan->type->n_fields; i++)
        if (plan->facts[i] == fact)
            return plan->type->fields[i].width;
    return 0;
}

static bool plan_file(TripRules *rules, Arena *arena, GError **error)
{
    const Layout *layout = rules->reading.layout;
    rules->writer = writer_for(&rules->reading, WRITE_FIXED);
    rules->writer.line_end = rules->line_end == LINES_CRLF ? "\r\n" : "\n";
    if (layout->n_types != 2)
        return fail(error, ERROR_SETUP,
                    "it needs two types of record, a trip's and then an order's; see `crossdock layout show "
                    "trips`. A layout for the sheets that come in is a `sheet_layout`");
    if (!writer_start(&rules->writer, arena_string(arena), error) ||
        !plan_record(&layout->types[0], FACT_OWNER, &rules->trip_record, arena, error) ||
        !plan_record(&layout->types[1], N_FACTS, &rules->order_record, arena, error))
        return false;

    size_t number = width_of(&rules->order_record, FACT_ORDER_NUMBER);
    size_t drop = width_of(&rules->order_record, FACT_DROP_SEQUENCE);
    rules->reference_length = number > LONGEST_OWNER ? number - LONGEST_OWNER : SIZE_MAX;
    rules->drop_digits = drop > 0 ? (int)MIN(drop, MAX_DROP_DIGITS) : MAX_DROP_DIGITS;
    return true;
}

static bool writes(const TripRules *rules, TripFact fact)
{
    return width_of(&rules->trip_record, fact) > 0 || width_of(&rules->order_record, fact) > 0;
}

bool trip_rules_say_more(const TripRules *rules, const TripRules *other)
{
    for (TripFact fact = FACT_DEPART; fact < N_FACTS; fact++)
        if (writes(rules, fact) && !writes(other, fact))
            return true;
    return rules->drop_sequence != other->drop_sequence || rules->reference_length > other->reference_length;
}

static bool load_sheet_layout(TripRules *rules, const Node *node, Arena *arena, GError **error)
{
    Reading given = rules->reading, builtin;
    if (!reading_with_layout(&given, "trip-sheet", NULL, &builtin, arena, error) ||
        !reading_with_layout(&given, rules->sheet_layout, node, &rules->reading, arena, error))
        return false;
    const Layout *layout = rules->reading.layout;
    if (!layout->sheet || layout->n_types != 1)
        return node_fail(node, error,
                         "it needs a header and one type of record; see `crossdock layout show "
                         "trip-sheet`");
    const RecordType *theirs = &layout->types[0], *ours = &builtin.layout->types[0];
    for (size_t c = 0; c < N_COLUMNS; c++) {
        const TripColumn *column = &trip_columns[c];
        const LayoutField *model = &ours->fields[record_type_find_field(ours, column->name)];
        int at = rules->field_of[c] = record_type_find_field(theirs, column->name);
        if (at < 0 ? column->needed : !field_can_stand_in(&theirs->fields[at], model))
            return node_fail(node, error,
                             "it needs the field %s, as `crossdock layout show trip-sheet` has it",
                             column->name);
    }
    return true;
}

static bool finish(void *value, const Node *map, Arena *arena, GError **error)
{
    TripRules *rules = value;
    rules->depot = code_folded(str_trim(str_of(rules->depot)), arena);
    if (!*rules->depot)
        return node_fail(node_get(map, "depot"), error, "depot needs the code of the warehouse's depot");
    rules->time_zone = g_time_zone_new_identifier(rules->zone);
    if (!rules->time_zone)
        return node_fail(node_get(map, "zone"), error,
                         "there is no time zone \"%s\"; name one such as Europe/London or UTC", rules->zone);
    arena_own(arena, rules->time_zone, (GDestroyNotify)g_time_zone_unref);

    g_autoptr(GError) fault = NULL;
    if (!reading_default_layout(&rules->reading, "trips", arena, error))
        return false;
    if (!plan_file(rules, arena, &fault))
        return node_fail(node_get(map, "layout"), error, "%s", fault->message);
    if (!load_sheet_layout(rules, node_get(map, "sheet_layout"), arena, error))
        return false;

    static const char *const TRIP_KEY[] = {"schedule", "trip_id", NULL};
    rules->reading.key_fields = TRIP_KEY;

    Reading reading = rules->reading;
    if (rules->customers_encoding || !reading_keeps_ascii(&reading))
        reading.encoding = rules->customers_encoding;
    if (!reading_check_encoding(&reading, node_get(map, "customers_encoding"), error))
        return false;
    if (!reading_with_layout(&reading, "trip-customers", NULL, &rules->customers_reading, arena, error))
        return false;
    rules->customers_reading.sheets = (Strs){0};
    return true;
}

const Shape trip_rules_shape = {
    sizeof(TripRules),
    (const Field[]){
        FIELD(TripRules, depot, FIELD_TEXT, .required = true, .help = "The depot whose trips are sent"),
        FIELD(TripRules, customers, FIELD_PATH, .required = true, .is_live = true,
              .help = "A sheet with customer_id, unison_if_value and location"),
        FIELD(TripRules, customers_encoding, FIELD_TEXT,
              .help = "Its character set; by default `encoding`, unless that is UTF-16 or EBCDIC"),
        FIELD(TripRules, zone, FIELD_TEXT, .fallback = "UTC", .help = "The depot's time zone"),
        FIELD(TripRules, left_after, FIELD_DURATION, .fallback = "4h",
              .help = "How long after its departure a trip's id and order numbers are free for another"),
        FIELD(TripRules, drop_sequence, FIELD_CHOICE, .choices = CHOICES("count", "stop"),
              .fallback = "count", .per_side = true,
              .help = "Whether a drop sequence counts the orders, or is the stop's number"),
        FIELD(TripRules, line_end, FIELD_CHOICE, .choices = CHOICES("lf", "crlf"), .fallback = "lf",
              .per_side = true, .help = "How the file's lines end"),
        FIELD(TripRules, sheet_layout, FIELD_TEXT, .fallback = "trip-sheet", .per_side = true,
              .help = "The layout of the sheets that come in; `layout` is that of the file that goes out"),
        FIELD(TripRules, reading, FIELD_GROUP, .group = &reading_shape),
        {0},
    },
    finish,
};

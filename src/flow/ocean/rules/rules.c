#include "flow/ocean/rules/rules.h"

#include "base/clock.h"
#include "format/records/layout/stand_in.h"
#include "format/time/zone.h"

/* Whether the layout has all that the kind needs, as the kind's own has it. */
static bool map_fields(SheetKind *sheet, const RecordType *own)
{
    const RecordType *its = &sheet->reading.layout->types[0];
    sheet->n_fields = own->n_fields;
    for (size_t i = 0; i < own->n_fields; i++) {
        const LayoutField *wanted = &own->fields[i];
        int at = sheet->field_of[i] = record_type_find_field(its, wanted->name);
        const LayoutField *found = at >= 0 ? &its->fields[at] : NULL;
        if (!found ? wanted->required
                   : !field_can_stand_in(found, wanted) ||
                         (wanted->width > 0 && (!found->width || found->width > wanted->width)))
            return false;
    }
    return true;
}

static bool add_partners_sheet(OceanRules *rules, const Node *map, Arena *arena, GError **error)
{
    const Layout *layout = rules->reading.layout;
    SheetKind *sheet = &rules->sheets[rules->n_sheets++];
    for (FactKind kind = 0; kind < N_SHEET_KINDS && layout->sheet && layout->n_types == 1; kind++) {
        *sheet = (SheetKind){kind, rules->reading};
        if (map_fields(sheet, &rules->sheets[kind].reading.layout->types[0]))
            return true;
    }
    return node_fail(node_get(map, "layout"), error,
                     "the layout must be a sheet with the fields of a built-in one, as they are there; start "
                     "from `extends: moves`, or %s",
                     choices_text(fact_kind_names + 1, arena));
}

static bool finish(void *value, const Node *map, Arena *arena, GError **error)
{
    OceanRules *rules = value;
    for (const Field *field = ocean_rules_shape.fields; field->name; field++)
        if (field->type == FIELD_DURATION)
            G_STRUCT_MEMBER(int64_t, rules, field->offset) /= SECOND;
    if (rules->as_of && fact_moment(str_of(rules->as_of)).seconds <= 0)
        return node_fail(node_get(map, "as_of"), error,
                         "as_of must be a date or a time, such as 2027-01-12T09:30Z");

    for (FactKind kind = 0; kind < N_SHEET_KINDS; kind++) {
        SheetKind *sheet = &rules->sheets[rules->n_sheets++];
        Reading reading = rules->reading;
        reading.given.date_order &= kind != FACT_DELTA;
        sheet->kind = kind;
        if (!reading_with_layout(&reading, fact_kind_names[kind], NULL, &sheet->reading, arena, error))
            return false;
        map_fields(sheet, &sheet->reading.layout->types[0]);
    }
    return !rules->reading.layout || add_partners_sheet(rules, map, arena, error);
}

#define RULE(name, value, text) FIELD(OceanRules, name, FIELD_DURATION, .fallback = (value), .help = (text))

const Shape ocean_rules_shape = {
    sizeof(OceanRules),
    (const Field[]){
        FIELD(OceanRules, cargo, FIELD_CHOICE, .choices = CHOICES("empty", "full", "all"),
              .fallback = "empty", .help = "Which containers count"),
        FIELD(OceanRules, as_of, FIELD_TEXT,
              .help = "Later moves wait. It is UTC, and by default the present"),
        {.name = "operator",
         .type = FIELD_TEXT,
         .offset = offsetof(OceanRules, default_operator),
         .per_side = true,
         .help = "The operator of DCSA events, and of COARRI that names none"},
        RULE(repeat_within, "24h", "How close two like moves of a container are to be one"),
        RULE(unscheduled_after, "21d", "How long after its last call a vessel has no schedule"),
        RULE(max_gap, "10d", "How far a move may be from its call"),
        RULE(max_voyage_gap, "21d", "The same where the voyage agrees"),
        RULE(max_transit, "120d", "How long a leg may be"),
        RULE(near_actual, "12h", "How close to actual times a move is to be near"),
        RULE(near_estimate, "2d", "The same for planned times and the delay"),
        RULE(stop_gap, "24h", "The longest pause between the moves of one stop"),
        FIELD(OceanRules, delay_stops, FIELD_INT, .fallback = "3",
              .help = "How many stops on either side give a stop's delay"),
        FIELD(OceanRules, pool_length, FIELD_INT, .fallback = "5",
              .help = "How many characters of a site are its pool, if none is listed"),
        FIELD(OceanRules, baseline_months, FIELD_INT, .fallback = "6",
              .help = "How long a leg is in the baseline"),
        FIELD(OceanRules, reading, FIELD_GROUP, .group = &reading_shape),
        {0},
    },
    finish,
};

int64_t rules_as_of(const OceanRules *rules, int64_t now)
{
    Moment given = fact_moment(str_of(rules->as_of));
    return rules->as_of ? given.seconds + (given.whole_day ? DAY_SECONDS - 1 : 0) : now / SECOND;
}

int64_t rules_first_day(const OceanRules *rules, int64_t as_of)
{
    enum { A_CENTURY = 1200 };
    g_autoptr(GDateTime) now = g_date_time_new_from_unix_utc(as_of);
    g_autoptr(GDateTime) then = g_date_time_add_months(now, -(int)MIN(rules->baseline_months, A_CENTURY));
    return g_date_time_to_unix(then) / DAY_SECONDS;
}

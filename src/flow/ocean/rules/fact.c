#include "flow/ocean/rules/fact.h"

#include "format/records/field/field.h"
#include "format/time/zone.h"

const char *const fact_kind_names[] = {"moves",   "deltas", "schedules",   "plans",   "sites",
                                       "aliases", "pins",   "retractions", "reports", NULL};

static const ProblemDef BAD_DATE = {"bad-date", "Correct the year."};
static const ProblemDef BAD_STAY = {"bad-stay", "Correct one of the two."};
static const ProblemDef BAD_DELTA = {"bad-delta"};
static const ProblemDef BAD_CONTAINER = {"not-a-code", "Write it like MSKU1234565."};
static const ProblemDef BAD_PIN = {"bad-pin"};
static const ProblemDef UNKNOWN_ZONE = {"unknown-zone", "Name one such as Europe/Madrid, or UTC."};
static const ProblemDef RESERVED_ID = {"reserved-id", "Give the OTT another id."};

#define FIELD_BIT(field) (1U << (field))

static const unsigned times_of[N_SHEET_KINDS] = {
    [FACT_MOVE] = FIELD_BIT(MOVE_TIME) | FIELD_BIT(MOVE_CHANGED_AT),
    [FACT_DELTA] = FIELD_BIT(DELTA_LOAD_DATE) | FIELD_BIT(DELTA_DISCHARGE_DATE),
    [FACT_CALL] = FIELD_BIT(CALL_ARRIVAL) | FIELD_BIT(CALL_DEPARTURE) | FIELD_BIT(CALL_ACTUAL_ARRIVAL) |
                  FIELD_BIT(CALL_ACTUAL_DEPARTURE),
    [FACT_PLAN] = FIELD_BIT(PLAN_LOAD_DATE),
    [FACT_PIN] = FIELD_BIT(PIN_LOAD_TIME),
};

Moment fact_moment(Str value)
{
    Date date;
    if (date_parse(value, DATE_UNSTATED, &date) != DATE_FINE)
        return (Moment){0};
    return (Moment){date_seconds(&date), date.has_offset, !date.has_time};
}

static Place at(Place place, const char *field, Str value)
{
    return (Place){place.file, place.line, field, value};
}

static void check_years(FactKind kind, const Str *values, Place place, Problems *problems)
{
    for (unsigned rest = times_of[kind]; rest; rest &= rest - 1) {
        Str time = values[__builtin_ctz(rest)];
        if (time.n >= 4 && (memcmp(time.p, "1971", 4) < 0 || memcmp(time.p, "2100", 4) >= 0))
            problem_add(problems, &BAD_DATE, at(place, NULL, time), "It is not between 1971 and 2099.");
    }
}

/* A local time and one with an offset cannot be compared without the site's zone. */
static bool is_before(Str later, Str earlier)
{
    Moment a = fact_moment(later), b = fact_moment(earlier);
    int64_t slack = a.is_utc != b.is_utc ? 2 * DAY_SECONDS : a.whole_day ? DAY_SECONDS - 1 : 0;
    return later.n > 0 && earlier.n > 0 && a.seconds + slack < b.seconds;
}

static void check_call(const Str *values, Place place, Problems *problems)
{
    if (is_before(values[CALL_DEPARTURE], values[CALL_ARRIVAL]))
        problem_add(problems, &BAD_STAY, at(place, "departure", values[CALL_DEPARTURE]),
                    "It is before the arrival.");
    if (is_before(values[CALL_ACTUAL_DEPARTURE], values[CALL_ACTUAL_ARRIVAL]))
        problem_add(problems, &BAD_STAY, at(place, "actual_departure", values[CALL_ACTUAL_DEPARTURE]),
                    "It is before the actual arrival.");
}

static void check_delta(const Str *values, Place place, Problems *problems)
{
    Str status = values[DELTA_STATUS];
    bool complete = status.p[status.n - 1] == 'E';
    if (complete && (values[DELTA_DISCHARGE_SITE].n == 0 || values[DELTA_DISCHARGE_DATE].n == 0))
        problem_add(problems, &BAD_DELTA, at(place, "OTT_Status", status),
                    "A delta that is complete needs a DischargeSiteCode and a DischargeDate. Fill them in.");
    else if (!complete && values[DELTA_DISCHARGE_DATE].n > 0)
        problem_add(problems, &BAD_DELTA, at(place, "OTT_Status", status),
                    "The delta has a DischargeDate. Mark it Complete, or take that out.");
}

static void check_zone(Str name, Place place, Problems *problems)
{
    if (name.n > 0 && !zone_exists(arena_copy(problems->arena, name).p, problems->arena))
        problem_add(problems, &UNKNOWN_ZONE, at(place, "zone", name), "There is no such time zone.");
}

bool fact_check(FactKind kind, const Str *values, Place place, Problems *problems)
{
    size_t errors = problems->errors;
    check_years(kind, values, place, problems);
    if (kind == FACT_MOVE && values[MOVE_CONTAINER].n > MAX_CONTAINER)
        problem_add(problems, &BAD_CONTAINER, at(place, "container", values[MOVE_CONTAINER]),
                    "It is too long.");
    if (kind == FACT_DELTA)
        check_delta(values, place, problems);
    if (kind == FACT_CALL)
        check_call(values, place, problems);
    if (kind == FACT_SITE)
        check_zone(values[SITE_ZONE], place, problems);
    if (kind == FACT_PLAN && str_starts(values[PLAN_ID], STR(AUTO_PREFIX)))
        problem_add(problems, &RESERVED_ID, at(place, "ott_id", values[PLAN_ID]),
                    "Ids that start with " AUTO_PREFIX " are for OTTs that nobody planned.");
    if (kind == FACT_PIN && (values[PIN_CONTAINER].n > 0) == (values[PIN_DELTA].n > 0))
        problem_add(problems, &BAD_PIN, place, "A pin names either a container or a delta.");
    return problems->errors == errors;
}

const char *fact_key(FactKind kind, const Str *values, Arena *arena)
{
    unsigned fields = kind == FACT_PLAN     ? FIELD_BIT(PLAN_ID) | FIELD_BIT(PLAN_TYPE)
                      : kind == FACT_SEALED ? FIELD_BIT(LINE_OTT) | FIELD_BIT(LINE_TYPE)
                      : kind == FACT_ALIAS  ? FIELD_BIT(ALIAS_KIND) | FIELD_BIT(ALIAS_ALIAS)
                      : kind == FACT_PIN    ? FIELD_BIT(PIN_CALL) - 1
                                            : FIELD_BIT(0);
    g_autoptr(GString) key = g_string_new(NULL);
    for (; fields; fields &= fields - 1) {
        string_append(key, values[__builtin_ctz(fields)]);
        g_string_append_c(key, '\t');
    }
    return arena_strdup(arena, key->str);
}

Str fact_reference(FactKind kind, const Str *values)
{
    if (kind == FACT_SITE || kind == FACT_ALIAS)
        return STR("");
    if (kind == FACT_PIN && values[PIN_DELTA].n > 0)
        return values[PIN_DELTA];
    return values[kind == FACT_REPORT ? REPORT_NUMBER : 0];
}

const char *fact_title(FactKind kind, const Str *values, Arena *arena)
{
    static const char *const nouns[N_SHEET_KINDS] = {[FACT_MOVE] = "a move of",
                                                     [FACT_DELTA] = "delta",
                                                     [FACT_CALL] = "call",
                                                     [FACT_SITE] = "site",
                                                     [FACT_RETRACTION] = "the retraction of event"};
    switch (kind) {
    case FACT_PLAN:
        return arena_printf(arena, "line %.*s of %.*s", STR_ARG(values[PLAN_TYPE]), STR_ARG(values[PLAN_ID]));
    case FACT_ALIAS:
        return arena_printf(arena, "alias %.*s", STR_ARG(values[ALIAS_ALIAS]));
    case FACT_PIN:
        return arena_printf(arena, "the pin of %.*s%.*s", STR_ARG(values[PIN_CONTAINER]),
                            STR_ARG(values[PIN_DELTA]));
    case FACT_REPORT:
        return arena_printf(arena, "report %.*s", STR_ARG(values[REPORT_NUMBER]));
    default:
        return arena_printf(arena, "%s %.*s", nouns[kind], STR_ARG(values[0]));
    }
}

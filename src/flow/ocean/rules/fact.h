/* A fact is one checked row of any input: its kind, and a value for each of that kind's fields. */
#pragma once

#include "format/records/reading.h"

/* The store has these numbers, and the order of each kind's fields. */
typedef enum {
    FACT_MOVE,
    FACT_DELTA,
    FACT_CALL,
    FACT_PLAN,
    FACT_SITE,
    FACT_ALIAS,
    FACT_PIN,
    FACT_RETRACTION,
    FACT_REPORT,
    N_SHEET_KINDS,
    FACT_SEALED = 100, /* No sheet has it: a hub makes it. */
} FactKind;

// clang-format off
enum { MOVE_CONTAINER, MOVE_KIND, MOVE_TIME, MOVE_SITE, MOVE_VESSEL, MOVE_VOYAGE, MOVE_TYPE, MOVE_EMPTY,
       MOVE_OPERATOR, MOVE_CONDITION, MOVE_BOOKING, MOVE_CANCELLED, MOVE_CHANGED_AT, MOVE_EVENT, MOVE_REPORT,
       N_MOVE_FIELDS };
enum { DELTA_ID, DELTA_LOAD_SITE, DELTA_VESSEL, DELTA_DEPARTURE_VOYAGE, DELTA_ARRIVAL_VOYAGE,
       DELTA_DISCHARGE_SITE, DELTA_BOOKING, DELTA_STATUS, DELTA_TYPE, DELTA_LOAD_DATE, DELTA_DISCHARGE_DATE,
       DELTA_CONDITION, DELTA_OPERATOR, DELTA_UNITS, N_DELTA_FIELDS };
enum { CALL_ID, CALL_VESSEL, CALL_SITE, CALL_ARRIVAL, CALL_DEPARTURE, CALL_ACTUAL_ARRIVAL, CALL_ACTUAL_DEPARTURE,
       CALL_ARRIVAL_VOYAGE, CALL_DEPARTURE_VOYAGE, CALL_OMITTED, CALL_VESSEL_NAME, CALL_SERVICE,
       CALL_VESSEL_OPERATOR, CALL_TRANSPORT_MODE, CALL_ROUTE, N_CALL_FIELDS };
enum { PLAN_ID, PLAN_OPERATOR, PLAN_VESSEL, PLAN_ORIGIN, PLAN_DESTINATION, PLAN_LOAD_DATE, PLAN_VOYAGE,
       PLAN_TYPE, PLAN_SUGGESTED, PLAN_APPROVED, PLAN_MISMATCHED, PLAN_CANCELLED };
enum { SITE_CODE, SITE_POOL, SITE_ZONE, SITE_KIND };
enum { ALIAS_KIND, ALIAS_ALIAS, ALIAS_NAME };
enum { PIN_CONTAINER, PIN_DELTA, PIN_LOAD_TIME, PIN_END, PIN_CALL };
enum { RETRACTION_EVENT };
enum { REPORT_ID, REPORT_SENDER, REPORT_NUMBER, REPORT_REFERENCE, REPORT_FUNCTION, REPORT_ISSUED, REPORT_SENT,
       REPORT_INTERCHANGE, REPORT_POSITION, REPORT_CONTAINERS, REPORT_MOVE, REPORT_VESSEL, REPORT_VOYAGE,
       N_REPORT_FIELDS };

/* Those of otts.csv. A sealed fact has them too. */
enum { LINE_OTT, LINE_AUTO, LINE_OPERATOR, LINE_VESSEL, LINE_CALL, LINE_ORIGIN, LINE_DESTINATION, LINE_TYPE,
       LINE_SUGGESTED, LINE_APPROVED, LINE_LOADED, LINE_DISCHARGED, N_LINE_FIELDS };
// clang-format on

enum { MAX_FACT_FIELDS = N_CALL_FIELDS, MAX_CONTAINER = 12 };

/* Each is the name of a built-in layout, whose fields are that kind's. */
extern const char *const fact_kind_names[];

#define AUTO_PREFIX "AUTO-"

/* What a layout cannot check. Returns whether the fact is sound. */
bool fact_check(FactKind kind, const Str *values, Place place, Problems *problems);

/* For any but a move: what a later fact replaces it by. */
const char *fact_key(FactKind kind, const Str *values, Arena *arena);

/* What `find` should know it by; or empty. */
Str fact_reference(FactKind kind, const Str *values);

/* The fact as a person would name it: "call A1". */
const char *fact_title(FactKind kind, const Str *values, Arena *arena);

static inline bool fact_says_yes(Str value)
{
    return value.n > 0 && (value.p[0] == 'Y' || value.p[0] == 'T');
}

/* A time as it was written. */
typedef struct {
    int64_t seconds;
    bool is_utc, whole_day;
} Moment;

Moment fact_moment(Str value);

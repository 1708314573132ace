/* The settings of a trips flow, checked and with all that they name loaded. */
#pragma once

#include "flow/trips/rules/change.h"
#include "flow/trips/rules/customers.h"
#include "format/records/writer.h"

/* What a field of the warehouse's file can hold. Those before FACT_DEPART never change for a trip, and a
 * trip's record has those before FACT_OWNER. */
typedef enum {
    FACT_NONE,
    FACT_SCHEDULE,
    FACT_TRIP_ID,
    FACT_DEPOT,
    FACT_DEPART,
    FACT_DEPART_DATE,
    FACT_DEPART_TIME,
    FACT_OWNER,
    FACT_ORDER_NUMBER,
    FACT_DROP_SEQUENCE,
    FACT_OMS_REF,
    FACT_CUSTOMER,
    FACT_EXTERNAL_REF,
    N_FACTS,
} TripFact;

typedef struct {
    const RecordType *type;
    const TripFact *facts; /* One for each field. */
} RecordPlan;

typedef struct {
    const char *depot; /* In upper case, once it has been read. */
    const char *customers, *customers_encoding, *zone, *sheet_layout;
    enum { DROPS_COUNTED, DROPS_BY_STOP } drop_sequence;
    enum { LINES_LF, LINES_CRLF } line_end;
    int64_t left_after;
    Reading reading; /* For trip sheets, once it has been read. */

    Reading customers_reading;
    GTimeZone *time_zone;
    int field_of[N_COLUMNS]; /* Each column's place among a row's values, or -1. */

    Writer writer;
    RecordPlan trip_record, order_record;
    size_t reference_length; /* How much of `external_ref` an order number takes. */
    int drop_digits;
} TripRules;

extern const Shape trip_rules_shape;

/* Whether a change to a trip can show in a file written by `rules`, and yet not in one by `other`. */
bool trip_rules_say_more(const TripRules *rules, const TripRules *other);

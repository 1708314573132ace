/* The settings that decide what a manifest means, for the one-shot commands and the hub alike. */
#pragma once

#include "flow/air/rules/fhl_write.h"
#include "flow/air/rules/type_b.h"
#include "format/records/reading.h"

/* Where a record's values hold its key. */
typedef struct {
    int prefix, serial, house;
    int corporate_code; /* -1 if the layout has none. */
} KeyColumns;

/* What a record type of the layout means to a house. Columns are -1 where it has none. */
typedef struct {
    Str name;
    int party_type, tracking_id;
} TypeColumns;

typedef enum { SHORT_MASTERS_WAIT, SHORT_MASTERS_SEND } ShortMasters;

typedef struct {
    Reading reading;
    FhlVersion fhl_version;
    const Node *given_type_b;
    Strs required_parties;
    Strs corporate_codes;
    ShortMasters short_masters;

    /* Worked out from those. */
    TypeB type_b;
    Parts required;
    KeyColumns key;
    const TypeColumns *types; /* By RecordType.index. */
} AirRules;

extern const Shape air_rules_shape;

/* A field that takes whatever any air layout may have read into this one: it checks only what the flow relies
 * on. */
LayoutField air_rules_loosen_field(const RecordType *type, const LayoutField *field);

/* A house waybill: the records that stand for it now, whichever files they came in.
 *
 * Each record fills a slot, and a later one for that slot takes its place. Fields go by name, so a house that
 * was stored under one layout still reads under the next. */
#pragma once

#include "flow/air/rules/key.h"
#include "flow/air/rules/parts.h"

#define SLOT_MANIFEST "MAN"
#define SLOT_GOODS "GDS"
#define SLOT_SHIPPER "PRT/SH"
#define SLOT_CONSIGNEE "PRT/CO"

/* In the MAN of a house that was read from an FHL: what its MBI line said, as in FRAJFK/T9K300. */
#define FIELD_MBI "MBI"

typedef struct {
    const char *name;
    Str value;
} HouseField;

typedef struct {
    int64_t arrival; /* The rank of the latest that gave the record, even as a repeat. 0 outside the hub. */
    bool from_fhl;
    const char *file;
    int64_t line;
} HouseOrigin;

typedef struct {
    const char *slot; /* The type and what tells its records apart: "MAN", "PRT/SH", "OCI/US/CNE/CT". */
    Str fields;       /* Name=value, with a tab after each. Blank ones are left out. */
    Str filed; /* The same as files last gave them, where an operator or a guest has changed any; or else `p`
                  is NULL. */
    Str guest_words; /* What each partner other than the house's owner last gave, as in scales/Pieces=2. */
    HouseOrigin origin;
} HouseRecord;

typedef struct {
    HouseKey key;
    LIST_OF(HouseRecord) records; /* In the order in which their slots were first filled. */
    Strs tracking_ids;
} House;

typedef LIST_OF(House) Houses;

/* Adds a record after the others, without its type and key. Only house_merge lets one replace another. */
void house_add(House *house, Str type, const HouseField *values, size_t n, HouseOrigin origin, Arena *arena);

/* `house` with the records of `news` put in their slots, except where a later arrival has filled one.
 * Tracking ids accumulate. An FHL tells the whole of a house, so it also drops what earlier FHLs told. */
House house_merge(const House *house, const House *news, Arena *arena);

/* NULL if the slot is empty. */
const HouseRecord *house_record(const House *house, const char *slot);

Str house_record_slot_type(const HouseRecord *record);

/* Empty for a blank field. */
Str house_record_field(const HouseRecord *record, const char *name);

/* The same from a record's `fields` or `filed`. */
Str house_fields_get(Str fields, const char *name);

/* The names in those. */
Strs house_fields_names(Str fields, Arena *arena);

/* `fields` with one set to a value, or taken out by an empty one. */
Str house_fields_with(Str fields, const char *name, Str value, Arena *arena);

Place house_record_place(const HouseRecord *record, const char *field);

/* Whether it came to us as an FHL. Such a house is complete as it stands, and is not sent on. */
bool house_is_from_fhl(const House *house);

Parts house_parts(const House *house);
Parts house_lacks(const House *house, Parts required);

/* The latest arrival that wrote any of it. */
int64_t house_arrival(const House *house);

/* Its records and tracking ids as lines of text, for the store; and back. */
Str house_pack(const House *house, Arena *arena);
House house_unpack(HouseKey key, Str packed, Arena *arena);

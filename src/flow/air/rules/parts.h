/* What a house needs before it is complete. */
#pragma once

#include "base/problem.h"

enum {
    PART_MANIFEST = 1 << 0,
    PART_GOODS = 1 << 1,
    PART_IMPORT_FORWARDER = 1 << 2,
    PART_EXPORT_FORWARDER = 1 << 3,
    PART_SHIPPER = 1 << 4,
    PART_CONSIGNEE = 1 << 5,
};

typedef uint8_t Parts;

/* The part that a record supplies, or 0. `party_type` counts only for a PRT. */
Parts parts_of_record(Str type, Str party_type);

/* "pieces and weight (GDS), a shipper (SH) and a consignee (CO)" */
const char *parts_describe(Parts parts, Arena *arena);

#define INCOMPLETE_HOUSE "incomplete-house"

/* Warns that the house with this number lacks these parts. */
void parts_warn(Parts lacking, Str house, const char *file, int64_t line, Problems *problems);

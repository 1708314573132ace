/* Cases that the flow makes of facts. The body of each is a built-in sheet, for a person to correct. */
#pragma once

#include "flow/ocean/hub/fact_store.h"
#include "format/table/table.h"

/* A case of that partner's, or with NULL of ours, that has no key, body or problem yet. */
Message sheet_case_new(int64_t arrival, const char *partner, Arena *arena);

/* The start of a body: the header for this kind of fact. */
Table sheet_case_header(const OceanRules *rules, FactKind kind, Arena *arena);

/* One row that its sender may not apply. */
typedef struct {
    FactKind kind;
    const Str *values;
    int64_t arrival;
    const char *file;
    int64_t line;
    const char *sender;
    const char *owner; /* Of what it would change. */
} RefusedRow;

/* Makes the message a case, `not-yours`, for that row. */
void refused_row_report(const RefusedRow *row, Message *message);

/* A case for that row alone, so that it holds none of its file's others. It points into nothing but `arena`.
 */
Message refused_row_case(const RefusedRow *row, const OceanRules *rules, Arena *arena);

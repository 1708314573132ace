/* Other carriers' formats, turned into the values of our own sheets' rows, which are then checked like any
 * other. */
#pragma once

#include "flow/ocean/rules/intake.h"

typedef struct {
    const OceanRules *rules;
    const char *file;
    MessageContext lines; /* Of the text that is converted. */
    bool is_excerpt;      /* That text is a part of the file, and so may lack its end. */
    Arena *arena;
    ConvertedRows rows[N_SHEET_KINDS];
    Intake *intake;
    size_t errors; /* Of its flawed parts. */
} Conversion;

static inline Str either(Str first, Str second)
{
    return first.n > 0 ? first : second;
}

/* `values` are copied. `line` is in the text that is converted. */
void conversion_add(Conversion *self, FactKind kind, const Str *values, int64_t line);

/* Notes why a container that stands at `line` gives no move. `reason` is not copied. */
void conversion_pass_over(Conversion *self, Str container, int64_t line, const char *reason);

/* Both are copied. Returns false past `max_errors`, which refuses the file. */
bool conversion_add_flawed(Conversion *self, Part part, const Problems *problems, bool needs_file);

void coarri_convert(Conversion *self, Str bytes);

/* Events and schedules. Their "lines" are their places in the file, from 1. */
void dcsa_convert(Conversion *self, Str bytes, Problems *problems);

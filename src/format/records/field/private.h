/* What the checks on a field's value share. */
#pragma once

#include "format/records/field/field.h"

/* One value on its way through the checks. */
typedef struct {
    const LayoutField *field;
    const FieldContext *context;
    Str written; /* What the sender would recognise. */
} Check;

/* Adds a problem with the value, and returns false. */
__attribute__((cold)) bool check_report(const Check *check, const ProblemDef *def, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

/* These give a value that is not blank the form that its kind promises. */
bool check_number(const Check *check, Str *value);
bool check_date(const Check *check, Str *value);

/* Whether it is what a spreadsheet shows for a failed formula, such as #N/A, or has the MERGED_MARK. */
bool is_sheet_error(Str value);

/* A copy that has none of the `unwanted` bytes. */
Str str_without(Str s, Str unwanted, Arena *arena);

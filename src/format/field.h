/* Checks one value against its field, and gives it the form that its kind promises. */
#pragma once

#include "format/layout.h"

typedef struct {
    const char *file;
    int64_t line;
    DateOrder date_order;
    Problems *problems; /* NULL to judge in silence. */
    Arena *arena;       /* For values that had to be rewritten. */
} FieldContext;

/* `*value` is trimmed, printable UTF-8. On an error it is left empty and the result is false. */
bool field_read(const LayoutField *field, Str *value, const FieldContext *context);

/* Adds the warnings that a value from field_read deserves. */
void field_warn(const LayoutField *field, Str value, const FieldContext *context);

/* Whether field_warn can ever have anything to say. */
static inline bool field_may_warn(const LayoutField *field)
{
    return field->mod7 || field->lenient;
}

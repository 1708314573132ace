/* Checks one value against its field, and gives it the form that its kind promises. */
#pragma once

#include "format/records/layout/layout.h"

/* A workbook's text has this before an amount that is merged over several records. So the error stays with a
 * row that is read again on its own, until a person puts the row's own figure there. */
#define MERGED_MARK "#MERGED! "

typedef struct {
    const char *file;
    int64_t line;
    DateOrder date_order;
    bool decimal_comma; /* Numbers may be written like 1.250,5. */
    /* No `decimal` is stated, and the file has semicolons, as do those of people who write 1.000 for a
     * thousand. */
    bool doubtful_point;
    Problems *problems; /* NULL to judge in silence. */
    Arena *arena;       /* For values that had to be rewritten. */
} FieldContext;

/* For a value that may be more than printable ASCII: checks that it is printable UTF-8, and tidies it as
 * tidy_text does. On an error it is left empty and the result is false. It needs `problems` and `arena`. */
bool field_clean(const LayoutField *field, Str *value, const FieldContext *context);

/* `*value` is trimmed, printable UTF-8. On an error it is left empty and the result is false. */
bool field_read(const LayoutField *field, Str *value, const FieldContext *context);

/* The same for a value that a layout gives at `node`. Fails with ERROR_SETUP. */
bool field_read_constant(const LayoutField *field, Str *value, const Node *node, DateOrder date_order,
                         Arena *arena, GError **error);

/* For text that names something: refuses what a spreadsheet has made of a long number, such as 4.17E+17,
 * and warns of what an export has made of a short one, such as 5001.0. */
bool field_check_identifier(const LayoutField *field, Str value, const FieldContext *context);

/* Adds the warnings that a value from field_read deserves. */
void field_warn(const LayoutField *field, Str value, const FieldContext *context);

/* Reads a field's YAML. */
bool field_load(LayoutField *field, const Node *node, const CodeTables *tables, DateOrder date_order,
                Arena *arena, GError **error);

/* Digits with at most one point. */
bool field_is_number(Str s);

/* Of such a number: whether it is like 1.250, whose point may separate thousands. 0.250 is not. */
bool field_may_have_thousands_point(Str number);

/* Whether field_warn can ever have anything to say. */
static inline bool field_may_warn(const LayoutField *field)
{
    return field->mod7 || field->lenient;
}

/* For messages: what goes before item i of n in "K, L or M". */
static inline const char *list_joint(size_t i, size_t n)
{
    return i == 0 ? "" : i + 1 < n ? ", " : " or ";
}

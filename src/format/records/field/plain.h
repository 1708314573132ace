/* Nearly every value in a file is plain: field_read would leave it as it is, and nothing warns of it.
 * Knowing that at a glance saves a third of the reader's time. It decides nothing: whatever it doubts goes
 * through the full checks. Private to format/. */
#pragma once

#include "format/records/layout/layout.h"

/* The kinds of character in a value, as a set. */
enum { CLASS_DIGIT = 1, CLASS_UPPER = 2, CLASS_LOWER = 4, CLASS_OTHER = 8 };

extern const uint8_t character_classes[256];

static inline unsigned classes_in(Str s)
{
    unsigned classes = 0;
    for (size_t i = 0; i < s.n; i++)
        classes |= character_classes[(uint8_t)s.p[i]];
    return classes;
}

/* The warnings about a `common` field come separately, so they keep no value of it from being plain. */
PlainForm plain_form_of(const LayoutField *field, bool common);

/* `cell` is printable ASCII, and need not be trimmed. */
static inline bool is_plain(const PlainForm *form, Str cell)
{
    if (cell.n == 0)
        return form->blank;
    /* A space, the # of a spreadsheet's error, and the marks of '007 and ="007" all stand below (. */
    if (cell.n < form->shortest || cell.n > form->longest || cell.p[0] < '(' || cell.p[cell.n - 1] < '(')
        return false;
    return (!form->barred || !(classes_in(cell) & form->barred)) &&
           (!form->table || code_table_has(form->table, cell));
}

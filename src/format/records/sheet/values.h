/* Checks a row that a program has made, as a reader would check it in a sheet. */
#pragma once

#include "format/records/field/field.h"

/* `layout` has `columns`, and `values` one for each of them, in UTF-8. They are left as a Record has them.
 * `context` needs `problems` and `arena`. */
void sheet_check_values(const Layout *layout, Str *values, const FieldContext *context);

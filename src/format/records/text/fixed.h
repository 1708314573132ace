/* Fixed-length records. Private to format/. */
#pragma once

#include "format/records/field/field.h"
#include "format/records/text/source.h"

/* Makes the row's one cell, a whole line, into a cell for each field, and one more for what is left. */
void fixed_cut(Row *row, const LayoutField *fields, size_t n, Widths widths);

/* The type that a line starts with, or NULL. */
const RecordType *fixed_find_type(const Layout *layout, Str line);

/* How many of `fields` are right when `line` is cut by them. */
size_t fixed_count_readable(Str line, const LayoutField *fields, size_t n, Widths widths,
                            const Source *source);

/* Tells a title row from a record that is too damaged to show the file's form. Private to format/. */
#pragma once

#include "format/records/reading.h"

/* Whether a line above the file's first recognised record, which has this form, is shaped like a record. */
bool title_is_damaged_record(Str line, RecordForm form, const Layout *layout, Arena *arena);

/* What must hold of any file of records, whatever its layout and its form. */
#pragma once

#include "fuzz.h"

#include "format/records/writer.h"

/* It reads alike whole and in pieces; what was good is JSON, and reads back from `form`. */
void check_records(const Reading *reading, Str bytes, WriteForm form, Arena *arena);

typedef LIST_OF(const Reading *) Readings;

/* Each of `settings` is YAML, and NULL ends them. */
const Readings *readings_of(const char *const *settings, Arena *arena);

/* An input's length picks its settings, so that a case can be a plain file. */
const Reading *reading_for(const Readings *readings, Str bytes);

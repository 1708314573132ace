/* A split for a sheet whose rows belong together by a key, wherever they stand. */
#pragma once

#include "engine/flow.h"
#include "format/reader.h"

/* Gives the row's key; or NULL for a row that names none, and goes by its place. An error in `problems`
 * refuses the file. Rows are not judged here: prepare reads each message's again, and reports then. */
typedef const char *RowKey(const void *user, const Reader *reader, const Record *record, const char *file,
                           Arena *arena, Problems *problems);

/* Emits an excerpt for each key. A file of JSON is one message, with no key yet. */
void split_rows(const Reading *reading, RowKey *key_of, const void *user, const Message *file,
                Splitter *splitter, Problems *problems);

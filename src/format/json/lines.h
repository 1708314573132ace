/* JSON Lines, as `convert` writes them: an object on each line, whose members are the fields of a record. */
#pragma once

#include "format/records/layout/layout.h"

/* So many bytes show whether a file is JSON Lines. A first line as long as that is none. */
enum { JSON_LINES_HEAD = 256 * 1024 };

/* Whether the bytes can only be JSON Lines, for a flow that also takes other JSON: an object ends the first
 * line and another follows, or the only one has each of its record's fields. */
bool json_lines_are_certain(const Layout *layout, Str bytes);

/* How many of the members of the object on the first line are fields of its record. */
size_t json_lines_count_fields(const Layout *layout, Str bytes);

/* The type of record that the object is, which it need not name if the layout has only one; or NULL. */
const RecordType *json_lines_type_of(const Layout *layout, const json_t *object);

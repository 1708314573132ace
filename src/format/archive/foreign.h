/* The formats that people send in place of records, known by their first bytes. */
#pragma once

#include "base/str.h"

/* So many bytes are enough to tell. */
enum { FOREIGN_HEAD = 512 };

/* Names a format that no flow reads as records, such as "a PDF", "a picture", "a web page" or "an
 * OpenDocument sheet"; or gives NULL. */
const char *foreign_format(Str bytes);

/* Whether it is a picture, a PDF or a web page: something to look at, which may well come beside the data. */
bool foreign_is_for_display(Str bytes);

bool foreign_is_old_workbook(Str bytes);

/* ISO 6346's size and type codes. */
#pragma once

#include "base/str.h"

enum { ISO_CODE_LENGTH = 4 };

/* The present code for the box that a code of 1984, or a group code, names: 45G1 for 4510 or 45GP. Empty for
 * any other text. `code` is in upper case, and the result lies in `buffer`. */
Str iso6346_present_code(Str code, char buffer[static ISO_CODE_LENGTH]);

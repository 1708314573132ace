/* Text that was copied from a web page or a word processor looks like typed text, and must compare like it.
 */
#pragma once

#include "base/arena.h"

/* Gives valid UTF-8 plain spaces, hyphens, letters and digits, and composed accents. Trims it of what cannot
 * be seen. */
Str tidy_text(Str text, Arena *arena);

/* Gives it plain punctuation for full-width, too. That is for numbers, dates and codes: in prose it is right.
 */
Str tidy_marks(Str text, Arena *arena);

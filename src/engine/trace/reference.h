/* The index that `find` searches: waybills, house numbers, file names. */
#pragma once

#include "store/db.h"

/* A reference as the index has it, so that case, spaces and punctuation do not matter. */
Str reference_fold(Str reference, Arena *arena);

/* `owner` is a message or an arrival. */
void reference_add(Tx *tx, Str reference, int64_t owner);
void references_add(Tx *tx, const Strs *references, int64_t owner);

/* The outputs that were discarded and have not been resent, which engine/flow/undelivered.h shows to flows.
 */
#pragma once

#include "store/db.h"

void discards_add(Tx *tx, int64_t delivery);
void discards_remove(Tx *tx, int64_t delivery);

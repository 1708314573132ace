/* The outputs that were discarded and have not been resent, which engine/flow/undelivered.h shows to flows.
 */
#pragma once

#include "store/db.h"

void undelivered_note_discard(Tx *tx, int64_t delivery);
void undelivered_note_resend(Tx *tx, int64_t delivery);

/* What the store knows of partners' sides: when each began, and when its last file came. */
#pragma once

#include "config/config.h"
#include "config/expect.h"

void sides_enrol(Tx *tx, const Flow *flow);

void side_note_file(Tx *tx, const Side *side, int64_t now);

/* Each one's Arrivals, by its partner's name. */
GHashTable *sides_arrivals(Tx *tx, const Flow *flow);

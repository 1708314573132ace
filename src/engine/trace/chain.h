/* Following messages through a chain of flows: back to what caused them, and on to what they became. */
#pragma once

#include "store/db.h"

/* Adds to `messages` those of other flows that have the same data, if they are in `flows`, which is empty for
 * all. Returns false if it stopped because `messages` had `most`. */
bool chain_follow(Tx *tx, Ints *messages, const Strs *flows, int64_t most);

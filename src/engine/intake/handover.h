/* A hand-over: an output of one flow, stored as an arrival of another.
 *
 * 1. It is stored in the transaction that made the output, and so exactly once and in order.
 * 2. `carried` links it to its causes, as it does a delivery. Retention keeps those until the arrival has
 * lost its bytes, so it may share a forwarded body with them. */
#pragma once

#include "config/config.h"

/* `forwarded` is the stored body of an output that has `body_of`, and otherwise 0. */
void handover_add(Work *work, const Feed *feed, const Output *output, int64_t forwarded);

/* Whether that flow has had an arrival of this name since the id `after`. */
bool handover_was_made(Tx *tx, const Feed *feed, const char *name, int64_t after);

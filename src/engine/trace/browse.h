/* Lists of what has passed through a hub. Each holds only what its caller may see. */
#pragma once

#include "auth/caller.h"

/* `flow` may be NULL. */
json_t *browse_arrivals(Tx *tx, const Caller *caller, const char *flow, const Page *page);
json_t *browse_arrival(Tx *tx, const Caller *caller, int64_t id);

/* What has come of an arrival so far, for its sender. */
Str browse_report(Tx *tx, const Flow *flow, int64_t id);

/* Those of one arrival in their order; or with an `arrival` of 0, all of them, newest first. */
json_t *browse_messages(Tx *tx, const char *flow, const char *state, int64_t arrival, const Page *page);

json_t *browse_deliveries(Tx *tx, const char *flow, const char *state, const Page *page);

/* An arrival's messages by state, counting up to `most` of each. */
json_t *browse_counts(Tx *tx, const char *flow, int64_t arrival, int64_t most);

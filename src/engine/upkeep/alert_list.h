/* Alerts, as people see them. Those of the whole hub are for callers who have every flow. */
#pragma once

#include "auth/caller.h"

/* {"alerts": some open ones, "open_alerts": how many there are}. */
json_t *alerts_summary(Tx *tx, const Caller *caller);

/* Newest first. `flow` may be NULL. */
json_t *alerts_list(Tx *tx, const Caller *caller, const char *flow, bool only_open, const Page *page);

/* Up to 100,000. */
int64_t alerts_count_open(Tx *tx, const char *flow);

/* Alerts, as people see them. Among `flows`, the empty name stands for the whole hub. */
#pragma once

#include "store/page.h"

/* {"alerts": some open ones, "open_alerts": how many there are}. */
json_t *alerts_summary(Tx *tx, const Strs *flows);

/* Newest first. */
json_t *alerts_list(Tx *tx, const Strs *flows, bool only_open, const Page *page);

/* Up to 100,000. */
int64_t alerts_count_open(Tx *tx, const char *flow);

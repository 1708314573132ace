/* The names of workers, and waking them when a transaction has given them work.
 *
 * That reaches only this process, and only saves time: a survey of the store finds all work soon after. */
#pragma once

#include "store/db.h"

const char *worker_name_of_flow(const char *flow, Arena *arena);
const char *worker_name_of_endpoint(int64_t endpoint, Arena *arena);

/* They take effect once the transaction has committed. */
void wake_flow(Tx *tx, const char *flow);
void wake_endpoint(Tx *tx, int64_t endpoint);

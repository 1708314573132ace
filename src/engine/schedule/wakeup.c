#include "engine/schedule/wakeup.h"

#include <inttypes.h>

const char *worker_name_of_flow(const char *flow, Arena *arena)
{
    return arena_printf(arena, "flow %s", flow);
}

const char *worker_name_of_endpoint(int64_t endpoint, Arena *arena)
{
    return arena_printf(arena, "endpoint %" PRId64, endpoint);
}

void wake_flow(Tx *tx, const char *flow)
{
    tx_announce(tx, worker_name_of_flow(flow, tx_arena(tx)));
}

void wake_endpoint(Tx *tx, int64_t endpoint)
{
    tx_announce(tx, worker_name_of_endpoint(endpoint, tx_arena(tx)));
}

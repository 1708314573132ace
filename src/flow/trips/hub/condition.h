/* A change that is to be made only if things are as its sender last saw them. */
#pragma once

#include "flow/trips/rules/board.h"

/* Why the change may not be made, as a sentence; or NULL.
 *
 * If-Match needs the version of the change's trip or, for an order that moves, of the one that it leaves.
 * If-None-Match needs there to be no such trip, or the order to be on none. */
const char *condition_unmet(Board *board, const TripChange *change, const Headers *conditions);

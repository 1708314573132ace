/* A change that is to be made only if things are as its sender last saw them. */
#pragma once

#include "flow/trips/rules/board.h"

/* Why the message's headers keep the change from being made, as a sentence for its sender; or NULL. The
 * change must have passed owners_check, or this would tell of another's records.
 *
 * If-Match needs the version of the change's trip or, for an order that moves, of the one that it leaves.
 * If-None-Match needs there to be no such trip, or the order to be on none. */
const char *condition_unmet(Board *board, const TripChange *change, const Message *message);

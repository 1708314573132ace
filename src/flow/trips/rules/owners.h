/* Whose trips and orders a change may touch, and whose they are afterwards.
 *
 * 1. A change that names another's trip or order is refused whole, even if that is deleted or on no trip.
 * 2. A new order is its trip's owner's, whoever adds it. When a trip gets a new owner, so do the orders that
 *    went with it.
 * 3. So an order is on another's trip only if someone who may change both has moved it there. Each can still
 *    correct its own. The order's owner may change it, take it back or drop it. The trip's owner leaves it
 *    alone, unless it deletes the trip. */
#pragma once

#include "flow/trips/rules/board.h"

/* Returns false if the message may not make the change. It is then a case. */
bool owners_check(Board *board, const TripChange *change, Message *message);

/* These are for a change that has passed that check, and has yet to be made. */

const char *owners_next_of_trip(const Trip *trip, const TripChange *change, const Message *message);

/* For an order that the change does not name. `trip` is the change's. */
const char *owners_next_of_unnamed(const Placing *placing, const Trip *trip, const TripChange *change,
                                   const Message *message);

/* Gives the trip and the orders their owners. */
void owners_settle(Board *board, const TripChange *change, const Message *message);

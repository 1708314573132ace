/* The one way in which a trip changes. The rules of engine/records/revision.h hold for each field, and these
 * besides:
 *
 * 1. An order's trip is a field of it. Its stop goes with that, since it means nothing on another trip.
 * 2. What an operator removed comes back only if a file says something new about it.
 * 3. A sheet speaks only of its own trips. If it drops an order that an operator has moved elsewhere, the
 *    order stays there until a sheet gives that trip without it too.
 * 4. If a file deletes the trip to which an operator moved an order, that goes back to where files have it.
 * 5. An order that a trip merely stops naming keeps its rank, since the trip that it went to may be waiting
 *    in the hospital.
 * 6. Of two trips in one sheet that name an order, the later has it. The earlier never takes it from another
 *    trip on the way, or each repeat would be two moves. */
#pragma once

#include "flow/trips/rules/board.h"

typedef enum {
    CHANGE_MADE,
    CHANGE_REPEATED, /* A file has said what files last said. */
    CHANGE_OUTDATED, /* Later data stands in place of all of it. */
    CHANGE_REFUSED,  /* The message has an error that says why, and the board is as it was. */
} ReviseEffect;

typedef struct {
    ReviseEffect effect;
    Trips losers;     /* The other trips that it took orders from. */
    Placings dropped; /* The orders that it took off a trip, and not for its own. */
    Strs kept_off;    /* The `oms_ref` of each that it names, and that stays where an operator has put it. */
    Strs left_alone;  /* What later data has kept it from changing, in words. */

    /* What an operator had removed, and a file has now brought back. */
    bool trip_returned;
    Strs orders_returned;
} ReviseResult;

/* Applies the message's change, which must have passed owners_check. Errors and warnings go to the message.
 * Records that an operator has given get their new owner even if the change is outdated. */
ReviseResult revise_board(Board *board, const TripChange *change, Message *message);

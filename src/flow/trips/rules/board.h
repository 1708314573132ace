/* Trips as they stand, and as files last described them. The command keeps all of a sheet's trips on a board;
 * the hub loads those that a batch of changes can touch. An order is on at most one trip of its schedule. */
#pragma once

#include "engine/flow.h"
#include "flow/trips/rules/change.h"

typedef struct {
    const char *key;
    const char *owner; /* See owners.h. */
    TripHeading heading;
    bool known; /* It has had a change. */
    bool deleted;
    int64_t line;  /* Of its heading, if a sheet set that on this board. */
    GQueue orders; /* Of Placing. */

    TripRow filed;       /* Its heading and `deleted`, Y or N, as files last gave them; blank if none has. */
    GQueue filed_orders; /* The Placings that files last had on it. */
    const char *file_times;
    int64_t rank, heading_rank; /* Of the arrivals that last gave all of it, and its heading. */
    int64_t since;              /* The rank at which it came to have orders, and so to need its id. */

    /* The last change that reached it, which may be another trip's that took an order. */
    int64_t touched_by, message;
    size_t turn;   /* On this board, from 1; or 0 if none has. Its own change counts before another's. */
    bool own_turn; /* Whether it was its own. */

    /* On this board an operator has given it, or an order on it, to another owner. */
    bool is_given;

    void *extra; /* Its keeper's. */
} Trip;

/* As the store has it. */
typedef enum {
    PLACING_PLAIN,
    PLACING_REMOVED,  /* An operator took it off its trip, as against deleting the trip. */
    PLACING_DISOWNED, /* An operator moved it to its trip, and files no longer have it on the one it left. */
} PlacingMark;

typedef struct {
    Order order, filed;    /* As it is, and as files last gave it. That is blank if none has. */
    Trip *trip, *filed_on; /* NULL for none. */
    PlacingMark mark;
    int64_t rank; /* Of the arrival that last named it. */
} PlacingState;

/* An order, and where it is. */
typedef struct {
    const char *key; /* SCHEDULE/OMS_REF */
    const char *owner;
    PlacingState now; /* Only placing_set changes it. */
    int64_t since;    /* The rank at which it came to need its order number. */
    bool changed;
    Trip *was_on;    /* Once it has changed: its trip before that, or NULL. */
    size_t named_in; /* The number of the last change on this board that spoke of it. */
    GList link, filed_link;
} Placing;

typedef LIST_OF(Trip *) Trips;
typedef LIST_OF(Placing *) Placings;

typedef struct {
    Arena *arena;
    GHashTable *trips, *placings;
    Trips touched;
    Placings changed;
    size_t turns, n_changes;
} Board;

Board board_new(Arena *arena);

/* Each adds a blank one if the board has none of that key. */
Trip *board_trip(Board *board, const char *key);
Placing *board_placing(Board *board, const char *key);

/* The placing of the order with that reference in the change's schedule. */
Placing *board_placing_in(Board *board, const TripChange *change, const char *oms_ref);

void placing_set(Placing *placing, const PlacingState *state);

/* Call it before a change to the placing, so that it is saved. */
void board_note_changed(Board *board, Placing *placing);

static inline bool trip_exists(const Trip *trip)
{
    return trip->known && !trip->deleted;
}

static inline bool placing_is_known(const Placing *placing)
{
    return *placing->now.order.oms_ref;
}

/* Notes that the message has reached the trip, as its own change or as another trip's. */
void board_touch(Board *board, Trip *trip, bool own, const Message *message);

/* The trips that changes have reached, in the order of their turns. */
Trips board_touched(Board *board);

/* In the order of the file: by stop, and then by `oms_ref`. */
typedef LIST_OF(const Order *) Orders;
Orders trip_orders(const Trip *trip, Arena *arena);

/* Text that changes whenever anything in the trip does, and that no other trip has. */
const char *trip_version(const Trip *trip, Arena *arena);

/* Trips as they stand, and the one way in which any of them changes. The command keeps all of a sheet's trips
 * on a board; the hub loads those that a batch of changes can touch.
 *
 * 1. An order is on at most one trip of its schedule.
 * 2. A trip, its heading and an order each note the arrival that last set them. A change from an earlier
 *    arrival, which a person has repaired, leaves them alone.
 * 3. An order that a trip merely stops naming keeps its note, since the trip that it went to may be
 *    waiting in the hospital. */
#pragma once

#include "flow/trips/change.h"

typedef struct {
    const char *key;
    Heading heading;
    bool known; /* It has had a change. */
    bool deleted;
    int64_t line; /* Of its heading, if a sheet set that on this board. */
    int64_t arrival, headed_by;
    GQueue orders; /* Of Placing. */

    /* The last change that reached it, which may be another trip's that took an order. */
    int64_t touched_by, message;
    size_t turn;   /* On this board, from 1; or 0 if none has. Its own change counts before another's. */
    bool own_turn; /* Whether it was its own. */

    void *extra; /* Its keeper's. */
} Trip;

typedef struct {
    const char *key; /* SCHEDULE/OMS_REF */
    Order order;
    Trip *trip; /* NULL if it is on none. */
    int64_t arrival;
    bool changed;
    GList link;
} Placing;

typedef LIST_OF(Trip *) Trips;

typedef struct {
    Arena *arena;
    GHashTable *trips, *placings;
    Trips touched;
    LIST_OF(Placing *) changed;
    size_t turns;
} Board;

Board board_new(Arena *arena);

/* Each adds a blank one if the board has none of that key. */
Trip *board_trip(Board *board, const char *key);
Placing *board_placing(Board *board, const char *key);

void placing_move(Placing *placing, Trip *trip);

typedef struct {
    int64_t arrival, message;
    const char *file;
} Origin;

typedef enum { CHANGE_MADE, CHANGE_OUTDATED, CHANGE_NO_TRIP, CHANGE_NO_ORDER } Effect;

typedef struct {
    Effect effect;
    LIST_OF(const Trip *) losers; /* The other trips that it took orders from. */
    Strs dropped;                 /* The `oms_ref` of each order that is now on no trip. */
} Applied;

/* Adds warnings to `problems`. */
Applied board_apply(Board *board, const Change *change, const Origin *origin, Problems *problems);

/* The trips that changes have reached, in the order of their turns. */
Trips board_touched(Board *board);

/* In the order of the file: by stop, and then by `oms_ref`. */
typedef LIST_OF(const Order *) Orders;
Orders trip_orders(const Trip *trip, Arena *arena);

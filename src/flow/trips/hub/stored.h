/* Trips, orders and customers in the store. */
#pragma once

#include "flow/trips/hub/hub.h"

/* A stored trip's `extra`. */
typedef struct {
    Str view;
    Str sent;       /* The edition that the warehouse has for it, packed. */
    bool ever_sent; /* With an order; or perhaps, in a file that a restore has forgotten. */
    bool failed;    /* At its last rendering. */
    int64_t touched_by;

    /* If it fails for another trip's sake: why, and when that will have left. Otherwise empty, and 0. */
    const char *waits_for;
    int64_t waits_until;
} StoredSending;

/* For a trip that has not been stored, it starts blank. */
StoredSending *stored_sending(Trip *trip, Arena *arena);

/* Puts on the board all that the changes can touch. */
void stored_load_subjects(Work *work, Board *board, const TripChange *const *changes, size_t n);

/* Puts orders on the board, but not their trips. */
void stored_load_orders(Work *work, Board *board, const Strs *keys);

/* Puts trips on the board, with all of their orders. */
void stored_load_trips(Work *work, Board *board, const Strs *keys);

/* Puts one trip on the board with its orders; NULL if it is not stored. */
Trip *stored_trip(Work *work, Board *board, const char *key);

/* A renderer that knows the customers of the board's orders, and those in `more`, which may be NULL. */
Renderer stored_renderer(Work *work, const Board *board, const Strs *more);

/* All but what concerns sending, of which only the view. */
void stored_save_trip(Work *work, const Trip *trip, Str view);
void stored_save_placing(Work *work, const Placing *placing);

/* Notes that the warehouse has `sent` for the trip, in place of `before`. */
void stored_save_sent(Work *work, const Trip *trip, const Edition *before, const Edition *sent);

/* The view of a trip that fails. It is like no other, not even itself, so that each change to it is tried. */
#define VIEW_FAILING STR("!")

/* Text that changes whenever the trip's rendering does, in the flow's file or in any side's copy. */
Str stored_view_of(const Renderer *renderer, const Trip *trip, const Rendering *rendering);
bool stored_view_has_changed(const StoredSending *sending, Str view);

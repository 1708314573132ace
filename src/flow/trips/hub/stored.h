/* Trips, orders and customers in the store. */
#pragma once

#include "flow/trips/hub/hub.h"

extern const char *const trips_migrations[];

/* A stored trip's `extra`. */
typedef struct {
    Str view;
    Str sent;       /* The names of the orders that the warehouse has for it, with a line end after each. */
    bool ever_sent; /* With an order; or perhaps, in a file that a restore has forgotten. */
    bool failed;    /* At its last rendering. */
    int64_t touched_by;
} Sending;

/* For a trip that has not been stored, it starts blank. */
Sending *trip_sending(Trip *trip, Arena *arena);

/* Puts orders on the board, and adds the keys of their trips to `trips`. */
void stored_load_orders(Work *work, Board *board, const Strs *keys, Strs *trips);

/* Puts trips on the board, with all of their orders. */
void stored_load_trips(Work *work, Board *board, const Strs *keys);

/* The same for one trip alone; NULL if it is not stored. */
Trip *stored_trip(Work *work, Board *board, const char *key);

/* A renderer that knows the customers of the board's orders, and those in `more`, which may be NULL. */
Renderer stored_renderer(Work *work, const Board *board, const Strs *more);

/* All but what concerns sending, of which only the view. */
void stored_save_trip(Work *work, const Trip *trip, Str view);
void stored_save_placing(Work *work, const Placing *placing);

/* That of a trip which fails is like no other, not even itself, so that each change to it is tried. */
Str view_of(const Rendering *rendering);
bool view_has_changed(const Sending *sending, Str view);

/* What the warehouse's file says about a trip. */
#pragma once

#include "flow/trips/board.h"
#include "flow/trips/rules.h"

typedef struct {
    const TripRules *rules;
    Customers *customers; /* At least those of the trips' orders. */
    const char *file;     /* For problems; may be NULL. */
    Arena *arena;
} Renderer;

typedef struct {
    Str text;          /* Empty if the trip has no eligible order, or fails. */
    Strs orders;       /* Names for its eligible orders, by which to tell that one has moved. */
    Problems problems; /* Why it fails. */
} Rendering;

Rendering trip_render(const Renderer *renderer, const Trip *trip);

/* The trip's record alone, which tells the warehouse that it has no orders. */
Rendering trip_render_empty(const Renderer *renderer, const Trip *trip, const char *now);

/* Why an order of one of the depot's trips is not eligible, as a clause; or NULL if it is. */
const char *order_left_out(const Renderer *renderer, const Order *order);

/* For an eligible order. */
const char *order_number(const Renderer *renderer, const Order *order);

void change_warn_of_customers(const Renderer *renderer, const Change *change, Problems *problems);

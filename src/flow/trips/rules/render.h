/* What the warehouse's file says about a trip. */
#pragma once

#include "flow/trips/rules/edition.h"
#include "flow/trips/rules/rules.h"

/* Two different references would be one order at the warehouse. */
extern const ProblemDef SAME_ORDER_NUMBER;

typedef struct {
    const TripRules *rules;
    Customers *customers; /* At least those of the trips' orders. */
    const char *file;     /* For problems; may be NULL. */
    Arena *arena;
    LIST_OF(const TripRules *) fuller; /* In a hub: those of the sides whose copies say more. */
} Renderer;

typedef struct {
    Str text;          /* Empty if the trip has no eligible order, or fails. */
    Edition edition;   /* What the text says, or would. */
    Problems problems; /* Why it fails. */
} Rendering;

/* These two give the trip as it is now. */
Edition trip_edition(const Renderer *renderer, const Trip *trip);
Rendering trip_render(const Renderer *renderer, const Trip *trip);

/* The trip as `edition` has it. */
Rendering trip_render_edition(const Renderer *renderer, const Trip *trip, Edition edition);

/* The trip's record alone, which tells the warehouse that it has no orders. */
Rendering trip_render_empty(const Renderer *renderer, const Trip *trip, const char *now);

/* Why an order of one of the depot's trips is not eligible, as a clause; or NULL if it is. */
const char *order_left_out(const Renderer *renderer, const Order *order);

/* For an eligible order. */
Drop order_drop(const Renderer *renderer, const Order *order);

/* With the order numbers of this renderer's layout, which may be wider or narrower than it was made for. */
Edition edition_renumbered(const Renderer *renderer, const Edition *edition);

void change_warn_of_customers(const Renderer *renderer, const TripChange *change, Problems *problems);

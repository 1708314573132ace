/* The order in which a receiver hears of trips. */
#pragma once

#include "flow/trips/rules/board.h"

/* Lists of orders' names, with a line end after each. */
typedef struct {
    Str lost; /* It had these when it was last sent, and has them no longer. */
    Str has;
} LineupHolding;

/* For a trip that `had` some names and `has` these. */
LineupHolding lineup_holding(Str had, Str has, Arena *arena);

/* Gives the trips' places in `trips`, in the order in which to write them. That is the order they have, but
 * that a trip which lost an order is brought before the one that has it. Those in a circle keep their own
 * order. */
size_t *lineup_order(const LineupHolding *trips, size_t n, Arena *arena);

/* The trips that changes have reached, in that order by the moves that those made. */
Trips lineup_touched(Board *board);

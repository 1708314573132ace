/* An edition is one version of a trip as the warehouse gets it: its departure and its eligible orders. */
#pragma once

#include "flow/trips/rules/board.h"

typedef struct {
    const Order *order;
    const char *owner, *number;
} Drop;

/* A zeroed one has no orders. */
typedef struct {
    const char *depart;
    LIST_OF(Drop) drops; /* In the order of the file. */
} Edition;

/* As text for the store, which is empty for one with no orders; and back. */
Str edition_pack(const Edition *edition, Arena *arena);
Edition edition_unpack(Str packed, Arena *arena);

/* An earlier edition of the trip, without the orders that are no longer on it. */
Edition edition_remaining(const Edition *edition, const Trip *trip, Arena *arena);

/* An edition, without the orders that a later one lacks. */
Edition edition_remaining_in(const Edition *edition, const Edition *later, Arena *arena);

/* Names by which to tell that an order has moved, with a line end after each. We know an order by its
 * schedule and `oms_ref`, and the warehouse by its number, so it has a name for each. */
Str edition_names(const Edition *edition, const Trip *trip, Arena *arena);

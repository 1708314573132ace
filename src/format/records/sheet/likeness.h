/* How much a row looks like a sheet's data, for a row that no header vouches for. Private to format/. */
#pragma once

#include "format/records/sheet/header.h"

typedef struct {
    size_t filled; /* How many of the layout's fields it has text for. */
    /* Of those that are more than free text: how many read, and how many do not. */
    size_t right, wrong;
} Likeness;

/* Reads the row in silence, as if it stood under `header`. */
Likeness likeness_of(const Row *row, const Header *header, const Reading *reading, Arena *arena);

/* Houses that belong to a master and are missing from its totals. While there is one, the master's FHLs would
 * tell the airline too little. */
#pragma once

#include "flow/air/rules/house.h"

/* A house that a file named, and that did not load. */
typedef struct {
    Str master;
    Str number; /* As it was written, since it may be what is wrong. */
} Refusal;

typedef LIST_OF(Refusal) Refusals;

/* The house that a refused number stands for: RF-26015 gives RF26015. Text with no letter or digit stays as
 * it is. */
const char *missing_plain_number(Str written, Arena *arena);

/* Refusals' numbers by their master. */
typedef struct RefusedNumbers RefusedNumbers;

RefusedNumbers *missing_refused_by_master(Refusals refusals, Arena *arena);

/* Never NULL. */
const Strs *missing_refused_of(const RefusedNumbers *refused, Str master);

typedef struct {
    Str number;
    Parts lacks; /* Its MAN, its GDS or both; 0 for one that was refused. */
} MissingHouse;

typedef LIST_OF(MissingHouse) MissingHouses;

/* Which of its MAN and its GDS a house lacks. It counts towards its master once it has both. */
static inline Parts house_lacks_to_count(const House *house)
{
    return (PART_MANIFEST | PART_GOODS) & ~house_parts(house);
}

/* `live` are the master's houses, and `cancelled` the numbers of those that no longer count. A refusal of one
 * of either adds nothing, even where it has the number with punctuation: that was only a correction. */
MissingHouses missing_find(const Houses *live, const Strs *cancelled, const Strs *refused, Arena *arena);

/* "house H2 (refused) and house H3 (no MAN)" */
const char *missing_describe(const MissingHouses *missing, Arena *arena);

/* Their numbers, a line each. */
Str missing_numbers(const MissingHouses *missing, Arena *arena);

/* Whether each is in such a list. */
bool missing_all_among(const MissingHouses *missing, Str numbers, Arena *arena);

/* Weights as exact decimals, so that pounds and kilograms add up without a rounding error. */
#pragma once

#include "base/arena.h"

typedef enum { UNIT_KILOGRAMS = 'K', UNIT_POUNDS = 'L' } WeightUnit;

/* In 10^-23 kg, which holds 15 decimals of either unit exactly. Far past anything that flies, it
 * stops growing rather than wrap. */
typedef struct {
    unsigned __int128 grains;
} Weight;

/* A figure without the zeros and the point that add nothing, to compare it by: 020.0 gives 20. */
Str figure_essence(Str figure);

static inline bool figure_equal(Str a, Str b)
{
    return str_equal(figure_essence(a), figure_essence(b));
}

/* A WeightCode: blank is kilograms. */
WeightUnit weight_unit(Str code);

/* "kg" or "lb". */
static inline const char *weight_unit_name(WeightUnit unit)
{
    return unit == UNIT_POUNDS ? "lb" : "kg";
}

/* `number` is digits with at most one point. */
Weight weight_of(Str number, WeightUnit unit);

Weight weight_add(Weight a, Weight b);

/* Rounded half up to one place, 0.1 at least, without a trailing ".0". */
const char *weight_format(Weight weight, WeightUnit unit, Arena *arena);

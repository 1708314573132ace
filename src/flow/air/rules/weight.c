#include "flow/air/rules/weight.h"

typedef unsigned __int128 Grains;

#define MAX_UNITS INT64_C(100000000000000)

/* One unit is this many steps, so a step is the 15th decimal. */
#define STEPS INT64_C(1000000000000000)

/* A pound is 0.45359237 kg by definition. */
static Grains grains_per_step(WeightUnit unit)
{
    return unit == UNIT_POUNDS ? 45359237 : 100000000;
}

WeightUnit weight_unit(Str code)
{
    return code.n > 0 && g_ascii_toupper(code.p[0]) == UNIT_POUNDS ? UNIT_POUNDS : UNIT_KILOGRAMS;
}

Weight weight_of(Str number, WeightUnit unit)
{
    Str decimals = number;
    Str whole = str_cut(&decimals, '.');

    int64_t units = 0;
    for (size_t i = 0; i < whole.n; i++)
        units = MIN(units * 10 + (whole.p[i] - '0'), MAX_UNITS);

    int64_t steps = 0;
    int64_t place = STEPS / 10;
    for (size_t i = 0; i < decimals.n; i++, place /= 10)
        steps += place * (decimals.p[i] - '0');
    return (Weight){((Grains)units * STEPS + steps) * grains_per_step(unit)};
}

Weight weight_add(Weight a, Weight b)
{
    const Grains most = (Grains)1 << 126;
    return (Weight){MIN(a.grains + b.grains, most)};
}

const char *weight_format(Weight weight, WeightUnit unit, Arena *arena)
{
    Grains tenth = grains_per_step(unit) * (STEPS / 10);
    int64_t tenths = MAX((int64_t)((weight.grains + tenth / 2) / tenth), 1);
    if (tenths % 10 == 0)
        return arena_printf(arena, "%" G_GINT64_FORMAT, tenths / 10);
    return arena_printf(arena, "%" G_GINT64_FORMAT ".%d", tenths / 10, (int)(tenths % 10));
}

Str figure_essence(Str figure)
{
    if (figure.n > 0 && memchr(figure.p, '.', figure.n)) {
        while (figure.p[figure.n - 1] == '0')
            figure.n--;
        if (figure.p[figure.n - 1] == '.')
            figure.n--;
    }
    while (figure.n > 1 && figure.p[0] == '0')
        figure = str_skip(figure, 1);
    return figure;
}

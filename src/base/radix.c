#include "base/radix.h"

#include <glib.h>
#include <string.h>

enum { DIGIT_BITS = 8, N_DIGITS = 1 << DIGIT_BITS };

static void sort_by_digit(const Keyed *from, Keyed *to, size_t n, int shift)
{
    size_t starts[N_DIGITS + 1] = {0};
    for (size_t i = 0; i < n; i++)
        starts[(from[i].key >> shift) % N_DIGITS + 1]++;
    for (size_t digit = 1; digit < N_DIGITS; digit++)
        starts[digit] += starts[digit - 1];
    for (size_t i = 0; i < n; i++)
        to[starts[(from[i].key >> shift) % N_DIGITS]++] = from[i];
}

void radix_sort(Keyed *items, size_t n)
{
    uint64_t varying = 0;
    for (size_t i = 1; i < n; i++)
        varying |= items[i].key ^ items[0].key;
    g_autofree Keyed *spare = g_new(Keyed, n);
    Keyed *from = items, *to = spare;
    for (int shift = 0; shift < 64; shift += DIGIT_BITS) {
        if ((varying >> shift) % N_DIGITS == 0)
            continue;
        sort_by_digit(from, to, n, shift);
        to = from;
        from = from == items ? spare : items;
    }
    if (from != items)
        memcpy(items, from, n * sizeof *items);
}

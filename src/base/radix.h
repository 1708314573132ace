/* Sorting by a number, in linear time. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint64_t key;
    void *item;
} Keyed;

/* Items with one key keep their order. */
void radix_sort(Keyed *items, size_t n);

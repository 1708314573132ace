/* Finds the rows of a container's history that one row can correct, or be corrected by. One container number
 * may have thousands of rows, so a correction must not look at them all. */
#pragma once

#include "base/radix.h"
#include "flow/ocean/rules/history.h"

/* Rows, in the order of their keys. */
typedef struct {
    Keyed *items;
    size_t n;
} RowIndex;

/* It starts as zeros, and is filled on first use, since most histories have no correction. */
typedef struct RelatedRows {
    RowIndex by_time; /* All rows but COARRI's cancellations, which nothing corrects by their time. */
    RowIndex
        by_group; /* Each row under the address of its DCSA event, and under that of its COARRI thread. */
    Move **found;
} RelatedRows;

void related_rows_clear(RelatedRows *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RelatedRows, related_rows_clear)

/* The rows of `by_time` within `repeat_within` of `row`, and all those of its event or its thread. A row may
 * come more than once. The list ends with NULL, and lasts until the next call. The history is in the order of
 * time. */
Move *const *related_rows_find(const History *history, const Move *row);

/* Such loops cannot be nested. */
#define EACH_RELATED(other, history, row)                                                                    \
    for (Move *const *at_ = related_rows_find(history, row), *(other); ((other) = *at_); at_++)

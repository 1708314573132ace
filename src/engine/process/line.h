/* The line: a flow's arrivals that have messages waiting, in the order in which they came. */
#pragma once

#include "config/config.h"

/* An arrival of more bytes than this is big, and others may pass it: see passing.h. */
enum { LARGEST_SMALL_ARRIVAL = 2 << 20 };

typedef struct {
    int64_t id;
    const char *partner; /* Or OWNER_US. */
    bool from_flow;      /* Another flow made it. */
    bool is_big;
    bool is_whole; /* It has yet to be split. */
} WaitingArrival;

typedef LIST_OF(WaitingArrival) Line;

/* Only the start of a long one. */
Line line_read(Tx *tx, const Flow *flow);

/* NULL if the arrival is not in it. */
const WaitingArrival *line_find(const Line *line, int64_t arrival);

/* Whether the arrival is in it, and none of its partner's stands before it. */
bool line_has_as_partners_first(const Line *line, int64_t arrival);

/* When a flow's file is overdue. */
#pragma once

#include "base/yaml.h"

typedef struct Expectation Expectation;

/* Reads a flow's `expect`. */
const Expectation *expect_read(const Node *node, Arena *arena, GError **error);

typedef struct {
    int64_t began; /* When a hub first ran the flow, or the side. */
    int64_t last;  /* Its latest arrival; or 0. */
} Arrivals;

/* When the file was due that is overdue at `now`, as in "07:00 (UTC) on 2027-01-04"; or NULL. */
const char *expect_overdue(const Expectation *expectation, Arrivals arrivals, int64_t now, Arena *arena);

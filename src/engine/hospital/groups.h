/* The hospital by cause. A group is a flow's cases with one code and one detail: see problem_detail. For
 * `not-yours` the detail is the sender. */
#pragma once

#include "config/config.h"
#include "store/db.h"

#include <jansson.h>

typedef struct {
    const char *flow, *code, *detail;
} CaseGroup;

/* The largest `most` groups of these flows. */
json_t *groups_list(Tx *tx, const Config *config, const Strs *flows, size_t most);

/* A group's cases after the one with the id `after`, oldest first. */
Ints groups_cases(Tx *tx, const CaseGroup *group, int64_t after, int64_t most);

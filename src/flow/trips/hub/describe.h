/* How a trip stands. */
#pragma once

#include "flow/trips/hub/hub.h"

/* The trip with its orders, why any are left out, a `summary` and its latest `records`; NULL if it is not
 * stored. */
json_t *describe_trip(Work *work, const char *key);

/* The first few, and how many more there are. */
const char *describe_names(const Strs *names, Arena *arena);

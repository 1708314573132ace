/* Arrivals, messages and deliveries as JSON, in the forms of docs/openapi.yaml. */
#pragma once

#include "config/config.h"

#include <jansson.h>

/* Each gives an array in the order of `ids`, less any that are gone. */
json_t *timeline_arrivals(Tx *tx, const Ints *ids);
json_t *timeline_messages(Tx *tx, const Ints *ids);
json_t *timeline_deliveries(Tx *tx, const Ints *ids);

/* Messages under their arrivals, with their deliveries, and what the flows say of their keys. A flow that
 * says nothing of those is asked about `reference`, which is what was searched for; or NULL. */
json_t *timeline_of(Tx *tx, const Config *config, const Ints *messages, const char *reference);

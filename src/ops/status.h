/* How a hub stands. docs/operations.md has the forms. */
#pragma once

#include "config/config.h"

#include <jansson.h>

json_t *status_report(Tx *tx, const Config *config);

/* Whether nothing is waiting, in the hospital or failing. */
bool status_is_clear(Tx *tx);

/* The configuration's flows, and then any that have left it with work unfinished. */
Strs status_flows(Tx *tx, const Config *config);

/* `flow` is NULL for one that has left the configuration. */
json_t *status_endpoints(Tx *tx, const Flow *flow, const char *name);

/* When the first of a flow's waiting messages arrived; 0 if none waits. */
int64_t status_oldest_waiting(Tx *tx, const char *flow);

/* A flow's messages or deliveries in one state, up to 100,000. */
int64_t status_count(Tx *tx, const char *table, const char *flow, const char *state);

/* How a hub stands. docs/operations.md has the forms. */
#pragma once

#include "config/config.h"

#include <jansson.h>

json_t *status_report(Tx *tx, const Config *config);

/* The configuration's flows, broken ones too, and then any that have left it with work unfinished. */
Strs status_flows(Tx *tx, const Config *config);

/* `flow` is NULL for one that has left the configuration. */
json_t *status_endpoints(Tx *tx, const Flow *flow, const char *name);

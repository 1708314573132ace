/* How the hub stands. */
#pragma once

#include "engine/config.h"

#include <jansson.h>

/* docs/operations.md has the form. Flows and endpoints that the configuration has lost are in it for as long
 * as something of theirs is unfinished. */
json_t *status_report(Tx *tx, const Config *config);

/* Whether nothing is refused, stuck or undelivered. */
bool status_is_clear(Tx *tx);

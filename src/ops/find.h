/* Where a shipment's data is. */
#pragma once

#include "engine/config.h"

#include <jansson.h>

/* The newest `limit` messages that touched a reference, under their arrivals and with their deliveries. If
 * none has it whole, those with a reference that starts so. docs/operations.md has the form. */
json_t *find_report(Tx *tx, const Config *config, const char *reference, int64_t limit);

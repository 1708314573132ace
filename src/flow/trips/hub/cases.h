/* Cases that the flow opens for a trip that it has taken in and cannot pass on. The body of one is the trip
 * as it stands, for a person to edit. */
#pragma once

#include "flow/trips/hub/hub.h"

/* `key` is the trip's, or one under that. */
void cases_open(Work *work, const Trip *trip, const char *key, const Problems *problems);

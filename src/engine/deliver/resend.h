/* Doing again what was done once. Each gives the id of what it made. */
#pragma once

#include "engine/hub.h"

/* Takes an arrival's bytes in again, under the same name. */
bool replay_arrival(Hub *hub, const Flow *flow, int64_t arrival, const char *who, int64_t *id,
                    GError **error);

/* Queues a finished delivery's name and bytes for its endpoint, behind whatever waits with its key. */
bool resend_delivery(Hub *hub, const Flow *flow, int64_t delivery, const char *who, int64_t *id,
                     GError **error);

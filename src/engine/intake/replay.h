/* Replays: a person has an arrival's bytes taken in again, under the same name. */
#pragma once

#include "engine/hub.h"

/* Gives the new arrival's id. */
bool replay_arrival(Hub *hub, const Flow *flow, int64_t arrival, const char *who, int64_t *id,
                    GError **error);

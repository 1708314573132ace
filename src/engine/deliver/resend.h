/* Resends: a person has a finished delivery's name and bytes sent to its endpoint again. */
#pragma once

#include "engine/hub.h"

/* Gives the id of the new delivery, which goes behind whatever waits with its key. */
bool resend_delivery(Hub *hub, const Flow *flow, int64_t delivery, const char *who, int64_t *id,
                     GError **error);

/* Sending trips again, for the command and the route that ask for it. */
#pragma once

#include "engine/hub.h"

/* Gives each a record that sends it even if nothing has changed, and has the job run at once. */
bool resend_trips(Hub *hub, const Flow *flow, const Strs *trips, const char *who, GError **error);

/* Holding work, and freeing it. Each act is kept, with who did it. */
#pragma once

#include "engine/hub.h"

/* A paused endpoint is left alone. One that is resumed is tried at once, whatever its timers say. */
bool pause_set_endpoint(Hub *hub, const Endpoint *endpoint, bool paused, const char *who, GError **error);

/* Pauses or resumes each destination that a partner's side has now. */
bool pause_set_side(Hub *hub, const Side *side, bool paused, const char *who, GError **error);

/* Holds or frees a flow's deliveries. */
bool pause_begin(Hub *hub, const Flow *flow, const char *who, GError **error);

/* A restored flow that numbers its files needs `next_number`. Otherwise it may be 0. */
bool pause_end(Hub *hub, const Flow *flow, int64_t next_number, const char *who, GError **error);

/* For a store that has just been restored: some of what waits in it may have been sent since. */
void pause_after_restore(Tx *tx, const Config *config);

/* Holding work, and freeing it. Each act is kept, with who did it. What is resumed is tried at once, whatever
 * its timers say. */
#pragma once

#include "engine/hub.h"

/* A paused endpoint is left alone. */
bool pause_set_endpoint(Hub *hub, const Endpoint *endpoint, bool paused, const char *who, GError **error);

/* Pauses or resumes each destination of a partner's side. One that later replaces a paused one is paused too.
 */
bool pause_set_side(Hub *hub, const Side *side, bool paused, const char *who, GError **error);

/* Holds or frees a flow's deliveries. */
bool pause_begin(Hub *hub, const Flow *flow, const char *who, GError **error);

/* A restored flow that numbers its files needs `next_number`. Otherwise it may be 0. */
bool pause_end(Hub *hub, const Flow *flow, int64_t next_number, const char *who, GError **error);

bool pause_holds_flow(Tx *tx, const Flow *flow);

/* Those that have a paused destination in the flow. */
Strs pause_list_partners(Tx *tx, const Flow *flow);

/* For a store that has just been restored: some of what waits in it may have been sent since. */
void pause_after_restore(Tx *tx, const Config *config);

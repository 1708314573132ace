/* What a person can do to a hub. Each act is kept, with who did it. */
#pragma once

#include "engine/body.h"

typedef enum { REPAIR_RETRY, REPAIR_DISCARD } Repair;

/* Acts on those of the cases that are still in the hospital, and counts them. */
bool repair_cases(Hub *hub, Repair repair, const Ints *ids, const char *who, int64_t *count, GError **error);

/* Gives a message in the hospital a new body, and retries it. The original is kept. `changes`, which may be
 * NULL, tells the audit trail what differs. */
bool repair_edit(Hub *hub, int64_t id, const Draft *body, const char *who, GError **error);
void repair_edit_in(Tx *tx, int64_t id, const Draft *draft, const char *who, const char *changes);

/* A paused endpoint is left alone. One that is resumed is tried at once, whatever its timers say. */
bool repair_pause_endpoint(Hub *hub, const Endpoint *endpoint, bool paused, const char *who, GError **error);

/* Holds or frees a flow's deliveries. */
bool repair_pause(Hub *hub, const Flow *flow, const char *who, GError **error);

/* A restored flow that numbers its files needs `next_number`. Otherwise it may be 0. */
bool repair_resume(Hub *hub, const Flow *flow, int64_t next_number, const char *who, GError **error);

/* For a store that has just been restored: some of what waits in it may have been sent since. */
void repair_after_restore(Tx *tx, void *hub);

/* Clearing away deliveries that have not got through: a person gives them up, or moves them. Each act is
 * audited. */
#pragma once

#include "engine/hub.h"

/* Gives up one or more deliveries; or none, if one of them has finished. One that finishes meanwhile is not
 * counted. */
bool clear_deliveries(Hub *hub, const Ints *ids, const char *who, int64_t *count, GError **error);

/* All that waits for one of a flow's destinations. An endpoint is named by its URL as written, or by its id.
 */
typedef struct {
    const char *flow, *from;
    const char *to; /* Where it goes instead; NULL gives it up. */
    const char
        *to_partner; /* Whose that is. It must be said for a partner that the backlog was not meant for. */
    const char *who;
} BacklogOrder;

bool clear_backlog(Hub *hub, const BacklogOrder *order, int64_t *count, GError **error);

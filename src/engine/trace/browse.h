/* Lists of what has passed through a hub, in the forms of docs/openapi.yaml. */
#pragma once

#include "store/page.h"

/* A sender is not shown the cases that a job has hung on its arrival, or what `source` tells of us. */
typedef enum { BROWSE_AS_STAFF, BROWSE_AS_SENDER } BrowseView;

/* Ends the `source` of what an operator has sent as a partner. */
#define ON_ITS_BEHALF ", on the partner's behalf"

/* Newest first. Unless `partner` is NULL, only its own, and as it may see them. */
json_t *browse_arrivals(Tx *tx, const Strs *flows, const char *partner, const Page *page);
json_t *browse_arrival(Tx *tx, int64_t id, BrowseView view);

/* Those of one arrival in their order; or with an `arrival` of 0, all of them, newest first. */
json_t *browse_messages(Tx *tx, const char *flow, const char *state, int64_t arrival, const Page *page);

json_t *browse_deliveries(Tx *tx, const char *flow, const char *state, const Page *page);

/* The oldest of those that wait or were refused, each with its endpoint's id and receivers. */
json_t *browse_unfinished_deliveries(Tx *tx, const char *flow, int64_t most);

/* An arrival's messages by state, counting up to `most` of each. */
json_t *browse_counts(Tx *tx, const char *flow, int64_t arrival, BrowseView view, int64_t most);

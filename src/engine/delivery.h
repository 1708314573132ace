/* Deliveries in the store.
 *
 * Of the unfinished deliveries with one endpoint and key, only the first can be due. The next becomes due in
 * the transaction that ends it, so a key's deliveries leave in order and only its latest can repeat. */
#pragma once

#include "engine/config.h"

/* Spelled as in the index deliveries_open, which a query must repeat to use it. */
#define IS_OPEN "state IN ('waiting', 'hospital')"

/* Queues a body for each endpoint. `cause` is the message, or for a report the arrival, that it comes of. */
void delivery_queue(Tx *tx, const Endpoints *to, Str key, const char *name, int64_t body, int64_t cause);

/* Makes a key's next delivery due, once the one before it has been delivered or discarded. */
void delivery_advance(Tx *tx, int64_t endpoint, Str key);

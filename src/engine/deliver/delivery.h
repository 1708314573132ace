/* Deliveries in the store.
 *
 * A delivery is due only while it is the first unfinished one of each of its keys at its endpoint. The next
 * becomes due in the transaction that ends it, so a key's deliveries leave in order and only its latest can
 * repeat.
 *
 * A delivery's one key is in its row. Where a kind's outputs may have many, all its deliveries are `bundled`:
 * their keys are in bundle_keys, which costs a row for each. No endpoint has both sorts. */
#pragma once

#include "config/config.h"

/* Spelled as in the index deliveries_open, which a query must repeat to use it. */
#define IS_OPEN "state IN ('waiting', 'hospital')"

/* The code of every delivery's case. */
#define DELIVERY_REFUSED "delivery-refused"

/* Queues the output, whose body has been saved, for one endpoint. Returns the delivery's id. */
int64_t delivery_queue(Tx *tx, const Endpoint *to, const Output *output, int64_t body);

/* Queues a copy of a finished delivery, and returns its id. */
int64_t delivery_repeat(Tx *tx, int64_t earlier);

/* Which deliveries wait for one. */
typedef struct {
    int64_t id, endpoint;
    Str key;
    bool bundled; /* Its keys are in bundle_keys, and `key` only names it. */
} Turn;

/* Makes those behind it due, once it has been delivered or discarded. */
void delivery_advance(Tx *tx, const Turn *ended);

/* Gives a waiting bundle its place behind the earlier ones of these keys. */
void delivery_enter_bundle(Tx *tx, const Turn *bundle, const Strs *keys);

/* Links a delivery, or an arrival that a flow handed over, to the messages whose data it has. */
void delivery_add_causes(Tx *tx, int64_t delivery, const Ints *causes);

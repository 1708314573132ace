/* Deliveries in the store.
 *
 * Of the unfinished deliveries with one endpoint and key, only the first can be due. The next becomes due in
 * the transaction that ends it, so a key's deliveries leave in order and only its latest can repeat.
 * A bundle has many keys, and is due once it is the first of each. */
#pragma once

#include "config/config.h"

/* Spelled as in the index deliveries_open, which a query must repeat to use it. */
#define IS_OPEN "state IN ('waiting', 'hospital')"

/* The code of every delivery's case. */
#define DELIVERY_REFUSED "delivery-refused"

/* Queues a body for each endpoint. `cause` is the message, or for a report the arrival, that it comes of. */
void delivery_queue(Tx *tx, const Endpoints *to, Str key, const char *name, int64_t body, int64_t cause);

/* The same for a body that comes of many messages. */
void delivery_queue_for(Tx *tx, const Endpoints *to, Str key, const char *name, int64_t body,
                        const Ints *causes);

/* Text for a person to read. A mail has it as its text; other endpoints deliver it as a file. */
typedef struct {
    Str key;
    const char *name, *subject;
    int64_t body;
    int64_t cause;              /* As above; or 0. */
    const char *return_address; /* Needed by an endpoint that only replies. */
} Letter;

void delivery_queue_letter(Tx *tx, const Endpoint *to, const Letter *letter);

void delivery_queue_bundle(Tx *tx, const Endpoint *to, const Bundle *bundle, int64_t body);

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

/* Bytes in the store. A body never changes. A big one is kept in chunks, so that neither writing nor
 * reading it needs a long transaction or much memory. */
#pragma once

#include "engine/flow/body.h"
#include "engine/hub.h"

enum {
    CHUNK_SIZE = 1 << 20,
    DIGEST_SIZE = 32,
};

/* For a query that joins `bodies b`: its bytes if they are few, and otherwise NULL. */
#define SMALL_BODY "CASE WHEN b.size <= 65536 THEN b.tail END"

/* Returns the new body's id. */
int64_t body_put(Tx *tx, Str bytes);

/* For a small one; body_retire is for any. */
void body_delete(Tx *tx, int64_t id);

/* 0 if there is no such body. */
int64_t body_size(Tx *tx, int64_t id);

/* Hands all of it to `sink`, a piece at a time. If that fails, so does the transaction. */
void body_pour(Tx *tx, int64_t id, Sink *sink, void *user);

/* The chunk, or the tail, that holds `offset`. */
Str body_get_piece(Tx *tx, int64_t id, int64_t size, int64_t offset);

/* draft_add, for a draft as its `user`. */
Sink draft_sink;

/* Removes a few chunks of drafts that were given up, and says whether there were any. */
bool drafts_sweep(Hub *hub, bool *swept, GError **error);

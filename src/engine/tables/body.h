/* Bytes in the store. A body never changes. A big one is kept in chunks, so that neither writing nor
 * reading it needs a long transaction or much memory. */
#pragma once

#include "engine/hub.h"

enum {
    CHUNK_SIZE = 1 << 20,
    DIGEST_SIZE = 32,
};

/* For a query that joins `bodies b`: its bytes if they are few, and otherwise NULL. */
#define SMALL_BODY "CASE WHEN b.size <= 65536 THEN b.tail END"

/* Returns the new body's id. */
int64_t body_put(Tx *tx, Str bytes);

void body_delete(Tx *tx, int64_t id);

/* The same for one of any size: its chunks are left to drafts_sweep. Where an arrival had it, 0 then stands
 * for it, and reading that fails as not found. */
void body_retire(Tx *tx, int64_t id);

/* 0 if there is no such body. */
int64_t body_size(Tx *tx, int64_t id);

/* All of it, in the transaction's arena. */
Str body_get(Tx *tx, int64_t id);

/* Hands all of it to `sink`, a piece at a time. If that fails, so does the transaction. */
void body_pour(Tx *tx, int64_t id, Sink *sink, void *user);

/* The chunk, or the tail, that holds `offset`. */
Str body_get_piece(Tx *tx, int64_t id, int64_t size, int64_t offset);

/* A body on its way in. Each chunk is committed as it fills; the body exists only once it is saved. */
typedef struct Draft Draft;

/* With no hub it keeps nothing but the size and the digest. */
Draft *draft_new(Hub *hub);
bool draft_add(Draft *draft, Str bytes, GError **error);
Sink draft_sink; /* The same, for a draft as its `user`. */
int64_t draft_size(const Draft *draft);

/* Nothing may be added afterwards. */
Str draft_digest(Draft *draft);

/* Returns the body's id. */
int64_t draft_save(Tx *tx, const Draft *draft);

/* The chunks of one that was not saved are left to drafts_sweep. */
void draft_free(Draft *draft);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Draft, draft_free)

/* Removes a few chunks of drafts that were given up, and says whether there were any. */
bool drafts_sweep(Hub *hub, bool *swept, GError **error);

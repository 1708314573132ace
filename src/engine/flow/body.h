/* Bytes of any size in the store, such as a photo, which a flow's tables name by an id. A body never changes.
 */
#pragma once

#include "store/db.h"

struct Hub;

/* All of it, in the transaction's arena. */
Str body_get(Tx *tx, int64_t id);

/* Removes it; a big one's chunks are swept away later. Where an arrival had it, 0 then stands for it, and
 * reading that fails as not found. */
void body_retire(Tx *tx, int64_t id);

/* A body on its way in. Each chunk is committed as it fills; the body exists only once it is saved. */
typedef struct Draft Draft;

/* With no hub it keeps nothing but the size and the digest. */
Draft *draft_new(struct Hub *hub);
bool draft_add(Draft *draft, Str bytes, GError **error);
int64_t draft_size(const Draft *draft);

/* Nothing may be added afterwards. */
Str draft_digest(Draft *draft);

/* Returns the body's id. */
int64_t draft_save(Tx *tx, const Draft *draft);

/* The chunks of one that was not saved are swept away later. */
void draft_free(Draft *draft);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Draft, draft_free)

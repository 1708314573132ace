/* What a flow's worker remembers of waiting arrivals between its tasks: their keys, and the parts that have
 * been cut from them but not stored yet. None of it is needed after a stop. */
#pragma once

#include "engine/process/queue.h"

typedef struct {
    PackedPart part;
    uint64_t hash; /* Of all parts up to this one. */
} PendingPart;

/* An arrival's parts on their way into the store. */
typedef struct {
    Arena *arena;
    GArray *parts; /* Of PendingPart. */
    size_t next;   /* Those before this one are stored. */
    size_t bytes;
    bool has_data; /* Some part is like the flow's data. */

    /* How the whole message stands in the store. If it does otherwise, these are of no use. */
    int64_t body, n_stored;
} PendingParts;

PendingParts *pending_parts_new(void);
void pending_parts_free(PendingParts *pending);

typedef struct {
    GHashTable *hashes;    /* Of its messages' keys, and of the marks that those bear on. */
    PendingParts *pending; /* Or NULL. */
    int64_t waits_for;     /* An earlier arrival that shares a key with it; or 0. */
} CachedArrival;

typedef struct SplitCache SplitCache;

SplitCache *split_cache_new(void);
void split_cache_free(SplitCache *cache);

/* NULL if it is not known. */
CachedArrival *split_cache_find(const SplitCache *cache, int64_t arrival);

/* An empty entry, in place of any that it had. */
CachedArrival *split_cache_start(SplitCache *cache, int64_t arrival);

void split_cache_forget(SplitCache *cache, int64_t arrival);
void split_cache_forget_before(SplitCache *cache, int64_t arrival);

/* How many more bytes of parts it may be given. */
size_t split_cache_room(const SplitCache *cache);

void cached_arrival_add_key(CachedArrival *cached, const FlowKind *kind, Str key);

/* Each may, very rarely, say yes for no. */
bool cached_arrival_has_key(const CachedArrival *cached, Str key);
bool cached_arrival_bears_on(const CachedArrival *cached, Str mark);

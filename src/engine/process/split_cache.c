#include "engine/process/split_cache.h"

enum { MOST_BYTES = 300 << 20 };
enum { KEY_SEED, MARK_SEED };

struct SplitCache {
    GHashTable *by_arrival;
};

PendingParts *pending_parts_new(void)
{
    PendingParts *pending = g_new(PendingParts, 1);
    *pending = (PendingParts){.arena = arena_new(), .parts = g_array_new(FALSE, FALSE, sizeof(PendingPart))};
    return pending;
}

void pending_parts_free(PendingParts *pending)
{
    if (!pending)
        return;
    g_array_unref(pending->parts);
    arena_free(pending->arena);
    g_free(pending);
}

static void cached_arrival_free(void *data)
{
    CachedArrival *cached = data;
    g_hash_table_unref(cached->hashes);
    pending_parts_free(cached->pending);
    g_free(cached);
}

SplitCache *split_cache_new(void)
{
    SplitCache *cache = g_new(SplitCache, 1);
    cache->by_arrival = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, cached_arrival_free);
    return cache;
}

void split_cache_free(SplitCache *cache)
{
    g_hash_table_unref(cache->by_arrival);
    g_free(cache);
}

CachedArrival *split_cache_find(const SplitCache *cache, int64_t arrival)
{
    return g_hash_table_lookup(cache->by_arrival, &arrival);
}

CachedArrival *split_cache_start(SplitCache *cache, int64_t arrival)
{
    CachedArrival *cached = g_new(CachedArrival, 1);
    *cached = (CachedArrival){.hashes = g_hash_table_new(NULL, NULL)};
    g_hash_table_insert(cache->by_arrival, g_memdup2(&arrival, sizeof arrival), cached);
    return cached;
}

void split_cache_forget(SplitCache *cache, int64_t arrival)
{
    g_hash_table_remove(cache->by_arrival, &arrival);
}

static gboolean is_before(void *arrival, void *cached G_GNUC_UNUSED, void *limit)
{
    return *(int64_t *)arrival < *(int64_t *)limit;
}

void split_cache_forget_before(SplitCache *cache, int64_t arrival)
{
    g_hash_table_foreach_remove(cache->by_arrival, is_before, &arrival);
}

size_t split_cache_room(const SplitCache *cache)
{
    size_t bytes = 0;
    GHashTableIter each;
    g_hash_table_iter_init(&each, cache->by_arrival);
    for (void *value; g_hash_table_iter_next(&each, NULL, &value);) {
        const CachedArrival *cached = value;
        bytes += cached->pending ? cached->pending->bytes : 0;
    }
    return MOST_BYTES - MIN(bytes, MOST_BYTES);
}

static void *hash_of(Str text, uint64_t seed)
{
    return GSIZE_TO_POINTER(str_hash(text, seed));
}

void cached_arrival_add_key(CachedArrival *cached, const FlowKind *kind, Str key)
{
    if (key.n == 0)
        return;
    g_hash_table_add(cached->hashes, hash_of(key, KEY_SEED));
    if (kind->job.mark_of)
        g_hash_table_add(cached->hashes, hash_of(kind->job.mark_of(key), MARK_SEED));
}

bool cached_arrival_has_key(const CachedArrival *cached, Str key)
{
    return g_hash_table_contains(cached->hashes, hash_of(key, KEY_SEED));
}

bool cached_arrival_bears_on(const CachedArrival *cached, Str mark)
{
    return g_hash_table_contains(cached->hashes, hash_of(mark, MARK_SEED));
}

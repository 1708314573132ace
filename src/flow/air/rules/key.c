#include "flow/air/rules/key.h"

HouseKey key_make(Str prefix, Str serial, Str house)
{
    HouseKey key = {"000-00000000_"};
    memcpy(key.text, prefix.p, PREFIX_DIGITS);
    memcpy(key.text + PREFIX_DIGITS + 1, serial.p, SERIAL_DIGITS);
    memcpy(key.text + MASTER_LENGTH + 1, house.p, MIN(house.n, MAX_HOUSE_NUMBER));
    return key;
}

bool key_is_master_number(Str text)
{
    for (size_t i = 0; i < text.n; i++)
        if (i == PREFIX_DIGITS ? text.p[i] != '-' : !g_ascii_isdigit(text.p[i]))
            return false;
    return text.n == MASTER_LENGTH;
}

bool key_parse(Str master, Str house, HouseKey *key)
{
    if (!key_is_master_number(master) || house.n == 0 || house.n > MAX_HOUSE_NUMBER)
        return false;

    char folded[MAX_HOUSE_NUMBER];
    for (size_t i = 0; i < house.n; i++) {
        if (!g_ascii_isalnum(house.p[i]))
            return false;
        folded[i] = g_ascii_toupper(house.p[i]);
    }
    *key = key_make(master, str_skip(master, PREFIX_DIGITS + 1), (Str){folded, house.n});
    return true;
}

bool key_read(Str text, HouseKey *key)
{
    Str master = str_cut(&text, '_');
    return key_parse(master, text, key);
}

/* Open addressing over a plain array. GHashTable would want a pointer, and so an allocation, for each key. */

typedef struct {
    uint32_t hash;
    uint32_t number; /* Plus one, so that 0 is a free bucket. */
} Bucket;

struct KeyIndex {
    GArray *keys;
    Bucket *buckets;
    size_t mask;
    size_t last;   /* A house's records mostly stand together. */
    uint64_t seed; /* Random, so that no file can be made to collide. */
};

static void key_index_clear(void *data)
{
    KeyIndex *index = data;
    g_free(index->buckets);
}

KeyIndex *key_index_new(Arena *arena)
{
    KeyIndex *index = arena_make(arena, KeyIndex, 1);
    index->keys = arena_array(arena, sizeof(HouseKey));
    index->mask = 7;
    index->buckets = g_new0(Bucket, index->mask + 1);
    index->seed = g_random_int();
    return arena_own(arena, index, key_index_clear);
}

const HouseKey *key_index_key(const KeyIndex *index, size_t number)
{
    return &g_array_index(index->keys, HouseKey, number);
}

void key_index_make_room(KeyIndex *index, size_t more)
{
    size_t mask = index->mask;
    while (index->keys->len + more > mask / 2)
        mask = mask * 2 + 1;
    if (mask == index->mask)
        return;
    Bucket *buckets = g_new0(Bucket, mask + 1);
    for (size_t i = 0; i <= index->mask; i++) {
        if (!index->buckets[i].number)
            continue;
        size_t at = index->buckets[i].hash & mask;
        while (buckets[at].number)
            at = (at + 1) & mask;
        buckets[at] = index->buckets[i];
    }
    g_free(index->buckets);
    index->buckets = buckets;
    index->mask = mask;
}

static uint32_t hash_of(const KeyIndex *index, const HouseKey *key)
{
    return (uint32_t)str_hash((Str){key->text, sizeof key->text}, index->seed);
}

void key_index_prefetch(const KeyIndex *index, const HouseKey *key)
{
    __builtin_prefetch(&index->buckets[hash_of(index, key) & index->mask]);
}

size_t key_index_number(KeyIndex *index, const HouseKey *key)
{
    if (index->keys->len > 0 && key_equal(key, key_index_key(index, index->last)))
        return index->last;
    key_index_make_room(index, 1);

    uint32_t hash = hash_of(index, key);
    size_t at = hash & index->mask;
    for (; index->buckets[at].number; at = (at + 1) & index->mask) {
        Bucket bucket = index->buckets[at];
        if (bucket.hash == hash && key_equal(key, key_index_key(index, bucket.number - 1)))
            return index->last = bucket.number - 1;
    }
    g_array_append_vals(index->keys, key, 1);
    index->buckets[at] = (Bucket){hash, index->keys->len};
    return index->last = index->keys->len - 1;
}

size_t key_index_count(const KeyIndex *index)
{
    return index->keys->len;
}

size_t key_index_last(const KeyIndex *index)
{
    return index->last;
}

#include "flow/air/rules/stray.h"

/* So many keys before a record and after it are looked at, so that time stays linear. */
enum { REACH = 500 };

Stray stray_read(const AirRules *rules, const Record *record, const Problems *problems, size_t follows,
                 Arena *arena)
{
    return (Stray){.serial =
                       arena_copy(arena, manifest_as_written(rules, record, rules->key.serial, problems)),
                   .house = arena_copy(arena, record->values[rules->key.house]),
                   .follows = follows};
}

struct StrayFinder {
    const KeyIndex *keys;
    size_t n_keys;
    GHashTable *known; /* The keys and their house numbers. */
};

StrayFinder *stray_finder_new(const KeyIndex *keys, Arena *arena)
{
    StrayFinder *finder = arena_make(arena, StrayFinder, 1);
    *finder = (StrayFinder){.keys = keys, .n_keys = key_index_count(keys), .known = arena_table(arena)};
    for (size_t i = 0; i < finder->n_keys; i++) {
        char *key = (char *)arena_strdup(arena, key_index_key(keys, i)->text);
        g_hash_table_add(finder->known, key);
        g_hash_table_add(finder->known, key + MASTER_LENGTH + 1);
    }
    return finder;
}

/* Whether they are the same, but for one character that is wrong, missing or extra. */
static bool is_one_slip_from(Str a, Str b)
{
    while (a.n > 0 && b.n > 0 && a.p[0] == b.p[0]) {
        a = str_skip(a, 1);
        b = str_skip(b, 1);
    }
    while (a.n > 0 && b.n > 0 && a.p[a.n - 1] == b.p[b.n - 1]) {
        a.n--;
        b.n--;
    }
    return a.n <= 1 && b.n <= 1;
}

/* A key of the master that the record was meant for; or NULL. */
static const HouseKey *find_master(const StrayFinder *finder, const Stray *stray)
{
    const HouseKey *before = key_index_key(finder->keys, stray->follows);
    if (stray->serial.n == 0)
        return g_hash_table_contains(finder->known, stray->house.p) ? NULL : before;
    if (is_one_slip_from(stray->serial, key_serial(before)))
        return before;
    size_t end = MIN(stray->follows + REACH, finder->n_keys);
    for (size_t i = stray->follows - MIN(stray->follows, REACH); i < end; i++) {
        const HouseKey *key = key_index_key(finder->keys, i);
        if (is_one_slip_from(stray->serial, key_serial(key)))
            return key;
    }
    return NULL;
}

bool stray_find_key(const StrayFinder *finder, const Stray *stray, HouseKey *key)
{
    const HouseKey *master = stray->house.n > 0 && finder->n_keys > 0 ? find_master(finder, stray) : NULL;
    return master && key_parse(key_master(master), stray->house, key) &&
           !g_hash_table_contains(finder->known, key->text);
}

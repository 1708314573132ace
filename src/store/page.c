#include "store/page.h"

#include "format/json/values.h"

int64_t page_key(const Page *page, int which, int64_t otherwise)
{
    const char *text = which == 0 ? page->after : strchr(page->after, '.');
    return text && *text ? g_ascii_strtoll(text + which, NULL, 10) : otherwise;
}

json_t *page_json(const Page *page, json_t *items, const char *key, const char *second_key)
{
    size_t limit = (size_t)page->limit;
    if (json_array_size(items) <= limit)
        return json_pack("{so sn}", "items", items, "next");
    while (json_array_size(items) > limit)
        json_array_remove(items, limit);

    g_autoptr(Arena) arena = arena_new();
    const json_t *last = json_array_get(items, limit - 1);
    const char *next = json_as_cell(json_object_get(last, key), arena);
    if (second_key)
        next = arena_printf(arena, "%s.%s", next, json_as_cell(json_object_get(last, second_key), arena));
    return json_pack("{so ss}", "items", items, "next", next);
}

Ints page_newest_ids(Tx *tx, const Page *page, const Strs *flows, const char *sql, const char *also)
{
    Ints ids = {0};
    int64_t before = page_key(page, 0, INT64_MAX), n = page_rows(page);
    for (size_t i = 0; i < flows->n; i++) {
        Str flow = flows->items[i];
        Rows rows = also ? db_query(tx, sql, also, flow, before, n) : db_query(tx, sql, flow, before, n);
        for (int64_t id; rows_next(&rows, &id);)
            list_add(tx_arena(tx), &ids, id);
    }
    ints_sort(&ids);
    Ints newest = {0};
    while (ids.n > 0 && (int64_t)newest.n < n)
        list_add(tx_arena(tx), &newest, ids.items[--ids.n]);
    return newest;
}

/* Lists page by key, so that the last page costs what the first does. */
#pragma once

#include "store/db.h"

#include <jansson.h>

typedef struct {
    const char *after; /* The `next` of the page before; empty for the first. */
    int64_t limit;
} Page;

/* A page that holds everything. */
#define WHOLE_LIST (&(const Page){"", INT32_MAX})

/* How many rows to ask for: the one too many shows that there is another page. */
static inline int64_t page_rows(const Page *page)
{
    return page->limit + 1;
}

/* Sorts after any text that starts with `start`. */
static inline const char *text_past(const char *start, Arena *arena)
{
    return arena_printf(arena, "%s\U0010FFFF", start);
}

/* The first or second number of `after`; `otherwise` on the first page. */
int64_t page_key(const Page *page, int which, int64_t otherwise);

/* {"items": ..., "next": ...}. Takes `items`, whose members `key` and, if not NULL, `second_key` order them.
 */
json_t *page_json(const Page *page, json_t *items, const char *key, const char *second_key);

/* The ids for a page that runs newest first through several flows. `sql` gives one flow's, newest first, for
 * :flow, :before and :n, and for :also unless that is NULL. */
Ints page_newest_ids(Tx *tx, const Page *page, const Strs *flows, const char *sql, const char *also);

/* Rows whose `column` is `value` and whose id is below or above `id`, for an index that ends in those two.
 * Order by both. With a plain `=`, PostgreSQL may walk all ids in search of a rare value, so it gets a range
 * of pairs. SQLite cannot seek to a pair that ends in a table's id, and the CASE hides that from it alone. */
#define IDS_PAST(column, value, towards, from, id)                                                           \
    column " IN (" value ", " value ") AND id " towards " " id " AND CASE WHEN 1 = 1 THEN " column " " from  \
           " " value " AND (" column ", id) " towards " (" value ", " id ") END"
#define IDS_BELOW(column, value, id) IDS_PAST(column, value, "<", ">=", id)
#define IDS_ABOVE(column, value, id) IDS_PAST(column, value, ">", "<=", id)

/* An `sql` for page_newest_ids, for a table with an index on (flow, id). */
#define NEWEST_OF_FLOW(table, condition)                                                                     \
    "SELECT id FROM " table " WHERE " condition                                                              \
    " " IDS_BELOW("flow", ":flow", ":before") " ORDER BY flow DESC, id DESC LIMIT :n"

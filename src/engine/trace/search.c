#include "engine/trace/search.h"

#include "engine/process/queue.h"
#include "engine/trace/chain.h"
#include "engine/trace/reference.h"
#include "engine/trace/timeline.h"
#include "format/json/values.h"

#include <inttypes.h>

enum { REFERENCES_A_STRETCH = 80000, FOLLOWED_A_MATCH = 3 };

/* An owner is a message, or an arrival that stands for all of its messages. */
#define OWNER_IS_IN_FLOWS                                                                                    \
    "(:all = 1 OR COALESCE((SELECT flow FROM messages WHERE id = owner), "                                   \
    "(SELECT flow FROM arrivals WHERE id = owner)) IN :flows)"

/* A search under way. */
typedef struct {
    Tx *tx;
    const Strs *flows;
    Str wanted; /* Folded, so it holds no wildcard. */
    int64_t limit;

    int64_t before; /* Where to look on from; 0 once all has been seen. */
    bool partial, more;
    Ints messages;
    const char *typed;
} Scan;

static void add_message(Scan *scan, int64_t id)
{
    for (size_t i = 0; i < scan->messages.n; i++)
        if (scan->messages.items[i] == id)
            return;
    list_add(tx_arena(scan->tx), &scan->messages, id);
}

/* Returns the last owner that was added if there was no room for all, and otherwise 0. */
static int64_t add_owners(Scan *scan, Rows owners)
{
    Tx *tx = scan->tx;
    int64_t room = scan->limit;
    for (int64_t owner, last = 0; rows_next(&owners, &owner); last = owner) {
        if (room == 0) {
            scan->more = true;
            return last;
        }
        const char *flow;
        Rows arrival = db_query(tx, "SELECT flow FROM arrivals WHERE id = :id", PARAM(id, owner));
        Ints its =
            rows_next(&arrival, &flow) ? queue_of_arrival(tx, flow, owner, room + 1) : (Ints){&owner, 1};
        scan->more |= (int64_t)its.n > room;
        for (size_t i = 0; i < its.n && room > 0; i++, room--)
            add_message(scan, its.items[i]);
    }
    return 0;
}

static bool find_equal(Scan *scan)
{
    const Strs *flows = scan->flows;
    Rows rows = db_query(scan->tx,
                         "SELECT owner FROM refs WHERE ref >= :ref AND (ref, owner) < (:ref, :before) "
                         "AND " OWNER_IS_IN_FLOWS " ORDER BY ref DESC, owner DESC LIMIT :n",
                         PARAM(ref, scan->wanted), scan->before, PARAM(all, flows->n == 0), db_texts(flows),
                         PARAM(n, scan->limit + 1));
    if (rows.n > 0)
        scan->before = add_owners(scan, rows);
    return rows.n > 0;
}

static void find_starting(Scan *scan)
{
    const Strs *flows = scan->flows;
    const char *beyond = arena_printf(tx_arena(scan->tx), "%.*s\U0010FFFF", STR_ARG(scan->wanted));
    add_owners(scan, db_query(scan->tx,
                              "SELECT owner FROM refs WHERE ref >= :ref AND ref < :beyond "
                              "AND " OWNER_IS_IN_FLOWS " ORDER BY ref LIMIT :n",
                              PARAM(ref, scan->wanted), beyond, PARAM(all, flows->n == 0), db_texts(flows),
                              PARAM(n, scan->limit + 1)));
}

static void find_containing(Scan *scan)
{
    Tx *tx = scan->tx;
    const Strs *flows = scan->flows;
    int64_t floor =
        db_number(tx, "SELECT owner FROM refs WHERE owner < :before ORDER BY owner DESC LIMIT 1 OFFSET :n",
                  scan->before, PARAM(n, REFERENCES_A_STRETCH));
    Rows rows = db_query(tx,
                         "SELECT DISTINCT owner FROM refs WHERE owner >= :floor AND owner < :before "
                         "AND ref LIKE :pattern AND " OWNER_IS_IN_FLOWS " ORDER BY owner DESC LIMIT :n",
                         floor, scan->before,
                         PARAM(pattern, arena_printf(tx_arena(tx), "%%%.*s%%", STR_ARG(scan->wanted))),
                         PARAM(all, flows->n == 0), db_texts(flows), PARAM(n, scan->limit + 1));
    int64_t stopped = add_owners(scan, rows);
    scan->before = stopped ? stopped : floor;
}

/* A page's key is where to look on from, and whether in part. */
static Scan scan_page(Tx *tx, const Search *search)
{
    const Page *page = &search->page;
    Scan scan = {.tx = tx,
                 .flows = &search->flows,
                 .wanted = reference_fold(str_of(search->reference), tx_arena(tx)),
                 .limit = page->limit,
                 .before = page_key(page, 0, INT64_MAX),
                 .partial = page_key(page, 1, search->partial),
                 .typed = search->reference};
    if (scan.wanted.n == 0)
        return (Scan){.tx = tx};
    if (!scan.partial && find_equal(&scan))
        return scan;
    scan.partial = true;
    if (!*page->after)
        find_starting(&scan);
    find_containing(&scan);
    return scan;
}

/* With what the matches came from and became in other flows, up to `most` messages in all. */
static json_t *report_of(Scan *scan, const Config *config, int64_t most)
{
    if (scan->messages.n > 0 && !chain_follow(scan->tx, &scan->messages, scan->flows, most))
        scan->more = true;
    json_t *report = timeline_of(scan->tx, config, &scan->messages, scan->partial ? NULL : scan->typed);
    const char *next =
        scan->before ? arena_printf(tx_arena(scan->tx), "%" PRId64 ".%d", scan->before, scan->partial) : NULL;
    json_object_update_new(report, json_pack("{sb sb ss?}", "partial", scan->partial && scan->messages.n > 0,
                                             "more", scan->more, "next", next));
    return report;
}

json_t *search_page(Tx *tx, const Config *config, const Search *search)
{
    Scan scan = scan_page(tx, search);
    /* No later page would have those of other flows, so they get room of their own. */
    return report_of(&scan, config, (int64_t)scan.messages.n + FOLLOWED_A_MATCH * scan.limit);
}

json_t *search_all(Tx *tx, const Config *config, const Search *search)
{
    Scan scan = scan_page(tx, search);
    while (scan.partial && scan.before && !scan.more && (int64_t)scan.messages.n <= scan.limit)
        find_containing(&scan);
    scan.more |= (int64_t)scan.messages.n > scan.limit;
    scan.messages.n = MIN(scan.messages.n, (size_t)scan.limit);
    return report_of(&scan, config, scan.limit);
}

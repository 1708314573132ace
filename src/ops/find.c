#include "ops/find.h"

#include "engine/process/queue.h"
#include "engine/trace/reference.h"
#include "format/json/values.h"
#include "ops/timeline.h"

#include <inttypes.h>

enum { REFERENCES_A_STRETCH = 80000 };

/* An owner is a message, or an arrival that stands for all of its messages. */
#define OWNER_IS_IN_FLOWS                                                                                    \
    "(:all = 1 OR COALESCE((SELECT flow FROM messages WHERE id = owner), "                                   \
    "(SELECT flow FROM arrivals WHERE id = owner)) IN :flows)"

typedef struct {
    Tx *tx;
    const Caller *caller;
    Str wanted; /* Folded, so it holds no wildcard. */
    int64_t limit;

    int64_t before; /* Where to look on from; 0 once all has been seen. */
    bool partial, more;
    Ints messages;
    const char *typed;
} Hunt;

static void add_message(Hunt *hunt, int64_t id)
{
    for (size_t i = 0; i < hunt->messages.n; i++)
        if (hunt->messages.items[i] == id)
            return;
    list_add(tx_arena(hunt->tx), &hunt->messages, id);
}

/* Returns the last owner that was added if there was no room for all, and otherwise 0. */
static int64_t add_owners(Hunt *hunt, Rows owners)
{
    Tx *tx = hunt->tx;
    int64_t room = hunt->limit;
    for (int64_t owner, last = 0; rows_next(&owners, &owner); last = owner) {
        if (room == 0) {
            hunt->more = true;
            return last;
        }
        const char *flow;
        Rows arrival = db_query(tx, "SELECT flow FROM arrivals WHERE id = :id", PARAM(id, owner));
        Ints its =
            rows_next(&arrival, &flow) ? queue_of_arrival(tx, flow, owner, room + 1) : (Ints){&owner, 1};
        hunt->more |= (int64_t)its.n > room;
        for (size_t i = 0; i < its.n && room > 0; i++, room--)
            add_message(hunt, its.items[i]);
    }
    return 0;
}

static bool find_equal(Hunt *hunt)
{
    const Strs *flows = &hunt->caller->flows;
    Rows rows = db_query(hunt->tx,
                         "SELECT owner FROM refs WHERE ref >= :ref AND (ref, owner) < (:ref, :before) "
                         "AND " OWNER_IS_IN_FLOWS " ORDER BY ref DESC, owner DESC LIMIT :n",
                         PARAM(ref, hunt->wanted), hunt->before, PARAM(all, flows->n == 0), db_texts(flows),
                         PARAM(n, hunt->limit + 1));
    if (rows.n > 0)
        hunt->before = add_owners(hunt, rows);
    return rows.n > 0;
}

static void find_starting(Hunt *hunt)
{
    const Strs *flows = &hunt->caller->flows;
    const char *beyond = arena_printf(tx_arena(hunt->tx), "%.*s\U0010FFFF", STR_ARG(hunt->wanted));
    add_owners(hunt, db_query(hunt->tx,
                              "SELECT owner FROM refs WHERE ref >= :ref AND ref < :beyond "
                              "AND " OWNER_IS_IN_FLOWS " ORDER BY ref LIMIT :n",
                              PARAM(ref, hunt->wanted), beyond, PARAM(all, flows->n == 0), db_texts(flows),
                              PARAM(n, hunt->limit + 1)));
}

static void find_containing(Hunt *hunt)
{
    Tx *tx = hunt->tx;
    const Strs *flows = &hunt->caller->flows;
    int64_t floor =
        db_number(tx, "SELECT owner FROM refs WHERE owner < :before ORDER BY owner DESC LIMIT 1 OFFSET :n",
                  hunt->before, PARAM(n, REFERENCES_A_STRETCH));
    Rows rows = db_query(tx,
                         "SELECT DISTINCT owner FROM refs WHERE owner >= :floor AND owner < :before "
                         "AND ref LIKE :pattern AND " OWNER_IS_IN_FLOWS " ORDER BY owner DESC LIMIT :n",
                         floor, hunt->before,
                         PARAM(pattern, arena_printf(tx_arena(tx), "%%%.*s%%", STR_ARG(hunt->wanted))),
                         PARAM(all, flows->n == 0), db_texts(flows), PARAM(n, hunt->limit + 1));
    int64_t stopped = add_owners(hunt, rows);
    hunt->before = stopped ? stopped : floor;
}

/* A page's key is where to look on from, and whether in part. */
static Hunt hunt_page(Tx *tx, const Search *search)
{
    const Page *page = &search->page;
    Hunt hunt = {tx,
                 search->caller,
                 reference_fold(str_of(search->reference), tx_arena(tx)),
                 page->limit,
                 page_key(page, 0, INT64_MAX),
                 page_key(page, 1, search->partial),
                 .typed = search->reference};
    if (hunt.wanted.n == 0)
        return (Hunt){tx};
    if (!hunt.partial && find_equal(&hunt))
        return hunt;
    hunt.partial = true;
    if (!*page->after)
        find_starting(&hunt);
    find_containing(&hunt);
    return hunt;
}

static json_t *report_of(const Hunt *hunt, const Config *config)
{
    json_t *report = timeline_of(hunt->tx, config, &hunt->messages, hunt->partial ? NULL : hunt->typed);
    const char *next =
        hunt->before ? arena_printf(tx_arena(hunt->tx), "%" PRId64 ".%d", hunt->before, hunt->partial) : NULL;
    json_object_update_new(report, json_pack("{sb sb ss?}", "partial", hunt->partial && hunt->messages.n > 0,
                                             "more", hunt->more, "next", next));
    return report;
}

json_t *find_page(Tx *tx, const Config *config, const Search *search)
{
    Hunt hunt = hunt_page(tx, search);
    return report_of(&hunt, config);
}

json_t *find_report(Tx *tx, const Config *config, const Search *search)
{
    Hunt hunt = hunt_page(tx, search);
    while (hunt.partial && hunt.before && !hunt.more && (int64_t)hunt.messages.n <= hunt.limit)
        find_containing(&hunt);
    hunt.more |= (int64_t)hunt.messages.n > hunt.limit;
    hunt.messages.n = MIN(hunt.messages.n, (size_t)hunt.limit);
    return report_of(&hunt, config);
}

#include "engine/schedule/bulk.h"

#include "base/clock.h"

enum {
    /* One item can be costly, as a case is that frees hundreds of held messages. */
    TRANSACTION_TIME = 40 * MILLISECOND,
    /* SQLite keeps no queue of writers: one that waits tries for the lock every millisecond. */
    PAUSE_TIME = 3 * MILLISECOND,
};

/* One transaction. */
typedef struct {
    const Bulk *bulk;
    size_t start; /* The number of items that earlier ones have seen. */

    size_t n_seen;
    int64_t n_acted;
    bool is_last;
} Round;

/* It gives more than fit in this round, unless that is the last. */
static Ints next_items(Tx *tx, const Round *round)
{
    const Bulk *bulk = round->bulk;
    if (!bulk->ids)
        return bulk->first(tx, bulk->arg, BULK_ITEMS + 1);
    return (Ints){.items = bulk->ids->items + round->start, .n = bulk->ids->n - round->start};
}

static void write_round(Tx *tx, void *arg)
{
    Round *round = arg;
    const Bulk *bulk = round->bulk;
    int64_t deadline = clock_steady() + TRANSACTION_TIME;
    if (round->start == 0 && bulk->begin)
        bulk->begin(tx, bulk->arg);

    Ints ids = next_items(tx, round);
    round->n_seen = 0;
    Ints acted = {0};
    while (round->n_seen < MIN(ids.n, BULK_ITEMS)) {
        int64_t id = ids.items[round->n_seen];
        if (bulk->act(tx, bulk->arg, id))
            list_add(tx_arena(tx), &acted, id);
        round->n_seen++;
        if (clock_steady() > deadline)
            break;
    }
    round->n_acted = (int64_t)acted.n;
    round->is_last = round->n_seen == ids.n;
    if (bulk->end)
        bulk->end(tx, bulk->arg, &acted);
}

bool bulk_write(Hub *hub, const Bulk *bulk, int64_t *count, GError **error)
{
    *count = 0;
    if (bulk->ids && bulk->ids->n == 0)
        return true;
    for (Round round = {.bulk = bulk}; hub_write(hub, write_round, &round, error);
         round.start += round.n_seen) {
        *count += round.n_acted;
        if (bulk->committed)
            bulk->committed(bulk->arg);
        if (round.is_last)
            return true;
        bulk_give_way();
    }
    if (*count > 0)
        g_prefix_error(error, "stopped after %" G_GINT64_FORMAT ", which stay done: ", *count);
    return false;
}

void bulk_give_way(void)
{
    g_usleep(PAUSE_TIME);
}

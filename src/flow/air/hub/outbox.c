#include "flow/air/hub/outbox.h"

#include "config/config.h"
#include "engine/deliver/backlog.h"
#include "engine/deliver/delivery.h"

bool outbox_has_destination(const Work *work)
{
    return work->owner->endpoints[ROLE_TO].n > 0;
}

void outbox_fill(Work *work, StoredHouses *houses)
{
    Strs keys = {0};
    GHashTable *by_key = arena_table(work->arena);
    for (StoredHouse *stored = houses->items; stored < houses->items + houses->n; stored++) {
        list_add(work->arena, &keys, str_of(stored->house.key.text));
        g_hash_table_insert(by_key, stored->house.key.text, stored);
    }
    if (keys.n == 0)
        return;

    UndeliveredList list = work_undelivered(work, &keys);
    for (const Undelivered *one = list.items; one < list.items + list.n; one++) {
        StoredHouse *stored = g_hash_table_lookup(by_key, one->key.p);
        bool bears_on_last = one->state == OUTPUT_REFUSED || g_str_equal(one->name, stored->fhl.name);
        if (bears_on_last && (!stored->undelivered || one->state > stored->undelivered->state))
            stored->undelivered = one;
    }
}

#define OF_MASTER " AND key >= :master AND key < :past"

static Strs open_keys(Work *work, Str master)
{
    Ints endpoints = {0};
    const Endpoints *to = &work->owner->endpoints[ROLE_TO];
    for (size_t i = 0; i < to->n; i++)
        list_add(work->arena, &endpoints, to->items[i]->id);
    Rows rows =
        db_query(work->tx,
                 "SELECT key FROM (SELECT key FROM deliveries WHERE endpoint IN :endpoints" OF_MASTER
                 " AND " IS_OPEN " ORDER BY endpoint, key LIMIT 10000) d"
                 " UNION SELECT key FROM discards WHERE flow = :flow" OF_MASTER,
                 db_ints(&endpoints), master, PARAM(past, past_houses(master, work->arena)), work->flow);
    return rows_texts(rows, work->arena);
}

StoredHouses outbox_houses(Work *work, Str master)
{
    Strs keys = open_keys(work, master);
    StoredHouses houses = stored_by_keys(work, &keys);
    outbox_fill(work, &houses);
    return houses;
}

void outbox_send_again(Work *work, Str master)
{
    StoredHouses houses = outbox_houses(work, master);
    Strs keys = {0};
    for (const StoredHouse *stored = houses.items; stored < houses.items + houses.n; stored++) {
        if (stored->cancelled || !stored->undelivered)
            continue;
        list_add(work->arena, &keys, str_of(stored->house.key.text));
        if (stored->undelivered->state == OUTPUT_DISCARDED)
            stored_ask_renewal(work, &stored->house.key);
    }
    if (keys.n == 0)
        return;

    UndeliveredList list = work_undelivered(work, &keys);
    for (const Undelivered *one = list.items; one < list.items + list.n; one++)
        if (one->state == OUTPUT_REFUSED)
            backlog_retry(work->tx, one->delivery);
}

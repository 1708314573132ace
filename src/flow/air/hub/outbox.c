#include "flow/air/hub/outbox.h"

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

StoredHouses outbox_houses(Work *work, Str master)
{
    Strs keys = work_undelivered_keys(work, stored_key_range(master, work->arena));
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
            work_retry_delivery(work, one->delivery);
}

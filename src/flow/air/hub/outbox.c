#include "flow/air/hub/outbox.h"

/* An endpoint that has moved from the flow to a side may still hold what was queued as our own. */
static HouseCopy *copy_for(const StoredHouse *stored, const Undelivered *entry)
{
    HouseCopy *copy = copies_find(&stored->copies, entry->partner);
    return copy && !copy->fhl.unsent ? copy : copies_own(&stored->copies);
}

static bool bears_on(const HouseCopy *copy, const Undelivered *entry)
{
    return entry->state == OUTPUT_REFUSED || g_strcmp0(entry->name, copy->fhl.name) == 0;
}

/* Calls `visit` for each delivery that keeps a copy's last FHL from an endpoint. */
static void visit_undelivered(Work *work, const StoredHouses *houses,
                              void (*visit)(Work *, const StoredHouse *, HouseCopy *, const Undelivered *))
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
    for (const Undelivered *entry = list.items; entry < list.items + list.n; entry++) {
        const StoredHouse *stored = g_hash_table_lookup(by_key, entry->key.p);
        HouseCopy *copy = copy_for(stored, entry);
        if (bears_on(copy, entry))
            visit(work, stored, copy, entry);
    }
}

static void note_worst(Work *work G_GNUC_UNUSED, const StoredHouse *stored G_GNUC_UNUSED, HouseCopy *copy,
                       const Undelivered *entry)
{
    if (copy->role == COPY_FALLBACK && entry->is_beside_fallback)
        return;
    if (!copy->undelivered || entry->state > copy->undelivered->state)
        copy->undelivered = entry;
}

void outbox_fill(Work *work, StoredHouses *houses)
{
    visit_undelivered(work, houses, note_worst);
}

static StoredHouses find_open_houses(Work *work, Str master)
{
    Strs keys = work_undelivered_keys(work, stored_key_range(master, work->arena));
    return stored_by_keys(work, &keys);
}

StoredHouses outbox_houses(Work *work, Str master)
{
    StoredHouses houses = find_open_houses(work, master);
    outbox_fill(work, &houses);
    return houses;
}

static void send_again(Work *work, const StoredHouse *stored, HouseCopy *copy, const Undelivered *entry)
{
    if (stored->cancelled || copy->role == COPY_FORMER)
        return;
    if (entry->state == OUTPUT_REFUSED)
        work_retry_delivery(work, entry->delivery);
    if (entry->state == OUTPUT_DISCARDED) {
        copy->renew = true;
        stored_save_copy(work, &stored->house.key, copy);
    }
}

void outbox_send_again(Work *work, Str master)
{
    StoredHouses houses = find_open_houses(work, master);
    visit_undelivered(work, &houses, send_again);
}

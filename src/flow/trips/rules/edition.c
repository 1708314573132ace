#include "flow/trips/rules/edition.h"

/* No value has a line end, so one follows each. */
static void put_line(GString *text, const char *value)
{
    g_string_append_c(g_string_append(text, value), '\n');
}

static const char *take_line(Str *rest, Arena *arena)
{
    return arena_copy(arena, str_cut(rest, '\n')).p;
}

Str edition_pack(const Edition *edition, Arena *arena)
{
    if (edition->drops.n == 0)
        return STR("");
    g_autoptr(GString) packed = g_string_new(NULL);
    put_line(packed, edition->depart);
    for (size_t i = 0; i < edition->drops.n; i++) {
        const Drop *drop = &edition->drops.items[i];
        put_line(packed, drop->order->oms_ref);
        put_line(packed, drop->order->stop);
        put_line(packed, drop->order->customer);
        put_line(packed, drop->order->external_ref);
        put_line(packed, drop->owner);
        put_line(packed, drop->number);
    }
    return arena_copy(arena, str_of_string(packed));
}

Edition edition_unpack(Str packed, Arena *arena)
{
    Edition edition = {.depart = take_line(&packed, arena)};
    while (packed.n > 0) {
        Order *order = arena_make(arena, Order, 1);
        Drop drop = {.order = order};
        *order = row_blank().order;
        order->oms_ref = take_line(&packed, arena);
        order->stop = take_line(&packed, arena);
        order->customer = take_line(&packed, arena);
        order->external_ref = take_line(&packed, arena);
        drop.owner = take_line(&packed, arena);
        drop.number = take_line(&packed, arena);
        list_add(arena, &edition.drops, drop);
    }
    return edition;
}

static Edition edition_filtered(const Edition *edition, GHashTable *oms_refs, Arena *arena)
{
    Edition remaining = {.depart = edition->depart};
    for (size_t i = 0; i < edition->drops.n; i++)
        if (g_hash_table_contains(oms_refs, edition->drops.items[i].order->oms_ref))
            list_add(arena, &remaining.drops, edition->drops.items[i]);
    return remaining;
}

Edition edition_remaining(const Edition *edition, const Trip *trip, Arena *arena)
{
    if (edition->drops.n == 0)
        return *edition;
    g_autoptr(GHashTable) on_trip = g_hash_table_new(g_str_hash, g_str_equal);
    for (const GList *link = trip->orders.head; link; link = link->next)
        g_hash_table_add(on_trip, (void *)((const Placing *)link->data)->now.order.oms_ref);
    return edition_filtered(edition, on_trip, arena);
}

Edition edition_remaining_in(const Edition *edition, const Edition *later, Arena *arena)
{
    if (edition->drops.n == 0)
        return *edition;
    g_autoptr(GHashTable) in_later = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < later->drops.n; i++)
        g_hash_table_add(in_later, (void *)later->drops.items[i].order->oms_ref);
    return edition_filtered(edition, in_later, arena);
}

Str edition_names(const Edition *edition, const Trip *trip, Arena *arena)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (size_t i = 0; i < edition->drops.n; i++) {
        const Drop *drop = &edition->drops.items[i];
        put_line(names, trip_key(trip->heading.schedule, drop->order->oms_ref, arena));
        put_line(names, trip_key_under("", drop->number, arena));
    }
    return arena_copy(arena, str_of_string(names));
}

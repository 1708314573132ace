#include "flow/air/hub/routing.h"

#include "format/codes/codes.h"

const char *const routing_attribute_names[] = {"prefix", "carrier", "origin", "destination", NULL};

static Str carrier_of_house(const House *house)
{
    const HouseRecord *manifest = house_record(house, SLOT_MANIFEST);
    return manifest ? code_airline_as_iata(house_record_field(manifest, "ImportingCarrier")) : STR("");
}

/* `before` may be NULL. */
static Str choose_carrier(const Houses *live, const char *before, Arena *arena)
{
    GHashTable *counts = arena_table(arena);
    Str commonest = STR("");
    guint most = 0;
    for (const House *house = live->items; house < live->items + live->n; house++) {
        Str carrier = carrier_of_house(house);
        if (carrier.n == 0)
            continue;
        carrier = arena_copy(arena, carrier);
        if (g_strcmp0(carrier.p, before) == 0)
            return carrier;
        guint count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, carrier.p)) + 1;
        g_hash_table_insert(counts, (char *)carrier.p, GUINT_TO_POINTER(count));
        if (count > most) {
            most = count;
            commonest = carrier;
        }
    }
    return commonest;
}

static Routing make_routing(Str master, Airports route, Str carrier, Arena *arena)
{
    Routing routing = {.master = master, .route = route, .carrier = carrier};
    const Str values[] = {str_head(master, PREFIX_DIGITS), carrier, route.origin, route.destination};
    for (size_t i = 0; i < G_N_ELEMENTS(values); i++)
        list_add(arena, &routing.attributes,
                 (Header){.name = routing_attribute_names[i], .value = arena_copy(arena, values[i]).p});
    return routing;
}

Routing routing_of_master(const StoredMaster *stored, const Master *master, const Houses *live, Arena *arena)
{
    return make_routing(stored->number, master->total.route,
                        choose_carrier(live, stored->tally.carrier, arena), arena);
}

const char *routing_file_name(const char *sequence, Str key, Arena *arena)
{
    return arena_printf(arena, "%s_%.*s.fhl", sequence, STR_ARG(key));
}

/* The sequence is all zeros, so that each FHL of a house has the same receivers. */
Output routing_output(const Routing *routing, Str key, const char *owner, Arena *arena)
{
    return (Output){.name = routing_file_name(sequence_text(0, arena), key, arena),
                    .owner = owner,
                    .attributes = routing->attributes};
}

static Sides receivers_by(Work *work, const Routing *routing, const StoredHouse *stored)
{
    Output output = routing_output(routing, str_of(stored->house.key.text), stored->owner, work->arena);
    return work_receivers(work, &output);
}

static bool same_sides(Sides a, Sides b)
{
    for (size_t i = 0; i < a.n && i < b.n; i++)
        if (a.items[i] != b.items[i])
            return false;
    return a.n == b.n;
}

const char *routing_find_other_carrier(Work *work, const Routing *routing, const StoredHouses *houses)
{
    if (!work_routes_by_takes(work))
        return NULL;
    for (const StoredHouse *stored = houses->items; stored < houses->items + houses->n; stored++) {
        Str carrier = carrier_of_house(&stored->house);
        if (stored->cancelled || carrier.n == 0 || str_equal(carrier, routing->carrier))
            continue;
        Routing its_own = make_routing(routing->master, routing->route, carrier, work->arena);
        if (!same_sides(receivers_by(work, routing, stored), receivers_by(work, &its_own, stored)))
            return arena_printf(work->arena, "house %s names %.*s", key_house(&stored->house.key).p,
                                STR_ARG(carrier));
    }
    return NULL;
}

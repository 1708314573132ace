/* Calls, in the order in which their vessels make them. */
#include "flow/ocean/rules/world.h"

#include "format/table/table.h"

static Span span_at(const PortCall *call, size_t field)
{
    return site_span(call->site, fact_moment(call->values[field]));
}

/* Where one actual time is missing, the call lasts as long as was planned. */
static void read_times(PortCall *call)
{
    call->planned.from = span_at(call, CALL_ARRIVAL).from;
    call->planned.to = MAX(call->planned.from, span_at(call, CALL_DEPARTURE).to);
    bool arrived = call->values[CALL_ACTUAL_ARRIVAL].n > 0, left = call->values[CALL_ACTUAL_DEPARTURE].n > 0;
    int64_t length = call->planned.to - call->planned.from;
    Span arrival = span_at(call, CALL_ACTUAL_ARRIVAL), departure = span_at(call, CALL_ACTUAL_DEPARTURE);
    call->has_actual = arrived || left;
    call->actual.from = arrived ? arrival.from : departure.from - length;
    call->actual.to = left ? MAX(departure.to, call->actual.from) : arrival.to + length;
    if (!call->has_actual)
        call->actual = call->planned;
}

static void add_call(World *world, const Name *id, const Fact *fact)
{
    const Str *values = fact->values;
    Site *site = world_site(world, values[CALL_SITE]);
    if (!site->is_terminal)
        return;
    PortCall *call = arena_make(world->arena, PortCall, 1);
    *call = (PortCall){.id = id,
                       .values = values,
                       .owner = fact->source->partner,
                       .site = site,
                       .vessel = world_vessel(world, values[CALL_VESSEL]),
                       .omitted = fact_says_yes(values[CALL_OMITTED]),
                       .voyages = {world_voyage(world, values[CALL_DEPARTURE_VOYAGE]),
                                   world_voyage(world, values[CALL_ARRIVAL_VOYAGE])}};
    read_times(call);
    for (size_t i = CALL_ARRIVAL_VOYAGE; i < N_CALL_FIELDS; i++)
        world->all_plain &= cell_is_plain(values[i]);
    g_hash_table_insert(world->calls, (void *)id, call);
    list_add(world->arena, &call->vessel->calls, call);
}

static int by_arrival(const void *a, const void *b)
{
    const PortCall *x = *(PortCall *const *)a, *y = *(PortCall *const *)b;
    return x->planned.from != y->planned.from ? (x->planned.from > y->planned.from) * 2 - 1
                                              : str_compare(x->id->text, y->id->text);
}

static void order_calls(World *world, Vessel *vessel)
{
    list_sort(&vessel->calls, by_arrival);
    for (size_t i = 0; i < vessel->calls.n; i++) {
        PortCall *call = vessel->calls.items[i], *before = i > 0 ? vessel->calls.items[i - 1] : NULL;
        call->visit = before && before->site->pool == call->site->pool ? before->visit : call;
        int64_t first = MIN(call->planned.from, call->actual.from),
                last = MAX(call->planned.to, call->actual.to);
        vessel->last_stay = MAX(vessel->last_stay, last);
        Lane *lane = world_lane(world, vessel, call->site->pool);
        lane->reach = MAX(lane->reach, last - first);
        list_add(world->arena, &lane->calls, call);
    }
}

void schedule_load(World *world, const Ledger *ledger)
{
    g_autoptr(GHashTable) last = g_hash_table_new(g_str_hash, g_str_equal);
    EACH_FACT (fact, ledger, FACT_CALL)
        g_hash_table_insert(last, (void *)fact->values[CALL_ID].p, (void *)fact);
    EACH_FACT (fact, ledger, FACT_CALL)
        if (g_hash_table_lookup(last, fact->values[CALL_ID].p) == fact)
            add_call(world, world_name(world, fact->values[CALL_ID]), fact);
    for (size_t i = 0; i < world->vessels.n; i++)
        order_calls(world, world->vessels.items[i]);
}

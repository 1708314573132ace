#include "flow/ocean/rules/reconcile.h"

#include "base/parallel.h"
#include "base/radix.h"
#include "flow/ocean/rules/allot.h"

#include <stdatomic.h>

typedef struct {
    Reconciliation *result;
    Arena **arenas; /* By worker. */
    atomic_size_t n_exceptions;
} Job;

static size_t vessel_of(const Leg *leg)
{
    return leg_first(leg)->vessel;
}

static VesselLegs *deal_to_vessels(const Legs *legs, size_t n_vessels, Arena *arena)
{
    VesselLegs *dealt = arena_make(arena, VesselLegs, n_vessels);
    g_autoptr(GArray) owners = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (const LegRun *run = legs->runs.items; run < legs->runs.items + legs->runs.n; run++) {
        size_t start = owners->len;
        g_array_set_size(owners, start + run->n);
        for (size_t i = 0; i < run->n; i++)
            dealt[g_array_index(owners, uint32_t, start + i) = vessel_of(&run->items[i])].n++;
    }
    for (size_t v = 0; v < n_vessels; v++)
        dealt[v] = (VesselLegs){arena_make(arena, Leg *, dealt[v].n)};
    for (size_t r = 0, at = 0; r < legs->runs.n; r++) {
        for (size_t i = 0; i < legs->runs.items[r].n; i++) {
            VesselLegs *its = &dealt[g_array_index(owners, uint32_t, at++)];
            its->items[its->n++] = &legs->runs.items[r].items[i];
        }
    }
    return dealt;
}

/* They come by container, so they end by time and then by container. */
static void order_by_time(VesselLegs *legs)
{
    g_autofree Keyed *keyed = g_new(Keyed, legs->n);
    for (size_t i = 0; i < legs->n; i++)
        keyed[i] = (Keyed){(uint64_t)leg_first(legs_step(legs, i))->time, legs->items[i]};
    radix_sort(keyed, legs->n);
    for (size_t i = 0; i < legs->n; i++)
        legs->items[i] = keyed[i].item;
}

static void reconcile_vessel(void *user, size_t number, size_t worker)
{
    Job *job = user;
    const World *world = job->result->world;
    VesselLegs *legs = &job->result->by_vessel[number];
    if (world->vessels.items[number]->calls.n > 0)
        stops_find_delays(world->rules, legs);
    order_by_time(legs);

    g_autofree Leg **counted = g_new(Leg *, legs->n);
    size_t n = 0, n_exceptions = 0;
    for (size_t i = 0; i < legs->n; i++) {
        Leg *leg = legs_step(legs, i);
        if (leg_cargo_counts(job->result, leg))
            match_leg(world, &job->result->pins, leg);
        if (leg->calls[ORIGIN] && leg_is_listed(job->result, leg))
            counted[n++] = leg;
        n_exceptions +=
            move_is_exception(job->result, leg, ORIGIN) + move_is_exception(job->result, leg, DESTINATION);
    }
    job->n_exceptions += n_exceptions;
    allot(world, &(VesselLegs){counted, n}, job->arenas[worker]);
}

Reconciliation reconcile(const OceanRules *rules, const Ledger *ledger, int64_t as_of, int64_t seal,
                         Arena *arena)
{
    World *world = world_new(rules, ledger, seal, arena);
    otts_load(world, ledger);
    Reconciliation result = {.world = world,
                             .legs = legs_make(world, ledger, as_of, false),
                             .as_of = as_of,
                             .first_day = rules_first_day(rules, as_of),
                             .seal = seal};
    result.pins = pins_place(world, ledger, &result.legs);
    unapplied_settle(&result.legs.unapplied);
    result.by_vessel = deal_to_vessels(&result.legs, world->vessels.n, arena);

    Job job = {&result, arena_make(arena, Arena *, parallel_width())};
    for (size_t i = 0; i < parallel_width(); i++)
        job.arenas[i] = arena_child(arena);
    parallel_for(world->vessels.n, reconcile_vessel, &job);
    result.n_exceptions = job.n_exceptions;
    return result;
}

/* Deltas that come as input. A discharge delta is so many complete legs, and what a load delta has beyond the
 * discharge deltas with its load fields is afloat. */
#include "flow/ocean/rules/legs.h"

#include "format/table/table.h"

#include <inttypes.h>

enum { MAX_UNITS = 5 * 1000 * 1000 };

static Move move_of(World *world, const Fact *fact, const MoveDetails *goods, End end)
{
    const Str *values = fact->values;
    MovePlace *where = arena_make(world->arena, MovePlace, 1);
    *where = world_where(world, values[end == ORIGIN ? DELTA_LOAD_SITE : DELTA_DISCHARGE_SITE],
                         values[DELTA_VESSEL],
                         values[end == ORIGIN ? DELTA_DEPARTURE_VOYAGE : DELTA_ARRIVAL_VOYAGE]);
    Moment time = fact_moment(values[end == ORIGIN ? DELTA_LOAD_DATE : DELTA_DISCHARGE_DATE]);
    return (Move){0,
                  where,
                  goods,
                  (uint32_t)where_time(where, time),
                  (uint32_t)fact->line,
                  (uint32_t)where->lane->vessel->number,
                  end == ORIGIN ? LOAD : DISCHARGE,
                  .whole_day = time.whole_day};
}

static Leg leg_of(World *world, const Fact *fact)
{
    const Str *values = fact->values;
    MoveDetails *goods = arena_make(world->arena, MoveDetails, 1);
    *goods = (MoveDetails){.source = fact->source,
                           .owner = fact->source->partner,
                           .empty = values[DELTA_STATUS].p[0] == 'E',
                           .delta = world_name(world, values[DELTA_ID]),
                           .units = cell_count(values[DELTA_UNITS]),
                           .arrival_voyage = world_code(world, values[DELTA_ARRIVAL_VOYAGE])};
    world_describe_goods(world, goods, values[DELTA_TYPE], values[DELTA_OPERATOR], values[DELTA_CONDITION],
                         values[DELTA_BOOKING]);
    Leg leg = {{move_of(world, fact, goods, ORIGIN)}, .kind = LEG_OF_DELTA};
    if (values[DELTA_DISCHARGE_DATE].n > 0)
        leg.moves[DESTINATION] = move_of(world, fact, goods, DESTINATION);
    return leg;
}

/* Ids that are numbers sort as numbers. */
static int by_time_and_id(const void *a, const void *b)
{
    const Move *x = ((const Leg *)a)->moves, *y = ((const Leg *)b)->moves;
    Str first = x->goods->delta->text, second = y->goods->delta->text;
    return x->time != y->time    ? (x->time > y->time) * 2 - 1
           : first.n != second.n ? (first.n > second.n) * 2 - 1
                                 : str_compare(first, second);
}

/* The rows of one id. */
typedef struct {
    const Fact *standing, *last; /* The first is NULL if none could be applied. */
    Leg leg;                     /* Of that. */
} Versions;

static bool say_the_same(const Fact *a, const Fact *b)
{
    for (size_t i = 0; i < N_DELTA_FIELDS; i++)
        if (!str_equal(a->values[i], b->values[i]))
            return false;
    return true;
}

/* A row replaces the last, unless either was loaded before the seal at which it came. */
static void add_version(Versions *versions, World *world, const Fact *fact)
{
    Leg leg = leg_of(world, fact);
    int64_t seal = fact->source->floor;
    versions->last = fact;
    if (leg.moves[ORIGIN].time < seal || (versions->standing && versions->leg.moves[ORIGIN].time < seal))
        return;
    versions->standing = fact;
    versions->leg = leg;
}

static GArray *read_deltas(Legs *legs, World *world, const Ledger *ledger, int64_t as_of, Arena *scratch)
{
    GHashTable *by_id = arena_table(scratch);
    LIST_OF(Versions *) all = {0};
    EACH_FACT (fact, ledger, FACT_DELTA) {
        Versions *versions = g_hash_table_lookup(by_id, fact->values[DELTA_ID].p);
        if (!versions) {
            versions = arena_make(scratch, Versions, 1);
            g_hash_table_insert(by_id, (void *)fact->values[DELTA_ID].p, versions);
            list_add(scratch, &all, versions);
        }
        add_version(versions, world, fact);
    }

    GArray *deltas = arena_array(scratch, sizeof(Leg));
    for (size_t i = 0; i < all.n; i++) {
        const Versions *versions = all.items[i];
        if (!versions->standing || !say_the_same(versions->standing, versions->last))
            list_add(world->arena, &legs->unapplied, (Unapplied){versions->last, UNAPPLIED_SEALED});
        int64_t time = MAX(versions->leg.moves[ORIGIN].time, versions->leg.moves[DESTINATION].time);
        if (time > as_of)
            note_waiting(&legs->next_move, time);
        else if (versions->standing)
            g_array_append_val(deltas, versions->leg);
    }
    g_array_sort(deltas, by_time_and_id);
    return deltas;
}

/* How many units with these load fields have been discharged, and not yet set against a load delta. */
static int64_t *discharged_like(GHashTable *tallies, const Leg *delta, Arena *scratch)
{
    const Move *load = &delta->moves[ORIGIN];
    const char *key = arena_printf(scratch, "%p %p %p %" PRIx64 " %" PRIu32, (void *)load->where->site,
                                   (void *)load->where->lane, (void *)load->where->voyage_key,
                                   load->goods->hash, load->time);
    if (!g_hash_table_contains(tallies, key))
        g_hash_table_insert(tallies, (void *)key, arena_make(scratch, int64_t, 1));
    return g_hash_table_lookup(tallies, key);
}

/* Sets the discharge deltas against the load deltas, and gives how many units each has left. */
static int64_t *count_units(const GArray *deltas, Arena *scratch)
{
    GHashTable *tallies = arena_table(scratch);
    for (size_t i = 0; i < deltas->len; i++) {
        const Leg *delta = &g_array_index(deltas, Leg, i);
        if (leg_has(delta, DESTINATION))
            *discharged_like(tallies, delta, scratch) += delta->moves->goods->units;
    }
    int64_t *units = arena_make(scratch, int64_t, deltas->len + 1);
    for (size_t i = 0; i < deltas->len; i++) {
        const Leg *delta = &g_array_index(deltas, Leg, i);
        int64_t *discharged = discharged_like(tallies, delta, scratch);
        int64_t landed = leg_has(delta, DESTINATION) ? 0 : MIN(delta->moves->goods->units, *discharged);
        *discharged -= landed;
        units[i] = delta->moves->goods->units - landed;
    }
    return units;
}

/* In legs: one for each of an owner's deltas, and one for each unit. */
typedef struct {
    int64_t wanted, room;
} Share;

static Share *share_of(GHashTable *shares, const Leg *delta, Arena *scratch)
{
    const char *owner = delta->moves->goods->owner ? delta->moves->goods->owner : "";
    if (!g_hash_table_contains(shares, owner))
        g_hash_table_insert(shares, (void *)owner, arena_make(scratch, Share, 1));
    return g_hash_table_lookup(shares, owner);
}

static int least_wanted_first(const void *a, const void *b)
{
    const Share *x = a, *y = b;
    return (x->wanted > y->wanted) - (x->wanted < y->wanted);
}

/* Gives a Share by owner. Each has an equal part of MAX_UNITS, and of what those who want less leave over. So
 * one partner's huge deltas cannot crowd out another's. */
static GHashTable *share_out(const GArray *deltas, const int64_t *units, Arena *scratch)
{
    GHashTable *shares = arena_table(scratch);
    for (size_t i = 0; i < deltas->len; i++)
        share_of(shares, &g_array_index(deltas, Leg, i), scratch)->wanted += 1 + MIN(units[i], MAX_UNITS);

    g_autoptr(GList) sorted = g_list_sort(g_hash_table_get_values(shares), least_wanted_first);
    int64_t left = MAX_UNITS, n_owners = g_hash_table_size(shares);
    for (const GList *link = sorted; link; link = link->next) {
        Share *share = link->data;
        share->room = left / n_owners--;
        left -= MIN(share->wanted, share->room);
    }
    return shares;
}

void legs_add_deltas(Legs *legs, World *world, const Ledger *ledger, int64_t as_of)
{
    g_autoptr(Arena) scratch = arena_new();
    GArray *read = read_deltas(legs, world, ledger, as_of, scratch),
           *all = arena_array(world->arena, sizeof(Leg));
    const int64_t *units = count_units(read, scratch);
    GHashTable *shares = share_out(read, units, scratch);
    for (size_t i = 0; i < read->len; i++) {
        Leg leg = g_array_index(read, Leg, i);
        Share *share = share_of(shares, &leg, scratch);
        bool fits = units[i] <= share->room;
        if (!fits)
            leg.moves[ORIGIN].fault = TOO_MANY_UNITS;
        int64_t n_units = fits ? units[i] : 0;
        share->room -= 1 + n_units;
        g_array_append_val(all, leg);
        leg.kind = LEG_OF_UNIT;
        for (int64_t unit = 0; unit < n_units; unit++)
            g_array_append_val(all, leg);
    }
    list_add(world->arena, &legs->runs, (LegRun){(Leg *)(void *)all->data, all->len});
}

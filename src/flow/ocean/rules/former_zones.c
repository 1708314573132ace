/* A seal is a time in UTC, and most moves have local times. So when a site gets another zone, or an alias
 * leads to another site, loads near the seal would cross it, to count twice or not at all. Such a load keeps
 * the time that it had. A hub keeps the rows of sites and aliases that it has replaced, so that this can be
 * known. */
#include "flow/ocean/rules/world.h"

/* No two zones are this far apart, so a change at an older seal can move nothing across the present one. */
enum { ZONES_APART = 2 * DAY_SECONDS };

struct FormerZone {
    Zone *zone;
    int64_t seal;           /* When it ended. */
    const FormerZone *next; /* NULL if the present one followed. */
};

static const Name *site_named(const NameTables *self, const Name *code)
{
    const Name *name = g_hash_table_lookup(self->aliases, code);
    return name ? name : code;
}

static NameTables gazetteer_before(World *world, const Ledger *ledger, int64_t seal)
{
    NameTables self = {.seal = seal,
                       .aliases = arena_table_by(world->arena, NULL, NULL),
                       .zones = arena_table_by(world->arena, NULL, NULL)};
    EACH_FACT (alias, ledger, FACT_ALIAS) {
        if (alias->source->floor < seal && str_is(alias->values[ALIAS_KIND], "SITE"))
            g_hash_table_insert(self.aliases, (void *)world_code(world, alias->values[ALIAS_ALIAS]),
                                (void *)world_code(world, alias->values[ALIAS_NAME]));
    }
    EACH_FACT (site, ledger, FACT_SITE) {
        if (site->source->floor < seal)
            g_hash_table_insert(self.zones,
                                (void *)site_named(&self, world_code(world, site->values[SITE_CODE])),
                                g_hash_table_lookup(world->zones, site->values[SITE_ZONE].p));
    }
    return self;
}

static void add_recent_seals(const Ledger *ledger, FactKind kind, int64_t seal, Ints *seals, Arena *arena)
{
    EACH_FACT (fact, ledger, kind) {
        if (fact->source->floor > MAX(seal - ZONES_APART, 0))
            list_add(arena, seals, fact->source->floor);
    }
}

void gazetteers_load(World *world, const Ledger *ledger, int64_t seal)
{
    Ints seals = {0};
    add_recent_seals(ledger, FACT_SITE, seal, &seals, world->arena);
    add_recent_seals(ledger, FACT_ALIAS, seal, &seals, world->arena);
    ints_sort(&seals);
    for (size_t i = 0; i < seals.n; i++)
        if (i == 0 || seals.items[i] != seals.items[i - 1])
            list_add(world->arena, &world->gazetteers, gazetteer_before(world, ledger, seals.items[i]));
}

const FormerZone *former_zones_of(World *world, const Name *code, const Site *site)
{
    const FormerZone *first = NULL;
    for (size_t i = world->gazetteers.n; i-- > 0;) {
        const NameTables *name_tables = &world->gazetteers.items[i];
        Zone *zone = g_hash_table_lookup(name_tables->zones, site_named(name_tables, code));
        if (zone == (first ? first->zone : site->zone))
            continue;
        FormerZone *earlier = arena_make(world->arena, FormerZone, 1);
        *earlier = (FormerZone){.zone = zone, .seal = name_tables->seal, .next = first};
        first = earlier;
    }
    return first;
}

int64_t former_zones_time(const MovePlace *where, int64_t local)
{
    int64_t time = zone_to_utc(where->former_zones->zone, local);
    for (const FormerZone *former = where->former_zones; former && time >= former->seal;
         former = former->next) {
        int64_t changed = zone_to_utc(former->next ? former->next->zone : where->site->zone, local);
        if (changed >= former->seal)
            time = changed;
    }
    return time;
}

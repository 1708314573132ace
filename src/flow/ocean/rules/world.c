#include "flow/ocean/rules/world.h"

#include "flow/ocean/rules/iso6346.h"
#include "format/table/table.h"

static const char *c_string(World *world, Str text)
{
    string_append(g_string_truncate(world->text, 0), text);
    return world->text->str;
}

const Name *world_name(World *world, Str text)
{
    Name *name = g_hash_table_lookup(world->names, c_string(world, text));
    if (!name) {
        name = arena_make(world->arena, Name, 1);
        *name = (Name){arena_copy(world->arena, text), str_hash(text, 0)};
        g_hash_table_insert(world->names, (void *)name->text.p, name);
        world->all_plain &= cell_is_plain(text);
    }
    return name;
}

const Name *world_code(World *world, Str text)
{
    const Name *code = g_hash_table_lookup(world->codes, c_string(world, text));
    if (!code) {
        code = world_name(world, str_of(name_folded(text, world->arena)));
        g_hash_table_insert(world->codes, (void *)arena_copy(world->arena, text).p, (void *)code);
    }
    return code;
}

const Name *world_alias(World *world, AliasKind kind, Str text)
{
    const Name *code = world_code(world, text), *name = g_hash_table_lookup(world->aliases[kind], code);
    if (name || kind != ALIAS_TYPE)
        return name ? name : code;
    char buffer[ISO_CODE_LENGTH];
    Str present = iso6346_present_code(code->text, buffer);
    return present.n > 0 ? world_alias(world, kind, present) : code;
}

const Name *world_voyage(World *world, Str text)
{
    Str code = world_code(world, text)->text;
    g_autofree char *key = g_malloc(code.n + 1);
    size_t n = 0;
    for (size_t i = 0; i < code.n; i++)
        if (code.p[i] != ' ' && (n > 0 || code.p[i] != '0'))
            key[n++] = code.p[i];
    return n > 0 ? world_name(world, (Str){key, n}) : NULL;
}

static const Name *default_pool(World *world, const Name *site)
{
    glong n = MIN(g_utf8_strlen(site->text.p, -1), world->rules->pool_length);
    return world_name(
        world, str_head(site->text, (size_t)(g_utf8_offset_to_pointer(site->text.p, n) - site->text.p)));
}

Site *world_site(World *world, Str text)
{
    const Name *name = world_alias(world, ALIAS_SITE, text);
    Site *site = g_hash_table_lookup(world->sites, name);
    if (!site) {
        site = arena_make(world->arena, Site, 1);
        *site = (Site){name, default_pool(world, name), .is_terminal = true};
        g_hash_table_insert(world->sites, (void *)name, site);
    }
    return site;
}

Vessel *world_vessel(World *world, Str text)
{
    const Name *name = world_alias(world, ALIAS_VESSEL, text);
    Vessel *vessel = g_hash_table_lookup(world->vessels_by_name, name);
    if (!vessel) {
        vessel = arena_make(world->arena, Vessel, 1);
        *vessel = (Vessel){name, world->vessels.n};
        g_hash_table_insert(world->vessels_by_name, (void *)name, vessel);
        list_add(world->arena, &world->vessels, vessel);
    }
    return vessel;
}

static guint lane_hash(const void *key)
{
    const Lane *lane = key;
    return (guint)(lane->vessel->name->hash * 31 + lane->pool->hash);
}

static gboolean lane_equal(const void *a, const void *b)
{
    const Lane *x = a, *y = b;
    return x->vessel == y->vessel && x->pool == y->pool;
}

Lane *world_lane(World *world, Vessel *vessel, const Name *pool)
{
    Lane *lane = g_hash_table_lookup(world->lanes, &(Lane){vessel, pool});
    if (!lane) {
        lane = arena_make(world->arena, Lane, 1);
        *lane = (Lane){vessel, pool, vessel->lanes.n};
        g_hash_table_add(world->lanes, lane);
        list_add(world->arena, &vessel->lanes, lane);
    }
    return lane;
}

Span site_span(const Site *site, Moment moment)
{
    if (moment.is_utc)
        return (Span){moment.seconds, moment.seconds};
    int64_t from = zone_to_utc(site->zone, moment.seconds);
    return (Span){from, moment.whole_day ? from + DAY_SECONDS - 1 : from};
}

MovePlace world_where(World *world, Str site, Str vessel, Str voyage)
{
    MovePlace where = {.site = world_site(world, site),
                       .voyage = world_code(world, voyage),
                       .voyage_key = world_voyage(world, voyage)};
    where.lane = world_lane(world, world_vessel(world, vessel), where.site->pool);
    if (world->gazetteers.n > 0)
        where.former_zones = former_zones_of(world, world_code(world, site), where.site);
    where.hash =
        str_hash(where.site->name->text, str_hash(where.voyage->text, where.lane->vessel->name->hash));
    return where;
}

void world_describe_goods(World *world, MoveDetails *goods, Str type, Str operator_, Str condition,
                          Str booking)
{
    goods->type = world_alias(world, ALIAS_TYPE, type);
    goods->operator_ = world_alias(world, ALIAS_OPERATOR, operator_);
    goods->condition = world_name(world, condition);
    goods->booking = world_name(world, booking);
    goods->hash = goods->type->hash + goods->empty;
    const Name *others[] = {goods->operator_, goods->condition, goods->booking};
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++)
        goods->hash = str_hash(others[i]->text, goods->hash);
}

/* A type's name is read as a move's would be, unless the alias is there to prefer an older code, as from 45R1
 * to 45RT. */
static void add_alias(World *world, AliasKind kind, Str alias, Str name)
{
    char buffer[ISO_CODE_LENGTH];
    const Name *from = world_code(world, alias), *to = world_code(world, name);
    if (kind == ALIAS_TYPE && !str_equal(iso6346_present_code(to->text, buffer), from->text))
        to = world_alias(world, kind, name);
    g_hash_table_insert(world->aliases[kind], (void *)from, (void *)to);
}

static void load_aliases(World *world, const Ledger *ledger)
{
    static const char *const iso_6346[][2] = {{"22G0", "20DRY"},  {"22G1", "20DRY"},  {"42G0", "40DRY"},
                                              {"42G1", "40DRY"},  {"45G0", "40HIGH"}, {"45G1", "40HIGH"},
                                              {"L5G0", "45HIGH"}, {"L5G1", "45HIGH"}};
    for (size_t i = 0; i < G_N_ELEMENTS(iso_6346); i++)
        add_alias(world, ALIAS_TYPE, str_of(iso_6346[i][0]), str_of(iso_6346[i][1]));
    EACH_FACT (alias, ledger, FACT_ALIAS) {
        int kind = choice_index(CHOICES("VESSEL", "SITE", "OPERATOR"), alias->values[ALIAS_KIND].p);
        add_alias(world, kind >= 0 ? (AliasKind)kind : ALIAS_TYPE, alias->values[ALIAS_ALIAS],
                  alias->values[ALIAS_NAME]);
    }
}

static void load_site(World *world, const Str *values)
{
    Site *site = world_site(world, values[SITE_CODE]);
    const char *zone = values[SITE_ZONE].p;
    if (*zone && !g_hash_table_contains(world->zones, zone))
        g_hash_table_insert(world->zones, (void *)zone, zone_new(zone, world->arena));
    site->zone = g_hash_table_lookup(world->zones, zone);
    site->pool =
        values[SITE_POOL].n > 0 ? world_code(world, values[SITE_POOL]) : default_pool(world, site->name);
    site->is_terminal = values[SITE_KIND].n == 0 || str_is(values[SITE_KIND], "TERMINAL");
}

static void cut_written(const char *written, Str *values, size_t from, size_t to)
{
    table_next(&(Str){written, strlen(written)}, values + from, to - from);
}

static void load_goods(World *world, MoveDetails *goods)
{
    Str values[N_MOVE_FIELDS];
    cut_written(goods->written, values, MOVE_TYPE, N_MOVE_FIELDS);
    goods->empty = fact_says_yes(values[MOVE_EMPTY]);
    goods->cancelled = fact_says_yes(values[MOVE_CANCELLED]);
    goods->changed_at = fact_moment(values[MOVE_CHANGED_AT]).seconds;
    world_describe_goods(world, goods, values[MOVE_TYPE], values[MOVE_OPERATOR], values[MOVE_CONDITION],
                         values[MOVE_BOOKING]);
    goods->owner = goods->source->partner;
    world->has_partners |= goods->owner != NULL;
    if (values[MOVE_REPORT].n > 0)
        goods->report = reports_find(&world->reports, c_string(world, values[MOVE_REPORT]), goods->source);
    if (values[MOVE_EVENT].n > 0)
        goods->event = world_name(world, values[MOVE_EVENT]);
}

static void load_batches(World *world, const Ledger *ledger)
{
    g_autoptr(Arena) scratch = arena_new();
    EventRows events = {0};
    for (size_t b = 0; b < ledger->n; b++) {
        const FactBatch *batch = ledger->items[b];
        for (size_t i = 0; i < batch->wheres.n; i++) {
            Str values[N_MOVE_FIELDS];
            cut_written(batch->wheres.items[i]->written, values, MOVE_SITE, MOVE_TYPE);
            *batch->wheres.items[i] =
                world_where(world, values[MOVE_SITE], values[MOVE_VESSEL], values[MOVE_VOYAGE]);
        }
        for (size_t i = 0; i < batch->goods.n; i++) {
            MoveDetails *goods = batch->goods.items[i];
            load_goods(world, goods);
            if (goods->event)
                list_add(scratch, &events, goods);
        }
    }
    events_load(world, ledger, &events);
}

World *world_new(const OceanRules *rules, const Ledger *ledger, int64_t seal, Arena *arena)
{
    World *world = arena_make(arena, World, 1);
    *world = (World){rules,
                     arena,
                     arena_table(arena),
                     arena_table(arena),
                     arena_table(arena),
                     .sites = arena_table_by(arena, NULL, NULL),
                     .vessels_by_name = arena_table_by(arena, NULL, NULL),
                     .calls = arena_table_by(arena, NULL, NULL),
                     .lanes = arena_table_by(arena, lane_hash, lane_equal),
                     .otts = arena_table(arena),
                     .reports = reports_load(ledger, arena),
                     .all_plain = true,
                     .text = arena_string(arena)};
    for (AliasKind kind = 0; kind < N_ALIAS_KINDS; kind++)
        world->aliases[kind] = arena_table_by(arena, NULL, NULL);
    load_aliases(world, ledger);
    EACH_FACT (site, ledger, FACT_SITE)
        load_site(world, site->values);
    gazetteers_load(world, ledger, seal);
    schedule_load(world, ledger);
    load_batches(world, ledger);
    return world;
}

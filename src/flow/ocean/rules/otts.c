/* The OTTs that are there before any leg is counted: planned ones, and those that sealed legs counted on. */
#include "flow/ocean/rules/allot.h"

#include "flow/ocean/rules/iso6346.h"
#include "format/table/table.h"

static Line *find_line(const Ott *ott, const Name *type)
{
    for (size_t i = 0; i < ott->lines.n; i++)
        if (ott->lines.items[i]->type == type)
            return ott->lines.items[i];
    return NULL;
}

Line *ott_line(const Ott *ott, const Name *type)
{
    Line *line = find_line(ott, type);
    return line && !line->cancelled ? line : NULL;
}

Line *ott_need_line(Ott *ott, const Name *type, Arena *arena)
{
    Line *line = find_line(ott, type);
    if (!line) {
        line = arena_make(arena, Line, 1);
        list_add(arena, &ott->lines, line);
    }
    if (!line->ott || line->cancelled)
        *line = (Line){ott, type, -1, -1};
    return line;
}

static Ott *need_ott(World *world, Str id, Otts *all)
{
    Ott *ott = g_hash_table_lookup(world->otts, id.p);
    if (!ott) {
        ott = arena_make(world->arena, Ott, 1);
        *ott = (Ott){id, STR("")};
        g_hash_table_insert(world->otts, (void *)id.p, ott);
        list_add(world->arena, all, ott);
        world->all_plain &= cell_is_plain(id);
    }
    return ott;
}

static int64_t figure_of(Str value)
{
    return value.n > 0 ? cell_count(value) : -1;
}

static void add_plan(World *world, const Fact *fact, Otts *all)
{
    const Str *values = fact->values;
    Ott *ott = need_ott(world, values[PLAN_ID], all);
    Line *line = ott_need_line(ott, world_alias(world, ALIAS_TYPE, values[PLAN_TYPE]), world->arena);
    line->suggested = figure_of(values[PLAN_SUGGESTED]);
    line->approved = figure_of(values[PLAN_APPROVED]);
    line->cancelled = fact_says_yes(values[PLAN_CANCELLED]);
    line->plan = fact;
    line->order = ++world->n_plans;
}

/* Rows of one OTT may disagree. The last of its lines that stand speaks for it. */
static void place_plan(World *world, Ott *ott)
{
    const Line *last = NULL;
    for (size_t i = 0; i < ott->lines.n; i++)
        if (!ott->lines.items[i]->cancelled && (!last || ott->lines.items[i]->order > last->order))
            last = ott->lines.items[i];
    if (!last)
        return;
    const Str *values = last->plan->values;
    MovePlace where = world_where(world, values[PLAN_ORIGIN], values[PLAN_VESSEL], values[PLAN_VOYAGE]);
    Span day = site_span(where.site, fact_moment(values[PLAN_LOAD_DATE]));
    ott->mismatched = fact_says_yes(values[PLAN_MISMATCHED]);
    ott->operator_ = world_alias(world, ALIAS_OPERATOR, values[PLAN_OPERATOR]);
    ott->vessel = where.lane->vessel;
    ott->origin = where.site;
    ott->destination = world_site(world, values[PLAN_DESTINATION]);
    ott->load_time = day.from;
    const PortCall *call = ott->calls[ORIGIN] =
        match_call(world->rules, &(CallQuery){&where, day, ORIGIN, .basis = BY_PLAN}).call;
    if (!call)
        return;
    ott->call_id = call->id->text;
    list_add(world->arena, &call->visit->planned_otts, ott);
}

/* The counts stay even if their OTT has since been cancelled, or its call has gone. */
static void add_sealed(World *world, const Str *values, Otts *all)
{
    Ott *ott = need_ott(world, values[LINE_OTT], all);
    if (!ott->vessel) {
        ott->call_id = world_name(world, values[LINE_CALL])->text;
        ott->is_auto = fact_says_yes(values[LINE_AUTO]);
        ott->operator_ = world_code(world, values[LINE_OPERATOR]);
        ott->vessel = world_vessel(world, values[LINE_VESSEL]);
        ott->origin = world_site(world, values[LINE_ORIGIN]);
        ott->destination =
            values[LINE_DESTINATION].n > 0 ? world_site(world, values[LINE_DESTINATION]) : NULL;
        ott->calls[ORIGIN] = g_hash_table_lookup(world->calls, world_name(world, values[LINE_CALL]));
        ott->load_time = ott->calls[ORIGIN] ? ott->calls[ORIGIN]->planned.from : 0;
    }
    char buffer[ISO_CODE_LENGTH];
    Str type = values[LINE_TYPE];
    bool is_older = iso6346_present_code(type, buffer).n > 0;
    Line *line = ott_need_line(ott, is_older ? world_alias(world, ALIAS_TYPE, type) : world_code(world, type),
                               world->arena);
    int64_t loaded = cell_count(values[LINE_LOADED]), discharged = cell_count(values[LINE_DISCHARGED]);
    line->loaded += loaded;
    line->sealed_loaded += loaded;
    line->discharged += discharged;
    line->sealed_discharged += discharged;
    if (!str_equal(line->type->text, type)) {
        line->older_loaded += loaded;
        line->older_discharged += discharged;
    }
}

int ott_compare(const void *a, const void *b)
{
    return str_compare((*(Ott *const *)a)->id, (*(Ott *const *)b)->id);
}

void otts_load(World *world, const Ledger *ledger)
{
    Otts all = {0};
    EACH_FACT (fact, ledger, FACT_PLAN)
        add_plan(world, fact, &all);
    list_sort(&all, ott_compare);
    for (size_t i = 0; i < all.n; i++)
        place_plan(world, all.items[i]);
    EACH_FACT (fact, ledger, FACT_SEALED)
        add_sealed(world, fact->values, &all);
    for (size_t i = 0; i < all.n; i++)
        if (all.items[i]->vessel)
            list_add(world->arena, &all.items[i]->vessel->otts, all.items[i]);
}

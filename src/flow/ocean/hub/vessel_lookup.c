/* Which vessels' entries may have a container or a delta. No index has each leg, since every run would pay
 * for it. Instead the engine's references lead to the stored facts, and those name the vessels. */
#include "flow/ocean/hub/fact_store.h"
#include "flow/ocean/hub/views.h"

const char *container_typed(const char *text, Arena *arena)
{
    GString *number = g_string_assign(arena_string(arena), name_folded(str_of(text), arena));
    g_string_replace(number, " ", "", 0);
    g_string_replace(number, "-", "", 0);
    return number->str;
}

static void add_aliased(Work *work, GHashTable *vessels)
{
    Rows rows = db_query(work->tx, "SELECT body FROM ocean_facts WHERE flow = :flow AND kind = :kind",
                         work->flow, PARAM(kind, (int)FACT_ALIAS));
    for (Str body, cells[1 + MAX_FACT_FIELDS]; rows_next(&rows, &body);)
        if (table_next(&body, cells, G_N_ELEMENTS(cells)) &&
            g_hash_table_contains(vessels, name_folded(cells[1 + ALIAS_ALIAS], work->arena)))
            g_hash_table_add(vessels, (void *)name_folded(cells[1 + ALIAS_NAME], work->arena));
}

Strs vessels_that_had(Work *work, size_t owner, const char *name)
{
    bool of_box = owner == LEG_CONTAINER;
    Ints messages = messages_known_by(work->tx, str_of(name));
    Rows rows = db_query(work->tx,
                         "SELECT body FROM ocean_facts WHERE message IN :messages AND unindexed_text(flow) = "
                         ":flow AND unindexed(kind) = :kind",
                         db_ints(&messages), work->flow, PARAM(kind, (int)(of_box ? FACT_MOVE : FACT_DELTA)));
    GHashTable *vessels = arena_table(work->arena);
    for (Str body, cells[1 + MAX_FACT_FIELDS]; rows_next(&rows, &body);)
        while (table_next(&body, cells, G_N_ELEMENTS(cells)))
            if (str_is(cells[1 + (of_box ? MOVE_CONTAINER : DELTA_ID)], name))
                g_hash_table_add(vessels, (void *)name_folded(
                                              cells[1 + (of_box ? MOVE_VESSEL : DELTA_VESSEL)], work->arena));
    add_aliased(work, vessels);

    Strs names = {0};
    GHashTableIter each;
    g_hash_table_iter_init(&each, vessels);
    for (void *vessel; g_hash_table_iter_next(&each, &vessel, NULL);)
        list_add(work->arena, &names, str_of(vessel));
    return names;
}

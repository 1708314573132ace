#include "flow/ocean/hub/seal.h"

#include "flow/ocean/rules/tables.h"

enum { BLOCKS_A_RUN = 100, REPORTS_A_RUN = 10000 };

/* No leg is sealed while old moves are still coming, as they do when history is being loaded. A day is kept
 * in hand, since the baseline goes by local days. */
static int64_t seal_limit(Work *work, const Reconciliation *result)
{
    int64_t limit = (result->first_day - 1) * DAY_SECONDS;
    int64_t settled = work->now - ((const OceanSettings *)work->settings)->seal_after;
    if (work_has_waiting(work))
        return 0;
    for (size_t v = 0; v < result->world->vessels.n; v++) {
        const VesselLegs *legs = &result->by_vessel[v];
        for (size_t i = 0; i < legs->n && leg_first(legs->items[i])->time < limit; i++) {
            const Leg *leg = legs->items[i];
            const Move *first = leg_first(leg), *last = &leg->moves[leg_has(leg, DESTINATION)];
            if (first->time >= result->seal && MAX(stored_of(first)->time, stored_of(last)->time) > settled)
                limit = first->time;
        }
    }
    return limit;
}

static FactRows counts_of(const Line *line, Arena *arena)
{
    Line sealed = *line;
    sealed.loaded = line->sealed_loaded - line->older_loaded;
    sealed.discharged = line->sealed_discharged - line->older_discharged;
    LineCells row;
    line_cells(&sealed, &row);
    g_autoptr(GString) text = g_string_new("0\t");
    table_add(&(Table){TABLE_TABS, text}, row.cells, N_LINE_FIELDS);
    return (FactRows){FACT_SEALED, fact_key(FACT_SEALED, row.cells, arena),
                      .rows = arena_copy(arena, str_of_string(text))};
}

/* The seal moves only over legs that count, so moves that wait for a schedule stay open. */
static void seal_legs(Sealing *self, const Reconciliation *result, int64_t limit, Arena *arena)
{
    g_autoptr(GPtrArray) lines = g_ptr_array_new();
    g_autoptr(GHashTable) touched = g_hash_table_new(NULL, NULL);
    for (size_t v = 0; v < result->world->vessels.n; v++) {
        const VesselLegs *legs = &result->by_vessel[v];
        for (size_t i = 0; i < legs->n && leg_first(legs->items[i])->time < limit; i++) {
            const Leg *leg = legs->items[i];
            if (!leg->line)
                continue;
            leg->line->sealed_loaded++;
            leg->line->sealed_discharged += leg->calls[DESTINATION] != NULL;
            self->seal = MAX(self->seal, leg->moves[ORIGIN].time + 1);
            if (g_hash_table_add(touched, leg->line))
                g_ptr_array_add(lines, leg->line);
        }
    }
    for (size_t i = 0; i < lines->len; i++)
        list_add(arena, &self->counts, counts_of(lines->pdata[i], arena));
}

Sealing sealing_plan(Work *work, const OceanProgress *progress, const Reconciliation *result, Arena *arena)
{
    Sealing self = {progress->seal};
    seal_legs(&self, result, seal_limit(work, result), arena);
    return self;
}

static void remove_old(Work *work, FactKind kind, int64_t before, int most)
{
    db_exec(work->tx,
            "DELETE FROM ocean_facts WHERE flow = :flow AND kind = :kind AND key IN (SELECT key FROM "
            "ocean_facts WHERE flow = :flow AND kind = :kind AND newest < :before LIMIT :n)",
            work->flow, (int)kind, before, PARAM(n, most));
}

void sealing_save(Work *work, OceanProgress *progress, const Sealing *self)
{
    fact_store_add(work, progress, &(Message){.file = ""}, &self->counts);
    progress->seal = self->seal;
    if (self->seal == 0)
        return;

    /* Moves stay for as long as a leg may last, so that no discharge loses its load. */
    const OceanRules *rules = &((const OceanSettings *)work->settings)->rules;
    int64_t before = self->seal - rules->max_transit - 2 * rules->max_voyage_gap;
    remove_old(work, FACT_MOVE, before, BLOCKS_A_RUN);
    remove_old(work, FACT_REPORT, before, REPORTS_A_RUN);
}

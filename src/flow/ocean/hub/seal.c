#include "flow/ocean/hub/seal.h"

#include "engine/excerpt.h"
#include "flow/ocean/tables.h"

#include <inttypes.h>

enum { MAX_NAMED = 20, BLOCKS_A_RUN = 100 };

static const ProblemDef TOO_OLD = {"older-than-seal", "It may be a repeat. Correct its time, or discard it."};

static const Stored *stored_of(const Move *move)
{
    return move->goods->source->stored;
}

/* No leg is sealed while old moves are still coming, as they do when history is being loaded. A day is kept
 * in hand, since the baseline goes by local days. */
static int64_t seal_limit(Work *work, const Reconciliation *result)
{
    int64_t limit = (result->first_day - 1) * DAY_SECONDS;
    int64_t settled = work->now - ((const OceanSettings *)work->settings)->seal_after;
    if (db_number(
            work->tx,
            "SELECT id FROM messages WHERE flow = :flow AND state = 'waiting' ORDER BY arrival, id LIMIT 1",
            work->flow))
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

static Packed counts_of(const Line *line, Arena *arena)
{
    Line sealed = *line;
    sealed.loaded = line->sealed_loaded;
    sealed.discharged = line->sealed_discharged;
    LineCells row;
    line_cells(&sealed, &row);
    g_autoptr(GString) text = g_string_new("0\t");
    table_add(&(Table){TABLE_TABS, text}, row.cells, N_LINE_FIELDS);
    return (Packed){FACT_SEALED, fact_key(FACT_SEALED, row.cells, arena),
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

/* A line alone does not tell, since all of a file's moves may stand on one. */
static void *row_mark(int64_t line, uint64_t container)
{
    return GSIZE_TO_POINTER(str_hash((Str){(const char *)&container, sizeof container}, (uint64_t)line));
}

/* One case for a block's moves that are too old. Its body is a sheet of them, for a person to correct. */
static Message case_of(const OceanRules *rules, const Stored *stored, GHashTable *lines, Arena *arena)
{
    const RecordType *type = &rules->sheets[stored->kind].reading.layout->types[0];
    const char *file = arena_strdup(arena, stored->source.file);
    Message message = {.arrival = stored->arrival, .context = UTF8_CONTEXT, .problems.arena = arena};
    Table table = {TABLE_CSV, arena_string(arena)};
    Str cells[1 + MAX_FACT_FIELDS];
    for (size_t i = 0; i < type->n_fields; i++)
        cells[i] = str_of(type->fields[i].name);
    table_add(&table, cells, type->n_fields);
    char seal[DATE_TEXT_ROOM];
    int64_t first = 0;
    size_t time = stored->kind == FACT_MOVE ? MOVE_TIME : DELTA_LOAD_DATE;
    for (Str rest = stored->rows; table_next(&rest, cells, G_N_ELEMENTS(cells));) {
        int64_t line = cell_count(cells[0]);
        if (!g_hash_table_contains(lines,
                                   row_mark(line, stored->kind == FACT_MOVE ? container_pack(cells[1]) : 0)))
            continue;
        first = first ? first : line;
        table_add(&table, cells + 1, type->n_fields);
        list_add(arena, &message.references, arena_copy(arena, cells[1]));
        if (message.problems.n < MAX_NAMED)
            problem_add(
                &message.problems, &TOO_OLD, (Place){file, line, type->fields[time].name, cells[1 + time]},
                "The figures up to %.*s have been sealed.", STR_ARG(time_text(stored->source.floor, seal)));
    }
    message.key =
        str_of(arena_printf(arena, "old moves from line %" PRId64 " of arrival %" PRId64 ", block %" PRId64,
                            first, stored->arrival, stored->serial));
    message.body = str_of_string(table.text);
    return message;
}

static void open_cases(Sealing *self, const Reconciliation *result, int64_t reviewed, Arena *arena)
{
    g_autoptr(GHashTable) lines_of =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_hash_table_unref);
    g_autoptr(GPtrArray) blocks = g_ptr_array_new();
    for (size_t i = 0; i < result->legs.late.n; i++) {
        const Move *move = &result->legs.late.items[i];
        void *block = (void *)stored_of(move);
        if (stored_of(move)->serial <= reviewed)
            continue;
        if (!g_hash_table_contains(lines_of, block)) {
            g_hash_table_insert(lines_of, block, g_hash_table_new(NULL, NULL));
            g_ptr_array_add(blocks, block);
        }
        g_hash_table_add(g_hash_table_lookup(lines_of, block), row_mark(move->line, move->container));
    }
    for (size_t i = 0; i < blocks->len; i++)
        list_add(arena, &self->cases,
                 case_of(result->world->rules, blocks->pdata[i],
                         g_hash_table_lookup(lines_of, blocks->pdata[i]), arena));
}

Sealing sealing_plan(Work *work, const Progress *progress, const Reconciliation *result, Arena *arena)
{
    Sealing self = {progress->seal};
    seal_legs(&self, result, seal_limit(work, result), arena);
    open_cases(&self, result, progress->reviewed, arena);
    return self;
}

void sealing_save(Work *work, Progress *progress, const Sealing *self)
{
    for (size_t i = 0; i < self->counts.n; i++)
        stored_add(work, progress, &(Message){.file = ""}, &self->counts.items[i]);
    for (size_t i = 0; i < self->cases.n; i++)
        work_open_case(work, &self->cases.items[i]);
    progress->seal = self->seal;

    /* Moves stay for as long as a leg may last, so that no discharge loses its load. */
    const OceanRules *rules = &((const OceanSettings *)work->settings)->rules;
    if (self->seal > 0)
        db_exec(work->tx,
                "DELETE FROM ocean_facts WHERE flow = :flow AND kind = :kind AND key IN (SELECT key FROM "
                "ocean_facts "
                "WHERE flow = :flow AND kind = :kind AND newest < :before LIMIT :n)",
                work->flow, (int)FACT_MOVE, self->seal - rules->max_transit - 2 * rules->max_voyage_gap,
                BLOCKS_A_RUN);
}

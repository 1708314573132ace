#include "flow/ocean/hub/cases.h"

#include "engine/flow.h"
#include "flow/ocean/rules/tables.h"
#include "store/page.h"

#include <inttypes.h>

enum { MAX_NAMED = 20 };

#define UNAPPLIED_KEY "not applied: "

static const ProblemDef TOO_OLD = {"older-than-seal", "It may be a repeat. Correct its time, or discard it."};

/* A case's body is a sheet, for a person to correct. */
static Table sheet_begin(const RecordType *type, Arena *arena)
{
    Table table = {TABLE_CSV, arena_string(arena)};
    Str names[MAX_FACT_FIELDS];
    for (size_t i = 0; i < type->n_fields; i++)
        names[i] = str_of(type->fields[i].name);
    table_add(&table, names, type->n_fields);
    return table;
}

/* Moves that are late */

/* A line alone does not tell, since all of a file's moves may stand on one. */
static void *row_mark(int64_t line, uint64_t container)
{
    return GSIZE_TO_POINTER(str_hash((Str){(const char *)&container, sizeof container}, (uint64_t)line));
}

/* One case for a block's moves that are too old. */
static Message case_of_block(const OceanRules *rules, const StoredFacts *stored, GHashTable *lines,
                             Arena *arena)
{
    const RecordType *type = &rules->sheets[stored->kind].reading.layout->types[0];
    const char *file = arena_strdup(arena, stored->source.file);
    Message message = {.arrival = stored->arrival, .context = UTF8_CONTEXT, .problems.arena = arena};
    Table table = sheet_begin(type, arena);
    Str cells[1 + MAX_FACT_FIELDS];
    char seal[DATE_TEXT_ROOM];
    int64_t first = 0;
    for (Str rest = stored->rows; table_next(&rest, cells, G_N_ELEMENTS(cells));) {
        int64_t line = cell_count(cells[0]);
        if (!g_hash_table_contains(lines, row_mark(line, container_pack(cells[1]))))
            continue;
        first = first ? first : line;
        table_add(&table, cells + 1, type->n_fields);
        list_add(arena, &message.references, arena_copy(arena, cells[1]));
        if (message.problems.n < MAX_NAMED)
            problem_add(&message.problems, &TOO_OLD,
                        (Place){file, line, type->fields[MOVE_TIME].name, cells[1 + MOVE_TIME]},
                        "The figures up to %.*s have been sealed.",
                        STR_ARG(time_text(stored->source.floor, seal)));
    }
    message.key =
        str_of(arena_printf(arena, "old moves from line %" PRId64 " of arrival %" PRId64 ", block %" PRId64,
                            first, stored->arrival, stored->serial));
    message.body = str_of_string(table.text);
    return message;
}

static void plan_late(OceanCases *self, const Reconciliation *result, int64_t reviewed, Arena *arena)
{
    g_autoptr(GHashTable) lines_of =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_hash_table_unref);
    g_autoptr(GPtrArray) blocks = g_ptr_array_new();
    for (size_t i = 0; i < result->legs.left_out.n; i++) {
        const Move *move = &result->legs.left_out.items[i];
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
        list_add(arena, &self->opened,
                 case_of_block(result->world->rules, blocks->pdata[i],
                               g_hash_table_lookup(lines_of, blocks->pdata[i]), arena));
}

/* Other facts */

/* The same for each version of a fact, so that it has one case. Titles of pins and reports may repeat. */
static Str key_of(const Fact *fact, Arena *arena)
{
    const char *key = arena_printf(arena, UNAPPLIED_KEY "%s", fact_title(fact->kind, fact->values, arena));
    if (fact->kind == FACT_PIN || fact->kind == FACT_REPORT)
        key = arena_printf(arena, "%s (%08" PRIx32 ")", key,
                           (uint32_t)str_hash(str_of(fact_key(fact->kind, fact->values, arena)), 0));
    return message_fit_key(str_of(key), arena);
}

static Message case_of_fact(const OceanRules *rules, const Unapplied *unapplied, Arena *arena)
{
    const Fact *fact = unapplied->fact;
    const RecordType *type = &rules->sheets[fact->kind].reading.layout->types[0];
    Table table = sheet_begin(type, arena);
    table_add(&table, fact->values, type->n_fields);
    Message message = {.arrival = ((const StoredFacts *)fact->source->stored)->arrival,
                       .key = key_of(fact, arena),
                       .context = UTF8_CONTEXT,
                       .body = str_of_string(table.text),
                       .problems.arena = arena};

    /* What the command only warns of waits for a person here, or nobody would hear of it. */
    unapplied_report(unapplied, &message.problems);
    message.problems.items[0].warning = false;
    message.problems.errors = 1;

    char number[MAX_CONTAINER];
    list_add(arena, &message.references, arena_copy(arena, fact_reference(fact->kind, fact->values)));
    if (unapplied->container)
        list_add(arena, &message.references,
                 arena_copy(arena, container_unpack(unapplied->container, number)));
    return message;
}

/* Their codes, by their keys. */
static GHashTable *fetch_open(Work *work)
{
    GHashTable *open = arena_table(work->arena);
    KeyRange keys = {.from = STR(UNAPPLIED_KEY), .past = str_of(text_past(UNAPPLIED_KEY, work->arena))};
    CaseSummaries cases = work_cases_in(work, keys, INT64_MAX);
    for (const CaseSummary *one = cases.items; one < cases.items + cases.n; one++)
        if (one->by_job)
            g_hash_table_insert(open, (void *)one->key.p, (void *)(one->code ? one->code : ""));
    return open;
}

/* A case that a person has discarded stays so, until its fact comes again. */
static void plan_unapplied(OceanCases *self, Work *work, const Reconciliation *result, int64_t reviewed,
                           Arena *arena)
{
    GHashTable *open = fetch_open(work);
    for (size_t i = 0; i < result->legs.unapplied.n; i++) {
        const Unapplied *unapplied = &result->legs.unapplied.items[i];
        Message message = case_of_fact(result->world->rules, unapplied, arena);
        const char *code = g_hash_table_lookup(open, message.key.p);
        bool is_new = ((const StoredFacts *)unapplied->fact->source->stored)->serial > reviewed;
        if (is_new || (code && !g_str_equal(code, message.problems.items[0].code)))
            list_add(arena, &self->opened, message);
        g_hash_table_remove(open, message.key.p);
    }
    GHashTableIter each;
    g_hash_table_iter_init(&each, open);
    for (void *key; g_hash_table_iter_next(&each, &key, NULL);)
        list_add(arena, &self->closed, arena_copy(arena, str_of(key)));
}

OceanCases cases_plan(Work *work, const OceanProgress *progress, const Reconciliation *result, Arena *arena)
{
    OceanCases self = {0};
    plan_late(&self, result, progress->reviewed, arena);
    plan_unapplied(&self, work, result, progress->reviewed, arena);
    return self;
}

void cases_save(Work *work, const OceanCases *self)
{
    for (size_t i = 0; i < self->closed.n; i++)
        work_close_case(work, self->closed.items[i], "It has taken effect, or later data has replaced it");
    for (size_t i = 0; i < self->opened.n; i++)
        work_open_case(work, &self->opened.items[i]);
}

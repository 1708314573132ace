#include "flow/ocean/hub/cases.h"

#include "engine/flow.h"
#include "flow/ocean/hub/sheet_cases.h"
#include "flow/ocean/rules/tables.h"
#include "store/page.h"

#include <inttypes.h>

enum { MAX_NAMED = 20 };

#define UNAPPLIED_KEY "not applied: "

static const ProblemDef TOO_OLD = {"older-than-seal", "It may be a repeat. Correct its time, or discard it."};

static int64_t arrival_of(const FactSource *source)
{
    return ((const StoredFacts *)source->stored)->arrival;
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
    Message message = sheet_case_new(stored->arrival, stored->source.partner, arena);
    Table table = sheet_case_header(rules, stored->kind, arena);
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
                            first, stored->arrival, stored->source.serial));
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
        if (move->goods->source->serial <= reviewed)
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

/* What is not its sender's to change */

/* A line may have several rows of one container, so the row's kind and details must agree too. */
static void find_values(const Move *move, Str values[static MAX_FACT_FIELDS])
{
    for (Str rest = stored_of(move)->rows; rest.n > 0;) {
        Str row = str_cut(&rest, '\n');
        if (cell_count(str_cut(&row, '\t')) != move->line)
            continue;
        table_next(&row, values, MAX_FACT_FIELDS);
        if (container_pack(values[MOVE_CONTAINER]) == move->container &&
            move_kind_of(values[MOVE_KIND]) == move->kind &&
            fact_says_yes(values[MOVE_CANCELLED]) == move->goods->cancelled)
            return;
    }
}

/* A report or a retraction may also take back its sender's own moves. So for each of another's, the case has
 * a cancellation of that move alone. */
static void plan_trespass(OceanCases *self, const OceanRules *rules, const Trespass *trespass, Arena *arena)
{
    const Fact *fact = trespass->fact;
    const FactSource *source = fact ? fact->source : trespass->row.goods->source;
    Str values[MAX_FACT_FIELDS] = {0};
    RefusedRow row = {.kind = FACT_MOVE,
                      .values = values,
                      .arrival = arrival_of(source),
                      .file = source->file,
                      .line = fact ? fact_line(fact) : move_line(&trespass->row),
                      .sender = source->partner,
                      .owner = trespass->owner};
    if (trespass->row.kind != MOVE_NONE)
        find_values(&trespass->row, values);
    if (fact && trespass->row.kind == MOVE_NONE) {
        row.kind = fact->kind;
        row.values = fact->values;
    } else if (fact) {
        values[MOVE_CANCELLED] = STR("Y");
        values[MOVE_CHANGED_AT] = values[MOVE_EVENT] = values[MOVE_REPORT] = STR("");
    }
    list_add(arena, &self->refused, refused_row_case(&row, rules, arena));
}

/* A row may be in several blocks, and so trespass several times. */
static void drop_duplicates(OceanCases *self)
{
    g_autoptr(GHashTable) keys = g_hash_table_new(g_str_hash, g_str_equal);
    size_t kept = 0;
    for (size_t i = 0; i < self->refused.n; i++)
        if (g_hash_table_add(keys, (void *)self->refused.items[i].key.p))
            self->refused.items[kept++] = self->refused.items[i];
    self->refused.n = kept;
}

/* Whether the fact is a correction that waits for a report only because that is another's. */
static bool is_trespass(const World *world, const Unapplied *unapplied, Trespass *trespass)
{
    const Fact *fact = unapplied->fact;
    if (unapplied->cause != UNAPPLIED_NO_REPORT)
        return false;
    const Report *report = reports_find(&world->reports, fact->values[REPORT_ID].p, fact->source);
    if (report->forbidden)
        *trespass = trespass_by_fact(fact, report->forbidden->fact->source);
    return report->forbidden != NULL;
}

/* Other facts */

/* The same for each version of a fact, so that it has one case. Titles of pins and reports may repeat, and so
 * may partners' ids. */
static Str key_of(const Fact *fact, Arena *arena)
{
    const char *key = arena_printf(arena, UNAPPLIED_KEY "%s", fact_title(fact->kind, fact->values, arena));
    if (fact->kind == FACT_PIN || fact->kind == FACT_REPORT)
        key = arena_printf(arena, "%s (%08" PRIx32 ")", key,
                           (uint32_t)str_hash(str_of(fact_key(fact->kind, fact->values, arena)), 0));
    if ((fact->kind == FACT_REPORT || fact->kind == FACT_RETRACTION) && source_is_limited(fact->source))
        key = arena_printf(arena, "%s from %s", key, fact->source->partner);
    return message_fit_key(str_of(key), arena);
}

static Message case_of_fact(const OceanRules *rules, const Unapplied *unapplied, Arena *arena)
{
    const Fact *fact = unapplied->fact;
    Table table = sheet_case_header(rules, fact->kind, arena);
    table_add(&table, fact->values, rules->sheets[fact->kind].n_fields);
    Message message = sheet_case_new(arrival_of(fact->source), fact->source->partner, arena);
    message.key = key_of(fact, arena);
    message.body = str_of_string(table.text);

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
        Trespass trespass;
        if (is_trespass(result->world, unapplied, &trespass)) {
            if (trespass.serial > reviewed)
                plan_trespass(self, result->world->rules, &trespass, arena);
            continue;
        }
        Message message = case_of_fact(result->world->rules, unapplied, arena);
        const char *code = g_hash_table_lookup(open, message.key.p);
        bool is_new = unapplied->fact->source->serial > reviewed;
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
    const Trespasses *trespasses = &result->world->trespasses;
    for (size_t i = 0; i < trespasses->n; i++)
        if (trespasses->items[i].serial > progress->reviewed)
            plan_trespass(&self, result->world->rules, &trespasses->items[i], arena);
    drop_duplicates(&self);
    return self;
}

void cases_save(Work *work, const OceanCases *self)
{
    for (size_t i = 0; i < self->closed.n; i++)
        work_close_case(work, self->closed.items[i], "It has taken effect, or later data has replaced it");
    for (size_t i = 0; i < self->opened.n; i++)
        work_open_case(work, &self->opened.items[i]);
    for (size_t i = 0; i < self->refused.n; i++)
        work_add_case(work, &self->refused.items[i]);
}

/* From a file to messages. One is a block of sound rows, or one row that cannot be read. */
#include "flow/ocean/hub/hub.h"
#include "flow/ocean/rules/sheet_reader.h"

#include <inttypes.h>

enum { ROWS_A_BLOCK = 500 };

typedef struct {
    const Message *file;
    Splitter *splitter;
    Excerpt excerpt;
    int64_t first, last, n_rows;
    bool is_converted; /* Its rows are of a sheet that the flow writes itself. */
    GHashTable *uses;  /* Of each key. */
} Block;

/* No two parts have one key, since the later would close the earlier's case. So the file is in it, and a
 * number where parts share a line, as they do in EDIFACT that has no line breaks. */
static bool emit(const Block *block, Part part, int64_t first, int64_t last)
{
    int64_t arrival = block->file->arrival;
    const char *inner = block->file->context.inner ? block->file->context.inner : "";
    g_autofree char *key =
        first == last ? g_strdup_printf("line %" PRId64 " of arrival %" PRId64 "%s", first, arrival, inner)
                      : g_strdup_printf("lines %" PRId64 "-%" PRId64 " of arrival %" PRId64 "%s", first, last,
                                        arrival, inner);
    size_t use = GPOINTER_TO_SIZE(g_hash_table_lookup(block->uses, key)) + 1;
    g_autofree char *unique = use > 1 ? g_strdup_printf("%s, part %zu", key, use) : g_strdup(key);
    g_hash_table_insert(block->uses, g_steal_pointer(&key), GSIZE_TO_POINTER(use));
    part.key = str_of(unique);
    return splitter_emit(block->splitter, part);
}

static bool flush(Block *block)
{
    if (block->n_rows == 0)
        return true;
    block->n_rows = 0;
    Part part = excerpt_part(&block->excerpt, STR(""));
    if (block->is_converted)
        intake_note_own_sheet(&part.context);
    return emit(block, part, block->first, block->last);
}

static void add_row(Block *block, const Sheet *sheet, SheetReader *reader, const Record *record)
{
    block->last = excerpt_file_line(&sheet->lines, record->line);
    if (block->n_rows++ == 0) {
        block->first = block->last;
        block->is_converted = sheet->converted.n > 0;
        sheet_reader_start_excerpt(reader, &block->excerpt);
    }
    sheet_reader_add_to_excerpt(reader, &block->excerpt);
}

static bool split_sheet(Block *block, const Sheet *sheet, Problems *problems)
{
    g_autoptr(Arena) scratch = arena_new();
    g_autoptr(SheetReader) reader = sheet_reader_new(sheet, block->file->file);
    Problems heard = {.arena = scratch};
    for (const Record *record; (record = sheet_reader_next(reader, &heard));) {
        Str values[MAX_FACT_FIELDS];
        bool sound = sheet_fact(sheet, record, values, block->file->file, &heard);
        if (!sound && !flush(block))
            return false;
        add_row(block, sheet, reader, record);
        if ((!sound || block->n_rows == ROWS_A_BLOCK) && !flush(block))
            return false;
        arena_reset(scratch);
        heard = (Problems){.arena = scratch};
    }
    sheet_report(sheet, &heard, problems);
    return problems->errors == 0 && flush(block);
}

static bool emit_flawed(const Block *block, const FlawedPart *flawed)
{
    int64_t line = flawed->problems.items[0].line;
    bool has_error = flawed->problems.errors > 0;
    if (has_error && !flawed->needs_file)
        return emit(block, flawed->part, line, line);
    json_auto_t *problems = problems_to_json(&flawed->problems);
    g_autofree char *text = json_dumps(problems, JSON_COMPACT);
    Header note = {PROBLEMS_NOTE, text};
    Part part = {.context.notes = {&note, 1}, .body = has_error ? flawed->part.body : STR("")};
    return emit(block, part, line, line);
}

/* Emits those from `first` on that have its reason. */
static bool emit_passed_over(const Block *block, const PassedOver *first, const PassedOver *end, Arena *arena)
{
    Header note = {PASSED_OVER_NOTE, first->reason};
    MessageContext context = {.notes = {&note, 1}};
    GString *body = arena_string(arena);
    for (const PassedOver *one = first; one < end;) {
        int64_t first_line = 0, last_line = 0;
        g_string_truncate(body, 0);
        for (size_t n = 0; one < end && n < ROWS_A_BLOCK; one++) {
            if (one->reason != first->reason)
                continue;
            if (n++ == 0)
                first_line = one->line;
            last_line = one->line;
            g_string_append_printf(body, "%s\n", one->container.p);
        }
        if (body->len > 0 &&
            !emit(block, (Part){.context = context, .body = str_of_string(body)}, first_line, last_line))
            return false;
    }
    return true;
}

void ocean_split(const void *settings, const Message *file, Splitter *splitter, Problems *problems)
{
    Arena *arena = problems->arena;
    Intake intake = intake_open(&((const OceanSettings *)settings)->rules, file, NULL, problems);
    g_autoptr(GHashTable) uses = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Block block = {file, splitter, excerpt_new(arena), .uses = uses};
    bool going = problems->errors == 0;
    for (size_t i = 0; i < intake.sheets.n && going; i++)
        going = split_sheet(&block, &intake.sheets.items[i], problems);
    for (size_t i = 0; i < intake.flawed.n && going; i++)
        going = emit_flawed(&block, &intake.flawed.items[i]);

    g_autoptr(GHashTable) reasons = g_hash_table_new(NULL, NULL);
    const PassedOver *passed = intake.passed_over.items;
    for (size_t i = 0; i < intake.passed_over.n && going; i++)
        if (g_hash_table_add(reasons, (void *)passed[i].reason))
            going = emit_passed_over(&block, passed + i, passed + intake.passed_over.n, arena);
}

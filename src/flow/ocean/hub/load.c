/* From a file to stored facts. A message is a block of sound rows, or one row that cannot be read. */
#include "flow/ocean/hub/stored.h"
#include "flow/ocean/intake.h"
#include "format/table.h"

#include <inttypes.h>

enum { ROWS_A_BLOCK = 500 };

/* The context of a message that only brings warnings. They follow it, as JSON. */
#define WARNINGS "warnings "

typedef struct {
    const Message *file;
    Splitter *splitter;
    Excerpt excerpt;
    int64_t first, last, n_rows;
    GHashTable *uses; /* Of each key. */
} Block;

/* No two parts have one key, since the later would close the earlier's case. So the arrival is in it, and a
 * number where parts share a line, as they do in EDIFACT that has no line breaks. */
static bool emit(const Block *block, Part part, int64_t first, int64_t last)
{
    g_autofree char *key =
        first == last ? g_strdup_printf("line %" PRId64 " of arrival %" PRId64, first, block->file->arrival)
                      : g_strdup_printf("lines %" PRId64 "-%" PRId64 " of arrival %" PRId64, first, last,
                                        block->file->arrival);
    size_t use = GPOINTER_TO_SIZE(g_hash_table_lookup(block->uses, key)) + 1;
    g_autofree char *unique = use > 1 ? g_strdup_printf("%s, part %zu", key, use) : g_strdup(key);
    g_hash_table_insert(block->uses, g_steal_pointer(&key), GSIZE_TO_POINTER(use));
    part.key = str_of(unique);
    return splitter_emit(block->splitter, part);
}

static bool flush(Block *block)
{
    bool going =
        block->n_rows == 0 || emit(block, excerpt_part(&block->excerpt, STR("")), block->first, block->last);
    block->n_rows = 0;
    return going;
}

static void add_row(Block *block, const Sheet *sheet, const Reader *reader, const Record *record)
{
    block->last = excerpt_file_line(&sheet->lines, record->line);
    if (block->n_rows++ == 0) {
        block->first = block->last;
        excerpt_start(&block->excerpt,
                      (ExcerptForm){.utf8 = reader_raw_is_utf8(reader) || sheet->lines.form.utf8});
        excerpt_add(&block->excerpt, reader_preamble(reader), 1);
    }
    excerpt_add(&block->excerpt, record->raw, block->last);
}

static bool split_sheet(Block *block, const Sheet *sheet, Problems *problems)
{
    g_autoptr(Arena) scratch = arena_new();
    g_autoptr(Input) input = input_from_memory(block->file->file, sheet->bytes);
    g_autoptr(Reader) reader = reader_new(&sheet->reading, input, 0);
    Problems heard = {.arena = scratch};
    for (const Record *record; (record = reader_next(reader, &heard));) {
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

static bool emit_flawed(const Block *block, const Flawed *flawed, Arena *arena)
{
    int64_t line = flawed->problems.items[0].line;
    if (flawed->problems.errors > 0)
        return emit(block, flawed->part, line, line);
    json_auto_t *warnings = problems_to_json(&flawed->problems);
    g_autofree char *text = json_dumps(warnings, JSON_COMPACT);
    return emit(block, (Part){.context = str_of(arena_printf(arena, WARNINGS "%s", text)), .body = STR("")},
                line, line);
}

void ocean_split(const void *settings, const Message *file, Splitter *splitter, Problems *problems)
{
    Intake intake = intake_open(&((const OceanSettings *)settings)->rules, file, NULL, problems);
    g_autoptr(GHashTable) uses = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Block block = {file, splitter, excerpt_new(problems->arena), .uses = uses};
    bool going = problems->errors == 0;
    for (size_t i = 0; i < intake.sheets.n && going; i++)
        going = split_sheet(&block, &intake.sheets.items[i], problems);
    for (size_t i = 0; i < intake.flawed.n && going; i++)
        going = emit_flawed(&block, &intake.flawed.items[i], problems->arena);
}

static void add_references(Message *message, FactKind kind, const Str *values, Arena *arena)
{
    if (kind != FACT_SITE && kind != FACT_ALIAS && values[0].n > 0)
        list_add(arena, &message->references, arena_copy(arena, values[0]));
    if (kind == FACT_MOVE || kind == FACT_DELTA) {
        Str booking = values[kind == FACT_MOVE ? MOVE_BOOKING : DELTA_BOOKING];
        if (booking.n > 0)
            list_add(arena, &message->references, arena_copy(arena, booking));
    }
}

static void add_pin_deed(Message *message, const Str *values, Arena *arena)
{
    static const ActType PIN = {"pin", .open_to_sources = true};
    Str call = values[PIN_CALL];
    const char *deed = arena_printf(arena, "%spinned the %s of %.*s%.*s%s%.*s", call.n > 0 ? "" : "un",
                                    str_is_word(values[PIN_END], "origin") ? "origin" : "destination",
                                    STR_ARG(values[PIN_CONTAINER]), STR_ARG(values[PIN_DELTA]),
                                    call.n > 0 ? " to call " : "", STR_ARG(call));
    message->deed = message->deed ? arena_printf(arena, "%s, %s", message->deed, deed) : deed;
    message->act = &PIN;
}

static void pack_sheet(const Sheet *sheet, Message *message, Packs *packs, Arena *arena)
{
    FactKind kind = sheet->kind->kind;
    g_autoptr(Input) input = input_from_memory(message->file, sheet->bytes);
    g_autoptr(Reader) reader = reader_new(&sheet->reading, input, 0);
    Problems found = {.arena = arena};
    Table table = {TABLE_TABS, arena_string(arena)};
    Packed moves = {FACT_MOVE};
    for (const Record *record; (record = reader_next(reader, &found));) {
        char number[NUMBER_ROOM];
        int64_t line = excerpt_file_line(&sheet->lines, record->line);
        Str cells[1 + MAX_FACT_FIELDS] = {cell_of_count(line, number)}, *values = cells + 1;
        if (record->bad && sheet->kind->field_of[0] >= 0)
            list_add(arena, &message->references,
                     arena_copy(arena, record->values[sheet->kind->field_of[0]]));
        if (!sheet_fact(sheet, record, values, message->file, &found))
            continue;
        add_references(message, kind, values, arena);
        if (kind == FACT_PIN)
            add_pin_deed(message, values, arena);
        table_add(&table, cells, 1 + sheet->kind->n_fields);
        if (kind == FACT_MOVE) {
            int64_t time = fact_moment(values[MOVE_TIME]).seconds;
            moves.newest = MAX(moves.newest, time);
            continue;
        }
        list_add(arena, packs,
                 (Packed){kind, fact_key(kind, values, arena), line,
                          .rows = arena_copy(arena, str_of_string(table.text))});
        g_string_truncate(table.text, 0);
    }
    sheet_report(sheet, &found, &message->problems);
    moves.rows = str_of_string(table.text);
    if (moves.rows.n > 0)
        list_add(arena, packs, moves);
}

void ocean_prepare(const void *settings, Message *message, Arena *arena)
{
    Packs *packs = message->value = arena_make(arena, Packs, 1);
    if (str_starts(message->context, STR(WARNINGS))) {
        problems_from_json(&message->problems, str_skip(message->context, strlen(WARNINGS)));
        return;
    }
    Intake intake = intake_open(&((const OceanSettings *)settings)->rules, message, NULL, &message->problems);
    for (size_t i = 0; i < intake.sheets.n; i++)
        pack_sheet(&intake.sheets.items[i], message, packs, arena);
    for (size_t i = 0; i < intake.flawed.n; i++)
        sheet_report(&(Sheet){0}, &intake.flawed.items[i].problems, &message->problems);
}

void ocean_apply(Work *work, Message *const *messages, size_t n)
{
    Progress progress = progress_fetch(work);
    for (size_t m = 0; m < n; m++) {
        const Packs *packs = messages[m]->value;
        int64_t n_rows = 0;
        for (size_t i = 0; i < packs->n; i++) {
            stored_add(work, &progress, messages[m], &packs->items[i]);
            n_rows += count_line_ends(packs->items[i].rows);
        }
        messages[m]->state = n_rows > 0 ? MESSAGE_DONE : MESSAGE_FILTERED;
        messages[m]->note = n_rows > 0 ? arena_printf(work->arena, "%" PRId64 " row%s of %s", n_rows,
                                                      plural(n_rows), fact_kind_names[packs->items[0].kind])
                                       : "It has no rows of its own";
        progress.message = n_rows > 0 ? messages[m]->id : progress.message;
    }
    progress_save(work, &progress);
    work_mark_within(work, NEW_FACTS, ((const OceanSettings *)work->settings)->quiet);
}

#include "ops/record.h"

#include "engine/hospital/hospital.h"
#include "engine/hospital/repair.h"
#include "engine/records/excerpt.h"
#include "format/json/values.h"

#include <inttypes.h>

enum { MOST_RECORDS = 300, MOST_TOLD = 5 };

/* `p` is NULL if some of it has no such form. */
static Str convert(Str text, const char *to, const char *from, Arena *arena)
{
    gsize n = 0;
    char *converted = g_convert(text.p, (gssize)text.n, to, from, NULL, &n, NULL);
    return (Str){arena_own(arena, converted, g_free), n};
}

/* Reading */

static void decode(CaseRecord *record, Str bytes, Arena *arena)
{
    Str text = convert(bytes, "UTF-8", record->encoding, arena);
    if (text.p && g_utf8_validate_len(text.p, text.n, NULL) &&
        str_equal(convert(text, record->encoding, "UTF-8", arena), bytes))
        record->cells.text = text;
    else
        record->obstacle = arena_printf(arena, "It is not plain text in %s.", record->encoding);
}

CaseRecord record_read(Tx *tx, const Flow *flow, int64_t id)
{
    Arena *arena = tx_arena(tx);
    CaseRecord record = {id, .version = hospital_body_id(tx, id, false), .encoding = "UTF-8",
                         .problems = {arena}};
    record.size = body_size(tx, record.version);
    Message message;
    if (!hospital_read_message(tx, id, &message)) {
        tx_fail(tx, ERROR_NOT_FOUND, "%" PRId64 " is not a message, so it has no record to edit", id);
        return record;
    }
    record.problems = message.problems;
    if (record.size > MAX_EDITED) {
        record.obstacle = arena_printf(arena, "It is larger than %d KB.", MAX_EDITED / 1024);
        return record;
    }

    Str bytes = arena_copy(arena, body_get(tx, record.version));
    const Reading *settings = hospital_reading(tx, flow, id);
    Reading reading = settings ? *settings : (Reading){0};
    MessageContext context = {0};
    if (settings) {
        context = message.context;
        excerpt_adjust(&context, &reading, arena);
        reading.encoding = reading_encoding_of(&reading, bytes);
    }
    record.encoding = reading.encoding ? reading.encoding : record.encoding;
    decode(&record, bytes, arena);
    if (settings && !record.obstacle)
        record.cells = cells_find(&reading, record.cells.text, MOST_RECORDS, arena);

    /* Only a flow with a layout is known to cut its messages as excerpts. */
    bool has_lines = settings || message.edited || context_is_empty(&message.context);
    int64_t n_lines = has_lines ? count_line_ends(record.cells.text) + 1 : 0;
    for (int64_t line = 1; line <= n_lines; line++)
        list_add(arena, &record.file_lines, excerpt_file_line(&context, line));
    return record;
}

/* Saving */

static const Cell *cell_at(const Cells *cells, json_int_t record, json_int_t cell)
{
    if (record < 0 || (size_t)record >= cells->records.n)
        return NULL;
    const CellRecord *found = &cells->records.items[record];
    return cell >= 0 && (size_t)cell < found->cells.n ? &found->cells.items[cell] : NULL;
}

/* Also puts the changes into words. */
static bool change_cells(const Cells *cells, const json_t *changes, GString *text, GString *words,
                         GError **error)
{
    g_autoptr(GHashTable) values = g_hash_table_new(NULL, NULL);
    EACH_IN (change, changes) {
        json_int_t record, place;
        const char *value;
        const Cell *cell = NULL;
        if (json_unpack(change, "{sI sI ss !}", "record", &record, "cell", &place, "value", &value) == 0)
            cell = cell_at(cells, record, place);
        if (!cell)
            return fail(
                error, ERROR_REQUEST,
                "each of `cells` needs the `record` and `cell` of one that exists, and a `value` in text");
        g_hash_table_insert(values, (void *)cell, (void *)value);
        if (change_index < MOST_TOLD)
            g_string_append_printf(words, "%s%s from \"%.*s\" to \"%s\"", words->len > 0 ? ", " : "",
                                   cell->name, STR_ARG(cell->value), value);
    }
    if (json_array_size(changes) > MOST_TOLD)
        g_string_append_printf(words, " and %zu more", json_array_size(changes) - MOST_TOLD);
    return cells_change(cells, values, text, error);
}

typedef struct {
    int64_t id, version;
    const Draft *body;
    const char *who, *changes;
    bool overtaken;
} Saving;

static void save(Tx *tx, void *arg)
{
    Saving *saving = arg;
    saving->overtaken = hospital_body_id(tx, saving->id, false) != saving->version;
    if (!saving->overtaken)
        repair_edit_in(tx, saving->id, saving->body, saving->who, saving->changes);
}

static bool fail_overtaken(GError **error)
{
    return fail(error, ERROR_STALE, "Someone has edited this case meanwhile. Open it again.");
}

bool record_save(Hub *hub, const CaseRecord *record, const RecordEdit *edit, const char *who, GError **error)
{
    if (edit->version != record->version)
        return fail_overtaken(error);
    if (record->obstacle)
        return fail(error, ERROR_REQUEST, "%s Download it, and upload the corrected file", record->obstacle);
    g_autoptr(Arena) arena = arena_new();
    GString *changed = arena_string(arena), *words = arena_string(arena);
    if (edit->cells && !change_cells(&record->cells, edit->cells, changed, words, error))
        return false;
    Str text = edit->cells ? str_of_string(changed) : edit->text;
    if (text.n == 0)
        return fail(error, ERROR_REQUEST, "the text is empty; to give a case up, discard it");
    Str bytes = convert(text, record->encoding, "UTF-8", arena);
    if (!bytes.p)
        return fail(error, ERROR_REQUEST,
                    "the file is in %s, which lacks a character of the edit; spell it another way",
                    record->encoding);

    g_autoptr(Draft) body = draft_new(hub);
    Saving saving = {record->id, record->version, body, who, words->len > 0 ? words->str : NULL};
    if (!draft_add(body, bytes, error) || !hub_write(hub, save, &saving, error))
        return false;
    return !saving.overtaken || fail_overtaken(error);
}

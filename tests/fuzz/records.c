#include "records.h"

typedef struct {
    Str json;    /* The good records that could be written. */
    Str written; /* The same in the other form, if the layout has it. */
    Str problems;
} Transcript;

/* It frees the input. */
static Transcript transcribe(const Reading *reading, Input *input, WriteForm form, Arena *arena)
{
    GString *lines = arena_string(arena), *written = arena_string(arena);
    Writer json = writer_for(reading, WRITE_JSONL), other = writer_for(reading, form);
    bool writable = !reading->layout->sheet || reading->layout->n_common == 0;
    writable = writable && writer_start(&other, written, NULL);
    Problems problems = {.arena = arena}, unfit = {.arena = arena};
    Reader *reader = reader_new(reading, input, 0);
    for (const Record *record; (record = reader_next(reader, &problems));) {
        require(!record->bad || problems.errors > 0);
        if (!record->bad && (!writable || writer_add(&other, record, written, "", &unfit)))
            require(writer_add(&json, record, lines, "", &unfit));
    }
    require(!reader_refused(reader) || problems.errors > 0);
    reader_free(reader);
    input_free(input);
    return (Transcript){str_of_string(lines), writable ? str_of_string(written) : (Str){0},
                        problems_shown(&problems, arena)};
}

static gssize give_a_little(void *source, char *buffer, size_t room, G_GNUC_UNUSED GError **error)
{
    Str *rest = source, piece = str_head(*rest, MIN(room, 1 + rest->n % 61));
    memcpy(buffer, piece.p, piece.n);
    *rest = str_skip(*rest, piece.n);
    return (gssize)piece.n;
}

static void require_json_lines(Str lines)
{
    while (lines.n > 0) {
        Str line = str_cut(&lines, '\n');
        json_auto_t *record = json_loadb(line.p, line.n, JSON_DECODE_INT_AS_REAL, NULL);
        require(json_is_object(record));
    }
}

void check_records(const Reading *reading, Str bytes, WriteForm form, Arena *arena)
{
    Transcript whole = transcribe(reading, input_from_memory("f", bytes), form, arena);
    Transcript pieces =
        transcribe(reading, input_from_source("f", give_a_little, &bytes, reading->max_file), form, arena);
    require_same(whole.json, pieces.json);
    require_same(whole.problems, pieces.problems);
    require_json_lines(whole.json);
    if (whole.written.n == 0 || whole.json.n == 0 || form == WRITE_JSONL)
        return;

    Reading ours = *reading;
    ours.encoding = NULL;
    ours.decimal = DECIMAL_POINT;
    Transcript again = transcribe(&ours, input_from_memory("f", whole.written), form, arena);
    require_same(whole.written, again.written);
    /* A fixed field may have no room for a date's seconds. */
    if (form != WRITE_FIXED)
        require_same(whole.json, again.json);
}

const Readings *readings_of(const char *const *settings, Arena *arena)
{
    Readings *readings = arena_make(arena, Readings, 1);
    for (; *settings; settings++)
        list_add(arena, readings, settings_of(&reading_shape, *settings, arena));
    return readings;
}

const Reading *reading_for(const Readings *readings, Str bytes)
{
    return readings->items[bytes.n % readings->n];
}

#include "unit.h"

#include "base/file.h"
#include "format/records/writer.h"

static const char *const SAMPLES[][2] = {
    {"examples/air/manifest.txt", "air"},
    {"examples/air/manifest.csv", "air"},
    {"examples/air/manifest.dat", "air"},
    {"examples/air/mistakes.txt", "air"},
    {"examples/air/houses.csv", "examples/air/houses.yaml"},
};

static Reading reading_by(const char *layout, Arena *arena)
{
    Reading reading = reading_defaults(arena);
    assert_true(reading_default_layout(&reading, layout, arena, NULL));
    return reading;
}

static Str bytes_of(const char *path, Arena *arena)
{
    Str bytes;
    assert_true(file_read(path, INT32_MAX, arena, &bytes, NULL));
    return bytes;
}

/* The good records in `form`, and after them the problems if `with_problems`. It frees the input. */
static const char *transcribe(const Reading *reading, Input *input, WriteForm form, bool with_problems,
                              Arena *arena)
{
    GString *out = arena_string(arena);
    Problems problems = {.arena = arena};
    Writer writer = writer_for(reading, form);
    Reader *reader = reader_new(reading, input, 0);
    for (const Record *record; (record = reader_next(reader, &problems));)
        if (!record->bad)
            assert_true(writer_add(&writer, record, out, "", &problems));
    for (size_t i = 0; with_problems && i < problems.n; i++)
        problem_describe(&problems.items[i], out);
    reader_free(reader);
    input_free(input);
    return out->str;
}

static const char *read_whole(const Reading *reading, Str bytes, Arena *arena)
{
    return transcribe(reading, input_from_memory("f", bytes), WRITE_JSONL, true, arena);
}

static gssize give_a_byte(void *source, char *buffer, G_GNUC_UNUSED size_t room, G_GNUC_UNUSED GError **error)
{
    Str *rest = source;
    if (rest->n == 0)
        return 0;
    *buffer = rest->p[0];
    *rest = str_skip(*rest, 1);
    return 1;
}

static const char *read_bytewise(const Reading *reading, Str bytes, Arena *arena)
{
    return transcribe(reading, input_from_source("f", give_a_byte, &bytes, reading->max_file), WRITE_JSONL,
                      true, arena);
}

static void every_form_gives_the_same_records_a_byte_at_a_time(G_GNUC_UNUSED void **state)
{
    g_autoptr(Arena) arena = arena_new();
    Reading reading = reading_by("air", arena);
    for (size_t i = 0; i < 3; i++)
        assert_str(bytes_of("examples/air/manifest.jsonl", arena),
                   read_bytewise(&reading, bytes_of(SAMPLES[i][0], arena), arena));
}

static Str damage(Str bytes, GRand *random, Arena *arena)
{
    static const char *const SCRAPS[] = {"\"", "\"\"", "\n", "\r",   "\r\n", "|",      ",", "\t",
                                         " ",  "\x1a", "ü",  "\xc3", "0",    "\ufeff", "-", ""};
    GString *text = arena_string(arena);
    string_append(text, bytes);
    for (int edits = g_rand_int_range(random, 1, 12); edits > 0; edits--) {
        int at = g_rand_int_range(random, 0, (int)text->len);
        g_string_erase(text, at, g_rand_boolean(random));
        g_string_insert(text, at, SCRAPS[g_rand_int_range(random, 0, G_N_ELEMENTS(SCRAPS))]);
    }
    /* A copy of the exact size lets a sanitizer see any read past its end. */
    size_t n = text->len - (size_t)g_rand_int_range(random, 0, 100);
    return (Str){arena_own(arena, g_memdup2(text->str, n), g_free), n};
}

static void a_damaged_file_reads_alike_however_it_arrives(G_GNUC_UNUSED void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(4);
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(Arena) scratch = arena_new();
    for (size_t i = 0; i < G_N_ELEMENTS(SAMPLES); i++) {
        Reading reading = reading_by(SAMPLES[i][1], arena);
        Str sample = bytes_of(SAMPLES[i][0], arena);
        for (int round = 0; round < 300; round++, arena_reset(scratch)) {
            reading.encoding = round % 3 == 0 ? "windows-1252" : NULL;
            reading.widths = round % 2 == 0 ? WIDTHS_BYTES : WIDTHS_CHARACTERS;
            Str bytes = damage(sample, random, scratch);
            const char *whole = read_whole(&reading, bytes, scratch);
            assert_true(g_utf8_validate(whole, -1, NULL));
            assert_string_equal(read_bytewise(&reading, bytes, scratch), whole);
        }
    }
}

static void whatever_was_read_as_good_reads_back_from_csv(G_GNUC_UNUSED void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(5);
    g_autoptr(Arena) arena = arena_new();
    Reading reading = reading_by("air", arena);
    Str sample = bytes_of(SAMPLES[0][0], arena);
    for (int round = 0; round < 300; round++) {
        Str bytes = damage(sample, random, arena);
        Str csv = str_of(transcribe(&reading, input_from_memory("f", bytes), WRITE_CSV, false, arena));
        assert_string_equal(transcribe(&reading, input_from_memory("f", csv), WRITE_JSONL, false, arena),
                            transcribe(&reading, input_from_memory("f", bytes), WRITE_JSONL, false, arena));
    }
}

static void records_read_again_from_the_preamble_and_their_raw_text(G_GNUC_UNUSED void **state)
{
    g_autoptr(Arena) arena = arena_new();
    for (size_t i = 0; i < G_N_ELEMENTS(SAMPLES); i++) {
        Reading reading = reading_by(SAMPLES[i][1], arena);
        Str sample = bytes_of(SAMPLES[i][0], arena);
        Problems problems = {.arena = arena};
        GString *excerpt = arena_string(arena);
        g_autoptr(Input) input = input_from_memory("f", sample);
        g_autoptr(Reader) reader = reader_new(&reading, input, 0);
        for (const Record *record; (record = reader_next(reader, &problems));) {
            if (excerpt->len == 0)
                string_append(excerpt, reader_preamble(reader));
            if (!record->same_row)
                g_string_append_printf(excerpt, "%.*s\n", STR_ARG(record->raw));
        }
        assert_string_equal(
            transcribe(&reading, input_from_memory("f", str_of_string(excerpt)), WRITE_JSONL, false, arena),
            transcribe(&reading, input_from_memory("f", sample), WRITE_JSONL, false, arena));
    }
}

static gssize give_without_end(void *source, char *buffer, size_t room, G_GNUC_UNUSED GError **error)
{
    *(size_t *)source += room;
    memset(buffer, 'x', room);
    return (gssize)room;
}

static void an_endless_line_is_refused_soon_after_the_limit(G_GNUC_UNUSED void **state)
{
    g_autoptr(Arena) arena = arena_new();
    Reading reading = reading_by("air", arena);
    size_t given = 0;
    Input *input = input_from_source("f", give_without_end, &given, INT64_MAX);
    assert_non_null(strstr(transcribe(&reading, input, WRITE_JSONL, true, arena), "[record-too-long]"));
    assert_in_range(given, reading.max_record, 4 * reading.max_record);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_form_gives_the_same_records_a_byte_at_a_time),
        cmocka_unit_test(a_damaged_file_reads_alike_however_it_arrives),
        cmocka_unit_test(whatever_was_read_as_good_reads_back_from_csv),
        cmocka_unit_test(records_read_again_from_the_preamble_and_their_raw_text),
        cmocka_unit_test(an_endless_line_is_refused_soon_after_the_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#include "unit.h"

#include "connector/stomp/frame.h"

enum { MAX_BODY = 20 };

static void describe(GString *out, const Frame *frame)
{
    g_string_append(out, frame->command);
    for (size_t i = 0; i < frame->headers.n; i++) {
        string_append_visible(g_string_append_c(out, ' '), str_of(frame->headers.items[i].name));
        string_append_visible(g_string_append_c(out, '='), str_of(frame->headers.items[i].value));
    }
    string_append_visible(g_string_append(out, " <"), frame->body);
    g_string_append_printf(out, "> %d;", (int)frame->size);
}

/* All that comes of `input`, fed `step` bytes at a time. */
static Str read_all(Str input, size_t step, Arena *arena)
{
    g_autoptr(FrameReader) reader = frame_reader_new(MAX_BODY);
    g_autoptr(GError) error = NULL;
    GString *out = arena_string(arena);
    for (; input.n > 0 && !error; input = str_skip(input, step)) {
        /* A copy of its own, so that a sanitizer sees any look past its end. */
        Str bytes = str_head(input, step);
        g_autofree char *copy = g_memdup2(bytes.p, bytes.n);
        bytes.p = copy;
        for (Frame *frame; bytes.n > 0 && frame_read(reader, &bytes, arena, &frame, &error);)
            if (frame)
                describe(out, frame);
    }
    g_string_append(out, error ? error->message : frame_reader_is_inside(reader) ? "..." : "");
    return str_of_string(out);
}

static void frames_read_the_same_however_they_are_cut(void **state G_GNUC_UNUSED)
{
    const struct {
        Str input;
        const char *expected;
    } cases[] = {
        {STR("\n\r\n\n"), ""},
        {STR("RECEIPT\n\n\0"), "RECEIPT <> 0;"},
        {STR("\nMESSAGE\r\na:1\r\nb: 2 \r\n\r\n\r\nhi\0\r\n\nERROR\n\nno\0\n"),
         "MESSAGE a=1 b= 2  <\\x0D\\x0Ahi> 4;ERROR <no> 2;"},
        {STR("MESSAGE\nid\\cx:ID\\c1\\\\c\\n\\r:\n\n\0"), "MESSAGE id:x=ID:1\\c\\x0A\\x0D: <> 0;"},
        {STR("MESSAGE\nodd\\t:a\\\nbare\n:\n\n\0"), "MESSAGE odd\\t=a\\ bare= = <> 0;"},
        {STR("CONNECTED\nsession:a\\cb\n\n\0"), "CONNECTED session=a\\cb <> 0;"},
        {STR("MESSAGE\ncontent-length:3\ncontent-length:1\n\na\0b\0"),
         "MESSAGE content-length=3 content-length=1 <a\\x00b> 3;"},
        {STR("MESSAGE\ncontent-length:0\n\n\0"), "MESSAGE content-length=0 <> 0;"},
        {STR("MESSAGE\n\n12345678901234567890\0"), "MESSAGE <12345678901234567890> 20;"},
        {STR("MESSAGE\n\n123456789012345678901\0A\n\nb\0"), "MESSAGE <> 21;A <b> 1;"},
        {STR("A\ncontent-length:21\n\n1234567890\0001234567890\0B\n\n\0"),
         "A content-length=21 <> 21;B <> 0;"},
        {STR("MESSAGE\na:1\n"), "..."},
        {STR("MESSAGE\ncontent-length:9223372036854775807\n\n\0\0"), "..."},
        {STR("MESSAGE\ncontent-length:1\n\nab\0"), "a frame is longer than its content-length says"},
        {STR("MESSAGE\ncontent-length:-1\n\n\0"), "a frame's content-length is not a number"},
        {STR("MESSAGE\ncontent-length:\n\n\0"), "a frame's content-length is not a number"},
        {STR("MESSAGE\ncontent-length:9223372036854775808\n\n"), "a frame's content-length is not a number"},
        {STR("HTTP/1.1 400"), "what came is not STOMP"},
        {STR("\0\0\1R\1ActiveMQ"), "what came is not STOMP"},
        {STR("AAAAAAAAAAAAAAAAAAAAAAAA"), "what came is not STOMP"},
    };
    g_autoptr(Arena) arena = arena_new();
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        for (size_t step = 1; step <= cases[i].input.n; step++)
            assert_str(read_all(cases[i].input, step, arena), cases[i].expected);
}

static void a_head_has_a_limit(void **state G_GNUC_UNUSED)
{
    g_autoptr(Arena) arena = arena_new();
    g_autofree char *filler = g_strnfill(FRAME_MAX_HEAD, 'x');
    assert_str(read_all(str_of(arena_printf(arena, "MESSAGE\na:%s", filler)), 4096, arena),
               "a frame has more than 1048576 bytes of headers");
}

static Str written(const char *command, Header header, Str body, Arena *arena)
{
    GString *out = arena_string(arena);
    frame_write(out, &(Frame){command, {&header, 1}, body});
    return str_of_string(out);
}

static void frames_are_written_as_the_standard_has_them(void **state G_GNUC_UNUSED)
{
    g_autoptr(Arena) arena = arena_new();
    Header header = {"a:", "\r\n:\\"}, absent = {"a"};
    assert_true(str_equal(written("SEND", header, STR("é"), arena), STR("SEND\na\\c:\\r\\n\\c\\\\\n\né\0")));
    assert_true(str_equal(written("SEND", absent, STR("\0"), arena), STR("SEND\ncontent-length:1\n\n\0\0")));
    assert_true(
        str_equal(written("SEND", absent, STR("\xE9"), arena), STR("SEND\ncontent-length:1\n\n\xE9\0")));
    assert_true(
        str_equal(written("CONNECT", (Header){"a", ":\\"}, STR(""), arena), STR("CONNECT\na::\\\n\n\0")));
}

static Str random_text(GRand *random, Str alphabet, Arena *arena)
{
    GString *text = arena_string(arena);
    for (int n = g_rand_int_range(random, 0, MAX_BODY); n > 0; n--)
        g_string_append_c(text, alphabet.p[g_rand_int_range(random, 0, (int)alphabet.n)]);
    return str_of_string(text);
}

static void what_is_written_is_read_back(void **state G_GNUC_UNUSED)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(12);
    g_autoptr(FrameReader) reader = frame_reader_new(MAX_BODY);
    for (int round = 0; round < 2000; round++) {
        g_autoptr(Arena) arena = arena_new();
        Str alphabet = STR("rnc \r\n:\\\xFF"), body = random_text(random, STR("abcdef\r\n\0"), arena);
        Header header = {random_text(random, alphabet, arena).p, random_text(random, alphabet, arena).p};
        Str bytes = written("SEND", header, body, arena);
        Frame *frame;
        assert_true(frame_read(reader, &bytes, arena, &frame, NULL));
        assert_int_equal(bytes.n, 0);
        assert_string_equal(headers_get(&frame->headers, header.name), header.value);
        assert_true(str_equal(frame->body, body));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(frames_read_the_same_however_they_are_cut),
        cmocka_unit_test(a_head_has_a_limit),
        cmocka_unit_test(frames_are_written_as_the_standard_has_them),
        cmocka_unit_test(what_is_written_is_read_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

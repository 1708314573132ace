#include "connector/stomp/frame.h"

/* Each character that a header escapes, and the letter that stands for it after a backslash. */
static const char specials[] = "\r\n:\\", letters[] = "rnc\\";

struct FrameReader {
    int64_t max_body;
    GString *head;  /* Whole lines end in a bare LF. */
    GString *body;  /* NULL until the head is whole. */
    int64_t length; /* As the head states it; or -1, and the body ends at a NUL. */
    int64_t size;
};

static bool is_escaped(const char *command)
{
    return !g_str_equal(command, "CONNECT") && !g_str_equal(command, "CONNECTED");
}

FrameReader *frame_reader_new(int64_t max_body)
{
    FrameReader *reader = g_new(FrameReader, 1);
    *reader = (FrameReader){.max_body = max_body, .head = g_string_new(NULL)};
    return reader;
}

void frame_reader_free(FrameReader *reader)
{
    g_string_free(reader->head, TRUE);
    if (reader->body)
        g_string_free(reader->body, TRUE);
    g_free(reader);
}

bool frame_reader_is_inside(const FrameReader *reader)
{
    return reader->head->len > 0;
}

/* The standard makes an unknown escape fatal. But ActiveMQ does not escape names, and one odd property must
 * not stop every message behind it. */
static const char *unescape(Str text, bool escaped, Arena *arena)
{
    char *plain = arena_alloc(arena, text.n + 1), *end = plain;
    for (size_t i = 0; i < text.n; i++) {
        const char *letter = escaped && text.p[i] == '\\' && i + 1 < text.n
                                 ? memchr(letters, text.p[i + 1], sizeof letters - 1)
                                 : NULL;
        if (letter) {
            *end++ = specials[letter - letters];
            i++;
        } else {
            *end++ = text.p[i];
        }
    }
    return plain;
}

static Frame *parse_head(Str head, Arena *arena)
{
    Frame *frame = arena_make(arena, Frame, 1);
    frame->command = arena_copy(arena, str_cut(&head, '\n')).p;
    bool escaped = is_escaped(frame->command);
    for (Str line; (line = str_cut(&head, '\n')).n > 0;) {
        const char *name = unescape(str_cut(&line, ':'), escaped, arena);
        list_add(arena, &frame->headers, (Header){name, unescape(line, escaped, arena)});
    }
    return frame;
}

static bool begin_body(FrameReader *reader, GError **error)
{
    reader->body = g_string_new(NULL);
    reader->size = 0;
    reader->length = -1;
    for (Str rest = str_of_string(reader->head); rest.n > 0;) {
        Str line = str_cut(&rest, '\n');
        if (!str_is(str_cut(&line, ':'), "content-length"))
            continue;
        g_autofree char *digits = g_strndup(line.p, line.n);
        return g_ascii_string_to_signed(digits, 10, 0, INT64_MAX, &reader->length, NULL) ||
               fail(error, ERROR_AWAY, "a frame's content-length is not a number");
    }
    return true;
}

/* Another protocol shows in its first bytes, which may never be followed by a line end. */
static bool read_head(FrameReader *reader, Str *bytes, GError **error)
{
    enum { MAX_COMMAND = 16 };
    GString *head = reader->head;
    while (bytes->n > 0) {
        char c = *bytes->p;
        *bytes = str_skip(*bytes, 1);
        if (head->len == 0 && (c == '\r' || c == '\n'))
            continue;
        if (c == '\n' && head->str[head->len - 1] == '\r')
            g_string_truncate(head, head->len - 1);
        if (c == '\n' && head->str[head->len - 1] == '\n')
            return begin_body(reader, error);
        bool in_command = head->len <= MAX_COMMAND && !memchr(head->str, '\n', head->len);
        if (in_command && c != '\n' && (head->len == MAX_COMMAND || !(g_ascii_isupper(c) || c == '\r')))
            return fail(error, ERROR_AWAY, "what came is not STOMP");
        if (head->len == FRAME_MAX_HEAD)
            return fail(error, ERROR_AWAY, "a frame has more than %d bytes of headers", FRAME_MAX_HEAD);
        g_string_append_c(head, c);
    }
    return true;
}

/* Stops before the byte that should be the closing NUL. */
static void read_body(FrameReader *reader, Str *bytes)
{
    size_t n = reader->length < 0 ? strnlen(bytes->p, bytes->n)
                                  : MIN(bytes->n, (size_t)(reader->length - reader->size));
    reader->size += (int64_t)n;
    if (MAX(reader->size, reader->length) <= reader->max_body)
        string_append(reader->body, str_head(*bytes, n));
    else
        g_string_truncate(reader->body, 0);
    *bytes = str_skip(*bytes, n);
}

bool frame_read(FrameReader *reader, Str *bytes, Arena *arena, Frame **frame, GError **error)
{
    *frame = NULL;
    if (!reader->body && !read_head(reader, bytes, error))
        return false;
    if (!reader->body || bytes->n == 0)
        return true;
    read_body(reader, bytes);
    if (bytes->n == 0)
        return true;
    if (*bytes->p != '\0')
        return fail(error, ERROR_AWAY, "a frame is longer than its content-length says");
    *bytes = str_skip(*bytes, 1);

    *frame = parse_head(str_of_string(reader->head), arena);
    (*frame)->size = reader->size;
    (*frame)->body = str_of_string(reader->body);
    arena_own(arena, g_string_free(g_steal_pointer(&reader->body), FALSE), g_free);
    g_string_truncate(reader->head, 0);
    return true;
}

static void append_escaped(GString *out, const char *text, bool escaped)
{
    for (; *text; text++) {
        const char *special = escaped ? strchr(specials, *text) : NULL;
        if (special)
            g_string_append_c(out, '\\');
        g_string_append_c(out, special ? letters[special - specials] : *text);
    }
}

void frame_write(GString *out, const Frame *frame)
{
    bool escaped = is_escaped(frame->command);
    g_string_append_printf(out, "%s\n", frame->command);
    if (frame->body.n > 0 && !g_utf8_validate_len(frame->body.p, frame->body.n, NULL))
        g_string_append_printf(out, "content-length:%zu\n", frame->body.n);
    for (size_t i = 0; i < frame->headers.n; i++) {
        const Header *header = &frame->headers.items[i];
        if (!header->value)
            continue;
        append_escaped(out, header->name, escaped);
        g_string_append_c(out, ':');
        append_escaped(out, header->value, escaped);
        g_string_append_c(out, '\n');
    }
    g_string_append_c(out, '\n');
    string_append(out, frame->body);
    g_string_append_c(out, '\0');
}

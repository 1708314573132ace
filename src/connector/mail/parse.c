#include "connector/mail/parse.h"

/* GMime takes about a kilobyte for each part and header, and recurses for each group of addresses. */
enum { MAX_BOUNDARIES = 50 * 1000, MAX_HEADERS = 50 * 1000, MAX_GROUPS = 1000 };

static bool starts_address_header(Str line)
{
    static const char *const names[] = {"From", "Sender", "Reply-To", "To", "Cc", "Bcc"};
    Str name = str_trim(str_cut(&line, ':'));
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (str_is_word(name, names[i]))
            return true;
    return false;
}

/* Looks at every line, since a mail may hold others. */
static bool is_safe_to_parse(Str rest)
{
    size_t boundaries = 0, groups = 0;
    bool in_addresses = false;
    while (rest.n > 0 && boundaries <= MAX_BOUNDARIES && groups <= MAX_GROUPS) {
        Str line = str_cut(&rest, '\n');
        boundaries += str_starts(line, STR("--"));
        if (!str_starts(line, STR(" ")) && !str_starts(line, STR("\t"))) {
            in_addresses = starts_address_header(line);
            groups = 0;
        }
        for (size_t i = 0; in_addresses && i < line.n; i++)
            groups += line.p[i] == ':';
    }
    return boundaries <= MAX_BOUNDARIES && groups <= MAX_GROUPS;
}

typedef struct {
    GMimeStream *stream;
    size_t headers;
} Reading;

static void count_header(GMimeParser *parser G_GNUC_UNUSED, const char *name G_GNUC_UNUSED,
                         const char *value G_GNUC_UNUSED, gint64 offset G_GNUC_UNUSED, void *user)
{
    Reading *reading = user;
    if (++reading->headers > MAX_HEADERS)
        g_mime_stream_seek(reading->stream, 0, GMIME_STREAM_SEEK_END);
}

GMimeMessage *mail_parse(GByteArray *raw, Arena *arena, GError **error)
{
    Reading reading = {arena_own(arena, g_mime_stream_mem_new_with_byte_array(raw), g_object_unref)};
    g_mime_stream_mem_set_owner(GMIME_STREAM_MEM(reading.stream), FALSE);
    GMimeParser *parser = g_mime_parser_new_with_stream(reading.stream);
    g_mime_parser_set_header_regex(parser, "", count_header, &reading);
    bool safe = is_safe_to_parse((Str){(const char *)raw->data, raw->len});
    GMimeMessage *mail = safe ? g_mime_parser_construct_message(parser, NULL) : NULL;
    g_object_unref(parser);
    if (mail)
        arena_own(arena, mail, g_object_unref);

    if (!safe || reading.headers > MAX_HEADERS)
        fail(
            error, ERROR_REFUSED,
            "it has more parts, headers or groups of addresses than a real mail; remove it from the mailbox");
    else if (!mail || !g_mime_message_get_mime_part(mail))
        fail(error, ERROR_REFUSED, "it does not start with a mail's headers; remove it from the mailbox");
    else
        return mail;
    return NULL;
}

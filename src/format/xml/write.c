#include "format/xml/write.h"

typedef struct {
    char text[7];
    uint8_t n;
} Escape;

#define ESCAPE(literal)                                                                                      \
    {                                                                                                        \
        literal, sizeof(literal) - 1                                                                         \
    }

/* The bytes that start a character past U+FFFF. It is written by its number, since ActiveMQ before 5.18.6
 * would make of it a text message that no JMS client can read. */
#define WIDE_STARTS                                                                                          \
    [0xF0] = {.n = 1}, {.n = 1}, {.n = 1}, {.n = 1},                                                         \
    {                                                                                                        \
        .n = 1                                                                                               \
    }

/* A reader would turn a bare CR into a line feed, and white space in an attribute into spaces. */
static const Escape IN_TEXT[256] = {
    ['<'] = ESCAPE("&lt;"),
    ['>'] = ESCAPE("&gt;"),
    ['&'] = ESCAPE("&amp;"),
    ['\r'] = ESCAPE("&#13;"),
    WIDE_STARTS,
};
static const Escape IN_ATTRIBUTE[256] = {
    ['<'] = ESCAPE("&lt;"),
    ['"'] = ESCAPE("&quot;"),
    ['&'] = ESCAPE("&amp;"),
    ['\r'] = ESCAPE("&#13;"),
    ['\n'] = ESCAPE("&#10;"),
    ['\t'] = ESCAPE("&#9;"),
    WIDE_STARTS,
};

enum { WIDE = 4, WIDE_ROOM = sizeof "&#x10FFFF;" };

/* Returns how many bytes it took. */
static size_t put_wide(char **end, Str text)
{
    gunichar c = g_utf8_get_char_validated(text.p, (gssize)text.n);
    if (!g_unichar_validate(c)) {
        *(*end)++ = *text.p;
        return 1;
    }
    *end += g_snprintf(*end, WIDE_ROOM, "&#x%X;", c);
    return WIDE;
}

static void append_escaped(GString *out, Str text, const Escape *escapes)
{
    enum { STRETCH = 1024 };
    char buffer[STRETCH * sizeof(Escape) + WIDE_ROOM];
    for (size_t i; text.n > 0; text = str_skip(text, i)) {
        char *end = buffer;
        for (i = 0; i < MIN(text.n, STRETCH); i++) {
            const Escape *escape = &escapes[(unsigned char)text.p[i]];
            if (escape->n == 0)
                *end++ = text.p[i];
            else if (*escape->text)
                end = (char *)memcpy(end, escape, sizeof *escape) + escape->n;
            else
                i += put_wide(&end, str_skip(text, i)) - 1;
        }
        string_append(out, (Str){buffer, (size_t)(end - buffer)});
    }
}

void xml_append_text(GString *out, Str text)
{
    append_escaped(out, text, IN_TEXT);
}

void xml_append_verbatim(GString *out, Str text)
{
    enum { MAX_CDATA = 8 << 20 }; /* libxml2 reads no section of more than 10 MB. */
    if (text.n == 0 || text.n > MAX_CDATA || memchr(text.p, '\r', text.n) ||
        memmem(text.p, text.n, "]]>", 3)) {
        xml_append_text(out, text);
        return;
    }
    string_append(out, STR("<![CDATA["));
    string_append(out, text);
    string_append(out, STR("]]>"));
}

static void append_name(GString *out, Str before, const char *prefix, const char *name)
{
    string_append(out, before);
    if (prefix) {
        string_append(out, str_of(prefix));
        g_string_append_c(out, ':');
    }
    string_append(out, str_of(name));
}

void xml_append_attribute(GString *out, const char *prefix, const char *name, Str value)
{
    append_name(out, STR(" "), prefix, name);
    string_append(out, STR("=\""));
    append_escaped(out, value, IN_ATTRIBUTE);
    g_string_append_c(out, '"');
}

void xml_append_namespace(GString *out, XmlNamespace namespace)
{
    xml_append_attribute(out, namespace.prefix ? "xmlns" : NULL,
                         namespace.prefix ? namespace.prefix : "xmlns", str_of(namespace.uri));
}

void xml_append_start(GString *out, const XmlTag *tag)
{
    append_name(out, STR("<"), tag->prefix, tag->name);
    for (size_t i = 0; i < tag->n_namespaces; i++)
        xml_append_namespace(out, tag->namespaces[i]);
    for (size_t i = 0; i < tag->n_attributes; i++) {
        const XmlAttribute *attribute = &tag->attributes[i];
        xml_append_attribute(out, attribute->prefix, attribute->name,
                             (Str){attribute->value, (size_t)(attribute->value_end - attribute->value)});
    }
}

void xml_append_end(GString *out, const char *prefix, const char *name)
{
    append_name(out, STR("</"), prefix, name);
    g_string_append_c(out, '>');
}

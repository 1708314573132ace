#include "format/xml_write.h"

typedef struct {
    char text[7];
    uint8_t n;
} Escape;

#define ESCAPE(literal)                                                                                      \
    {                                                                                                        \
        literal, sizeof(literal) - 1                                                                         \
    }

/* A reader would turn a bare CR into a line feed, and white space in an attribute into spaces. */
static const Escape IN_TEXT[256] = {
    ['<'] = ESCAPE("&lt;"),
    ['>'] = ESCAPE("&gt;"),
    ['&'] = ESCAPE("&amp;"),
    ['\r'] = ESCAPE("&#13;"),
};
static const Escape IN_ATTRIBUTE[256] = {
    ['<'] = ESCAPE("&lt;"),   ['"'] = ESCAPE("&quot;"), ['&'] = ESCAPE("&amp;"),
    ['\r'] = ESCAPE("&#13;"), ['\n'] = ESCAPE("&#10;"), ['\t'] = ESCAPE("&#9;"),
};

static void append_escaped(GString *out, Str text, const Escape *escapes)
{
    enum { STRETCH = 1024 };
    char buffer[STRETCH * sizeof(Escape)];
    for (; text.n > 0; text = str_skip(text, STRETCH)) {
        char *end = buffer;
        for (size_t i = 0; i < MIN(text.n, STRETCH); i++) {
            const Escape *escape = &escapes[(unsigned char)text.p[i]];
            if (escape->n == 0)
                *end++ = text.p[i];
            else
                end = (char *)memcpy(end, escape, sizeof *escape) + escape->n;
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

#include "format/xml.h"

#include "format/refusal.h"

#include <libxml/parser.h>

enum { MAX_DEPTH = 64 };

struct XmlParser {
    xmlParserCtxt *context;
    const XmlHandler *handler;
    void *user;
    int depth;
    GError *error; /* The first. */
};

/* As libxml2 passes them. */
typedef struct {
    const char *name, *prefix, *uri, *value, *value_end;
} Attribute;

struct XmlAttributes {
    const Attribute *items;
    int n;
};

Str xml_attribute(const XmlAttributes *attributes, const char *name)
{
    for (int i = 0; i < attributes->n; i++) {
        const Attribute *attribute = &attributes->items[i];
        if (strcmp(attribute->name, name) == 0)
            return (Str){attribute->value, (size_t)(attribute->value_end - attribute->value)};
    }
    return (Str){0};
}

static void stop(XmlParser *parser, const char *cause)
{
    if (!parser->error)
        refusal_set(&parser->error, REFUSAL_BAD_XML, "The XML %s.", cause);
    xmlStopParser(parser->context);
}

static void on_open(void *self, const xmlChar *name, G_GNUC_UNUSED const xmlChar *prefix,
                    G_GNUC_UNUSED const xmlChar *uri, G_GNUC_UNUSED int n_namespaces,
                    G_GNUC_UNUSED const xmlChar **namespaces, int n_attributes, G_GNUC_UNUSED int n_defaulted,
                    const xmlChar **attributes)
{
    XmlParser *parser = self;
    if (++parser->depth > MAX_DEPTH)
        stop(parser, "is nested more than 64 deep");
    else if (parser->handler->open)
        parser->handler->open(parser->user, (const char *)name,
                              &(XmlAttributes){(const Attribute *)attributes, n_attributes});
}

static void on_close(void *self, const xmlChar *name, G_GNUC_UNUSED const xmlChar *prefix,
                     G_GNUC_UNUSED const xmlChar *uri)
{
    XmlParser *parser = self;
    parser->depth--;
    if (parser->handler->close)
        parser->handler->close(parser->user, (const char *)name);
}

static void on_text(void *self, const xmlChar *text, int n)
{
    XmlParser *parser = self;
    if (parser->handler->text)
        parser->handler->text(parser->user, (Str){(const char *)text, (size_t)n});
}

static void on_dtd(void *self, G_GNUC_UNUSED const xmlChar *name, G_GNUC_UNUSED const xmlChar *public_id,
                   G_GNUC_UNUSED const xmlChar *system_id)
{
    stop(self, "has a DTD, which is not allowed");
}

static void on_error(void *self, const xmlError *error)
{
    XmlParser *parser = self;
    if (error->level == XML_ERR_FATAL && !parser->error) {
        g_autofree char *cause = g_utf8_make_valid(error->message ? error->message : "", -1);
        refusal_set(&parser->error, REFUSAL_BAD_XML, "The XML is malformed at its line %d: %s.", error->line,
                    g_strstrip(g_strdelimit(cause, "\n", ' ')));
    }
}

/* Older libxml2 must be set up once before threads use it. */
__attribute__((constructor)) static void set_up_libxml(void)
{
    xmlInitParser();
}

XmlParser *xml_parser_new(const XmlHandler *handler, void *user)
{
    xmlSAXHandler sax = {
        .initialized = XML_SAX2_MAGIC,
        .startElementNs = on_open,
        .endElementNs = on_close,
        .characters = on_text,
        .ignorableWhitespace = on_text,
        .cdataBlock = on_text,
        .internalSubset = on_dtd,
        .serror = (xmlStructuredErrorFunc)on_error, /* Its `const` came with libxml2 2.12. */
    };
    XmlParser *parser = g_new(XmlParser, 1);
    *parser = (XmlParser){.handler = handler, .user = user};
    parser->context = xmlCreatePushParserCtxt(&sax, parser, NULL, 0, NULL);
    /* With no DTD, the only entities to replace are the predefined ones, such as &amp; in an attribute. */
    xmlCtxtUseOptions(parser->context, XML_PARSE_NONET | XML_PARSE_NOENT);
    return parser;
}

void xml_parser_free(XmlParser *parser)
{
    if (!parser)
        return;
    xmlFreeParserCtxt(parser->context);
    g_clear_error(&parser->error);
    g_free(parser);
}

bool xml_parser_feed(XmlParser *parser, Str bytes, GError **error)
{
    xmlParseChunk(parser->context, bytes.p, (int)bytes.n, bytes.n == 0);
    if (!parser->error && !parser->context->wellFormed)
        stop(parser, "is malformed");
    return !parser->error || fail_with(error, g_error_copy(parser->error));
}

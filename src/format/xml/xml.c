#include "format/xml/xml.h"

#include "format/records/refusal.h"

#include <libxml/parser.h>

enum {
    MAX_DEPTH = 64,
    /* libxml2 compares each of a tag's attributes with all before it, so a tag is stopped while it is read.
     */
    MAX_ATTRIBUTES = 1000,
    SMALL_DOCUMENT = 64 * 1024,
    MAX_KEPT_NAMES = 4096, /* A context remembers every name that it has seen, in any document. */
    /* With no DTD, the only entities to replace are the predefined ones, such as &amp; in an attribute. */
    OPTIONS = XML_PARSE_NONET | XML_PARSE_NOENT,
};

static const char UNDECODABLE[] = "has bytes that are not in the encoding that it declares, or else UTF-8";
static const char CROWDED[] = "has a tag with more than 1,000 attributes";

struct XmlParser {
    xmlParserCtxt *context;
    const XmlHandler *handler;
    void *user;

    Input *input;    /* While a whole one is read. */
    size_t n_equals; /* In the pieces that were fed since a tag began. */
    int depth;
    bool stopped, undecodable;
    GError *error; /* The first. */
    int error_line;
};

Str xml_attribute(const XmlTag *tag, const char *name)
{
    for (size_t i = 0; i < tag->n_attributes; i++) {
        const XmlAttribute *attribute = &tag->attributes[i];
        if (strcmp(attribute->name, name) == 0)
            return (Str){attribute->value, (size_t)(attribute->value_end - attribute->value)};
    }
    return (Str){0};
}

int64_t xml_parser_line(const XmlParser *parser)
{
    return parser->error ? parser->error_line : xmlSAX2GetLineNumber(parser->context);
}

size_t xml_parser_offset(const XmlParser *parser)
{
    return (size_t)xmlByteConsumed(parser->context);
}

void xml_parser_stop(XmlParser *parser)
{
    parser->stopped = true;
    xmlStopParser(parser->context);
}

/* libxml2 may go on reporting after either. */
static bool has_ended(const XmlParser *parser)
{
    return parser->error || parser->stopped;
}

static void note_failure(XmlParser *parser, const char *cause)
{
    if (has_ended(parser))
        return;
    parser->error_line = xmlSAX2GetLineNumber(parser->context);
    refusal_set(&parser->error, REFUSAL_BAD_XML, "The XML %s.", cause);
}

static void refuse(XmlParser *parser, const char *cause)
{
    note_failure(parser, cause);
    xml_parser_stop(parser);
}

static void on_open(void *self, const xmlChar *name, const xmlChar *prefix, const xmlChar *uri,
                    int n_namespaces, const xmlChar **namespaces, int n_attributes,
                    G_GNUC_UNUSED int n_defaulted, const xmlChar **attributes)
{
    XmlParser *parser = self;
    parser->n_equals = 0;
    if (++parser->depth > MAX_DEPTH || parser->error)
        refuse(parser, "is nested more than 64 deep");
    else if (n_attributes + n_namespaces > MAX_ATTRIBUTES)
        refuse(parser, CROWDED);
    else if (parser->handler->open)
        parser->handler->open(parser->user, (const char *)name,
                              &(XmlTag){(const char *)name, (const char *)prefix, (const char *)uri,
                                        (const XmlNamespace *)namespaces, (size_t)n_namespaces,
                                        (const XmlAttribute *)attributes, (size_t)n_attributes});
}

static void on_close(void *self, const xmlChar *name, G_GNUC_UNUSED const xmlChar *prefix,
                     G_GNUC_UNUSED const xmlChar *uri)
{
    XmlParser *parser = self;
    parser->depth--;
    if (parser->handler->close && !has_ended(parser))
        parser->handler->close(parser->user, (const char *)name);
}

static void on_text(void *self, const xmlChar *text, int n)
{
    XmlParser *parser = self;
    if (parser->handler->text && !has_ended(parser))
        parser->handler->text(parser->user, (Str){(const char *)text, (size_t)n});
}

static void on_comment(void *self, const xmlChar *text)
{
    XmlParser *parser = self;
    g_autofree char *markup = g_strconcat("<!--", text, "-->", NULL);
    if (parser->handler->aside && !has_ended(parser))
        parser->handler->aside(parser->user, markup);
}

static void on_instruction(void *self, const xmlChar *target, const xmlChar *text)
{
    XmlParser *parser = self;
    g_autofree char *markup = g_strconcat("<?", target, " ", text ? (const char *)text : "", "?>", NULL);
    if (parser->handler->aside && !has_ended(parser))
        parser->handler->aside(parser->user, markup);
}

static void on_dtd(void *self, G_GNUC_UNUSED const xmlChar *name, G_GNUC_UNUSED const xmlChar *public_id,
                   G_GNUC_UNUSED const xmlChar *system_id)
{
    refuse(self, "has a DTD, which is not allowed");
}

static void on_error(void *self, const xmlError *error)
{
    XmlParser *parser = self;
    /* Decoding runs ahead of parsing. The line is known once the parser finds that its text has run out. */
    if (error->domain == XML_FROM_I18N || error->domain == XML_FROM_IO) {
        parser->undecodable = true;
        return;
    }
    bool bad_name = error->code == XML_NS_ERR_UNDEFINED_NAMESPACE || error->code == XML_NS_ERR_QNAME ||
                    error->code == XML_NS_ERR_ATTRIBUTE_REDEFINED;
    if (parser->error || (error->level != XML_ERR_FATAL && !bad_name))
        return;
    g_autofree char *words = g_utf8_make_valid(error->message ? error->message : "", -1);
    g_autofree char *cause =
        parser->undecodable || g_str_has_prefix(words, "Input is not proper UTF-8")
            ? g_strdup(UNDECODABLE)
            : g_strconcat("is malformed: ", g_strstrip(g_strdelimit(words, "\n", ' ')), NULL);
    note_failure(parser, cause);
}

/* Older libxml2 must be set up once before threads use it. */
__attribute__((constructor)) static void set_up_libxml(void)
{
    xmlInitParser();
}

static void renew_context(XmlParser *parser)
{
    xmlSAXHandler sax = {
        .initialized = XML_SAX2_MAGIC,
        .startElementNs = on_open,
        .endElementNs = on_close,
        .characters = on_text,
        .ignorableWhitespace = on_text,
        .cdataBlock = on_text,
        .comment = on_comment,
        .processingInstruction = on_instruction,
        .internalSubset = on_dtd,
        .serror = (xmlStructuredErrorFunc)on_error, /* Its `const` came with libxml2 2.12. */
    };
    xmlFreeParserCtxt(parser->context);
    parser->context = xmlCreatePushParserCtxt(&sax, parser, NULL, 0, NULL);
    xmlCtxtUseOptions(parser->context, OPTIONS);
}

XmlParser *xml_parser_new(const XmlHandler *handler, void *user)
{
    XmlParser *parser = g_new(XmlParser, 1);
    *parser = (XmlParser){.handler = handler, .user = user};
    renew_context(parser);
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

/* Errors of decoding go to the thread's handler, and by default to standard error. A handler may be reading
 * another document, so the one before is put back. */
typedef struct {
    void *user;
    xmlStructuredErrorFunc function;
} Listener;

static Listener listen_to(Listener listener)
{
    Listener before = {xmlStructuredErrorContext, xmlStructuredError};
    xmlSetStructuredErrorFunc(listener.user, listener.function);
    return before;
}

static bool conclude(XmlParser *parser, GError **error)
{
    if (!parser->context->wellFormed)
        note_failure(parser, "is malformed");
    return !parser->error || fail_with(error, g_error_copy(parser->error));
}

bool xml_parser_feed(XmlParser *parser, Str bytes, GError **error)
{
    Listener before = listen_to((Listener){parser, parser->context->sax->serror});
    xmlParseChunk(parser->context, bytes.p, (int)bytes.n, bytes.n == 0);
    listen_to(before);
    const xmlParserInput *waiting = parser->context->input;
    if (parser->context->instate == XML_PARSER_START_TAG && (size_t)(waiting->end - waiting->cur) > bytes.n)
        for (size_t i = 0; i < bytes.n; i++)
            parser->n_equals += bytes.p[i] == '=';
    if (parser->n_equals > MAX_ATTRIBUTES)
        refuse(parser, CROWDED);
    return conclude(parser, error);
}

static int pull(void *self, char *buffer, int room)
{
    enum { SLOTS_AN_ATTRIBUTE = 5, GROWTH = 4 };
    XmlParser *parser = self;
    if (MAX(parser->context->maxatts, parser->context->nsNr) > MAX_ATTRIBUTES * SLOTS_AN_ATTRIBUTE * GROWTH) {
        note_failure(parser, CROWDED);
        return 0;
    }
    Str bytes = str_head(input_peek(parser->input, (size_t)room), (size_t)room);
    memcpy(buffer, bytes.p, bytes.n);
    input_consume(parser->input, bytes.n);
    return (int)bytes.n;
}

/* A byte order mark outranks the declaration, which an editor that adds the one leaves as it was. libxml2
 * would follow the declaration, and does not know UTF-32 by its mark, or little-endian by its first `<`. */
static const char *take_mark(Input *input)
{
    static const struct {
        Str start;
        size_t n_mark;
        const char *encoding;
    } MARKS[] = {
        {{"\xFF\xFE\0\0", 4}, 4, "UTF-32LE"}, {{"\0\0\xFE\xFF", 4}, 4, "UTF-32BE"},
        {{"<\0\0\0", 4}, 0, "UTF-32LE"},      {{"\xEF\xBB\xBF", 3}, 3, "UTF-8"},
        {{"\xFF\xFE", 2}, 2, "UTF-16LE"},     {{"\xFE\xFF", 2}, 2, "UTF-16BE"},
    };
    Str start = input_peek(input, 4);
    for (size_t i = 0; i < G_N_ELEMENTS(MARKS); i++)
        if (str_starts(start, MARKS[i].start)) {
            input_consume(input, MARKS[i].n_mark);
            return MARKS[i].encoding;
        }
    return NULL;
}

/* After the root, libxml2 takes a zero byte, or one that it cannot decode, for the end of the file. */
static void check_all_was_read(XmlParser *parser)
{
    const xmlParserInput *rest = parser->context->input;
    if (parser->undecodable)
        note_failure(parser, UNDECODABLE);
    else if (rest && rest->cur < rest->end)
        note_failure(parser, "is malformed: a zero byte follows the end of the document");
}

bool xml_parser_read(XmlParser *parser, Input *input, GError **error)
{
    if (has_ended(parser) || xmlDictSize(parser->context->dict) > MAX_KEPT_NAMES)
        renew_context(parser);
    g_clear_error(&parser->error);
    *parser = (XmlParser){parser->context, parser->handler, parser->user, input};

    Listener before = listen_to((Listener){parser, parser->context->sax->serror});
    const char *marked = take_mark(input);
    int options = OPTIONS | (marked || parser->handler->is_utf8 ? XML_PARSE_IGNORE_ENC : 0);
    /* A small document costs a little less in one piece. */
    Str small = input->window;
    if (input->ended && small.n > 0 && small.n <= SMALL_DOCUMENT) {
        input_consume(input, small.n);
        xmlCtxtReadMemory(parser->context, small.p, (int)small.n, NULL, marked, options);
    } else {
        xmlCtxtReadIO(parser->context, pull, NULL, parser, NULL, marked, options);
    }
    listen_to(before);
    check_all_was_read(parser);
    return input->error ? fail_with(error, g_error_copy(input->error)) : conclude(parser, error);
}

/* XML as a stream of events. A DTD, and nesting past 64, are refused. */
#pragma once

#include "base/input.h"

/* These two are laid out as libxml2 passes them. A missing prefix or namespace is NULL. */
typedef struct {
    const char *prefix, *uri;
} XmlNamespace;

typedef struct {
    const char *name, *prefix, *uri, *value, *value_end;
} XmlAttribute;

/* Its names and URIs last until the document ends; the rest only for the call. */
typedef struct {
    const char *name, *prefix, *uri;
    const XmlNamespace *namespaces; /* Those that it declares. */
    size_t n_namespaces;
    const XmlAttribute *attributes;
    size_t n_attributes;
} XmlTag;

/* Names come without their prefix. Any member may be NULL. Text may come in several pieces. */
typedef struct {
    void (*open)(void *user, const char *name, const XmlTag *tag);
    void (*close)(void *user, const char *name);
    void (*text)(void *user, Str text);
    void (*aside)(void *user, const char *markup); /* A comment or a processing instruction, whole. */
    bool is_utf8;                                  /* The text is decoded already, whatever it declares. */
} XmlHandler;

/* `p` is NULL if there is no such attribute. */
Str xml_attribute(const XmlTag *tag, const char *name);

typedef struct XmlParser XmlParser;

XmlParser *xml_parser_new(const XmlHandler *handler, void *user);
void xml_parser_free(XmlParser *parser);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(XmlParser, xml_parser_free)

/* Parses a whole document, and can then be given another. Fails with REFUSAL_BAD_XML, or the input's error.
 */
bool xml_parser_read(XmlParser *parser, Input *input, GError **error);

/* For a caller that has to pause: parses the next bytes of the parser's one document. No bytes mean its end.
 */
bool xml_parser_feed(XmlParser *parser, Str bytes, GError **error);

/* For a handler: ends the document early. That is no failure. */
void xml_parser_stop(XmlParser *parser);

/* Where the parser is, or where it failed. */
int64_t xml_parser_line(const XmlParser *parser);

/* For a handler of UTF-8: in `open`, a place within the start tag; in `close`, the end of the element. */
size_t xml_parser_offset(const XmlParser *parser);

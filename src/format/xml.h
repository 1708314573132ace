/* XML as a stream of events. A DTD, and nesting past 64, are refused. */
#pragma once

#include "base/error.h"
#include "base/str.h"

typedef struct XmlAttributes XmlAttributes;

/* Names come without their namespace. Any member may be NULL. Text may come in several pieces. */
typedef struct {
    void (*open)(void *user, const char *name, const XmlAttributes *attributes);
    void (*close)(void *user, const char *name);
    void (*text)(void *user, Str text);
} XmlHandler;

/* `p` is NULL if there is no such attribute. */
Str xml_attribute(const XmlAttributes *attributes, const char *name);

typedef struct XmlParser XmlParser;

XmlParser *xml_parser_new(const XmlHandler *handler, void *user);
void xml_parser_free(XmlParser *parser);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(XmlParser, xml_parser_free)

/* Parses the next bytes of the document; no bytes mean its end. Fails with REFUSAL_BAD_XML. */
bool xml_parser_feed(XmlParser *parser, Str bytes, GError **error);

/* Writing XML, as UTF-8. */
#pragma once

#include "format/xml/xml.h"

#define XML_DECLARATION "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"

void xml_append_text(GString *out, Str text);

/* The same as CDATA, which people find easier to read; unless that cannot hold it. */
void xml_append_verbatim(GString *out, Str text);

/* A start tag but for its closing `>`, so that the next two can add to it. */
void xml_append_start(GString *out, const XmlTag *tag);
void xml_append_namespace(GString *out, XmlNamespace namespace);
void xml_append_attribute(GString *out, const char *prefix, const char *name, Str value);

void xml_append_end(GString *out, const char *prefix, const char *name);

/* Opens a file: finds out its form, and where its records start. Private to format/. */
#pragma once

#include "format/sheet.h"
#include "format/xlsx.h"

typedef struct {
    Source source;  /* At the first record. */
    char delimiter; /* NO_DELIMITER in a fixed file. */
    size_t margin;  /* How many blank columns stand before the records. */
    Header header;  /* Of a sheet. */
    Str preamble;
    bool utf8; /* The source's text is UTF-8, whatever `encoding` says. */
    Workbook *workbook;
    Arena *arena;
} Document;

/* Returns false after reporting why the whole file is refused. Close it in either case. */
bool document_open(Document *document, const Reading *reading, Input *input, Problems *problems);

/* A zeroed document may be closed too. */
void document_close(Document *document);

/* NO_DELIMITER if the line has none. */
char document_first_delimiter(Str line);

/* Reports a file that has nothing in it to read. */
void document_report_empty(const char *file, Problems *problems);

/* Opens a file: finds out its form, and where its records start. Private to format/. */
#pragma once

#include "format/header.h"
#include "format/xlsx.h"

typedef struct {
    Source source;  /* At the first record. */
    char delimiter; /* NO_DELIMITER in a fixed file. */
    size_t margin;  /* How many blank columns stand before the records. */
    Header header;  /* Of a sheet. */
    Str preamble;
    int lumped; /* How many title rows are one cell with delimiters in it. */
    bool utf8;  /* The source's text is UTF-8, whatever `encoding` says. */
    Workbook *workbook;
    Arena *arena;
} Document;

/* Returns false after reporting why the whole file is refused. Close it in either case. */
bool document_open(Document *document, const Reading *reading, Input *input, Problems *problems);

/* A zeroed document may be closed too. */
void document_close(Document *document);

/* Opens the source on a text, and moves it past any header and the title rows, which it counts. */
bool document_find_start(Document *document, const Reading *reading, Input *input, int *titles);

/* Says why that failed. */
void document_report_no_start(const Document *document, const Layout *layout, const char *file, int titles,
                              Problems *problems);

/* NO_DELIMITER if the line has none. */
char document_first_delimiter(Str line);

/* Reports a file that has nothing in it to read. */
void document_report_empty(const char *file, Problems *problems);

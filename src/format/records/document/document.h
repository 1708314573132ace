/* Opens a file: finds out its form, and where its records start. Private to format/. */
#pragma once

#include "format/records/sheet/header.h"
#include "format/xlsx/xlsx.h"

typedef struct {
    Source source;  /* At the first record. */
    char delimiter; /* NO_DELIMITER in a fixed file, and in JSON Lines. */
    size_t margin;  /* How many blank columns stand before the records. */
    Header header;  /* Of a sheet. */
    Str preamble;
    int lumped; /* How many title rows are one cell with delimiters in it. */
    bool utf8;  /* The source's text is UTF-8, whatever `encoding` says. */
    bool json;  /* It is JSON Lines. */
    Workbook *workbook;
    Arena *arena;
} Document;

/* Returns false after reporting why the whole file is refused. Close it in either case. */
bool document_open(Document *document, const Reading *reading, Input *input, Problems *problems);

/* A zeroed document may be closed too. */
void document_close(Document *document);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Document, document_close)

/* The two halves of document_open for a workbook, all of which is in the input's window. The first lists its
 * sheets as document_choose_sheets does, in a document that has only an arena. */
bool document_open_workbook(Document *document, const Reading *reading, const Input *input, Ints *sheets,
                            Problems *problems);
bool document_open_sheet(Document *document, const Reading *reading, size_t sheet, const char *file,
                         Problems *problems);

/* If the quotes of the row at hand hold whole rows, ends it with its first line, as an unclosed quote. */
void document_release_swallowed_rows(Document *document);

/* Cuts the next row of an open document. It fails as source_cut does. */
static inline bool document_cut_row(Document *document)
{
    if (!source_cut(&document->source, document->delimiter))
        return false;
    if (G_UNLIKELY(document->source.row.lines > 1))
        document_release_swallowed_rows(document);
    return true;
}

/* Whether the row at hand is blank, or is the header again, as in sheets that were joined and reports with
 * pages. */
static inline bool document_row_is_filler(const Document *document)
{
    const Row *row = &document->source.row;
    return (row->fault == ROW_FINE && row_is_blank_from(row, 0)) ||
           (document->preamble.n == row->raw.n + 1 && str_starts(document->preamble, row->raw));
}

/* Opens the source on a text, and moves it past any header and the title rows, which it counts. */
bool document_find_start(Document *document, const Reading *reading, Input *input, int *titles);

/* Says why that failed. */
void document_report_no_start(const Document *document, const Layout *layout, const char *file, int titles,
                              Problems *problems);

/* Lists the sheets of the workbook that have records, or else one with only a header. Fails, and reports why,
 * if there is none, or if records on another would be lost. */
bool document_choose_sheets(Document *document, const Reading *reading, const char *file, Ints *chosen,
                            Problems *problems);

/* Reads the open sheet to its end, and marks each merge that gives one amount to several records. */
void document_mark_merged_amounts(Document *document);

/* NO_DELIMITER if the line has none. */
char document_first_delimiter(Str line);

/* Reports a file that has nothing in it to read. */
void document_report_empty(const char *file, Problems *problems);

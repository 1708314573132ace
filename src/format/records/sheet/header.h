/* Finds a map's columns in the header row of a sheet. Private to format/. */
#pragma once

#include "format/records/sheet/sheet.h"
#include "format/records/text/source.h"

/* How a row of a file matches the map's columns. */
typedef struct {
    char delimiter;
    int64_t line;
    int *cell_of; /* For each column its cell, or NO_COLUMN. */
    size_t n_cells, n_found, n_missing;
    const char *repeated; /* A column that it has twice. */
    bool garbled;         /* Some name in it is not text in the file's encoding. */
} Header;

/* The text of one of the map's columns in a row under the header, before it is trimmed. */
static inline Str header_text(const Header *header, const Row *row, int column)
{
    int at = column == NO_COLUMN ? NO_COLUMN : header->cell_of[column];
    return at == NO_COLUMN || (size_t)at >= row->n_cells ? STR("") : row->cells[at];
}

/* Tries the row at hand as the header, with each delimiter, and keeps the closest match so far in *best.
 * Returns whether that now has every column that it needs. */
bool header_try(Source *source, Header *best, Arena *arena);

/* Reports whatever keeps `header` from being used. Returns whether there was anything. */
bool header_report_faults(const Header *header, const SheetMap *map, const char *file, Problems *problems);

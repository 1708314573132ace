/* Where each field of a text's records stands, so that one can be shown, and changed without touching a byte
 * of any other. Nothing is judged here. */
#pragma once

#include "format/records/reading.h"

typedef struct {
    const char *name;         /* A sheet's heading, or else the field's name. */
    const char *column;       /* What the layout calls a sheet's column; or NULL. */
    const LayoutField *field; /* NULL for a cell that the layout does not know. */
    Str value;                /* Unquoted and trimmed. */
    Str span;                 /* In the text, with its quotes or padding. */
    bool absent;              /* The record ends before it, and `span` is that end. */
} Cell;

typedef struct {
    int64_t line;
    const char *type; /* Empty for a sheet's row, or a type that the layout lacks. */
    char delimiter;   /* '\n' for a fixed record, or one whose quotes are so wrong that it is one cell. */
    LIST_OF(Cell) cells;
} CellRecord;

typedef struct {
    Str text;
    const char *measure; /* The encoding in whose bytes widths count; NULL for characters. */
    LIST_OF(CellRecord) records;
} Cells;

/* `text` is the file in UTF-8, whatever `reading` says that it was in. There are no records if it is not in
 * the layout's form, or has more than `most`. */
Cells cells_find(const Reading *reading, Str text, size_t most, Arena *arena);

/* How much of a fixed field the text takes, by such a `measure`. */
size_t cell_width(Str text, const char *measure);

/* How well a problem on the line of its record fits the cell, from 0 for not at all. */
int cell_fit(const Cell *cell, const Problem *problem, Arena *arena);

/* The text with new values, which `values` has by their Cell. Fails with ERROR_REQUEST if one cannot stand
 * there. */
bool cells_change(const Cells *cells, GHashTable *values, GString *out, GError **error);

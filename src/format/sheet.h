/* Sheets: files with a header row, whose columns a layout maps onto records. Private to format/. */
#pragma once

#include "format/layout.h"
#include "format/source.h"

typedef struct {
    const char *name;
    const char *key; /* What headers are compared by. */
    bool omittable;
} SheetColumn;

typedef enum { WAYBILL_PREFIX, WAYBILL_SERIAL, WAYBILL_WHOLE } WaybillPart;

enum { NO_COLUMN = -1 };

/* Where a field's value comes from. */
typedef struct {
    int column;   /* Its place among the map's columns, or NO_COLUMN. */
    Str fallback; /* For a blank cell. With no column it is a constant. */
    WaybillPart part;
} SheetCell;

typedef struct {
    const RecordType *type;
    SheetCell *cells; /* One for each field. */
} SheetRecord;

struct SheetMap {
    LIST_OF(SheetColumn) columns;
    LIST_OF(SheetRecord) records; /* What a row gives. */
};

/* Reads a layout's `sheet`. */
const SheetMap *sheet_map_load(const Layout *layout, const Node *node, Arena *arena, GError **error);

/* The map of a layout with `columns`: each field has the column of its own name. */
const SheetMap *sheet_map_plain(const RecordType *type, Arena *arena);

/* A name without its case, spaces, underscores and hyphens. */
const char *sheet_column_key(Str name, Arena *arena);

/* How a row of a file matches the map's columns. */
typedef struct {
    char delimiter;
    int64_t line;
    int *cell_of; /* For each column its cell, or NO_COLUMN. */
    size_t n_cells, n_found, n_missing;
    const char *repeated; /* A column that it has twice. */
} Header;

/* Tries the row at hand as the header, with each delimiter, and keeps the closest match so far in *best.
 * Returns whether that now has every column that it needs. */
bool header_try(Source *source, Header *best, Arena *arena);

/* Reports whatever keeps `header` from being used. Returns whether there was anything. */
bool header_report_faults(const Header *header, const SheetMap *map, const char *file, Problems *problems);

/* The text of the cell in a row under `header`, before it is trimmed and any part or fallback is applied. */
static inline Str sheet_cell_as_cut(const SheetCell *cell, const Header *header, const Row *row)
{
    int at = cell->column == NO_COLUMN ? NO_COLUMN : header->cell_of[cell->column];
    return at == NO_COLUMN || (size_t)at >= row->n_cells ? STR("") : row->cells[at];
}

/* Part of a master waybill number such as 020-1234 5675. */
Str waybill_part(Str number, WaybillPart part, Arena *arena);

/* Whether the record has columns of its own, after the common ones, and the row leaves them all blank. */
bool sheet_record_is_blank(const SheetRecord *record, size_t n_common, const Header *header, const Row *row);

/* Has the problems from `first` on name the cell's column, since the sender knows that and not the field. */
void sheet_name_column(const SheetMap *map, const SheetCell *cell, Problems *problems, size_t first);

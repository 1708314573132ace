/* Sheets: files with a header row, whose columns a layout maps onto records. Private to format/. */
#pragma once

#include "format/records/layout/layout.h"

typedef struct {
    const char *name;
    const char *key; /* What headers are compared by. */
    bool omittable;
    size_t nth; /* Which of several with that name, from 1; or 0 if there must be only one. */
} SheetColumn;

typedef enum { WAYBILL_PREFIX, WAYBILL_SERIAL, WAYBILL_WHOLE } WaybillPart;
typedef enum { FLIGHT_WHOLE, FLIGHT_CARRIER, FLIGHT_NUMBER } FlightPart;

enum { NO_COLUMN = -1 };

/* Where a field's value comes from. */
typedef struct {
    int column;   /* Its place among the map's columns, or NO_COLUMN. */
    Str fallback; /* For a blank cell. With no column it is a constant. */
    WaybillPart part;
    const Node *words; /* A map of the partner's words to the field's; or NULL. */
    bool cut;          /* Text that is too long is shortened, and not refused. */
    FlightPart flight;
    Ints joined;       /* Further columns, whose texts follow that of `column`. */
    Str before, after; /* A separator, if the field takes only one side of it. */
    Str drop;          /* Characters to leave out. */
} SheetCell;

/* A row with this word in this column is no record. */
typedef struct {
    int column;
    const char *word;
} SheetSkip;

typedef struct {
    const RecordType *type;
    SheetCell *cells; /* One for each field. */
} SheetRecord;

struct SheetMap {
    LIST_OF(SheetColumn) columns;
    LIST_OF(SheetRecord) records; /* What a row gives. */
    LIST_OF(SheetSkip) skips;
};

/* Reads a layout's `sheet`. */
SheetMap *sheet_map_load(const Layout *layout, const Node *node, Arena *arena, GError **error);

/* The map of a layout with `columns`: each field has the column of its own name. */
SheetMap *sheet_map_plain(const RecordType *type, Arena *arena);

/* Reads a layout's `headers`. Gives a map like `map`, but for the fields that it names. */
SheetMap *sheet_map_with_headers(const Layout *layout, const SheetMap *map, const Node *node, Arena *arena,
                                 GError **error);

/* Reads a layout's `skip_rows` into `map`. */
bool sheet_map_load_skips(SheetMap *map, const Node *node, Arena *arena, GError **error);

/* A name without its case, spaces, underscores and hyphens. */
const char *sheet_column_key(Str name, Arena *arena);

static inline bool sheet_cell_is_whole(const SheetCell *cell)
{
    return cell->part == WAYBILL_WHOLE && cell->flight == FLIGHT_WHOLE && cell->joined.n == 0 &&
           cell->before.n == 0 && cell->after.n == 0 && cell->drop.n == 0;
}

/* Whether the field gets the cell's text just as it stands, provided that it fits. */
static inline bool sheet_cell_is_direct(const SheetCell *cell)
{
    return sheet_cell_is_whole(cell) && cell->fallback.n == 0 && !cell->words;
}

/* Whether a cell's `text` is a layout's `word`, whatever its case. */
bool sheet_text_is(Str text, const char *word);

/* What the field gets of the cell's `text`, which is trimmed UTF-8. */
Str sheet_cell_value(const SheetCell *cell, const LayoutField *field, Str text, Arena *arena);

/* What the parts of the workbook reader share. */
#pragma once

#include "base/arena.h"
#include "format/records/refusal.h"
#include "format/xlsx/xlsx.h"
#include "format/xml/xml.h"

#include <zip.h>

/* Excel's own limits. A character takes at most three bytes for each of the 32,767 places of a cell. */
enum { MAX_ROWS = 1048576, MAX_COLUMNS = 16384, MAX_CELL_BYTES = 3 * 32767 };

/* What a cell's number format makes of its number. */
typedef struct {
    bool date, time;
    size_t zeros; /* The format 000 shows 20 as 020. */
} CellStyle;

typedef struct {
    const char *name, *path;
    bool merges_known;
    LIST_OF(WorkbookMerge) merges; /* By column, and then by row. */
} SheetEntry;

typedef struct SheetText SheetText;

struct Workbook {
    Arena *arena;
    zip_t *zip;
    int64_t max_unzipped;
    int64_t unread; /* How much may still be unzipped. */
    bool from_1904, decimal_comma;
    LIST_OF(SheetEntry) sheets;
    LIST_OF(CellStyle) styles;
    GString *strings;    /* The shared strings, end to end. */
    GArray *string_ends; /* Of size_t. */
    SheetEntry *open_entry;
    SheetText *open_sheet;
};

/* One XML file of the zip, parsed a little at a time. */
typedef struct {
    Workbook *workbook;
    zip_file_t *file;
    XmlParser *parser;
    bool ended;
} WorkbookPart;

bool workbook_part_open(WorkbookPart *part, Workbook *workbook, const char *path, const XmlHandler *handler,
                        void *user, GError **error);
bool workbook_part_step(WorkbookPart *part, GError **error);

/* In place of a step: unzips the next bytes, and parses nothing. Returns their number, or -1. */
gssize workbook_part_read(WorkbookPart *part, char *bytes, size_t room, GError **error);

void workbook_part_close(WorkbookPart *part);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WorkbookPart, workbook_part_close)

/* Fails because the workbook passes `max_unzipped`. */
bool workbook_refuse_size(const Workbook *workbook, GError **error);

void sheet_text_free(SheetText *sheet);

/* Finds the sheet's merges, unless they are known. Its XML lists them only after its rows. */
bool sheet_load_merges(Workbook *workbook, SheetEntry *sheet, GError **error);

/* A merge that reaches the row at hand. */
typedef struct {
    const WorkbookMerge *merge;
    char *value; /* NULL while it is blank. */
} OpenMerge;

/* Follows a sheet's merges down its rows. */
typedef struct {
    GPtrArray *by_top; /* All of them. */
    size_t n_begun;
    GArray *open; /* Of OpenMerge, from left to right. */
} MergeSweep;

MergeSweep merge_sweep_new(const SheetEntry *sheet);

/* A zeroed sweep may be cleared too. */
void merge_sweep_clear(MergeSweep *sweep);

void merge_sweep_down_to(MergeSweep *sweep, int64_t row);

/* The merge that covers this column of the row at hand, or NULL. */
OpenMerge *merge_sweep_find(const MergeSweep *sweep, int64_t column);

/* C7 is in column 2. */
int64_t cell_column_of(Str reference);

/* `code` is the workbook's own text for the format, or NULL for one of Excel's. */
CellStyle cell_style_of(int64_t format_id, const char *code);

/* Appends a number as its style shows it, to 15 significant digits; a date as ISO 8601. */
void cell_append_number(GString *out, const char *number, CellStyle style, const Workbook *workbook);

/* Appends text without its _x000D_ escapes, and with a space for each line break. */
void cell_append_text(GString *out, Str text);

/* A whole number in XML, or -1 if it is missing or is none. */
int64_t cell_index_of(Str text);

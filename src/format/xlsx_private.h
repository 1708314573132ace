/* What the parts of the workbook reader share. */
#pragma once

#include "base/arena.h"
#include "format/refusal.h"
#include "format/xlsx.h"
#include "format/xml.h"

#include <zip.h>

enum { MAX_CELL_BYTES = 3 * 32767 };

/* What a cell's number format makes of its number. */
typedef struct {
    bool date, time;
    size_t zeros; /* The format 000 shows 20 as 020. */
} CellStyle;

typedef struct {
    const char *name, *path;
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
void workbook_part_close(WorkbookPart *part);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WorkbookPart, workbook_part_close)

/* Fails because the workbook passes `max_unzipped`. */
bool workbook_refuse_size(const Workbook *workbook, GError **error);

void sheet_text_free(SheetText *sheet);

/* `code` is the workbook's own text for the format, or NULL for one of Excel's. */
CellStyle cell_style_of(int64_t format_id, const char *code);

/* Appends a number as its style shows it, to 15 significant digits; a date as ISO 8601. */
void cell_append_number(GString *out, const char *number, CellStyle style, const Workbook *workbook);

/* Appends text without its _x000D_ escapes, and with a space for each line break. */
void cell_append_text(GString *out, Str text);

/* A whole number in XML, or -1 if it is missing or is none. */
int64_t cell_index_of(Str text);

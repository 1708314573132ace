/* Excel workbooks. A sheet is read as comma-separated UTF-8 text with a line for each row, so that line
 * numbers are row numbers and one reader serves text and sheets alike. */
#pragma once

#include "base/input.h"

typedef struct Workbook Workbook;

bool workbook_starts(Str bytes);

/* `bytes` must outlast the workbook. Fails with a REFUSAL_ERROR, as the input of a sheet may. */
Workbook *workbook_open(Str bytes, int64_t max_unzipped, GError **error);
void workbook_free(Workbook *workbook);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Workbook, workbook_free)

/* Whether more than one is visible. It is much quicker than to open the workbook. */
bool workbook_has_several_sheets(Str bytes, int64_t max_unzipped);

/* Has the number 1.125 come as 1,125, which is how those who write decimal commas see it. With its point it
 * would be as doubtful as that text. */
void workbook_use_decimal_comma(Workbook *workbook);

/* Hidden sheets are left out. */
size_t workbook_count_sheets(const Workbook *workbook);
const char *workbook_sheet_name(const Workbook *workbook, size_t sheet);

/* Merged cells. Each of their rows that has anything of its own gets their value, in the column `left`. */
typedef struct {
    int64_t top, bottom; /* Rows, from 1. */
    int64_t left, right; /* Columns, from 0. */
    bool marked;         /* Set it to have the MERGED_MARK before the value when the sheet is next opened. */
} WorkbookMerge;

/* These two are for the open sheet, once some of it has been read. */
bool workbook_merges_rows_from(const Workbook *workbook, int64_t row);

/* The merge that gives a cell its value, or NULL. */
WorkbookMerge *workbook_merge_at(const Workbook *workbook, int64_t row, int64_t column);

/* The input goes by `name`. It is the workbook's, and lasts until the next sheet is opened. */
Input *workbook_open_sheet(Workbook *workbook, size_t sheet, const char *name);

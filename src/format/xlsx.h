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

/* Has the number 1.125 come as 1,125, which is how those who write decimal commas see it. With its point it
 * would be as doubtful as that text. */
void workbook_use_decimal_comma(Workbook *workbook);

/* Hidden sheets are left out. */
size_t workbook_count_sheets(const Workbook *workbook);
const char *workbook_sheet_name(const Workbook *workbook, size_t sheet);

/* The input goes by `name`. It is the workbook's, and lasts until the next sheet is opened. */
Input *workbook_open_sheet(Workbook *workbook, size_t sheet, const char *name);

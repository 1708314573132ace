/* A workbook that has records on several sheets, as a text file for each. Private to format/. */
#pragma once

#include "base/input.h"
#include "format/records/reading.h"

/* Starts a cell past the last of a row whose key another sheet gives differently, and is followed by that
 * sheet's name. So the error stays with a row that is read again on its own, until a person clears the cell.
 */
#define DIFFERS_MARK "#DIFFERS! "

typedef struct {
    const char *name;  /* As in houses.xlsx[Monday]. */
    const char *sheet; /* Monday. */
    GString *text;     /* UTF-8 with a byte order mark. Its line numbers are the sheet's row numbers. */
} SheetFile;

typedef LIST_OF(SheetFile) SheetFiles;

/* All of the workbook is in the input's window. Gives no files unless several sheets have records and none is
 * in doubt: a reader of the workbook then says what there is to say. Fails, and reports why, if one of those
 * sheets cannot be read. */
bool sheet_files_of(const Reading *reading, const Input *workbook, SheetFiles *files, Arena *arena,
                    Problems *problems);

/* Adds the DIFFERS_MARK to each row of a house, trip or load that two of the files give differently. */
void sheet_files_mark_differences(const Reading *reading, const SheetFiles *files);

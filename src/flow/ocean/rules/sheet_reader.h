/* Reads and checks the rows of a Sheet, whether they are a file's bytes or converted values. */
#pragma once

#include "flow/ocean/rules/intake.h"

typedef struct SheetReader SheetReader;

/* `sheet` and `file`, which is its name, must outlast the reader. */
SheetReader *sheet_reader_new(const Sheet *sheet, const char *file);
void sheet_reader_free(SheetReader *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SheetReader, sheet_reader_free)

/* The next record, good or bad, or NULL at the end. It lasts until the next call. */
const Record *sheet_reader_next(SheetReader *self, Problems *problems);

/* Whether reading ended on an error in the whole sheet, so that none of its records should be used. */
bool sheet_reader_refused(const SheetReader *self);

/* These two make the body of a hub's message, which a person can read and edit. The first empties `excerpt`
 * and gives it the header. The second adds the record last read, as it was before it was checked. */
void sheet_reader_start_excerpt(SheetReader *self, Excerpt *excerpt);
void sheet_reader_add_to_excerpt(SheetReader *self, Excerpt *excerpt);

/* Fills `values` from a sheet's record, and returns whether that is a sound fact. */
bool sheet_fact(const Sheet *sheet, const Record *record, Str *values, const char *file, Problems *problems);

/* Adds the problems that reading a sheet gave, with the file's lines. A header with no rows is none. */
void sheet_report(const Sheet *sheet, const Problems *found, Problems *problems);

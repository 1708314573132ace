/* How well each sheet of a workbook fits a layout, for a flow that has several layouts to choose from. */
#pragma once

#include "format/records/reading.h"

typedef struct {
    const char *name;
    size_t n_columns; /* Of the layout's, in the row that comes closest to a header. */
    bool complete;    /* It lacks none that is required. */
    bool has_records; /* It has rows, under several names that include half of the required ones. */
} SheetFit;

typedef LIST_OF(SheetFit) SheetFits;

/* One for each visible sheet that the setting `sheets` allows; or none, if the workbook cannot be read. The
 * layout has columns. */
SheetFits sheet_fits(const Reading *reading, Str workbook, Arena *arena);

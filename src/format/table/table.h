/* Writes rows of cells: as CSV for people, as a workbook, or with tabs for ourselves. */
#pragma once

#include "base/arena.h"
#include "base/error.h"

typedef enum {
    TABLE_CSV,       /* It quotes a cell only if it must, and no spreadsheet takes one for a formula. */
    TABLE_PLAIN_CSV, /* The same where every cell is known to be plain. */
    TABLE_TABS,      /* No cell has a control character. */
} TableForm;

typedef struct Table Table;
struct Table {
    TableForm form;
    GString *text;
    void (*spill)(Table *table); /* Optional: called now and then, to empty `text`. */
};

void table_add(Table *table, const Str *cells, size_t n);

/* Adds a header, which is given as CSV. */
void table_add_names(Table *table, const char *names);

/* Whether CSV has the cell as it is. */
bool cell_is_plain(Str cell);

/* Cuts the next row of TABLE_TABS from *rest into `n` cells. Those that it lacks are empty. */
bool table_next(Str *rest, Str *cells, size_t n);

#define NUMBER_ROOM sizeof "-9223372036854775808"

/* Empty for a negative number. The result lies in `buffer`. */
Str cell_of_count(int64_t count, char buffer[static NUMBER_ROOM]);

/* 0 for an empty one. */
int64_t cell_count(Str cell);

typedef struct {
    const char *name;
    Str rows;         /* TABLE_TABS, starting with a header. */
    uint64_t numbers; /* Bit i is set if column i holds counts. */
} Worksheet;

/* Fails with ERROR_SETUP, also for more rows than a worksheet can have. */
bool workbook_write(const char *path, const Worksheet *sheets, size_t n, GError **error);

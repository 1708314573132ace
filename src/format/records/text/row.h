/* Cuts one row of cells from text. Private to format/. */
#pragma once

#include "base/arena.h"

/* As a delimiter: the row is one cell, and quotes mean nothing. */
#define NO_DELIMITER '\n'

typedef enum {
    ROW_FINE,
    ROW_UNCLOSED_QUOTE, /* The row ends with the line on which that quote opened. */
    ROW_STRAY_QUOTE,    /* Text follows a closing quote. */
    ROW_DITTO_MARKS,    /* Two of them have quoted the delimiters between them. */
} RowFault;

typedef struct {
    Str raw;       /* Without its line end. */
    size_t size;   /* With it. */
    int64_t lines; /* How many line ends `size` covers. */
    RowFault fault;
    Str *cells; /* Unquoted but untrimmed. The array is reused from row to row; g_free it at the end. */
    size_t n_cells, room;
    /* Bit i % 64 is set if cell i holds more than printable ASCII, so most cells need no second look. */
    uint64_t unusual;
} Row;

/* Cuts the row that `text` starts with. Returns false if it cannot tell where that ends, which never
 * happens when `text` is the `last` there is. Cells lie in `text`, or in `arena` if they were escaped. */
bool row_cut(Row *row, Str text, bool last, char delimiter, Arena *arena);

/* Whether the cell that starts there is quoted: it has nothing but spaces before a quote. */
static inline bool row_opens_quote(Str text, size_t start)
{
    while (start < text.n && text.p[start] == ' ')
        start++;
    return start < text.n && text.p[start] == '"';
}

/* Makes room for `n` cells. */
void row_reserve(Row *row, size_t n);

/* Drops cells, or adds blank ones. */
static inline void row_resize(Row *row, size_t n)
{
    if (n > row->room)
        row_reserve(row, n);
    for (size_t i = row->n_cells; i < n; i++)
        row->cells[i] = STR("");
    row->n_cells = n;
}

/* How many cells at the start hold nothing but spaces. */
size_t row_margin(const Row *row);

/* Drops up to `most` of those. The row is not all blank. */
void row_drop_margin(Row *row, size_t most);

/* Whether the cells from `first` on hold nothing but spaces. */
bool row_is_blank_from(const Row *row, size_t first);

/* Whether some cell holds delimiters and nothing else, as the ditto marks in a,",",d give. */
bool row_has_quoted_delimiters(const Row *row, char delimiter);

/* Whether a spreadsheet could run this cell, looking past any apostrophes that guard it. A phone number
 * or a negative number starts like a formula, but can call nothing. */
bool row_cell_is_formula(Str cell);

/* Appends a cell in quotes, so that row_cut gives it back and no spreadsheet takes it for a formula. */
void row_append_quoted(GString *out, Str cell);

/* The same for a comma-separated row that only we read: it quotes a cell only if it must. */
void row_append_cell(GString *out, Str cell);

static inline uint64_t row_cell_bit(size_t i)
{
    return UINT64_C(1) << (i % 64);
}

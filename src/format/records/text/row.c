#include "format/records/text/row.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

enum { BLOCK = 64, CTRL_Z = 0x1a, DELETE = 0x7f };

/* Most bytes mean nothing to the cutter, so it visits only the marks: delimiters, quotes, and whatever is
 * not printable ASCII, line ends included. They are found a block at a time. */
typedef struct {
    Str text;
    char delimiter;
    size_t block;     /* Where the block starts. */
    uint64_t pending; /* A bit for each of its marks that is still to come. */
} Marks;

static uint64_t marks_by_byte(Str block, char delimiter)
{
    uint64_t marks = 0;
    for (size_t i = 0; i < block.n; i++) {
        uint8_t c = (uint8_t)block.p[i];
        marks |= (uint64_t)(c == (uint8_t)delimiter || c == '"' || c < ' ' || c >= DELETE) << i;
    }
    return marks;
}

static inline uint64_t marks_in_block(Str text, char delimiter)
{
#ifdef __SSE2__
    if (text.n >= BLOCK) {
        uint64_t marks = 0;
#pragma GCC unroll 4
        for (int i = 0; i < BLOCK; i += 16) {
            __m128i bytes = _mm_loadu_si128((const __m128i *)(text.p + i));
            /* Adding 1 makes DELETE and all above it negative or 0, so one signed comparison does. */
            __m128i hits = _mm_cmplt_epi8(_mm_add_epi8(bytes, _mm_set1_epi8(1)), _mm_set1_epi8(' ' + 1));
            hits = _mm_or_si128(hits, _mm_cmpeq_epi8(bytes, _mm_set1_epi8(delimiter)));
            hits = _mm_or_si128(hits, _mm_cmpeq_epi8(bytes, _mm_set1_epi8('"')));
            marks |= (uint64_t)_mm_movemask_epi8(hits) << i;
        }
        return marks;
    }
#endif
    return marks_by_byte(str_head(text, BLOCK), delimiter);
}

/* The position of the next mark, or the length of the text. */
static inline size_t marks_peek(Marks *marks)
{
    while (marks->pending == 0) {
        if (marks->block + BLOCK >= marks->text.n)
            return marks->text.n;
        marks->block += BLOCK;
        marks->pending = marks_in_block(str_skip(marks->text, marks->block), marks->delimiter);
    }
    return marks->block + (size_t)__builtin_ctzll(marks->pending);
}

/* The same, and moves past it. */
static inline size_t marks_next(Marks *marks)
{
    size_t at = marks_peek(marks);
    marks->pending &= marks->pending - 1;
    return at;
}

static bool is_break(char c)
{
    return c == '\n' || c == '\r';
}

/* Undoubles quotes, and makes a space of each line break, which it counts. */
static Str unescape(Str inside, Row *row, Arena *arena)
{
    char *cell = arena_alloc(arena, inside.n);
    size_t n = 0;
    for (size_t i = 0; i < inside.n; i++) {
        char c = inside.p[i];
        i += c == '"' || (c == '\r' && i + 1 < inside.n && inside.p[i + 1] == '\n');
        row->lines += is_break(c);
        cell[n++] = is_break(c) ? ' ' : c;
    }
    return (Str){cell, n};
}

/* What lies between a cell's quotes. */
typedef struct {
    size_t open, close; /* `close` is the length of the text if there is none. */
    size_t first_break; /* 0 if there is none. */
    bool doubled, unusual;
} Quoted;

static inline Quoted find_closing_quote(Marks *marks, size_t open)
{
    Str text = marks->text;
    Quoted quoted = {.open = open};
    while ((quoted.close = marks_next(marks)) < text.n) {
        char c = text.p[quoted.close];
        if (c == '"' && (quoted.close + 1 == text.n || text.p[quoted.close + 1] != '"'))
            break;
        if (c == '"') {
            marks_next(marks);
            quoted.doubled = true;
        } else if (is_break(c)) {
            quoted.first_break = quoted.first_break ? quoted.first_break : quoted.close;
        } else {
            quoted.unusual |= c != marks->delimiter || c == '\t';
        }
    }
    return quoted;
}

/* A Ctrl-Z closes a DOS file, and so its last line. */
static inline bool ends_line(Str text, size_t at)
{
    return is_break(text.p[at]) || (text.p[at] == CTRL_Z && (at + 1 == text.n || is_break(text.p[at + 1])));
}

/* The position of the delimiter or line end that ends the cell, or the length of the text. */
static inline size_t find_cell_end(Marks *marks, Row *row)
{
    size_t at;
    while ((at = marks_next(marks)) < marks->text.n) {
        if (marks->text.p[at] == marks->delimiter || ends_line(marks->text, at))
            break;
        row->unusual |= row_cell_bit(row->n_cells);
    }
    return at;
}

/* Cuts the cell whose opening quote is the next mark, and returns where it ends. */
static inline size_t cut_quoted(Marks *marks, Row *row, bool last, Str *cell, Arena *arena)
{
    Str text = marks->text;
    Quoted quoted = find_closing_quote(marks, marks_next(marks));
    bool closed = quoted.close < text.n;
    size_t end = closed ? find_cell_end(marks, row) : text.n;
    bool stray = closed && str_trim((Str){text.p + quoted.close + 1, end - quoted.close - 1}).n > 0;
    *cell = STR("");
    if (end == text.n && !last)
        return end;

    /* A quote left open must not swallow the records below it, whether or not one of them has a quote. */
    if (!closed || (stray && quoted.first_break)) {
        row->fault = ROW_UNCLOSED_QUOTE;
        return quoted.first_break ? quoted.first_break : text.n;
    }
    if (stray) {
        row->fault = ROW_STRAY_QUOTE;
        return end;
    }
    *cell = (Str){text.p + quoted.open + 1, quoted.close - quoted.open - 1};
    if (quoted.doubled || quoted.first_break)
        *cell = unescape(*cell, row, arena);
    if (cell->n > 0 && cell->p[0] == '\'' && row_cell_is_formula(*cell))
        *cell = str_skip(*cell, 1);
    if (quoted.unusual)
        row->unusual |= row_cell_bit(row->n_cells);
    return end;
}

/* Cuts cells for as long as each mark is a delimiter, and there is room. Returns where the next cell starts.
 */
static inline size_t cut_bare_cells(Marks *marks, Row *row, size_t start)
{
    Str text = marks->text;
    Str *cell = row->cells + row->n_cells, *full = row->cells + row->room;
    for (size_t end; cell < full && (end = marks_peek(marks)) < text.n && text.p[end] == marks->delimiter;) {
        *cell++ = (Str){text.p + start, end - start};
        start = marks_next(marks) + 1;
    }
    row->n_cells = (size_t)(cell - row->cells);
    return start;
}

static bool end_row(Row *row, Str text, size_t end, bool last)
{
    size_t size = end + (end < text.n && text.p[end] == CTRL_Z);
    /* A CR at the very end may be half of a CRLF. */
    if (!last && (size == text.n || (size + 1 == text.n && text.p[size] == '\r')))
        return false;
    size += size < text.n && text.p[size] == '\r';
    size += size < text.n && text.p[size] == '\n';
    row->raw = (Str){text.p, end};
    row->size = size;
    row->lines++;
    return true;
}

bool row_cut(Row *row, Str text, bool last, char delimiter, Arena *arena)
{
    row_reserve(row, 1);
    *row = (Row){.cells = row->cells, .room = row->room};
    Marks marks = {text, delimiter, .pending = marks_in_block(text, delimiter)};
    for (size_t start = 0, end;; start = end + 1) {
        if (delimiter != NO_DELIMITER)
            start = cut_bare_cells(&marks, row, start);
        if (G_UNLIKELY(row->n_cells == row->room))
            row_reserve(row, row->room + 1);
        Str *cell = &row->cells[row->n_cells];
        if (row_opens_quote(text, start) && delimiter != NO_DELIMITER) {
            end = cut_quoted(&marks, row, last, cell, arena);
        } else {
            end = find_cell_end(&marks, row);
            *cell = (Str){text.p + start, end - start};
        }
        row->n_cells++;
        if (end == text.n || text.p[end] != delimiter || delimiter == NO_DELIMITER)
            return end_row(row, text, end, last);
    }
}

void row_reserve(Row *row, size_t n)
{
    if (n <= row->room)
        return;
    row->room = MAX(2 * n, 32);
    row->cells = g_renew(Str, row->cells, row->room);
}

static bool is_blank(Str cell)
{
    for (size_t i = 0; i < cell.n; i++)
        if (!g_ascii_isspace(cell.p[i]))
            return false;
    return true;
}

size_t row_margin(const Row *row)
{
    size_t n = 0;
    while (n < row->n_cells && is_blank(row->cells[n]))
        n++;
    return n;
}

void row_drop_margin(Row *row, size_t most)
{
    size_t margin = row_margin(row), n = MIN(margin, most);
    row->n_cells -= n;
    memmove(row->cells, row->cells + n, row->n_cells * sizeof *row->cells);
    row->unusual = row->unusual ? UINT64_MAX : 0;
}

bool row_is_blank_from(const Row *row, size_t first)
{
    for (size_t i = first; i < row->n_cells; i++)
        if (!is_blank(row->cells[i]))
            return false;
    return true;
}

bool row_has_quoted_delimiters(const Row *row, char delimiter)
{
    for (size_t i = 0; i < row->n_cells; i++) {
        Str rest = row->cells[i];
        if (rest.n == 0 || !memchr(rest.p, delimiter, rest.n))
            continue;
        bool blank = true;
        while (rest.n > 0 && blank)
            blank = is_blank(str_cut(&rest, delimiter));
        if (blank)
            return true;
    }
    return false;
}

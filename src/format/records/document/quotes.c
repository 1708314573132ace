/* Tells a value with line breaks from the rows between two stray quotes, such as ditto marks. */
#include "format/records/document/document.h"
#include "format/records/sheet/likeness.h"

/* Moves *rest past its first line and that line's end, and returns the line. */
static Str cut_line(Str *rest)
{
    size_t n = 0;
    while (n < rest->n && rest->p[n] != '\n' && rest->p[n] != '\r')
        n++;
    Str line = str_head(*rest, n);
    *rest = str_skip(*rest, n);
    *rest = str_skip(*rest, str_starts(*rest, STR("\r\n")) ? 2 : 1);
    return line;
}

/* Cuts a line as its writer would have meant it if a quote in it were stray: most likely the last. */
static void cut_alone(Row *row, Str line, char delimiter, Arena *arena)
{
    row_cut(row, line, true, delimiter, arena);
    if (row->fault == ROW_FINE)
        return;
    char *copy = (char *)arena_copy(arena, line).p;
    *(char *)memrchr(copy, '"', line.n) = ' ';
    row_cut(row, (Str){copy, line.n}, true, delimiter, arena);
    if (row->fault != ROW_FINE)
        row_cut(row, (Str){g_strdelimit(copy, "\"", ' '), line.n}, true, delimiter, arena);
}

/* A row may leave out its last blank cells, and must then show more of what it is. */
static bool is_sheet_row(const Document *document, const Row *row)
{
    const Header *header = &document->header;
    Likeness likeness = likeness_of(row, header, document->source.reading, document->source.arena);
    if (row->n_cells >= header->n_cells)
        return likeness.right >= likeness.wrong;
    return 2 * row->n_cells > header->n_cells && likeness.right > 0 && likeness.wrong == 0;
}

static bool is_record(const Document *document, Row *row)
{
    row_drop_margin(row, document->margin);
    const RecordType *type = layout_find_type(document->source.reading->layout, str_trim(row->cells[0]));
    return type && row->n_cells >= type->n_needed;
}

static bool is_whole_row(const Document *document, Str line)
{
    Row row = {0};
    cut_alone(&row, line, document->delimiter, document->source.arena);
    bool whole =
        !row_is_blank_from(&row, 0) &&
        (document->source.reading->layout->sheet ? is_sheet_row(document, &row) : is_record(document, &row));
    g_free(row.cells);
    return whole;
}

/* A real break in the first or the last cell leaves one line that looks whole, but never two; and that line
 * has one of the quotes. */
static bool has_swallowed_rows(const Document *document)
{
    Str rest = document->source.row.raw;
    bool first_is_whole = is_whole_row(document, cut_line(&rest));
    while (rest.n > 0) {
        Str line = cut_line(&rest);
        if ((first_is_whole || !memchr(line.p, '"', line.n)) && is_whole_row(document, line))
            return true;
    }
    return false;
}

void document_release_swallowed_rows(Document *document)
{
    if (!has_swallowed_rows(document))
        return;
    Source *source = &document->source;
    Str raw = source->row.raw;
    Str rest = raw;
    cut_line(&rest);
    row_cut(&source->row, str_head(raw, raw.n - rest.n), true, document->delimiter, source->arena);
}

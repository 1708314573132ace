/* Writes a text again with new values in some of its cells. */
#include "format/records/cells.h"
#include "format/records/text/row.h"

static void pad(GString *out, size_t n)
{
    g_string_append_printf(out, "%*s", (int)n, "");
}

/* `value` is NULL to keep the cell, and fill it out for those that follow. */
static bool write_fixed(const Cell *cell, const char *value, const char *measure, GString *out,
                        GError **error)
{
    Str text = value ? str_of(value) : cell->span;
    size_t width = cell_width(text, measure), room = cell->field ? cell->field->width : width;
    if (width > room)
        return fail(error, ERROR_REQUEST, "%s has room for %zu %s, and \"%s\" takes %zu; shorten it",
                    cell->name, room, measure ? "bytes" : "characters", value, width);
    string_append(out, text);
    pad(out, room - width);
    return true;
}

static void write_delimited(const Cell *cell, const char *value, char delimiter, GString *out)
{
    if (cell->absent)
        g_string_append_c(out, delimiter);
    if (!value)
        string_append(out, cell->span);
    else if (row_opens_quote(cell->span, 0) || row_opens_quote(str_of(value), 0) || strchr(value, delimiter))
        row_append_quoted(out, str_of(value));
    else
        g_string_append(out, value);
}

bool cells_change(const Cells *cells, GHashTable *values, GString *out, GError **error)
{
    const char *copied = cells->text.p;
    for (const CellRecord *record = cells->records.items; record < cells->records.items + cells->records.n;
         record++) {
        size_t n = record->cells.n;
        while (n > 0 && !g_hash_table_contains(values, &record->cells.items[n - 1]))
            n--;
        for (const Cell *cell = record->cells.items; cell < record->cells.items + n; cell++) {
            const char *value = g_hash_table_lookup(values, cell);
            if (value && strpbrk(value, "\r\n"))
                return fail(error, ERROR_REQUEST, "%s cannot hold a line break", cell->name);
            string_append(out, (Str){copied, (size_t)(cell->span.p - copied)});
            copied = cell->span.p + cell->span.n;
            if (record->delimiter != NO_DELIMITER)
                write_delimited(cell, value, record->delimiter, out);
            else if (!write_fixed(cell, value, cells->measure, out, error))
                return false;
        }
    }
    string_append(out, str_skip(cells->text, (size_t)(copied - cells->text.p)));
    return true;
}

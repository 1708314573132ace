/* Writes cells so that row_cut gives them back. */
#include "format/records/text/row.h"

bool row_cell_is_formula(Str cell)
{
    while (cell.n > 0 && cell.p[0] == '\'')
        cell = str_skip(cell, 1);
    if (cell.n == 0 || (cell.p[0] != '+' && cell.p[0] != '-'))
        return cell.n > 0 && (cell.p[0] == '=' || cell.p[0] == '@');
    for (size_t i = 1; i < cell.n; i++)
        if (!g_ascii_isdigit(cell.p[i]) && !strchr(" ()./-", cell.p[i]))
            return true;
    return false;
}

void row_append_quoted(GString *out, Str cell)
{
    g_string_append(out, row_cell_is_formula(cell) ? "\"'" : "\"");
    for (size_t i = 0; i < cell.n; i++) {
        if (cell.p[i] == '"')
            g_string_append_c(out, '"');
        g_string_append_c(out, cell.p[i]);
    }
    g_string_append_c(out, '"');
}

void row_append_cell(GString *out, Str cell)
{
    if (memchr(cell.p, ',', cell.n) || memchr(cell.p, '"', cell.n))
        row_append_quoted(out, cell);
    else
        string_append(out, cell);
}

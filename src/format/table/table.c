#include "format/table/table.h"

#include "format/records/text/row.h"

enum { SPILL_AT = 256 * 1024 };

bool cell_is_plain(Str cell)
{
    return cell.n == 0 ||
           (!memchr(cell.p, ',', cell.n) && !memchr(cell.p, '"', cell.n) && !row_cell_is_formula(cell));
}

static void add_as_they_are(GString *text, const Str *cells, size_t n, char delimiter)
{
    size_t start = text->len, size = n;
    for (size_t i = 0; i < n; i++)
        size += cells[i].n;
    char *out = g_string_set_size(text, start + size)->str + start;
    for (size_t i = 0; i < n; i++) {
        if (cells[i].n > 0)
            out = mempcpy(out, cells[i].p, cells[i].n);
        *out++ = i + 1 < n ? delimiter : '\n';
    }
}

void table_add(Table *table, const Str *cells, size_t n)
{
    if (table->form != TABLE_CSV)
        add_as_they_are(table->text, cells, n, table->form == TABLE_TABS ? '\t' : ',');
    for (size_t i = 0; i < n && table->form == TABLE_CSV; i++) {
        (cell_is_plain(cells[i]) ? string_append : row_append_quoted)(table->text, cells[i]);
        g_string_append_c(table->text, i + 1 < n ? ',' : '\n');
    }
    if (table->spill && table->text->len >= SPILL_AT)
        table->spill(table);
}

void table_add_names(Table *table, const char *names)
{
    for (const char *p = names; *p; p++)
        g_string_append_c(table->text, *p == ',' && table->form == TABLE_TABS ? '\t' : *p);
    g_string_append_c(table->text, '\n');
}

bool table_next(Str *rest, Str *cells, size_t n)
{
    if (rest->n == 0)
        return false;
    Str row = str_cut(rest, '\n');
    for (size_t i = 0; i < n; i++)
        cells[i] = str_cut(&row, '\t');
    return true;
}

Str cell_of_count(int64_t count, char buffer[static NUMBER_ROOM])
{
    char *end = buffer + NUMBER_ROOM, *start = end;
    for (; count >= 0 && (count > 0 || start == end); count /= 10)
        *--start = (char)('0' + count % 10);
    return (Str){start, (size_t)(end - start)};
}

int64_t cell_count(Str cell)
{
    int64_t count = 0;
    for (size_t i = 0; i < cell.n; i++)
        count = count * 10 + (cell.p[i] - '0');
    return count;
}

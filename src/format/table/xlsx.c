/* Tables as the worksheets of a workbook. */
#include "format/table/table.h"

#include <xlsxwriter.h>

enum { MAX_COLUMNS = 64, MEASURED_ROWS = 200, WIDEST = 100 };

static size_t count_columns(Str rows)
{
    size_t n = 0;
    for (Str header = str_cut(&rows, '\n'); header.n > 0; n++)
        str_cut(&header, '\t');
    return n;
}

static void fit_columns(lxw_worksheet *sheet, Str rows, size_t n)
{
    enum { FILTER_BUTTON = 4 };
    size_t widths[MAX_COLUMNS] = {0};
    Str cells[MAX_COLUMNS];
    for (size_t row = 0; row < MEASURED_ROWS && table_next(&rows, cells, n); row++)
        for (size_t i = 0; i < n; i++)
            widths[i] = MAX(widths[i], cells[i].n + FILTER_BUTTON);
    for (size_t i = 0; i < n; i++)
        worksheet_set_column(sheet, (lxw_col_t)i, (lxw_col_t)i, (double)MIN(widths[i], WIDEST), NULL);
}

static void fill(lxw_worksheet *sheet, const Worksheet *source, lxw_format *bold)
{
    size_t n = count_columns(source->rows);
    fit_columns(sheet, source->rows, n);
    g_autoptr(GString) text = g_string_new(NULL);
    Str cells[MAX_COLUMNS];
    lxw_row_t row = 0;
    for (Str rest = source->rows; table_next(&rest, cells, n); row++) {
        for (size_t i = 0; i < n; i++) {
            string_append(g_string_truncate(text, 0), cells[i]);
            if (row > 0 && (source->numbers >> i & 1) && cells[i].n > 0)
                worksheet_write_number(sheet, row, (lxw_col_t)i, (double)cell_count(cells[i]), NULL);
            else
                worksheet_write_string(sheet, row, (lxw_col_t)i, text->str, row == 0 ? bold : NULL);
        }
    }
    worksheet_freeze_panes(sheet, 1, 0);
    worksheet_autofilter(sheet, 0, 0, row - 1, (lxw_col_t)(n - 1));
}

bool workbook_write(const char *path, const Worksheet *sheets, size_t n, GError **error)
{
    for (size_t i = 0; i < n; i++)
        if (count_line_ends(sheets[i].rows) > LXW_ROW_MAX)
            return fail(error, ERROR_SETUP, "%s has more rows than a worksheet can; write CSV instead",
                        sheets[i].name);
    lxw_workbook *workbook = workbook_new_opt(path, &(lxw_workbook_options){.constant_memory = LXW_TRUE});
    lxw_format *bold = workbook_add_format(workbook);
    format_set_bold(bold);
    for (size_t i = 0; i < n; i++) {
        lxw_worksheet *sheet = workbook_add_worksheet(workbook, sheets[i].name);
        if (!sheet) {
            lxw_workbook_free(workbook);
            return fail_errno(error, ERROR_SETUP, "cannot make a temporary file for %s", path);
        }
        fill(sheet, &sheets[i], bold);
    }
    lxw_error fault = workbook_close(workbook);
    return !fault || fail(error, ERROR_SETUP, "cannot write %s: %s", path, lxw_strerror(fault));
}

#include "format/records/document/title.h"

#include "format/records/text/row.h"

static size_t count_digits(Str text)
{
    size_t n = 0;
    for (size_t i = 0; i < text.n; i++)
        n += g_ascii_isdigit(text.p[i]) != 0;
    return n;
}

static bool has_any_of(Str text, const char *characters)
{
    for (; *characters; characters++)
        if (memchr(text.p, *characters, text.n))
            return true;
    return false;
}

/* Digits with one slip, or the 1.23E+07 that a spreadsheet makes of them. A date is neither. */
static bool is_figure(Str cell)
{
    size_t digits = count_digits(cell);
    return 2 * digits > cell.n && (digits + 1 >= cell.n || has_any_of(cell, "+"));
}

static size_t fewest_fields(const Layout *layout)
{
    size_t fewest = SIZE_MAX;
    for (size_t t = 0; t < layout->n_types; t++)
        fewest = MIN(fewest, layout->types[t].n_needed);
    return fewest;
}

/* A row of column names has as many cells as a record, but no figures. */
static bool has_record_cells(const Row *row, const Layout *layout)
{
    size_t n = 0, filled = 0;
    bool key_has_figure = false, has_data = false;
    for (size_t i = 0; i < row->n_cells; i++) {
        Str cell = str_trim(row->cells[i]);
        if (cell.n == 0)
            continue;
        n = i + 1;
        filled++;
        bool in_key = i > 0 && i < layout->n_common;
        key_has_figure |= in_key && layout->common[i].kind == KIND_DIGITS && is_figure(cell);
        has_data |= in_key ? count_digits(cell) > 0 : is_figure(cell);
    }

    size_t fewest = fewest_fields(layout);
    if (key_has_figure)
        return filled > 2 && 3 * n >= 2 * fewest;
    size_t type_length = str_trim(row->cells[0]).n, longest_type = 0;
    for (size_t t = 0; t < layout->n_types; t++)
        longest_type = MAX(longest_type, strlen(layout->types[t].name));
    return has_data && n >= fewest && type_length > 0 && type_length <= longest_type;
}

static bool is_delimited_shape(Str line, RecordForm form, const Layout *layout, Arena *arena)
{
    Row row = {0};
    row_cut(&row, line, true, form.delimiter, arena);
    if (row.fault != ROW_FINE) {
        char *unquoted = arena_make(arena, char, line.n + 1);
        memcpy(unquoted, line.p, line.n);
        row_cut(&row, str_of(g_strdelimit(unquoted, "\"", ' ')), true, form.delimiter, arena);
    }
    bool shaped = !row_is_blank_from(&row, 0);
    if (shaped) {
        row_drop_margin(&row, form.margin);
        shaped = has_record_cells(&row, layout);
    }
    g_free(row.cells);
    return shaped;
}

static bool is_about_a_records_width(Str line, const Layout *layout)
{
    size_t slack = layout->common[0].width;
    for (size_t t = 0; t < layout->n_types; t++)
        if (line.n + slack >= layout->types[t].width && line.n <= layout->types[t].width + slack)
            return true;
    return false;
}

/* A title may have a date where the key's digits belong, but then it has words where its codes do. */
static bool is_fixed_shape(Str line, const Layout *layout)
{
    size_t digits = 0, room = 0;
    bool has_words = false;
    Str rest = line;
    for (const LayoutField *field = layout->common; field < layout->common + layout->n_common; field++) {
        Str cell = str_trim(str_head(rest, field->width));
        rest = str_skip(rest, field->width);
        has_words |= field->kind == KIND_CODE && has_any_of(cell, " ");
        if (field->kind != KIND_DIGITS)
            continue;
        digits += has_any_of(cell, "/:") ? 0 : count_digits(cell);
        room += field->width;
    }
    return 2 * digits > room && str_trim(rest).n > 0 &&
           (!has_words || is_about_a_records_width(line, layout));
}

bool title_is_damaged_record(Str line, RecordForm form, const Layout *layout, Arena *arena)
{
    return form.delimiter == NO_DELIMITER ? is_fixed_shape(line, layout)
                                          : is_delimited_shape(line, form, layout, arena);
}

#include "format/records/text/fixed.h"

#include "format/records/field/tidy.h"

static size_t bytes_in_characters(Str s, size_t characters)
{
    size_t n = 0;
    for (; n < s.n && characters > 0; characters--)
        do
            n++;
        while (n < s.n && (s.p[n] & 0xc0) == 0x80);
    return n;
}

/* Takes a field from the front of a line, less its padding. A short line gives what it has. */
static inline Str take_field(Str *rest, size_t width, Widths widths)
{
    Str cell = str_head(*rest, widths == WIDTHS_BYTES ? width : bytes_in_characters(*rest, width));
    *rest = str_skip(*rest, cell.n);
    /* Half of a fixed file is padding, so it goes eight bytes at a time. */
    for (uint64_t word; cell.n >= sizeof word; cell.n -= sizeof word) {
        memcpy(&word, cell.p + cell.n - sizeof word, sizeof word);
        uint64_t others = GUINT64_FROM_LE(word) ^ UINT64_C(0x2020202020202020);
        if (others)
            return str_trim(str_head(cell, cell.n - (size_t)__builtin_clzll(others) / 8));
    }
    return str_trim(cell);
}

void fixed_cut(Row *row, const LayoutField *fields, size_t n, Widths widths)
{
    Str rest = row->cells[0];
    row_reserve(row, n + 1);
    for (size_t i = 0; i < n; i++)
        row->cells[i] = take_field(&rest, fields[i].width, row->unusual ? widths : WIDTHS_BYTES);
    row->cells[n] = rest;
    row->n_cells = n + 1;
    row->unusual = row->unusual ? UINT64_MAX : 0;
}

const RecordType *fixed_find_type(const Layout *layout, Str line)
{
    const RecordType *type = layout_find_type(layout, str_trim(str_head(line, layout->common[0].width)));
    return type && type->width > 0 ? type : NULL;
}

size_t fixed_count_readable(Str line, const LayoutField *fields, size_t n, Widths widths,
                            const Source *source)
{
    FieldContext silence = reading_field_context(source->reading, source->arena);
    size_t readable = 0;
    for (size_t i = 0; i < n; i++) {
        Str value = take_field(&line, fields[i].width, widths);
        if (g_utf8_validate_len(value.p, value.n, NULL))
            value = tidy_text(value, source->arena);
        readable += field_read(&fields[i], &value, &silence);
    }
    return readable;
}

#include "format/records/cells.h"

#include "format/records/document/document.h"
#include "format/records/text/fixed.h"

size_t cell_width(Str text, const char *measure)
{
    if (!measure)
        return (size_t)g_utf8_strlen(text.p, (gssize)text.n);
    gsize n = 0;
    g_free(g_convert(text.p, (gssize)text.n, measure, "UTF-8", NULL, &n, NULL));
    return n;
}

/* Whole characters only, so in a line that has slipped a field may come out narrow. */
static Str take_width(Str *rest, size_t width, const char *measure)
{
    size_t n = 0;
    for (size_t used = 0; n < rest->n;) {
        Str character = {rest->p + n, (size_t)(g_utf8_next_char(rest->p + n) - (rest->p + n))};
        used += character.n == 1 ? 1 : cell_width(character, measure);
        if (used > width)
            break;
        n += character.n;
    }
    Str taken = {rest->p, n};
    *rest = (Str){rest->p + n, rest->n - n};
    return taken;
}

static void cut_fixed(CellRecord *record, Str line, const Layout *layout, const char *measure, Arena *arena)
{
    const RecordType *type = fixed_find_type(layout, line);
    const LayoutField *fields = type ? type->fields : layout->common;
    record->type = type ? type->name : "";
    for (size_t i = 0; i < (type ? type->n_fields : layout->n_common); i++) {
        bool absent = line.n == 0;
        Str span = take_width(&line, fields[i].width, measure);
        list_add(arena, &record->cells,
                 (Cell){fields[i].name, NULL, &fields[i], str_trim(span), span, absent});
    }
    if (str_trim(line).n > 0)
        list_add(arena, &record->cells, (Cell){"Rest of the line", .value = str_trim(line), .span = line});
}

/* The row's quotes are in order. */
static Str take_delimited(Str *rest, char delimiter)
{
    bool opens = row_opens_quote(*rest, 0), inside = false;
    size_t n = 0;
    for (; n < rest->n && (inside || rest->p[n] != delimiter); n++)
        inside ^= opens && rest->p[n] == '"';
    Str taken = {rest->p, n};
    n = MIN(n + 1, rest->n);
    *rest = (Str){rest->p + n, rest->n - n};
    return taken;
}

static void cut_delimited(CellRecord *record, const Row *row, size_t from, size_t least, Arena *arena)
{
    Str rest = row->raw;
    for (size_t i = 0; i < MAX(row->n_cells, from + least); i++) {
        Cell cell = {
            .value = STR(""), .span = take_delimited(&rest, record->delimiter), .absent = i >= row->n_cells};
        if (i < from)
            continue;
        cell.name = arena_printf(arena, "Field %zu", i - from + 1);
        if (!cell.absent)
            cell.value = arena_copy(arena, str_trim(row->cells[i]));
        list_add(arena, &record->cells, cell);
    }
}

static void cut_record(CellRecord *record, const Document *document, const Layout *layout, Arena *arena)
{
    const Row *row = &document->source.row;
    size_t margin = MIN(row_margin(row), document->margin);
    const RecordType *type = layout_find_type(layout, str_trim(row->cells[margin]));
    size_t n_known = type ? type->n_fields : layout->n_common;
    record->type = type ? type->name : "";
    cut_delimited(record, row, margin, n_known, arena);
    for (size_t i = 0; i < MIN(n_known, record->cells.n); i++) {
        Cell *cell = &record->cells.items[i];
        cell->field = type ? &type->fields[i] : &layout->common[i];
        cell->name = cell->field->name;
    }
}

static void cut_sheet_row(CellRecord *record, const Document *document, const Strs *headings,
                          const SheetMap *map, Arena *arena)
{
    cut_delimited(record, &document->source.row, 0, headings->n, arena);
    for (size_t i = 0; i < headings->n; i++)
        if (headings->items[i].n > 0)
            record->cells.items[i].name = headings->items[i].p;
    for (const SheetRecord *mapped = map->records.items; mapped < map->records.items + map->records.n;
         mapped++) {
        for (size_t f = 0; f < mapped->type->n_fields; f++) {
            int column = mapped->cells[f].column;
            if (column == NO_COLUMN || document->header.cell_of[column] == NO_COLUMN)
                continue;
            Cell *cell = &record->cells.items[document->header.cell_of[column]];
            cell->column = map->columns.items[column].name;
            cell->field = sheet_cell_is_whole(&mapped->cells[f]) ? &mapped->type->fields[f] : NULL;
        }
    }
}

static Strs read_headings(const Document *document, Arena *arena)
{
    Strs headings = {0};
    Row row = {0};
    row_cut(&row, document->preamble, true, document->delimiter, arena);
    for (size_t i = 0; i < row.n_cells; i++)
        list_add(arena, &headings, arena_copy(arena, str_trim(row.cells[i])));
    g_free(row.cells);
    return headings;
}

static void find_records(Cells *cells, Document *document, const Layout *layout, size_t most, Arena *arena)
{
    Source *source = &document->source;
    const Row *row = &source->row;
    Strs headings = read_headings(document, arena);
    for (; cells->records.n <= most && document_cut_row(document); source_advance(source)) {
        CellRecord record = {source->line, "", row->fault ? NO_DELIMITER : document->delimiter};
        if (row->fault)
            list_add(arena, &record.cells, (Cell){"Whole line", .value = row->raw, .span = row->raw});
        else if (row_is_blank_from(row, 0))
            continue;
        else if (layout->sheet)
            cut_sheet_row(&record, document, &headings, layout->sheet, arena);
        else if (document->delimiter == NO_DELIMITER)
            cut_fixed(&record, row->raw, layout, cells->measure, arena);
        else
            cut_record(&record, document, layout, arena);
        list_add(arena, &cells->records, record);
    }
    if (cells->records.n > most || source->too_long)
        cells->records.n = 0;
}

Cells cells_find(const Reading *reading, Str text, size_t most, Arena *arena)
{
    Cells cells = {text};
    if (reading->widths == WIDTHS_BYTES)
        cells.measure = reading->encoding && reading_keeps_ascii(reading) ? reading->encoding : "UTF-8";
    Reading decoded = *reading;
    decoded.encoding = NULL;
    g_autoptr(Input) input = input_from_memory("", text);
    Document document;
    if (document_open(&document, &decoded, input, &(Problems){arena}) && !document.workbook && !document.json)
        find_records(&cells, &document, reading->layout, most, arena);
    document_close(&document);
    return cells;
}

int cell_fit(const Cell *cell, const Problem *problem, Arena *arena)
{
    bool named =
        cell->column && (g_str_equal(cell->column, problem->field) ||
                         strstr(problem->message, arena_printf(arena, "column \"%s\"", cell->column)));
    bool of_field = cell->field && g_str_equal(cell->field->name, problem->field);
    bool of_value = str_is(cell->value, problem->value);
    if (named || of_field)
        return 2 + 2 * named + of_value;
    return of_value && *problem->value && !*problem->field && !cell->field;
}

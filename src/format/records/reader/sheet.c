/* Reads the records that a layout makes of a sheet's row. */
#include "format/records/field/plain.h"
#include "format/records/reader/private.h"

/* The text of a column in the row at hand, before it is trimmed. */
static inline Str column_text(const Document *document, int column)
{
    return header_text(&document->header, &document->source.row, column);
}

static Str joined_text(const Reader *reader, const SheetCell *cell)
{
    GString *text = arena_string(reader->context.arena);
    for (size_t i = 0; i <= cell->joined.n; i++) {
        Str piece =
            str_trim(column_text(&reader->document, i == 0 ? cell->column : cell->joined.items[i - 1]));
        if (piece.n > 0 && text->len > 0)
            g_string_append_c(text, ' ');
        string_append(text, piece);
    }
    return str_of_string(text);
}

/* The cell's text, before any part or fallback is applied. */
static inline Str cell_as_cut(const Reader *reader, const SheetCell *cell)
{
    return cell->joined.n > 0 ? joined_text(reader, cell) : column_text(&reader->document, cell->column);
}

bool reader_skips_row(const Reader *reader)
{
    const SheetMap *map = reader->document.json ? NULL : reader->layout->sheet;
    for (size_t i = 0; map && i < map->skips.n && reader->document.source.row.fault == ROW_FINE; i++)
        if (sheet_text_is(str_trim(column_text(&reader->document, map->skips.items[i].column)),
                          map->skips.items[i].word))
            return true;
    return false;
}

/* Whether the record has columns of its own, after the common ones, and the row leaves them all blank. */
static bool record_is_blank(const Reader *reader, const SheetRecord *record)
{
    bool has_column = false;
    for (size_t i = reader->layout->n_common; i < record->type->n_fields; i++) {
        if (str_trim(cell_as_cut(reader, &record->cells[i])).n > 0)
            return false;
        has_column |= record->cells[i].column != NO_COLUMN;
    }
    return has_column;
}

/* Has the problems from `first` on name the cell's column, since the sender knows that and not the field. */
static void name_column(const SheetMap *map, const SheetCell *cell, Problems *problems, size_t first)
{
    for (size_t i = first; i < problems->n && cell->column != NO_COLUMN; i++) {
        Problem *problem = &problems->items[i];
        const char *column = map->columns.items[cell->column].name;
        if (!g_str_equal(column, problem->field))
            problem->message =
                arena_printf(problems->arena, "%s It is in the column \"%s\".", problem->message, column);
    }
}

/* Reads the fields `from` to `to` of one of a row's records. */
static void read_columns(Reader *reader, const SheetRecord *mapped, size_t from, size_t to)
{
    const Row *row = &reader->document.source.row;
    Problems *problems = reader->context.problems;
    for (size_t i = from; i < to; i++) {
        const LayoutField *field = &mapped->type->fields[i];
        const SheetCell *cell = &mapped->cells[i];
        Str text = reader->values[i] = cell_as_cut(reader, cell);
        if (!row->unusual && sheet_cell_is_direct(cell) && is_plain(&field->plain, text))
            continue;
        Str *value = &reader->values[i];
        size_t known = problems->n;
        *value = str_trim(text);
        if (!row->unusual || reader_clean(reader, field, value)) {
            *value = sheet_cell_value(cell, field, *value, reader->context.arena);
            read_value(reader, field, value, i < reader->layout->n_common);
        }
        name_column(reader->layout->sheet, cell, problems, known);
    }
}

static void read_mapped(Reader *reader, const SheetRecord *mapped, bool aligned)
{
    const RecordType *type = reader->record.type = mapped->type;
    size_t n_common = reader->layout->n_common;
    if (n_common > 0)
        reader->values[0] = str_of(type->name);
    if (!aligned) {
        clear_values(reader, n_common);
        return;
    }
    read_columns(reader, mapped, n_common, type->n_fields);
    if (type->any_of.n > 0)
        reader_check_any_of(reader, type);
}

void reader_read_sheet_row(Reader *reader)
{
    Row *row = &reader->document.source.row;
    const SheetRecord *first = &reader->layout->sheet->records.items[0];
    size_t n_common = reader->layout->n_common, n_cells = reader->document.header.n_cells;
    size_t errors = reader->context.problems->errors;
    if (reader->document.workbook && row->n_cells != n_cells)
        reader_fit_workbook_row(reader, row, n_cells);
    if (row->n_cells < n_cells && row_has_quoted_delimiters(row, reader->document.delimiter))
        row->fault = ROW_DITTO_MARKS;
    bool aligned = reader_check_quotes(reader, row) && reader_check_no_extra_cells(reader, row, n_cells);
    read_columns(reader, first, MIN(1, n_common), n_common);
    reader->bad_row = reader->context.problems->errors > errors;
    reader->record.same_row = false;
    reader->next_in_row = aligned ? 1 : 0;
    read_mapped(reader, first, aligned);
}

bool reader_read_further_in_row(Reader *reader)
{
    const SheetMap *map = reader->layout->sheet;
    while (reader->next_in_row < map->records.n) {
        const SheetRecord *mapped = &map->records.items[reader->next_in_row++];
        if (record_is_blank(reader, mapped))
            continue;
        reader->record.same_row = true;
        read_mapped(reader, mapped, true);
        return true;
    }
    reader->next_in_row = 0;
    return false;
}

size_t reader_count_columns(const Reader *reader, bool *complete)
{
    *complete = reader->document.header.n_missing == 0;
    return reader->document.header.n_found;
}

static const SheetCell *cell_of(const Reader *reader, size_t field)
{
    static const SheetCell none = {NO_COLUMN};
    const SheetMap *map = reader->layout->sheet;
    return map ? &map->records.items[MAX(reader->next_in_row, 1) - 1].cells[field] : &none;
}

/* To a flow that must not take a missing value for a blank one, a member of JSON is as a column. */
static const char *absent_member(const Reader *reader, size_t field)
{
    return reader->record.type && reader->left_out[field] ? reader->record.type->fields[field].name : NULL;
}

const char *reader_absent_column(const Reader *reader, size_t field)
{
    if (reader->document.json)
        return absent_member(reader, field);
    int column = cell_of(reader, field)->column;
    bool absent = column != NO_COLUMN && reader->document.header.cell_of[column] == NO_COLUMN;
    return absent ? reader->layout->sheet->columns.items[column].name : NULL;
}

const char *reader_cut_column(const Reader *reader, size_t field)
{
    const Document *document = &reader->document;
    if (document->json)
        return absent_member(reader, field);
    const SheetCell *cell = cell_of(reader, field);
    for (size_t i = 0; i <= cell->joined.n && cell->column != NO_COLUMN; i++) {
        int column = i == 0 ? cell->column : cell->joined.items[i - 1];
        if (document->header.cell_of[column] >= (int)document->source.row.n_cells)
            return reader->layout->sheet->columns.items[column].name;
    }
    return NULL;
}

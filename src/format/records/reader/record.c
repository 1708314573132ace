/* Reads a row that is one record and starts with its type. */
#include "format/records/field/plain.h"
#include "format/records/reader/private.h"
#include "format/records/text/fixed.h"

static const ProblemDef UNKNOWN_TYPE = {"unknown-record-type"};
static const ProblemDef TOO_FEW = {
    "too-few-fields", "Keep the delimiter of each blank field, and look for a line break inside a value."};
static const ProblemDef OTHER_WIDTHS = {"other-widths"};

/* Out of line, so that the loop below keeps its registers. */
__attribute__((noinline)) static void read_cell(Reader *reader, const LayoutField *field, size_t i)
{
    Str *value = &reader->values[i];
    *value = str_trim(*value);
    if (!(reader->document.source.row.unusual & row_cell_bit(i)) || reader_clean(reader, field, value))
        read_value(reader, field, value, i < reader->layout->n_common);
}

/* Reads fields 1 to n from the row's cells, of which there are at least n. */
static void read_cells(Reader *reader, const LayoutField *fields, size_t n)
{
    const Str *cells = reader->document.source.row.cells;
    uint64_t unusual = reader->document.source.row.unusual;
    Str *values = reader->values;
    for (size_t i = 1; i < n; i++) {
        Str cell = cells[i];
        values[i] = cell;
        if ((unusual & row_cell_bit(i)) || !is_plain(&fields[i].plain, cell))
            read_cell(reader, &fields[i], i);
    }
}

void reader_report_unknown_type(Reader *reader, Str type)
{
    problem_add(
        reader->context.problems, &UNKNOWN_TYPE, place_of(reader, reader->layout->common[0].name, type),
        "There is no such type of record. Use %s.", layout_type_names(reader->layout, reader->context.arena));
}

static bool check_type(Reader *reader, const Row *row, const RecordType *type)
{
    if (type)
        return true;
    Str cell = str_trim(row->cells[0]);
    Place place = place_of(reader, reader->layout->common[0].name, cell);
    char delimiter = document_first_delimiter(cell);
    if (delimiter != NO_DELIMITER && delimiter != reader->document.delimiter && row_is_blank_from(row, 1) &&
        layout_find_type(reader->layout, str_trim(str_cut(&cell, delimiter))))
        problem_add(reader->context.problems, &UNKNOWN_TYPE, place,
                    "This line has another delimiter than the file's first record. Write them all alike.");
    else
        reader_report_unknown_type(reader, place.value);
    return false;
}

/* Whether the row's cells can be trusted to be the type's fields. */
static bool check_count(Reader *reader, Row *row, const RecordType *type)
{
    if (row->n_cells < type->n_needed && reader->document.workbook)
        reader_fit_workbook_row(reader, row, type->n_needed);
    if (row->n_cells < type->n_needed) {
        problem_add(reader->context.problems, &TOO_FEW, place_of(reader, NULL, STR("")),
                    "The record has %zu field%s, but %s needs %zu, up to %s.", row->n_cells,
                    plural((int64_t)row->n_cells), type->name, type->n_needed,
                    type->fields[type->n_needed - 1].name);
        return false;
    }
    /* In a fixed line the fields stand where they should, whatever follows them. */
    return reader_check_no_extra_cells(reader, row, type->n_fields) ||
           reader->document.delimiter == NO_DELIMITER;
}

static void read_record(Reader *reader, const RecordType *type)
{
    Row *row = &reader->document.source.row;
    reader->record.type = type;
    reader->values[0] = str_of(type ? type->name : NULL);
    if (!reader_check_quotes(reader, row) || !check_type(reader, row, type) ||
        !check_count(reader, row, type)) {
        clear_values(reader, 1);
        read_cells(reader, type ? type->fields : reader->layout->common,
                   MIN(row->n_cells, reader->layout->n_common));
        return;
    }
    row_resize(row, type->n_fields);
    read_cells(reader, type->fields, type->n_fields);
    if (type->any_of.n > 0)
        reader_check_any_of(reader, type);
}

void reader_read_delimited(Reader *reader)
{
    Source *source = &reader->document.source;
    if (reader->document.margin > 0 && source->row.fault == ROW_FINE)
        row_drop_margin(&source->row, reader->document.margin);
    read_record(reader, layout_find_type(reader->layout, str_trim(source->row.cells[0])));
}

void reader_read_fixed(Reader *reader)
{
    Source *source = &reader->document.source;
    const Layout *layout = reader->layout;
    Widths widths = reader->reading->widths;
    Str line = source->row.cells[0];
    const RecordType *type = fixed_find_type(layout, line);
    fixed_cut(&source->row, type ? type->fields : layout->common, type ? type->n_fields : layout->n_common,
              widths);
    size_t errors = reader->context.problems->errors;
    read_record(reader, type);

    /* One accent shifts every field after it, and those errors alone would not show why. */
    Widths other = widths == WIDTHS_BYTES ? WIDTHS_CHARACTERS : WIDTHS_BYTES;
    if (reader->context.problems->errors > errors && type && source->row.unusual && !source->decoder &&
        fixed_count_readable(line, type->fields, type->n_fields, widths, source) < type->n_fields &&
        fixed_count_readable(line, type->fields, type->n_fields, other, source) == type->n_fields) {
        problem_add(reader->context.problems, &OTHER_WIDTHS, place_of(reader, NULL, STR("")),
                    "The fields of this line were counted in %s, not %s. Set `widths` to %s.",
                    widths_names[other], widths_names[widths], widths_names[other]);
        problem_word_for_partner(reader->context.problems,
                                 "The fields of this line were counted in %s. Count them in %s, or tell us.",
                                 widths_names[other], widths_names[widths]);
    }
}

#include "format/reader.h"

#include "format/document.h"
#include "format/fixed.h"
#include "format/plain.h"
#include "format/refusal.h"

static const ProblemDef UNKNOWN_TYPE = {"unknown-record-type"};
static const ProblemDef TOO_FEW = {
    "too-few-fields", "Keep the delimiter of each blank field, and look for a line break inside a value."};
static const ProblemDef TOO_MANY = {"too-many-fields",
                                    "Put any value that holds the delimiter in double quotes."};
static const ProblemDef LONG_LINE = {"line-too-long", "Look for a value that is wider than its field."};
static const ProblemDef OTHER_WIDTHS = {"other-widths"};
static const ProblemDef BAD_QUOTE = {
    "bad-quote",
    "Put the whole value in double quotes and double each one inside it, as in \"The \"\"Ark\"\" Ltd\"."};
static const ProblemDef ALL_BLANK = {"all-blank", "Fill in at least one of them."};
static const ProblemDef BAD_ENCODING = {"bad-encoding", "Correct the setting `encoding`."};

struct Reader {
    const Reading *reading;
    const Layout *layout;
    Input *input;
    ReaderFlags flags;
    enum { UNOPENED, OPEN, ENDED, REFUSED } state;
    Document document;
    FieldContext context;
    Record record;
    Str *values;
    size_t n_values;
    bool any_record;
    size_t errors;
    GString *key, *last_key;

    /* For a sheet, whose row gives several records. */
    size_t next_in_row; /* The place in the map of the next to come; 0 when the row is used up. */
    bool bad_row;       /* What they share is wrong. */
};

Reader *reader_new(const Reading *reading, Input *input, ReaderFlags flags)
{
    Reader *reader = g_new(Reader, 1);
    *reader = (Reader){reading, reading->layout,           input,
                       flags,   .key = g_string_new(NULL), .last_key = g_string_new(NULL)};
    for (size_t t = 0; t < reading->layout->n_types; t++)
        reader->n_values = MAX(reader->n_values, reading->layout->types[t].n_fields);
    reader->record.values = reader->values = g_new0(Str, reader->n_values);
    return reader;
}

void reader_free(Reader *reader)
{
    if (!reader)
        return;
    document_close(&reader->document);
    g_string_free(reader->key, true);
    g_string_free(reader->last_key, true);
    g_free(reader->values);
    g_free(reader);
}

static Place place_of(const Reader *reader, const char *field, Str value)
{
    return (Place){reader->context.file, reader->context.line, field, value};
}

static void clear_values(Reader *reader, size_t from)
{
    for (size_t i = from; i < reader->n_values; i++)
        reader->values[i] = STR("");
}

/* Makes printable UTF-8 of a cell that may be anything. */
static bool clean(Reader *reader, const LayoutField *field, Str *value)
{
    Source *source = &reader->document.source;
    Str decoded = source->undecoded ? source_decode(source, *value) : *value;
    if (decoded.p) {
        *value = decoded;
        return field_clean(field, value, &reader->context);
    }
    problem_add(reader->context.problems, &BAD_ENCODING, place_of(reader, field->name, *value),
                "It holds bytes that are not %s.", reader->reading->encoding);
    *value = STR("");
    return false;
}

static inline void read_value(Reader *reader, const LayoutField *field, Str *value, bool common)
{
    if (field_read(field, value, &reader->context) && field_may_warn(field) && !common)
        field_warn(field, *value, &reader->context);
}

/* Out of line, so that the loop below keeps its registers. */
__attribute__((noinline)) static void read_cell(Reader *reader, const LayoutField *field, size_t i)
{
    Str *value = &reader->values[i];
    *value = str_trim(*value);
    if (!(reader->document.source.row.unusual & row_cell_bit(i)) || clean(reader, field, value))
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

static void check_any_of(Reader *reader, const RecordType *type)
{
    for (size_t i = 0; i < type->any_of.n; i++)
        if (reader->values[type->any_of.items[i]].n > 0)
            return;
    GString *names = arena_string(reader->context.arena);
    for (size_t i = 0; i < type->any_of.n; i++)
        g_string_append_printf(names, "%s%s", list_joint(i, type->any_of.n),
                               type->fields[type->any_of.items[i]].name);
    problem_add(reader->context.problems, &ALL_BLANK,
                place_of(reader, type->fields[type->any_of.items[0]].name, STR("")),
                "The record has no valid %s.", names->str);
}

static bool check_quotes(Reader *reader, const Row *row)
{
    if (row->fault != ROW_FINE)
        problem_add(reader->context.problems, &BAD_QUOTE, place_of(reader, NULL, STR("")),
                    row->fault == ROW_UNCLOSED_QUOTE ? "A value opens with a quote that is never closed."
                                                     : "A value goes on after its closing quote.");
    return row->fault == ROW_FINE;
}

static bool check_no_extra_cells(Reader *reader, const Row *row, size_t most)
{
    if (row->n_cells <= most || row_is_blank_from(row, most))
        return true;
    size_t n = row->n_cells;
    while (str_trim(row->cells[n - 1]).n == 0)
        n--;
    Place place = place_of(reader, NULL, str_trim(row->cells[n - 1]));
    if (reader->document.delimiter == NO_DELIMITER)
        problem_add(reader->context.problems, &LONG_LINE, place,
                    "The line goes on past the %zu %s of a %s record.", reader->record.type->width,
                    widths_names[reader->reading->widths], reader->record.type->name);
    else
        problem_add(reader->context.problems, &TOO_MANY, place,
                    "The record has %zu fields, and should have %zu.", n, most);
    return false;
}

/* A workbook's cells cannot slip, so its row may have any number. This gives it `n`, and `raw` as well, so
 * that it passes when it is read again as text. */
static void fit_workbook_row(Reader *reader, Row *row, size_t n)
{
    row_resize(row, n);
    GString *raw = arena_string(reader->context.arena);
    for (size_t i = 0; i < n; i++) {
        if (i > 0)
            g_string_append_c(raw, ',');
        row_append_cell(raw, row->cells[i]);
    }
    reader->record.raw = str_of_string(raw);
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
        problem_add(reader->context.problems, &UNKNOWN_TYPE, place,
                    "There is no such type of record. Use %s.",
                    layout_type_names(reader->layout, reader->context.arena));
    return false;
}

/* Whether the row's cells can be trusted to be the type's fields. */
static bool check_count(Reader *reader, Row *row, const RecordType *type)
{
    if (row->n_cells < type->n_needed && reader->document.workbook)
        fit_workbook_row(reader, row, type->n_needed);
    if (row->n_cells < type->n_needed) {
        problem_add(reader->context.problems, &TOO_FEW, place_of(reader, NULL, STR("")),
                    "The record has %zu field%s, but %s needs %zu, up to %s.", row->n_cells,
                    plural((int64_t)row->n_cells), type->name, type->n_needed,
                    type->fields[type->n_needed - 1].name);
        return false;
    }
    /* In a fixed line the fields stand where they should, whatever follows them. */
    return check_no_extra_cells(reader, row, type->n_fields) || reader->document.delimiter == NO_DELIMITER;
}

static void read_record(Reader *reader, const RecordType *type)
{
    Row *row = &reader->document.source.row;
    reader->record.type = type;
    reader->values[0] = str_of(type ? type->name : NULL);
    if (!check_quotes(reader, row) || !check_type(reader, row, type) || !check_count(reader, row, type)) {
        clear_values(reader, 1);
        read_cells(reader, type ? type->fields : reader->layout->common,
                   MIN(row->n_cells, reader->layout->n_common));
        return;
    }
    row_resize(row, type->n_fields);
    read_cells(reader, type->fields, type->n_fields);
    if (type->any_of.n > 0)
        check_any_of(reader, type);
}

static void read_delimited(Reader *reader)
{
    Source *source = &reader->document.source;
    if (reader->document.margin > 0 && source->row.fault == ROW_FINE)
        row_drop_margin(&source->row, reader->document.margin);
    read_record(reader, layout_find_type(reader->layout, str_trim(source->row.cells[0])));
}

static void read_fixed(Reader *reader)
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
        fixed_count_readable(line, type->fields, type->n_fields, other, source) == type->n_fields)
        problem_add(reader->context.problems, &OTHER_WIDTHS, place_of(reader, NULL, STR("")),
                    "The fields of this line were counted in %s, not %s. Set `widths` to %s.",
                    widths_names[other], widths_names[widths], widths_names[other]);
}

/* Reads the fields `from` to `to` of one of a row's records. */
static void read_columns(Reader *reader, const SheetRecord *mapped, size_t from, size_t to)
{
    const Row *row = &reader->document.source.row;
    Problems *problems = reader->context.problems;
    for (size_t i = from; i < to; i++) {
        const LayoutField *field = &mapped->type->fields[i];
        const SheetCell *cell = &mapped->cells[i];
        Str text = reader->values[i] = sheet_cell_as_cut(cell, &reader->document.header, row);
        if (!row->unusual && cell->part == WAYBILL_WHOLE && cell->fallback.n == 0 &&
            is_plain(&field->plain, text))
            continue;
        Str *value = &reader->values[i];
        size_t known = problems->n;
        *value = str_trim(text);
        if (!row->unusual || clean(reader, field, value)) {
            *value = value->n > 0 ? waybill_part(*value, cell->part, reader->context.arena) : cell->fallback;
            read_value(reader, field, value, i < reader->layout->n_common);
        }
        sheet_name_column(reader->layout->sheet, cell, problems, known);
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
        check_any_of(reader, type);
}

/* Reads the key that a row's records share, and the first of them. */
static void read_sheet_row(Reader *reader)
{
    Row *row = &reader->document.source.row;
    const SheetRecord *first = &reader->layout->sheet->records.items[0];
    size_t n_common = reader->layout->n_common, n_cells = reader->document.header.n_cells;
    size_t errors = reader->context.problems->errors;
    if (reader->document.workbook && row->n_cells != n_cells)
        fit_workbook_row(reader, row, n_cells);
    bool aligned = check_quotes(reader, row) && check_no_extra_cells(reader, row, n_cells);
    read_columns(reader, first, MIN(1, n_common), n_common);
    reader->bad_row = reader->context.problems->errors > errors;
    reader->record.same_row = false;
    reader->next_in_row = aligned ? 1 : 0;
    read_mapped(reader, first, aligned);
}

/* Returns false if the row gives no more records. */
static bool read_further_in_row(Reader *reader)
{
    const Document *document = &reader->document;
    const SheetMap *map = reader->layout->sheet;
    while (reader->next_in_row < map->records.n) {
        const SheetRecord *mapped = &map->records.items[reader->next_in_row++];
        if (sheet_record_is_blank(mapped, reader->layout->n_common, &document->header, &document->source.row))
            continue;
        reader->record.same_row = true;
        read_mapped(reader, mapped, true);
        return true;
    }
    reader->next_in_row = 0;
    return false;
}

static bool next_row(Reader *reader)
{
    Source *source = &reader->document.source;
    char delimiter = reader->document.delimiter;
    do {
        if (!source_cut(source, delimiter))
            return false;
        reader->record.line = reader->context.line = source->line;
        source_advance(source);
    } while (source->row.fault == ROW_FINE && row_is_blank_from(&source->row, 0));
    if (source->undecoded && (delimiter != NO_DELIMITER || reader->reading->widths == WIDTHS_CHARACTERS))
        source_decode_row(source, delimiter);
    reader->record.raw = source->row.raw;
    return true;
}

static bool read_next(Reader *reader)
{
    if (reader->next_in_row > 0 && read_further_in_row(reader))
        return true;
    if (!next_row(reader))
        return false;
    if (reader->layout->sheet)
        read_sheet_row(reader);
    else if (reader->document.delimiter == NO_DELIMITER)
        read_fixed(reader);
    else
        read_delimited(reader);
    return true;
}

static bool key_has_changed(Reader *reader)
{
    GString *key = g_string_truncate(reader->last_key, 0);
    for (size_t i = 1; i < reader->layout->n_common; i++) {
        string_append(key, reader->values[i]);
        g_string_append_c(key, '\n');
    }
    reader->last_key = reader->key;
    reader->key = key;
    return !g_string_equal(reader->key, reader->last_key);
}

void reader_warn_of_key(Reader *reader, Problems *problems)
{
    reader->context.problems = problems;
    for (size_t i = 1; i < reader->layout->n_common; i++)
        if (field_may_warn(&reader->layout->common[i]))
            field_warn(&reader->layout->common[i], reader->values[i], &reader->context);
}

static void finish(Reader *reader, Problems *problems)
{
    bool failed = source_report_failure(&reader->document.source, problems);
    if (!failed && !reader->any_record)
        document_report_empty(reader->input->name, problems);
    reader->state = failed || !reader->any_record ? REFUSED : ENDED;
}

const Record *reader_next(Reader *reader, Problems *problems)
{
    if (reader->state == UNOPENED) {
        reader->state =
            document_open(&reader->document, reader->reading, reader->input, problems) ? OPEN : REFUSED;
        reader->context = (FieldContext){.file = reader->input->name,
                                         .date_order = reader->reading->date_order,
                                         .semicolons = reader->document.delimiter == ';',
                                         .arena = reader->document.source.arena};
    }
    if (reader->state != OPEN)
        return NULL;
    size_t errors = problems->errors;
    reader->context.problems = problems;
    if (!read_next(reader)) {
        finish(reader, problems);
        return NULL;
    }
    reader->any_record = true;
    reader->errors += problems->errors - errors;
    if (reader->errors > (size_t)reader->reading->max_errors) {
        refusal_report_many_errors((size_t)reader->reading->max_errors, place_of(reader, NULL, STR("")),
                                   problems);
        reader->state = REFUSED;
        return NULL;
    }
    reader->record.bad = problems->errors > errors || reader->bad_row;
    if (!(reader->flags & READER_DEFER_KEY_WARNINGS) && key_has_changed(reader))
        reader_warn_of_key(reader, problems);
    return &reader->record;
}

bool reader_refused(const Reader *reader)
{
    return reader->state == REFUSED;
}

int64_t reader_line(const Reader *reader)
{
    return reader->document.source.line;
}

size_t reader_count_columns(const Reader *reader, bool *complete)
{
    *complete = reader->document.header.n_missing == 0;
    return reader->document.header.n_found;
}

static int column_of(const Reader *reader, size_t field)
{
    const SheetMap *map = reader->layout->sheet;
    return map ? map->records.items[MAX(reader->next_in_row, 1) - 1].cells[field].column : NO_COLUMN;
}

const char *reader_absent_column(const Reader *reader, size_t field)
{
    int column = column_of(reader, field);
    bool absent = column != NO_COLUMN && reader->document.header.cell_of[column] == NO_COLUMN;
    return absent ? reader->layout->sheet->columns.items[column].name : NULL;
}

const char *reader_cut_column(const Reader *reader, size_t field)
{
    const Document *document = &reader->document;
    int column = column_of(reader, field);
    bool cut = column != NO_COLUMN && document->header.cell_of[column] >= (int)document->source.row.n_cells;
    return cut ? reader->layout->sheet->columns.items[column].name : NULL;
}

RecordForm reader_form(const Reader *reader)
{
    const Document *document = &reader->document;
    return reader->layout->sheet ? (RecordForm){0} : (RecordForm){document->delimiter, document->margin};
}

Str reader_preamble(const Reader *reader)
{
    return reader->document.preamble;
}

bool reader_raw_is_utf8(const Reader *reader)
{
    return reader->document.utf8;
}

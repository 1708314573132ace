/* What is asked of a row in any form of file. */
#include "format/records/reader/private.h"
#include "format/records/sheet/files.h"

static const ProblemDef TOO_MANY = {"too-many-fields",
                                    "Put any value that holds the delimiter in double quotes."};
static const ProblemDef LONG_LINE = {"line-too-long", "Look for a value that is wider than its field."};
static const ProblemDef BAD_QUOTE = {
    "bad-quote",
    "Put the whole value in double quotes and double each one inside it, as in \"The \"\"Ark\"\" Ltd\". "
    "For a ditto mark, write the value out."};
static const ProblemDef SHEETS_DISAGREE = {
    "sheets-disagree", "Keep it on one sheet, or name the sheets that are meant in `sheets`.",
    .partner_advice = "Keep it on one sheet, or hide the sheets that are not meant."};
static const ProblemDef ALL_BLANK = {"all-blank", "Fill in at least one of them."};
static const ProblemDef BAD_ENCODING = {"bad-encoding", "Correct the setting `encoding`.",
                                        .partner_advice =
                                            "Save the file as UTF-8, or tell us its character set."};

bool reader_clean(Reader *reader, const LayoutField *field, Str *value)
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

void reader_check_any_of(Reader *reader, const RecordType *type)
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

void reader_report_quote(Reader *reader, const Row *row)
{
    static const char *const CAUSES[] = {
        [ROW_UNCLOSED_QUOTE] = "A value opens with a quote that is not closed in its row.",
        [ROW_STRAY_QUOTE] = "A value goes on after its closing quote.",
        [ROW_DITTO_MARKS] = "Two quotes stand alone, like ditto marks.",
    };
    problem_add(reader->context.problems, &BAD_QUOTE, place_of(reader, NULL, STR("")), "%s",
                CAUSES[row->fault]);
}

bool reader_report_extra_cells(Reader *reader, const Row *row, size_t most)
{
    size_t n = row->n_cells;
    while (str_trim(row->cells[n - 1]).n == 0)
        n--;
    Place place = place_of(reader, NULL, str_trim(row->cells[n - 1]));
    if (str_starts(place.value, STR(DIFFERS_MARK))) {
        problem_add(reader->context.problems, &SHEETS_DISAGREE, place_of(reader, NULL, STR("")),
                    "The sheet \"%.*s\" has other rows for the same house, trip or load.",
                    STR_ARG(str_skip(place.value, strlen(DIFFERS_MARK))));
        return true;
    }
    if (reader->document.delimiter == NO_DELIMITER)
        problem_add(reader->context.problems, &LONG_LINE, place,
                    "The line goes on past the %zu %s of a %s record.", reader->record.type->width,
                    widths_names[reader->reading->widths], reader->record.type->name);
    else
        problem_add(reader->context.problems, &TOO_MANY, place,
                    "The record has %zu fields, and should have %zu.", n, most);
    return false;
}

void reader_fit_workbook_row(Reader *reader, Row *row, size_t n)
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

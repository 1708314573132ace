/* Finds where the records of a text start, and in what form they are written. */
#include "format/records/document/document.h"
#include "format/records/document/title.h"
#include "format/records/text/fixed.h"

/* So that a file of another kind is refused quickly. */
enum { MAX_TITLE_ROWS = 100, MAX_TITLE_BYTES = 256 * 1024 };

static const ProblemDef ONE_COLUMN = {"no-records", "Split the text into columns, and save it again."};
static const ProblemDef NO_RECORDS = {"no-records", "Check that it is the right file, and the right layout.",
                                      .partner_advice = "Check that it is the right file."};

/* A mistyped first record must not vanish as a title, nor a title such as MANIFEST pass for a MAN. So a
 * row is judged by its key as well as by its type. */
static bool is_mostly_right(size_t right, const Layout *layout)
{
    return 2 * right > layout->n_common;
}

static bool record_starts_at(const Source *source, size_t margin)
{
    const Layout *layout = source->reading->layout;
    const Str *cells = source->row.cells + margin;
    size_t n_cells = source->row.n_cells - margin;
    if (n_cells > 0 && layout_find_type(layout, str_trim(cells[0])))
        return true;
    FieldContext silence = reading_field_context(source->reading, source->arena);
    size_t right = 0;
    for (size_t i = 1; i < MIN(layout->n_common, n_cells); i++) {
        Str value = str_trim(cells[i]);
        /* Any header would pass for text. */
        right += layout->common[i].kind != KIND_TEXT && value.n > 0 &&
                 field_read(&layout->common[i], &value, &silence);
    }
    return is_mostly_right(right, layout);
}

static bool is_delimited_record(Document *document)
{
    Source *source = &document->source;
    if (!source_cut(source, document->delimiter))
        return false;
    document->margin = row_margin(&source->row);
    /* The last blank cell may be a type that was left out. */
    return record_starts_at(source, document->margin) ||
           (document->margin > 0 && record_starts_at(source, --document->margin));
}

static bool is_fixed_record(const Source *source, Str line)
{
    const Layout *layout = source->reading->layout;
    const RecordType *type = fixed_find_type(layout, line);
    if (type && line.n == type->width)
        return true;
    const LayoutField *common = type ? type->fields : layout->common;
    size_t right = fixed_count_readable(str_skip(line, common[0].width), common + 1, layout->n_common - 1,
                                        source->reading->widths, source);
    return layout->types[0].width > 0 && is_mostly_right(right + (type != NULL), layout);
}

char document_first_delimiter(Str line)
{
    for (size_t i = 0; i < line.n; i++)
        if (line.p[i] && strchr(DELIMITERS, line.p[i]))
            return line.p[i];
    return NO_DELIMITER;
}

/* Whether the line at hand is a record; if so, it settles the file's form. */
static bool try_record(Document *document)
{
    Source *source = &document->source;
    bool fixed = !document->workbook && is_fixed_record(source, source->row.raw);
    document->delimiter = document_first_delimiter(source->row.raw);
    if (document->delimiter != NO_DELIMITER && is_delimited_record(document))
        return true;
    document->delimiter = NO_DELIMITER;
    return fixed;
}

/* A workbook's header is several rows high if each of its names is merged down, as it is beside a name such
 * as "Size" that has "Length" and "Width" under it. */
static int64_t last_header_line(const Document *document)
{
    const Header *header = &document->header;
    if (!document->workbook)
        return header->line;
    int64_t last = INT64_MAX;
    for (size_t c = 0; c < document->source.reading->layout->sheet->columns.n; c++) {
        if (header->cell_of[c] == NO_COLUMN)
            continue;
        const WorkbookMerge *merge = workbook_merge_at(document->workbook, header->line, header->cell_of[c]);
        last = MIN(last, merge ? merge->bottom : header->line);
    }
    return last;
}

static bool try_header(Document *document)
{
    Source *source = &document->source;
    if (!header_try(source, &document->header, document->arena) ||
        !source_cut(source, document->header.delimiter))
        return false;
    document->delimiter = document->header.delimiter;
    GString *preamble = arena_string(document->arena);
    string_append(preamble, source->row.raw);
    document->preamble = str_of_string(g_string_append_c(preamble, '\n'));
    source_advance(source);
    int64_t last = last_header_line(document);
    while (source->line <= last && source_cut(source, NO_DELIMITER))
        source_advance(source);
    return true;
}

static bool is_blank(Str line)
{
    for (size_t i = 0; i < line.n; i++)
        if (!line.p[i] || !strchr(DELIMITERS " \"", line.p[i]))
            return false;
    return true;
}

/* The form of the first record from here on, which consumes nothing. The row at hand must be cut again. */
static RecordForm look_ahead(const Document *document)
{
    enum { ENOUGH = 2 * MAX_TITLE_BYTES };
    Input *input = document->source.input;
    g_autoptr(Input) head = input_from_memory(input->name, str_head(input_peek(input, ENOUGH), ENOUGH));
    Document ahead = {.workbook = document->workbook};
    Source *source = &ahead.source;
    source_open(source, document->source.reading, head, NULL);
    RecordForm form = {0};
    for (int titles = 0; titles < MAX_TITLE_ROWS && source_cut(source, NO_DELIMITER);
         source_advance(source)) {
        if (is_blank(source->row.raw))
            continue;
        if (try_record(&ahead)) {
            form = (RecordForm){ahead.delimiter, ahead.delimiter == NO_DELIMITER ? 0 : ahead.margin};
            break;
        }
        titles++;
        if (!source_cut(source, NO_DELIMITER))
            break;
    }
    source_close(source);
    return form;
}

/* Starts the records at the line at hand if it has their shape, so that it is read and its faults are told.
 */
static bool try_damaged_record(Document *document, RecordForm form)
{
    const Source *source = &document->source;
    if (!form.delimiter ||
        !title_is_damaged_record(source->row.raw, form, source->reading->layout, source->arena))
        return false;
    document->delimiter = form.delimiter;
    document->margin = form.margin;
    return true;
}

/* A spreadsheet that opened a file by the wrong delimiter has each row in one cell, and saves it so. */
static bool is_lumped(Source *source)
{
    const Row *row = &source->row;
    return source_cut(source, ',') && str_starts(row->raw, STR("\"")) && row_is_blank_from(row, 1) &&
           document_first_delimiter(row->cells[0]) != NO_DELIMITER;
}

bool document_find_start(Document *document, const Reading *reading, Input *input, int *titles)
{
    Source *source = &document->source;
    source_close(source);
    source_open(source, reading, input, document->utf8 ? NULL : reading->encoding);
    document->header = (Header){0};
    document->lumped = 0;
    size_t bytes = 0;
    RecordForm form = {0};
    while (*titles < MAX_TITLE_ROWS && source_cut(source, NO_DELIMITER)) {
        if (!is_blank(source->row.raw)) {
            if (reading->layout->sheet ? try_header(document) : try_record(document))
                return true;
            if (*titles == 0 && !reading->layout->sheet)
                form = look_ahead(document);
            document->lumped += is_lumped(source);
            if (!source_cut(source, NO_DELIMITER))
                break;
            if (try_damaged_record(document, form))
                return true;
            bytes += source->row.size;
            *titles = bytes < MAX_TITLE_BYTES ? *titles + 1 : MAX_TITLE_ROWS;
        }
        source_advance(source);
    }
    return false;
}

void document_report_empty(const char *file, Problems *problems)
{
    problem_add(problems, &NO_RECORDS, (Place){file}, "The file has no records.");
}

static void report_no_record_type(const char *file, int titles, const char *types, Problems *problems)
{
    const char *no = titles < MAX_TITLE_ROWS ? "No" : "Near the top of the file, no";
    problem_add(problems, &NO_RECORDS, (Place){file},
                "%s line starts with a record type: %s. A sheet with a header row needs a layout that "
                "maps its columns.",
                no, types);
    problem_word_for_partner(problems,
                             "%s line starts with a record type: %s. Check that it is the right file, or "
                             "tell us if you send a sheet.",
                             no, types);
}

void document_report_no_start(const Document *document, const Layout *layout, const char *file, int titles,
                              Problems *problems)
{
    if (titles == 0)
        document_report_empty(file, problems);
    else if (document->lumped > 1 && 2 * document->lumped > titles)
        problem_add(problems, &ONE_COLUMN, (Place){file}, "Each row has all of its values in one cell.");
    else if (layout->sheet)
        header_report_faults(&document->header, layout->sheet, file, problems);
    else
        report_no_record_type(file, titles, layout_type_names(layout, document->arena), problems);
}

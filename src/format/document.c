#include "format/document.h"

#include "format/fixed.h"
#include "format/refusal.h"
#include "format/title.h"

/* So that a file of another kind is refused quickly. */
enum { MAX_TITLE_ROWS = 100, MAX_TITLE_BYTES = 256 * 1024 };

static const ProblemDef NO_RECORDS = {"no-records", "Check that it is the right file, and the right layout."};
static const ProblemDef BAD_ENCODING = {"bad-encoding"};
static const ProblemDef SEVERAL_SHEETS = {
    "several-sheets", "Put the records on one sheet, or hide the sheets that are not meant."};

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
    FieldContext silence = {.date_order = source->reading->date_order, .arena = source->arena};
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
                                        WIDTHS_BYTES, source);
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

/* Opens the source, and moves it past title rows and any header. */
static bool find_start(Document *document, const Reading *reading, Input *input, int *titles)
{
    Source *source = &document->source;
    source_close(source);
    source_open(source, reading, input, document->utf8 ? NULL : reading->encoding);
    size_t bytes = 0;
    RecordForm form = {0};
    while (*titles < MAX_TITLE_ROWS && source_cut(source, NO_DELIMITER)) {
        if (!is_blank(source->row.raw)) {
            if (reading->layout->sheet ? try_header(document) : try_record(document))
                return true;
            if (*titles == 0 && !reading->layout->sheet)
                form = look_ahead(document);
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

static void report_no_start(const Document *document, const Layout *layout, const char *file, int titles,
                            Problems *problems)
{
    if (titles == 0)
        document_report_empty(file, problems);
    else if (layout->sheet)
        header_report_faults(&document->header, layout->sheet, file, problems);
    else
        problem_add(problems, &NO_RECORDS, (Place){file}, "%s line starts with a record type: %s.",
                    titles < MAX_TITLE_ROWS ? "No" : "Near the top of the file, no",
                    layout_type_names(layout, document->arena));
}

static bool open_text(Document *document, const Reading *reading, Input *input, Problems *problems)
{
    int titles = 0;
    if (find_start(document, reading, input, &titles))
        return !reading->layout->sheet ||
               !header_report_faults(&document->header, reading->layout->sheet, input->name, problems);
    if (!source_report_failure(&document->source, problems))
        report_no_start(document, reading->layout, input->name, titles, problems);
    return false;
}

/* Reads the one sheet that has records. Notes on other sheets do no harm, but records there would be lost. */
static bool open_sheet(Document *document, const Reading *reading, const char *file, Problems *problems)
{
    Workbook *workbook = document->workbook;
    size_t none = SIZE_MAX, chosen = none;
    int most_titles = 0;
    Header closest = {0};
    for (size_t i = 0; i < workbook_count_sheets(workbook); i++) {
        int titles = 0;
        document->header = (Header){0};
        bool found = find_start(document, reading, workbook_open_sheet(workbook, i, file), &titles);
        if (!found && source_report_failure(&document->source, problems))
            return false;
        if (found && chosen != none) {
            problem_add(problems, &SEVERAL_SHEETS, (Place){file}, "Both \"%s\" and \"%s\" hold records.",
                        workbook_sheet_name(workbook, chosen), workbook_sheet_name(workbook, i));
            return false;
        }
        chosen = found ? i : chosen;
        most_titles = MAX(most_titles, titles);
        closest = document->header.n_found > closest.n_found ? document->header : closest;
    }
    document->header = chosen == none ? closest : (Header){0};
    if (chosen != none)
        return open_text(document, reading, workbook_open_sheet(workbook, chosen, file), problems);
    report_no_start(document, reading->layout, file, most_titles, problems);
    return false;
}

static bool open_workbook(Document *document, const Reading *reading, Input *input, Problems *problems)
{
    g_autoptr(GError) error = NULL;
    document->workbook = workbook_open(input->window, reading->max_unzipped, &error);
    if (document->workbook)
        return open_sheet(document, reading, input->name, problems);
    refusal_report(error, (Place){input->name}, problems);
    return false;
}

static int64_t line_at(Str bytes, size_t offset, const char *encoding)
{
    gsize n = 0;
    g_autofree char *text = g_convert(bytes.p, (gssize)offset, "UTF-8", encoding, NULL, &n, NULL);
    int64_t line = 1;
    for (size_t i = 0; text && i < n; i++)
        line += text[i] == '\n';
    return line;
}

static bool open_converted(Document *document, const Reading *reading, Input *input, Problems *problems)
{
    Str bytes = input->window;
    gsize read = 0, n = 0;
    char *text = g_convert(bytes.p, (gssize)bytes.n, "UTF-8", reading->encoding, &read, &n, NULL);
    arena_own(document->arena, text, g_free);
    if (!text || read < bytes.n) {
        problem_add(problems, &BAD_ENCODING, (Place){input->name, line_at(bytes, read, reading->encoding)},
                    "The file holds bytes that are not %s. Correct the setting `encoding`.",
                    reading->encoding);
        return false;
    }
    Input *converted = input_from_memory(input->name, (Str){text, n});
    return open_text(document, reading, arena_own(document->arena, converted, (GDestroyNotify)input_free),
                     problems);
}

/* Names the kinds of file that people send by mistake, which would otherwise only have "no records". */
static bool report_foreign(Str head, const char *file, Problems *problems)
{
    static const ProblemDef OLD_WORKBOOK = {"bad-workbook", "Save it as xlsx or csv, without a password."};
    if (str_starts(head, STR("\xd0\xcf\x11\xe0")))
        problem_add(problems, &OLD_WORKBOOK, (Place){file}, "This is an old xls workbook, or a locked one.");
    else if (str_starts(head, STR("\xff\xfe")) || str_starts(head, STR("\xfe\xff")))
        problem_add(
            problems, &BAD_ENCODING, (Place){file, 1},
            "The file starts with the mark of UTF-16. Save it as UTF-8, or set `encoding` to UTF-16.");
    else
        return false;
    return true;
}

bool document_open(Document *document, const Reading *reading, Input *input, Problems *problems)
{
    *document = (Document){.arena = arena_new(), .preamble = STR("")};
    if (reading->form.delimiter && !reading->layout->sheet) {
        document->delimiter = reading->form.delimiter;
        document->margin = reading->form.margin;
        source_open(&document->source, reading, input, reading->encoding);
        return true;
    }

    Str head = input_peek(input, 4);
    bool workbook = workbook_starts(head), marked = str_starts(head, UTF8_BOM);
    bool convert = !workbook && !marked && !reading_keeps_ascii(reading);
    document->utf8 = workbook || convert || (marked && reading->encoding);
    if (workbook || convert)
        input_peek(input, SIZE_MAX);

    g_autoptr(GError) error = input->error ? g_error_copy(input->error) : NULL;
    if (!error && input->size > reading->max_file)
        input_fail_size(input->name, reading->max_file, &error);
    if (error) {
        refusal_report(error, (Place){input->name}, problems);
        return false;
    }
    if (workbook)
        return open_workbook(document, reading, input, problems);
    if (convert)
        return open_converted(document, reading, input, problems);
    return !report_foreign(head, input->name, problems) && open_text(document, reading, input, problems);
}

void document_close(Document *document)
{
    source_close(&document->source);
    g_clear_pointer(&document->workbook, workbook_free);
    g_clear_pointer(&document->arena, arena_free);
}

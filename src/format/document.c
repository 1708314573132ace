#include "format/document.h"

#include "format/refusal.h"

/* Enough of a file to tell its kind. */
enum { LONGEST_START = 16 };

static const ProblemDef BAD_ENCODING = {"bad-encoding"};

static bool open_text(Document *document, const Reading *reading, Input *input, Problems *problems)
{
    int titles = 0;
    if (document_find_start(document, reading, input, &titles))
        return !reading->layout->sheet ||
               !header_report_faults(&document->header, reading->layout->sheet, input->name, problems);
    if (!source_report_failure(&document->source, problems))
        document_report_no_start(document, reading->layout, input->name, titles, problems);
    return false;
}

static bool open_sheet(Document *document, const Reading *reading, const char *file, Problems *problems)
{
    Workbook *workbook = document->workbook;
    size_t sheet;
    if (!document_choose_sheet(document, reading, file, &sheet, problems) ||
        !open_text(document, reading, workbook_open_sheet(workbook, sheet, file), problems))
        return false;
    if (!workbook_merges_rows_from(workbook, document->source.line))
        return true;
    document_mark_merged_amounts(document);
    return open_text(document, reading, workbook_open_sheet(workbook, sheet, file), problems);
}

static bool open_workbook(Document *document, const Reading *reading, Input *input, Problems *problems)
{
    g_autoptr(GError) error = NULL;
    document->workbook = workbook_open(input->window, reading->max_unzipped, &error);
    if (document->workbook && reading->decimal == DECIMAL_COMMA)
        workbook_use_decimal_comma(document->workbook);
    if (document->workbook)
        return open_sheet(document, reading, input->name, problems);
    refusal_report(error, (Place){input->name}, problems);
    return false;
}

static int64_t line_at(Str bytes, size_t offset, const char *encoding)
{
    gsize n = 0;
    g_autofree char *text = g_convert(bytes.p, (gssize)offset, "UTF-8", encoding, NULL, &n, NULL);
    return 1 + count_line_ends((Str){text, text ? n : 0});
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
    static const ProblemDef WIDE = {
        "bad-encoding",
        "Save it as UTF-8. If it is a sheet or a manifest, you may set `encoding` to UTF-16 instead."};
    static const ProblemDef PACKED = {"no-records", "Unpack it first."};
    static const ProblemDef OTHER = {"no-records", "Save it as plain text, csv or xlsx."};
    static const struct {
        const char *start, *cause;
        const ProblemDef *def;
    } KINDS[] = {
        {"\xd0\xcf\x11\xe0", "This is an old xls workbook, or a locked one.", &OLD_WORKBOOK},
        {"\xff\xfe", "The file starts with the mark of UTF-16.", &WIDE},
        {"\xfe\xff", "The file starts with the mark of UTF-16.", &WIDE},
        {"\x1f\x8b", "The file is packed with gzip.", &PACKED},
        {"%PDF-", "This is a PDF.", &OTHER},
        {"{\\rtf", "This is a word processor's RTF file.", &OTHER},
        {"<?xml", "This is XML, whatever its name says.", &OTHER},
        {"<!DOCTYPE", "This is a web page, whatever its name says.", &OTHER},
        {"<html", "This is a web page, whatever its name says.", &OTHER},
        {"<table", "This is a web page, whatever its name says.", &OTHER},
    };
    head = without_bom(head);
    for (size_t i = 0; i < G_N_ELEMENTS(KINDS); i++) {
        if (str_is_word(str_head(head, strlen(KINDS[i].start)), KINDS[i].start)) {
            problem_add(problems, KINDS[i].def, (Place){file, KINDS[i].def == &WIDE}, "%s", KINDS[i].cause);
            return true;
        }
    }
    return false;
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

    Str head = input_peek(input, LONGEST_START);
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

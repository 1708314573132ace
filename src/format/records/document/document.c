#include "format/records/document/document.h"

#include "format/archive/archive.h"
#include "format/archive/foreign.h"
#include "format/edi/edifact.h"
#include "format/json/lines.h"
#include "format/json/text.h"
#include "format/records/refusal.h"

#define SAVE_AS_RECORDS "Save it as plain text, csv or xlsx, without a password."

static const ProblemDef BAD_ENCODING = {"bad-encoding"};
static const ProblemDef OTHER_FORMAT = {"no-records", SAVE_AS_RECORDS};
static const ProblemDef OTHER_JSON = {"no-records", "Give each record a line, as `convert --to jsonl` does."};
static const ProblemDef SEVERAL_SHEETS = {"several-sheets",
                                          "Here they must be on one. Hide the sheets that are not meant."};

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

bool document_open_sheet(Document *document, const Reading *reading, size_t sheet, const char *file,
                         Problems *problems)
{
    Workbook *workbook = document->workbook;
    if (!open_text(document, reading, workbook_open_sheet(workbook, sheet, file), problems))
        return false;
    if (!workbook_merges_rows_from(workbook, document->source.line))
        return true;
    document_mark_merged_amounts(document);
    return open_text(document, reading, workbook_open_sheet(workbook, sheet, file), problems);
}

bool document_open_workbook(Document *document, const Reading *reading, const Input *input, Ints *sheets,
                            Problems *problems)
{
    g_autoptr(GError) error = NULL;
    document->utf8 = true;
    document->workbook = workbook_open(input->window, reading->max_unzipped, &error);
    if (!document->workbook) {
        refusal_report(error, (Place){input->name}, problems);
        return false;
    }
    if (reading->decimal == DECIMAL_COMMA)
        workbook_use_decimal_comma(document->workbook);
    return document_choose_sheets(document, reading, input->name, sheets, problems);
}

static bool open_only_sheet(Document *document, const Reading *reading, Input *input, Problems *problems)
{
    Ints sheets = {0};
    if (!document_open_workbook(document, reading, input, &sheets, problems))
        return false;
    if (sheets.n == 1)
        return document_open_sheet(document, reading, (size_t)sheets.items[0], input->name, problems);
    problem_add(problems, &SEVERAL_SHEETS, (Place){input->name}, "Both \"%s\" and \"%s\" hold records.",
                workbook_sheet_name(document->workbook, (size_t)sheets.items[0]),
                workbook_sheet_name(document->workbook, (size_t)sheets.items[1]));
    return false;
}

static bool open_json(Document *document, const Reading *reading, Input *input, Problems *problems)
{
    Str head = input_peek(input, JSON_LINES_HEAD);
    document->header.n_found = json_lines_count_fields(reading->layout, head);
    if (document->header.n_found == 0 && reading->form.delimiter != JSON_LINES &&
        !json_lines_are_certain(reading->layout, head)) {
        problem_add(problems, &OTHER_JSON, (Place){input->name},
                    "This is JSON, but not JSON Lines of the layout's records.");
        problem_word_for_partner(
            problems, "This is JSON, but not JSON Lines of the agreed records. Give each record a line.");
        return false;
    }
    document->json = document->utf8 = true;
    document->delimiter = NO_DELIMITER;
    source_open(&document->source, reading, input, NULL);
    return true;
}

/* A title may start with a brace, but not with a member's name after it. */
static bool starts_json(Str bytes)
{
    Str text = str_trim(without_bom(str_head(bytes, FOREIGN_HEAD)));
    Str inside = str_trim(str_skip(text, 1));
    return (looks_like_json(text) && (str_starts(inside, STR("\"")) || str_starts(inside, STR("}")))) ||
           looks_like_json_list(text);
}

/* For a file that is no workbook. What people send by mistake is named, and not said only to have no records.
 */
static bool open_any_text(Document *document, const Reading *reading, Input *input, Problems *problems)
{
    if (refusal_report_foreign(input, SAVE_AS_RECORDS, problems))
        return false;
    Str text = str_trim(without_bom(str_head(input->window, FOREIGN_HEAD)));
    if (starts_json(text) || reading->form.delimiter == JSON_LINES)
        return open_json(document, reading, input, problems);
    const char *format = str_starts(text, STR("<?xml")) || str_starts(text, STR("<!DOCTYPE")) ? "XML"
                         : edifact_starts(text) && !layout_find_type(reading->layout, str_head(text, 3))
                             ? "EDIFACT"
                             : NULL;
    if (!format)
        return open_text(document, reading, input, problems);
    problem_add(problems, &OTHER_FORMAT, (Place){input->name}, "This is %s, whatever its name says.", format);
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
    const char *encoding = reading_encoding_of(reading, bytes);
    gsize read = 0, n = 0;
    char *text = g_convert(bytes.p, (gssize)bytes.n, "UTF-8", encoding, &read, &n, NULL);
    arena_own(document->arena, text, g_free);
    if (!text || read < bytes.n) {
        problem_add(problems, &BAD_ENCODING, (Place){input->name, line_at(bytes, read, encoding)},
                    "The file holds bytes that are not %s. %s", encoding,
                    encoding == reading->encoding ? "Correct the setting `encoding`." : "Save it again.");
        problem_word_for_partner(
            problems,
            "The file holds bytes that are not %s. Save it again as that, or tell us its character set.",
            encoding);
        return false;
    }
    Input *converted = input_from_memory(input->name, (Str){text, n});
    return open_any_text(document, reading, arena_own(document->arena, converted, (GDestroyNotify)input_free),
                         problems);
}

static bool check_size(const Reading *reading, const Input *input, Problems *problems)
{
    g_autoptr(GError) error = input->error ? g_error_copy(input->error) : NULL;
    if (!error && input->size > reading->max_file)
        input_fail_size(input->name, reading->max_file, &error);
    if (error)
        refusal_report(error, (Place){input->name}, problems);
    return !error;
}

bool document_open(Document *document, const Reading *reading, Input *input, Problems *problems)
{
    *document = (Document){.arena = arena_new(), .preamble = STR("")};
    if (reading->form.delimiter && reading->form.delimiter != JSON_LINES && !reading->layout->sheet) {
        document->delimiter = reading->form.delimiter;
        document->margin = reading->form.margin;
        source_open(&document->source, reading, input, reading->encoding);
        return true;
    }

    Str head = input_peek(input, FOREIGN_HEAD);
    const char *encoding = reading_encoding_of(reading, head);
    bool packed = archive_may_start(head);
    bool convert = !packed && !starts_json(head) && encoding &&
                   (encoding != reading->encoding || !reading_keeps_ascii(reading));
    document->utf8 = convert || encoding != reading->encoding;
    if (packed || convert)
        input_peek(input, SIZE_MAX);
    if (!check_size(reading, input, problems))
        return false;
    if (packed)
        return !refusal_report_foreign(input, SAVE_AS_RECORDS, problems) &&
               open_only_sheet(document, reading, input, problems);
    return convert ? open_converted(document, reading, input, problems)
                   : open_any_text(document, reading, input, problems);
}

void document_close(Document *document)
{
    source_close(&document->source);
    g_clear_pointer(&document->workbook, workbook_free);
    g_clear_pointer(&document->arena, arena_free);
}

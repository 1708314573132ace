#include "format/records/reader/private.h"
#include "format/records/refusal.h"

Reader *reader_new(const Reading *reading, Input *input, ReaderFlags flags)
{
    Reader *reader = g_new(Reader, 1);
    *reader = (Reader){reading, reading->layout,           input,
                       flags,   .key = g_string_new(NULL), .last_key = g_string_new(NULL)};
    for (size_t t = 0; t < reading->layout->n_types; t++)
        reader->n_values = MAX(reader->n_values, reading->layout->types[t].n_fields);
    reader->record.values = reader->values = g_new0(Str, reader->n_values);
    reader->left_out = g_new0(bool, reader->n_values);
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
    g_free(reader->left_out);
    g_free(reader);
}

static bool next_row(Reader *reader)
{
    Source *source = &reader->document.source;
    char delimiter = reader->document.delimiter;
    do {
        if (!document_cut_row(&reader->document))
            return false;
        reader->record.line = reader->context.line = source->line;
        source_advance(source);
    } while (document_row_is_filler(&reader->document));
    if (source->undecoded && (delimiter != NO_DELIMITER || reader->reading->widths == WIDTHS_CHARACTERS))
        source_decode_row(source, delimiter);
    reader->record.raw = source->row.raw;
    return true;
}

static bool read_next(Reader *reader)
{
    if (reader->next_in_row > 0 && reader_read_further_in_row(reader))
        return true;
    do {
        if (!next_row(reader))
            return false;
    } while (reader_skips_row(reader));
    if (G_UNLIKELY(reader->document.json))
        reader_read_json(reader);
    else if (reader->layout->sheet)
        reader_read_sheet_row(reader);
    else if (reader->document.delimiter == NO_DELIMITER)
        reader_read_fixed(reader);
    else
        reader_read_delimited(reader);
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
        reader->context = reading_field_context(reader->reading, reader->document.source.arena);
        reader->context.file = reader->input->name;
        reader->context.doubtful_point = reader->document.delimiter == ';' && !reader->reading->given.decimal;
        reader->context.decimal_comma &= !reader->document.json;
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

RecordForm reader_form(const Reader *reader)
{
    const Document *document = &reader->document;
    if (document->json)
        return (RecordForm){.delimiter = JSON_LINES};
    return reader->layout->sheet ? (RecordForm){0} : (RecordForm){document->delimiter, document->margin};
}

char reader_delimiter(const Reader *reader)
{
    return reader->document.delimiter;
}

Str reader_preamble(const Reader *reader)
{
    return reader->document.preamble;
}

bool reader_raw_is_utf8(const Reader *reader)
{
    return reader->document.utf8;
}

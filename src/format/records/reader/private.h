/* What the parts of the reader share. */
#pragma once

#include "format/records/document/document.h"
#include "format/records/field/field.h"
#include "format/records/reader/reader.h"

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

    bool *left_out; /* For JSON Lines: whether the last record lacks each of its fields' members. */

    /* For a sheet, whose row gives several records. */
    size_t next_in_row; /* The place in the map of the next to come; 0 when the row is used up. */
    bool bad_row;       /* What they share is wrong. */
};

static inline Place place_of(const Reader *reader, const char *field, Str value)
{
    return (Place){reader->context.file, reader->context.line, field, value};
}

static inline void clear_values(Reader *reader, size_t from)
{
    for (size_t i = from; i < reader->n_values; i++)
        reader->values[i] = STR("");
}

static inline void read_value(Reader *reader, const LayoutField *field, Str *value, bool common)
{
    if (field_read(field, value, &reader->context) && field_may_warn(field) && !common)
        field_warn(field, *value, &reader->context);
}

/* Each of these makes the reader's record of the row at hand. */
void reader_read_delimited(Reader *reader);
void reader_read_fixed(Reader *reader);
void reader_read_json(Reader *reader);

void reader_report_unknown_type(Reader *reader, Str type);

/* Whether the layout's `skip_rows` holds for the row at hand. */
bool reader_skips_row(const Reader *reader);

/* Reads the key that a row's records share, and the first of them. */
void reader_read_sheet_row(Reader *reader);

/* Returns false if the row gives no more records. */
bool reader_read_further_in_row(Reader *reader);

/* Makes printable UTF-8 of a cell that may be anything. */
bool reader_clean(Reader *reader, const LayoutField *field, Str *value);

void reader_check_any_of(Reader *reader, const RecordType *type);

/* A workbook's cells cannot slip, so its row may have any number. This gives it `n`, and `raw` as well, so
 * that it passes when it is read again as text. */
void reader_fit_workbook_row(Reader *reader, Row *row, size_t n);

void reader_report_quote(Reader *reader, const Row *row);

/* Returns whether the first `most` can still be trusted to be the fields. */
bool reader_report_extra_cells(Reader *reader, const Row *row, size_t most);

static inline bool reader_check_quotes(Reader *reader, const Row *row)
{
    if (row->fault != ROW_FINE)
        reader_report_quote(reader, row);
    return row->fault == ROW_FINE;
}

static inline bool reader_check_no_extra_cells(Reader *reader, const Row *row, size_t most)
{
    return row->n_cells <= most || row_is_blank_from(row, most) ||
           reader_report_extra_cells(reader, row, most);
}

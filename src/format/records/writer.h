/* Writes records as UTF-8 text, a line each. */
#pragma once

#include "format/records/reader/reader.h"

typedef enum { WRITE_JSONL, WRITE_FIXED, WRITE_CSV } WriteForm;

/* For a FIELD_CHOICE. */
extern const char *const write_form_names[];

typedef struct {
    const Layout *layout;
    WriteForm form;
    DateOrder date_order; /* JSON Lines always has ISO 8601. */
    Widths widths;
    const char *line_end;
} Writer;

/* A writer of the layout's records, with the dates and widths of `reading`; but csv has ISO
 * 8601. Lines end in CRLF, but LF for JSON Lines. */
Writer writer_for(const Reading *reading, WriteForm form);

/* Appends what comes before the first record: in csv, the header of a plain sheet. Fails with ERROR_SETUP
 * if the layout cannot be written in this form. */
bool writer_start(const Writer *writer, GString *out, GError **error);

/* Appends a record, of which only the type, the values and the line are used. If a value does not fit its
 * fixed field, it appends nothing, reports that against `file` and returns false. */
bool writer_add(const Writer *writer, const Record *record, GString *out, const char *file,
                Problems *problems);

/* Reads the records of a delimited, quote-comma, fixed, xlsx or JSON Lines file, and checks them by a layout.
 *
 *     g_autoptr(Reader) reader = reader_new(reading, input, 0);
 *     for (const Record *record; (record = reader_next(reader, &problems));)
 *         ...
 *
 * Time is linear in the file's size. A text file needs memory for one record; xlsx and UTF-16 are held
 * whole. */
#pragma once

#include "base/input.h"
#include "format/records/reading.h"

typedef struct {
    const RecordType *type; /* NULL if the layout has no such type. */
    /* One for each field of the type, or with no type for each common field. They are trimmed UTF-8, in the
     * form that FieldKind gives. One that is wrong or cannot be found is empty. */
    const Str *values;
    int64_t line; /* Where it starts. */
    bool bad;     /* An error was reported for it. */
    /* As in the file, without its line end. For an input from memory it lies there, and so outlasts the
     * record, unless reader_raw_is_utf8. */
    Str raw;
    bool same_row; /* A sheet's row gave the record before this one too, with the same `raw`. */
} Record;

typedef enum {
    /* Warnings about common fields wait for reader_warn_of_key. Without this flag they come with the first
     * of each run of records with one key. */
    READER_DEFER_KEY_WARNINGS = 1,
} ReaderFlags;

typedef struct Reader Reader;

/* `reading` has a layout. Both it and `input` must outlast the reader. */
Reader *reader_new(const Reading *reading, Input *input, ReaderFlags flags);
void reader_free(Reader *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Reader, reader_free)

/* The next record, good or bad, or NULL at the end. It lasts until the next call. What is wrong with it, or
 * with the whole file, is added to `problems`. */
const Record *reader_next(Reader *reader, Problems *problems);

/* Adds the warnings about the common fields of the record last read. */
void reader_warn_of_key(Reader *reader, Problems *problems);

/* Whether reading ended on an error in the whole file: it is past a limit, is damaged, or has no record.
 * Records that came before that should not be used. */
bool reader_refused(const Reader *reader);

/* The line that is to be read next. */
int64_t reader_line(const Reader *reader);

/* After reader_next: how many of the layout's columns the closest row to a header names, and whether it lacks
 * none that is needed. */
size_t reader_count_columns(const Reader *reader, bool *complete);

/* The name of the omittable column that a field of the last record comes from, if the sheet lacks it. */
const char *reader_absent_column(const Reader *reader, size_t field);

/* The name of the column that a field of the last record comes from, if the sheet has it and the row ends
 * before it. A workbook's rows are never short. */
const char *reader_cut_column(const Reader *reader, size_t field);

/* What stands between the cells of a delimited file. */
char reader_delimiter(const Reader *reader);

/* Records can be read again on their own: the preamble, then each `raw` and a line end. These three hold
 * from the first record on. */

/* For the `form` of the settings that read them. It is not known for a sheet, whose header shows it. */
RecordForm reader_form(const Reader *reader);

/* A sheet's header row with its line end; otherwise empty. */
Str reader_preamble(const Reader *reader);

/* Whether the preamble and `raw` are UTF-8 whatever `encoding` says, as xlsx rows are, which come as
 * comma-separated text. Read those again with a copy of the settings whose `encoding` is NULL. */
bool reader_raw_is_utf8(const Reader *reader);

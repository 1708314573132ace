/* The rows of one text, within the limits and in UTF-8. Private to format/. */
#pragma once

#include "base/input.h"
#include "format/records/reading.h"
#include "format/records/text/row.h"

typedef struct {
    const Reading *reading;
    Input *input;
    Arena *arena;   /* For what had to be rewritten. It is emptied for each row. */
    GIConv decoder; /* NULL for UTF-8. */
    Row row;
    int64_t line;   /* Where `row` starts. */
    bool undecoded; /* Its cells are still in the file's encoding. */
    bool too_long;  /* A row passed `max_record`. */
} Source;

/* `encoding` keeps ASCII as it is, or is NULL for UTF-8. */
void source_open(Source *source, const Reading *reading, Input *input, const char *encoding);

/* A zeroed source may be closed too. */
void source_close(Source *source);

/* Cuts the row at hand, which stays there to be cut in another way. Fails at the end, for a row that is
 * too long, and where the input fails. */
bool source_cut(Source *source, char delimiter);

/* Turns the row's cells into UTF-8, unless they do not fit the encoding. */
void source_decode_row(Source *source, char delimiter);

/* The same for one cell. `p` is NULL if it does not fit. */
Str source_decode(Source *source, Str cell);

/* Moves past the row that was last cut. It stays readable until the next is cut. */
static inline void source_advance(Source *source)
{
    input_consume(source->input, source->row.size);
    source->line += source->row.lines;
}

/* If an error stopped source_cut, reports it and returns true. */
bool source_report_failure(const Source *source, Problems *problems);

/* A split for a sheet whose rows belong together by a key, wherever they stand. */
#pragma once

#include "engine/flow/message.h"
#include "format/records/reader/reader.h"

typedef struct RowSplit RowSplit;
struct RowSplit {
    const Reading *reading;
    const Message *file;
    /* Gives the row's key; or NULL for a row that names none, and goes by its place. An error in `problems`
     * refuses the file. Rows are not judged here: prepare reads each message's again, and reports then. */
    const char *(*key_of)(RowSplit *split, const Reader *reader, const Record *record, Arena *arena,
                          Problems *problems);
    void *user;
    /* Optional: a word about the whole sheet, which key_of may change. All its messages get the last as a
     * note. */
    const char *remark;
    /* Optional: set by key_of to name what the row puts under its key, if that can be under only one. */
    const char *member;
};

/* Emits an excerpt for each key. A file of JSON is one message, with no key yet. */
void split_rows(RowSplit *split, Splitter *splitter, Problems *problems);

/* Those of the message's members that a later message of its sheet has too. An edit keeps them. */
Strs split_rows_named_later(const Message *message, Arena *arena);

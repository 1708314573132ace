/* A case's body as a person edits it: text, named cells, and each problem in its place. */
#pragma once

#include "engine/tables/body.h"
#include "format/records/cells.h"

enum { MAX_EDITED = 256 * 1024 };

typedef struct {
    int64_t id, size;
    int64_t version;      /* Its body's id, which each edit changes. */
    const char *encoding; /* Of the body. */
    const char *obstacle; /* Why it cannot be edited as text, as a sentence; or NULL. */
    Cells cells;          /* With the text. */
    Problems problems;    /* With the lines of the file. */
    Ints file_lines;      /* For each line of the text, the one that problems know it by; if there is one. */
} CaseRecord;

/* `flow` is NULL if it has left the configuration. */
CaseRecord record_read(Tx *tx, const Flow *flow, int64_t id);

json_t *record_to_json(const CaseRecord *self, Arena *arena);

typedef struct {
    int64_t version;     /* Of the record that the person saw. */
    Str text;            /* The whole of it; */
    const json_t *cells; /* or else a list of objects with `record`, `cell` and `value`. */
} RecordEdit;

/* Encodes the edit and retries the case. Fails with ERROR_STALE if someone else edited it first. */
bool record_save(Hub *hub, const CaseRecord *record, const RecordEdit *edit, const char *who, GError **error);

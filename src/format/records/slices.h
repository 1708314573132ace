/* Reads a big file on every core, with the same records and problems as one reader would give. */
#pragma once

#include "base/progress.h"
#include "format/records/reader/reader.h"

typedef struct {
    void *(*begin)(void *user); /* Makes a slice's state. It runs on the caller's thread. */
    void (*take)(void *state, Reader *reader, const Record *record, Problems *problems);
    void *user;
    ReaderFlags flags;
    Progress *progress; /* May be NULL. */
} SliceReader;

typedef struct {
    void *state;
    int64_t shift; /* From the lines of its records to the file's. */
} Slice;

typedef struct {
    LIST_OF(Slice) slices; /* In order. A state that was begun may be left out. */
    bool refused;          /* As reader_refused says. */
} Sliced;

/* Nothing of `input` has been consumed. */
Sliced slices_read(const Reading *reading, Input *input, const SliceReader *handler, Problems *problems);

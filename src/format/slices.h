/* Reads a big sheet on every core, with the same records and problems as one reader would give. */
#pragma once

#include "format/reader.h"

typedef struct {
    void *(*begin)(void *user); /* Makes a slice's state. It runs on the caller's thread. */
    void (*take)(void *state, const Record *record, Problems *problems);
    void *user;
} SliceReader;

typedef struct {
    void *state;
    int64_t shift; /* From the lines of its records to the file's. */
} Slice;

typedef LIST_OF(Slice) Slices;

/* Gives the slices in order; none if the file is refused. A state that was begun may be left out. */
Slices slices_read(const Reading *reading, const char *name, Str bytes, const SliceReader *handler,
                   Problems *problems);

/* A partner's copy of a file: the same trips in the same order, written by the settings of its side.
 *
 * 1. A trip that those cannot write is left out of that copy alone, and is a case. The side then lags: it
 * keeps the trip as it last got it, less the orders that the trip has lost.
 * 2. A copy is sent even if that leaves it empty, so that no side has a gap in its numbers. */
#pragma once

#include "flow/trips/hub/hub.h"

/* What a file says of one trip. */
typedef struct {
    int64_t record, message;
    const char *trip;
    Str text; /* By the flow's own settings. */
    Str had;  /* The edition that it replaces, packed. */
} FileEntry;

typedef LIST_OF(FileEntry) FileEntries;

typedef struct {
    const FileEntry *entry;
    Problems problems;
    Str kept; /* The edition that the side is left with, packed. */
} CopyLag;

/* What came of writing one. */
typedef struct {
    LIST_OF(CopyLag) lags;
    Strs caught_up; /* The keys of the trips for which the side lags no longer. */
} Copy;

/* For the entries of a round that has been rendered. Returns the text. */
Str copies_write(Work *work, const Side *side, const FileEntries *entries, Copy *copy);

/* Opens and closes the copy's cases, and fails the control records of the trips that it lacks. */
void copies_save(Work *work, const Side *side, int64_t round, const Copy *copy);

/* The last step of a round: its entries become a file for each side that takes it, all with one number. */
#pragma once

#include "flow/trips/hub/copies.h"

typedef struct {
    const Side *side;
    const char *name;
    Str text;
    Copy copy; /* For a partner's side. */
} SideFile;

typedef struct {
    int64_t round, number;
    FileEntries entries;
    LIST_OF(SideFile) files; /* The flow's own first. */
} RoundFiles;

RoundFiles files_compute(Work *work, int64_t round);

/* Returns whether the round is over. If no side takes its file, that is a case. The round then stays closed
 * and takes no number, so that whoever gets the file in the end has missed nothing. */
bool files_publish(Work *work, const RoundFiles *plan);

/* A file of Cargo-IMP: FHL messages and airlines' replies, in any order. */
#pragma once

#include "flow/air/rules/fhl_read.h"
#include "flow/air/rules/reply.h"
#include "format/records/reading.h"

typedef struct {
    FhlReader fhl;
    size_t errors, max_errors;
    bool refused; /* An error was reported for the whole file. What came before it should not be used. */
} ImpFile;

typedef struct {
    bool is_reply;
    FhlHouse found;
    Reply reply;
} ImpItem;

/* For an input whose imp_file_kind is not IMP_NONE. Its text is held in `arena`. */
ImpFile imp_file_open(const Reading *reading, Input *input, Arena *arena, Problems *problems);

/* The next house or reply, good or bad, or false at the end. */
bool imp_file_next(ImpFile *imp, ImpItem *item, Arena *arena, Problems *problems);

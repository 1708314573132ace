/* Tells what a file is by its content, and presents it as sheets. */
#pragma once

#include "engine/flow.h"
#include "flow/ocean/rules/rules.h"
#include "format/records/reader/reader.h"

/* The values that COARRI or DCSA gives for one fact, not yet checked. */
typedef struct {
    int64_t line; /* In the file. */
    uint32_t lengths[MAX_FACT_FIELDS];
    char text[]; /* The values, end to end. */
} ConvertedRow;

typedef LIST_OF(const ConvertedRow *) ConvertedRows;

/* Rows of one kind: either `bytes` to be read, or `converted`. */
typedef struct {
    const SheetKind *kind;
    Reading reading;
    Str bytes;
    MessageContext lines; /* From the lines of `bytes` to the file's. */
    ConvertedRows converted;
} Sheet;

/* An EDIFACT message or trailer, or an item of JSON, that has problems as a whole. */
typedef struct {
    Part part;
    Problems problems;
    bool needs_file; /* They show only in the whole file, so to read the part again would not find them. */
} FlawedPart;

/* A container that the file names in something that is no move. */
typedef struct {
    Str container;
    int64_t line;
    const char *reason; /* A sentence. Equal ones are one pointer. */
} PassedOver;

typedef struct {
    LIST_OF(Sheet) sheets;
    LIST_OF(FlawedPart) flawed;
    LIST_OF(PassedOver) passed_over;
} Intake;

/* The note of a message whose body is a built-in sheet that the flow wrote itself. */
#define OWN_SHEET_NOTE "own"

/* Gives a context that note alone. */
void intake_note_own_sheet(MessageContext *context);

/* `file` needs a name and a body, and has a key and an excerpt's context if it is a part of one. A sheet is
 * taken as `expected` unless that is NULL. What refuses the whole file is added to `problems`, in whose arena
 * the result lies. */
Intake intake_open(const OceanRules *rules, const Message *file, const FactKind *expected,
                   Problems *problems);

/* How archives and workbooks are taken apart into files for intake_open. */
Unpacking intake_unpacking(const OceanRules *rules, const FactKind *expected);

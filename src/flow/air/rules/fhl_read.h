/* Reads FHL/4 and FHL/5 messages, a house at a time, as the records that a manifest would have. */
#pragma once

#include "flow/air/rules/house.h"
#include "format/codes/codes.h"
#include "format/imp/imp.h"

typedef struct {
    const char *file;
    const CodeTables *tables;
    ImpLines lines;
    ImpLine version, master; /* The FHL and MBI lines that the next house stands under. */
} FhlReader;

typedef struct {
    House house;
    bool keyed; /* Whether house.key could be read. */
    Str number; /* As its HBS line has it. */
    bool bad;   /* An error was reported for it. */

    /* These three, a line end after each, can be read again on their own. The first two may be empty. */
    ImpLine version, master, text;
} FhlHouse;

/* `text` is UTF-8, and outlasts the reader. */
FhlReader fhl_reader(const char *file, Str text, const CodeTables *tables);

/* The next house, good or bad, or false at the end. A message whose heading is wrong comes as one bad house.
 */
bool fhl_next(FhlReader *reader, FhlHouse *found, Arena *arena, Problems *problems);

/* What stands where an MBI line has its PREFIX-SERIAL. */
Str fhl_master_number(Str line);

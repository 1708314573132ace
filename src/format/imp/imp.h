/* IATA Cargo-IMP: the alphabet of its messages, their lines, and the Type B envelope around them. */
#pragma once

#include "base/input.h"
#include "base/problem.h"

enum { IMP_TEXT_LINE = 65 }; /* How much free text a line holds. */

typedef struct {
    Str text;
    bool lost_letters; /* It had letters of a script that has no Latin spelling here. */
} ImpText;

/* UTF-8 as capitals, digits, `.`, `-` and single spaces, trimmed. */
ImpText imp_text(Str text, Arena *arena);

typedef struct {
    Str text; /* Without its line end and what stands before its first character. Empty at the end. */
    int64_t number;
} ImpLine;

/* Walks the lines that are not blank. */
typedef struct {
    ImpLine line;
    const char *passed; /* Where the line before this one ends. */
    Str rest;
    int64_t next_number;
} ImpLines;

ImpLines imp_lines(Str bytes);

/* Returns the current line, and moves on. */
ImpLine imp_take(ImpLines *lines);

/* Moves past the addresses before a message, or the marks after one. */
void imp_skip_envelope(ImpLines *lines);

bool imp_is_envelope(Str line);

/* Whether the line is `tag`, alone or before a slash. */
bool imp_has_tag(Str line, const char *tag);

/* The next of a line's elements, which slashes separate, trimmed. */
Str imp_element(Str *rest);

/* Digits, not all 0, with at most `points` points among them. */
bool imp_is_amount(Str text, int points);

typedef enum { IMP_NONE, IMP_FHL, IMP_REPLY } ImpKind;

/* The kind of message that this line starts. */
ImpKind imp_line_kind(Str line);

/* The kind of a file's first message. Consumes nothing. */
ImpKind imp_file_kind(Input *input);

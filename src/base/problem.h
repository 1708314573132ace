/* What is wrong with someone's data: where, why, and what to do about it. */
#pragma once

#include "base/arena.h"

#include <jansson.h>
#include <stdio.h>

typedef struct {
    const char *code;   /* Such as "unknown-airport". Users' scripts rely on it, so it never changes. */
    const char *advice; /* A sentence that says what to do, or NULL where the text says it. */
    bool warning;
    bool overridable; /* The data is sound, and a person may have it applied anyway. */
    /* Where only the hub's operators can follow `advice`: what a partner reads in its place. It may be empty.
     */
    const char *partner_advice;
} ProblemDef;

/* Any member may be left out. */
typedef struct {
    const char *file;
    int64_t line;
    const char *field;
    Str value;
} Place;

typedef struct {
    const char *code;
    bool warning, overridable;
    const char *file, *field, *value; /* Never NULL. The value is safe to show, and cut if it is long. */
    int64_t line;                     /* 0 for a problem with a whole file. */
    const char *message;              /* The cause and the advice, in whole sentences. */
    const char *partner_message;      /* What a partner reads in its place; NULL if it is the same. */
} Problem;

/* Start one as `Problems problems = {.arena = arena};`. */
typedef struct {
    Arena *arena;
    Problem *items;
    size_t n, room;
    size_t errors;
} Problems;

/* `format` gives the cause as a sentence with its full stop. Everything is copied. */
void problem_add(Problems *problems, const ProblemDef *def, Place place, const char *format, ...)
    G_GNUC_PRINTF(4, 5);

/* Has a partner read this in place of the cause and advice of the problem that was added last: for a cause
 * that tells of others' data, or of our settings. */
void problem_word_for_partner(Problems *problems, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Gives each the message that a partner is to read. */
void problems_show_to_partner(Problems *problems);

/* Adds a copy of a problem from another list. */
void problem_copy(Problems *problems, const Problem *problem);

/* Appends `FILE:LINE: error: FIELD "VALUE": MESSAGE [CODE]` and a line end. */
void problem_describe(const Problem *problem, GString *out);
/* Prints each in that form. */
void problems_print(const Problems *problems, FILE *stream);

/* Appends it as problems_to_json has it. */
void problem_append_json(const Problem *problem, GString *out);

const Problem *problems_first_error(const Problems *problems);

/* What sets a problem apart from others with its code: the value, in upper case, if the code says that it is
 * unknown; or else its field. */
const char *problem_detail(const Problem *problem, Arena *arena);

/* A code and a detail in words: "unknown airport XYZ". */
const char *problem_title(const char *code, const char *detail, Arena *arena);

/* The first error and its place in one line, and how many more there are. */
const char *problems_cause(const Problems *problems, Arena *arena);

/* An array of objects with severity, code, file, line, field, value and message; and back. */
json_t *problems_to_json(const Problems *problems);
void problems_from_json(Problems *problems, Str json);

/* Adds the member partner_message to those in such an array that have one. */
void problems_add_partner_messages(const Problems *problems, json_t *array);

/* A message's body is an excerpt of a file. Its context says how to read the excerpt on its own, and where in
 * the file its lines stood, so that a problem names the line that the sender sees. */
#pragma once

#include "engine/flow/message.h"
#include "format/records/reading.h"

typedef struct {
    ExcerptForm form;
    GString *body;
    GArray *shifts;
    int64_t next_line; /* In the body. */
    int64_t shift;     /* From there to the file. */
} Excerpt;

Excerpt excerpt_new(Arena *arena);

/* Empties it. */
void excerpt_start(Excerpt *excerpt, ExcerptForm form);

/* Adds text that starts at this line of the file, and a line end. Empty text adds nothing. */
void excerpt_add(Excerpt *excerpt, Str text, int64_t line);

/* It lasts until the excerpt changes. */
Part excerpt_part(const Excerpt *excerpt, Str key);

/* Notes where each message's lines are, since they may lie anywhere in the file. */
typedef struct {
    GArray *chains; /* One for each message. */
    GArray *pieces;
} Gathering;

Gathering gathering_new(Arena *arena);

/* Messages are numbered from 0, in the order in which they first appear. The text is not copied. */
void gathering_add(Gathering *gathering, size_t number, Str text, int64_t line);

void excerpt_add_gathered(Excerpt *excerpt, const Gathering *gathering, size_t number);

/* Changes the flow's settings into those that read the body. */
void excerpt_adjust(const MessageContext *context, Reading *reading, Arena *arena);

int64_t excerpt_file_line(const MessageContext *context, int64_t body_line);
/* Gives the problems from `first` on the file's lines, in place of the body's. */
void excerpt_place_problems(const MessageContext *context, Problems *problems, size_t first);

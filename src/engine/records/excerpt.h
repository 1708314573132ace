/* A message's body is an excerpt of a file. Its context says how to read the excerpt on its own, and where in
 * the file its lines stood, so that a problem names the line that the sender sees. */
#pragma once

#include "engine/flow/message.h"
#include "format/records/reading.h"

typedef struct {
    bool utf8;      /* The body is, whatever `encoding` says. */
    bool own_types; /* It is a record a line, even if the layout maps a sheet. */
    RecordForm records;
} ExcerptForm;

/* The context of a body that is no excerpt, and is UTF-8 whatever `encoding` says, as JSON is. */
#define UTF8_CONTEXT STR("utf8 ")

typedef struct {
    GString *body, *context;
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

typedef struct {
    int64_t line;  /* From this line of the body on, */
    int64_t shift; /* add this to get the file's. */
} LineShift;

typedef struct {
    ExcerptForm form;
    LIST_OF(LineShift) shifts;
} ExcerptContext;

/* An edit keeps only `utf8`, `own_types` and the form of JSON Lines: its lines are its own. */
ExcerptContext excerpt_context(const Message *message, Arena *arena);

/* Changes the flow's settings into those that read the body. */
void excerpt_adjust(const ExcerptContext *context, Reading *reading, Arena *arena);

int64_t excerpt_file_line(const ExcerptContext *context, int64_t body_line);
/* Gives the problems from `first` on the file's lines, in place of the body's. */
void excerpt_place_problems(const ExcerptContext *context, Problems *problems, size_t first);

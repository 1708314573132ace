/* A message's context: what split knew of it that its body does not say. It is stored with the message. */
#pragma once

#include "base/headers.h"
#include "format/records/reading.h"

/* How to read a body on its own. */
typedef struct {
    bool utf8;      /* It is, whatever `encoding` says. */
    bool own_types; /* It is a record a line, even if the layout maps a sheet. */
    RecordForm records;
} ExcerptForm;

typedef struct {
    int64_t line;  /* From this line of the body on, */
    int64_t shift; /* add this to get the file's. */
} LineShift;

typedef struct {
    /* See engine/records/excerpt.h. An edit's lines are its own, so it has no shifts, and of the forms of
     * records keeps only JSON Lines. */
    ExcerptForm form;
    LIST_OF(LineShift) shifts;

    /* The kind's own, which an edit keeps. A name is a lower-case word other than utf8, types, act, in and
     * repeats, and may stand many times. A value is any text. */
    Headers notes;

    /* The engine sets these. */
    bool is_act;       /* It came as FORMAT_ACT. */
    const char *inner; /* Which file in the arrival it is from, such as /houses.csv or [Monday]; or NULL. */
    const char
        *repeated_key; /* The key that split gave it, if an earlier file of its archive has that too. */
} MessageContext;

/* For a body that is no excerpt of a file, and is UTF-8 whatever `encoding` says, as JSON is. */
#define UTF8_CONTEXT ((MessageContext){.form.utf8 = true})

/* The value of its first note of that name; or NULL. */
static inline const char *context_note(const MessageContext *context, const char *name)
{
    return headers_get(&context->notes, name);
}

/* Appends its stored form. */
void context_pack(const MessageContext *context, GString *out);

/* `edited` says that a person has since replaced the body. */
MessageContext context_unpack(Str packed, bool edited, Arena *arena);

MessageContext context_copy(const MessageContext *context, Arena *arena);

/* As that of a whole arrival is. */
bool context_is_empty(const MessageContext *context);

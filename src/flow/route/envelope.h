/* A RibMessages document, as a stream of its messages. Memory holds one of them at a time. */
#pragma once

#include "base/input.h"
#include "base/problem.h"

/* What stands around the messages. Any of them, between these two, make a document. */
typedef struct {
    GString *head; /* Whole once the first message is read. */
    GString *tail; /* Whole only at the end. */
} Envelope;

typedef struct {
    Str value;
    Strs details;
} RoutingInfo;

/* A stretch of a message's text that differs from one copy to the next. */
typedef struct {
    enum { GAP_OLD_ID, GAP_NEW_ID, GAP_PAYLOAD } kind;
    size_t start, end;
} Gap;

/* Its values are trimmed. */
typedef struct {
    int64_t line;
    Str family, type, message_id;
    Strs ids;
    LIST_OF(RoutingInfo) routing;
    Str payload;          /* As a document, however it came. `p` is NULL if there is no messageData. */
    const char *repeated; /* An element that stands twice and may not; or NULL. */

    Str text; /* The element, less its payload. */
    LIST_OF(Gap) gaps;
    Str id_start, id_end; /* The tags for a new id. */
} RibMessage;

/* The message lasts for the call. Returning false ends the reading. */
typedef bool RibVisit(const RibMessage *message, void *user);

/* Fills in *envelope, in the arena of `problems`. Returns false if `visit` did, or after adding the problem
 * that refuses the document. `visit` may be NULL. */
bool envelope_read(Input *input, int64_t max_message, Envelope *envelope, RibVisit *visit, void *user,
                   Problems *problems);

/* One that lasts as long as `arena`. */
RibMessage rib_copy(const RibMessage *message, Arena *arena);

/* Appends the message as it came. */
void rib_append(GString *out, const RibMessage *message);

/* Appends a copy with one id, and with a payload that `append_payload` escapes. */
void rib_append_copy(GString *out, const RibMessage *message, Str id,
                     void (*append_payload)(GString *out, const void *user), const void *user);

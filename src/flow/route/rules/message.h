/* A ribMessage, once it has been read. */
#pragma once

#include "base/arena.h"

typedef struct {
    Str value;
    Strs details;
} RoutingInfo;

/* A stretch of a message's text that differs from one copy to the next. */
typedef struct {
    enum { GAP_OLD_ID, GAP_NEW_ID, GAP_PAYLOAD } kind;
    size_t start, end;
} RibGap;

/* Its values are trimmed. */
typedef struct {
    int64_t line;
    Str family, type, message_id;
    Strs ids;
    LIST_OF(RoutingInfo) routing;
    Str payload;          /* As a document, however it came. `p` is NULL if there is no messageData. */
    const char *repeated; /* An element that stands twice and may not; or NULL. */

    Str text; /* The element, less its payload. */
    LIST_OF(RibGap) gaps;
    Str id_start, id_end; /* The tags for a new id. */
} RibMessage;

/* One that lasts as long as `arena`. */
RibMessage rib_copy(const RibMessage *message, Arena *arena);

/* Appends the message as it came. */
void rib_append(GString *out, const RibMessage *message);

/* Appends a copy with one id, and with a payload that `append_payload` escapes. */
void rib_append_copy(GString *out, const RibMessage *message, Str id,
                     void (*append_payload)(GString *out, const void *user), const void *user);

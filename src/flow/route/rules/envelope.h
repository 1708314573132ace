/* A RibMessages document, as a stream of its messages. Memory holds one of them at a time. */
#pragma once

#include "base/input.h"
#include "base/problem.h"
#include "flow/route/rules/message.h"

/* What stands around the messages. Any of them, between these two, make a document. */
typedef struct {
    GString *head; /* Whole once the first message is read. */
    GString *tail; /* Whole only at the end. */
} Envelope;

/* The message lasts for the call. Returning false ends the reading. */
typedef bool RibVisit(const RibMessage *message, void *user);

/* Fills in *envelope, in the arena of `problems`. Returns false if `visit` did, or after adding the problem
 * that refuses the document. `visit` may be NULL. */
bool envelope_read(Input *input, int64_t max_message, Envelope *envelope, RibVisit *visit, void *user,
                   Problems *problems);

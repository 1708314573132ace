/* The syntax of UN/EDIFACT: interchanges, messages, segments. It knows what no message means. */
#pragma once

#include "base/problem.h"

typedef LIST_OF(Strs) SegmentElements;

typedef struct {
    SegmentElements
        elements; /* The first is the tag. Values are UTF-8, with releases and line breaks removed. */
    int64_t line;
} Segment;

/* Counted as the directories count: elements from 1 after the tag, and components from 1. Empty if absent. */
Str segment_at(const Segment *segment, size_t element, size_t component);

static inline bool segment_is(const Segment *segment, const char *tag)
{
    return str_is(segment_at(segment, 0, 1), tag);
}

typedef struct {
    Str type;
    LIST_OF(Segment) segments;  /* From UNH on. */
    const Segment *interchange; /* Its UNB; or NULL. */
    int64_t position;           /* Among that interchange's messages, from 1. */
    bool is_trailer; /* It is no message, and stands for a UNZ or a UNE that is wrong or missing. */

    /* With these, in order, it can be read again by itself. */
    Str advice, heading, raw;
    int64_t line;
} EdifactMessage;

bool edifact_starts(Str bytes);

/* Whether its UNB has the test indicator. */
bool edifact_is_test(const EdifactMessage *message);

typedef struct {
    /* Returning false ends the reading. */
    bool (*take)(void *user, const EdifactMessage *message, Problems *problems);
    /* Whether `take` looks at this value. Bytes that are no text leave it empty, and are an error only then.
     */
    bool (*uses)(const Segment *segment, size_t element, size_t component);
    void *user;
} EdifactHandler;

/* Calls `take` for each message. One that has an error in `problems`, which are its own, is not to be used.
 * What belongs to no message comes as one with no type. Memory is needed for one message. */
void edifact_read(Str bytes, const char *file, int64_t max_segment, const EdifactHandler *handler);

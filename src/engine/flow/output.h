/* What a flow sends, from apply or publish. */
#pragma once

#include "engine/flow/work.h"

/* Whether the flow or any side has a `to`. Without one its outputs go nowhere. */
bool work_has_destination(const Work *work);

/* Whether a setting lets outputs go to the flow of this name, which may be NULL. In a preview none may. */
bool work_feeds(const Work *work, const char *flow);

/* The attribute that picks among endpoints with {topic}. */
#define OUTPUT_TOPIC "topic"

#define MEDIA_TYPE_JSON "application/json"

typedef struct {
    const char *name;

    /* At each endpoint it leaves after all earlier outputs that share a key with it. It has one, unless its
     * kind declares `many_keys`. */
    Strs keys;

    /* The messages whose data it carries, so that `find` leads to it. */
    Ints causes;

    Str body;
    /* In place of `body`, and with no copy: what this message produced, or else its own body. */
    const Message *body_of;

    /* NULL for plain bytes. It is given where the destination has no setting of its own for that. */
    const char *media_type;
    Headers headers; /* For a destination that can carry them. */

    /* Who gets it: each side that these two and its name fit (see receivers.h), unless one below is set. */
    const char *owner; /* The partner whose it is; or NULL, or OWNER_US. */
    Headers attributes;

    /* This side alone gets it. */
    const Side *side;

    /* For an output that was sent before, with this id as its sequence: only the endpoints that have been
     * added since then get it. */
    int64_t added_after;

    /* A flow for which work_feeds holds. It alone gets `body`, as an arrival, in order and exactly once. */
    const char *flow;
    bool is_given; /* There, `owner` is given the records that it names, as an operator has given it ours. */

    /* With a subject it is text for a person to read, and goes to the side's `report_to`: to the endpoints
     * that only reply if it has a return address, and otherwise to the others. */
    struct {
        const char *subject, *return_address;
    } letter;
} Output;

/* Queues it in the work's transaction. Returns the id of its first delivery, or 0 if it has none.
 * One that goes to another flow needs none, and counts as delivered. */
int64_t work_send(Work *work, const Output *output);

/* A name for what comes of an arrival: work_sequence, and the start of the arrival's name. */
const char *work_name_after(Work *work, const char *arrival_name);

/* The start of a file name that sorts after every earlier one, even across a restore. */
const char *work_sequence(Work *work);

/* An id in that form. */
const char *sequence_text(int64_t id, Arena *arena);

/* For a partner who counts files: the flow's next number, which is `least` or more. None may be taken from a
 * restore until a person has said where to go on. enrol runs again just before that takes effect. */
int64_t work_take_number(Work *work, int64_t least);
bool work_may_take_number(Work *work);

/* The number that work_take_number would give. */
int64_t work_next_number(Work *work, int64_t least);

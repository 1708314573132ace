/* What a flow sends, from apply or publish. */
#pragma once

#include "engine/flow/work.h"

/* Whether the flow has a `to`. Without one its outputs go nowhere. */
bool work_has_destination(const Work *work);

typedef struct {
    Str key; /* Deliveries with one key leave in order. */
    const char *name;
    Str body;
    int64_t message; /* Whose data it carries, so that `find` leads to it. */
} Output;

/* Queues a delivery to each endpoint in `to`. */
void work_send(Work *work, const Output *output);

/* The same for an output that carries the data of many messages, in place of its `message`. */
void work_send_for(Work *work, const Output *output, const Ints *messages);

/* The same for a message's own body, or what it produced, under its own key. */
void work_forward(Work *work, const Message *message, const char *name);

/* Makes an arrival of the flow's `next` from an output that is a JSON object. As both flows are in one store,
 * it gets there exactly once. */
void work_hand_over(Work *work, const Output *output);

/* One output that carries several messages. It leaves after all earlier bundles that share a key with it. */
typedef struct {
    const char *topic, *name;
    Str body;
    LIST_OF(const Message *) messages;
    Headers headers; /* For a destination that can carry them. */
} Bundle;

/* Queues a delivery to each endpoint in `to` that has the bundle's topic, or none. */
void work_send_bundle(Work *work, const Bundle *bundle);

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

/* A message: one unit of a flow's work, from the split that makes it to the apply that ends it. */
#pragma once

#include "base/headers.h"
#include "base/problem.h"
#include "engine/flow/context.h"
#include "engine/flow/origin.h"
#include "engine/flow/side.h"
#include "store/db.h"

typedef enum {
    MESSAGE_WAITING,
    MESSAGE_HELD,
    MESSAGE_HOSPITAL,
    MESSAGE_DONE,
    MESSAGE_FILTERED,
    MESSAGE_DISCARDED,
} MessageState;

typedef struct ActType ActType;

typedef struct {
    int64_t id;
    int64_t arrival;  /* Ids rise. But to tell which data is newer, compare `origin.rank`. */
    const char *file; /* The arrival's name, and then `context.inner`. */
    ArrivalOrigin origin;
    Headers headers; /* The arrival's, if it came from a broker. */
    Str key;         /* prepare may change it, for an edit that mends a key. */
    MessageContext context;
    Str body;
    ArrivalFormat format; /* Of this body, which may be a part of the arrival, or a person's. */
    bool edited;          /* A person replaced the body, so its lines are no longer the file's. */
    bool apply_anyway; /* It was a case for an overridable problem, and a person has retried it by its id. */

    /* Who it is from, as message_set_sender works that out from its origin. */
    const Side *side;     /* Whose rights it has: see rights.h. */
    const void *settings; /* Those by which it is read, and which split and prepare get. */
    bool by_job;          /* work_open_case made it, so it may change anything, and comes to own nothing. */
    bool is_given;        /* An operator has given its sender the records that it names. */

    /* Left by prepare. An error sends the message to the hospital, and apply does not see it. */
    void *value;
    Problems problems;
    Strs references;    /* What `find` should know it by, even in the hospital. */
    const ActType *act; /* If it is an act and not data. The engine then authorises and audits it. */
    const char *deed;   /* An act in the past tense, for the audit trail: "cancelled house H1". */

    /* Left by apply, which may also add problems. The state starts as done. It may be made filtered, or by a
     * kind that holds no keys, hospital. */
    MessageState state;
    const char *note; /* What came of it, in a few words; for a filtered one, the reason. */
} Message;

/* For a message that is made outside the queue, once it has its origin. */
void message_set_sender(Message *message, const Flow *flow);

/* Whether what its arrival has already said under its key came from another file, which it therefore
 * corrects. An edit that gives a stray row its key only adds to that key's rows. */
static inline bool message_is_of_own_file(const Message *message)
{
    if (!message->edited)
        return message->context.inner;
    const char *repeated_key = message->context.repeated_key;
    return repeated_key && str_is(message->key, repeated_key);
}

static inline bool message_is_json(const Message *message)
{
    return message->format == FORMAT_JSON || message->format == FORMAT_EDIT;
}

/* Something that only an operator may do to a flow's data. */
struct ActType {
    const char *action;
    /* For one that comes as a JSON object with this `action`: does what prepare would, and sets `deed`. */
    void (*read)(const void *settings, const json_t *object, Message *message, Arena *arena);
    bool open_to_sources; /* The flow's own `from` may bring it too. */
};

enum { MAX_ACT = 1024 }; /* Bytes of such JSON. */

/* One message to be. */
typedef struct {
    Str key;
    MessageContext context;
    Str body;
} Part;

typedef struct Splitter Splitter;

/* Copies the part. When it returns false, split should return at once. */
bool splitter_emit(Splitter *splitter, Part part);

/* For prepare: adds to what an output's `body_of` sends in place of the body. It may be of any size. When
 * this returns false, prepare should return at once. */
bool message_produce(Message *message, Str bytes);

/* The key as the store keeps it and gives it back: a very long one is cut, and ends in a hash. */
Str message_fit_key(Str key, Arena *arena);

/* Messages that are not in hand */

typedef struct {
    int64_t id, arrival;
    const char *flow;
    Str key;
    MessageState state;
    bool by_job; /* work_open_case made it. */
} StoredMessage;

typedef LIST_OF(StoredMessage) StoredMessages;

/* Those of these that `retention` has not removed, in the order of their ids. */
StoredMessages messages_fetch(Tx *tx, const Ints *ids);

/* The messages, of any flow, that `find` knows by this reference, and the arrivals of that name. */
Ints messages_known_by(Tx *tx, Str reference);

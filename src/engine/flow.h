/* What a flow kind is, and what the engine does for it.
 *
 *   arrival --split--> messages --prepare--> values --apply--> tables, marks, deliveries
 *                                                    marks --compute--> plan --publish--> deliveries
 *
 * A flow's work runs in the order of arrival, on one thread of one node at a time. split, prepare,
 * compute and report run beside the writer and may take long. apply and publish run inside a write
 * transaction, so they are short and do no I/O; after a rollback they run again, so they leave
 * prepared values and plans as they found them. Memory comes from arenas: a flow frees nothing. */
#pragma once

#include "base/command.h"
#include "base/headers.h"
#include "base/problem.h"
#include "engine/intake/origin.h"
#include "format/archive/unpack.h"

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
    const char *file; /* The arrival's name, and then `inner`. */
    const char
        *inner; /* Which of the files in the arrival it is from, such as /houses.csv or [Monday]; or NULL. */
    const char
        *repeated_key; /* The key that split gave it, if an earlier file of its archive has that too. */
    ArrivalOrigin origin;
    Headers headers; /* The arrival's, if it came from a broker. */
    Str key;         /* prepare may change it, for an edit that mends a key. */
    Str context;     /* What split noted, such as the lines that the body came from. */
    Str body;
    ArrivalFormat format; /* Of this body, which may be a part of the arrival, or a person's. */
    bool edited;          /* A person replaced the body, so those lines no longer hold. */
    bool apply_anyway; /* It was a case for an overridable problem, and a person has retried it by its id. */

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

/* Whether what its arrival has already said under its key came from another file, which it therefore
 * corrects. An edit that gives a stray row its key only adds to that key's rows. */
static inline bool message_is_of_own_file(const Message *message)
{
    if (!message->edited)
        return message->inner;
    return message->repeated_key && str_is(message->key, message->repeated_key);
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

/* The context of a message that came so. */
#define ACT_CONTEXT STR("utf8 act ")

/* One message to be. */
typedef struct {
    Str key, context, body;
} Part;

typedef struct Splitter Splitter;

/* Copies the part. When it returns false, split should return at once. */
bool splitter_emit(Splitter *splitter, Part part);

/* For prepare: adds to what work_forward sends in place of the body. It may be of any size. When this
 * returns false, prepare should return at once. */
bool message_produce(Message *message, Str bytes);

/* A key that messages have changed, and that a job has yet to look at. */
typedef struct {
    Str key;
    int64_t version;
    bool unfinished; /* Set by compute when its plan leaves work over: the job goes on before any message. */
} Mark;

typedef struct {
    int64_t id;
    const char *name;
    int64_t received;
} Arrival;

typedef struct Flow Flow;
struct Route;

/* A flow inside a transaction. */
typedef struct {
    const Flow *owner;
    const char *flow; /* Its name, which belongs in the key of each of the kind's tables. */
    const void *settings;
    Tx *tx;
    Arena *arena;
    int64_t now;
} Work;

/* One pass of `retention` over a flow's own tables. */
typedef struct {
    int64_t before;   /* What is from before this time is old. */
    int64_t place[2]; /* How far it has got, in the kind's own terms. It starts as zeros. */
} Pruning;

typedef struct {
    const char *name;
    const Shape *settings;
    const char *distinct; /* Optional: a setting that no two of its flows may share, whatever the case. */
    /* Optional: a setting that may name a flow of another kind, to which work_hand_over gives arrivals. */
    struct {
        const char *setting, *kind;
    } hands_over;
    const Command *const *commands;    /* Ends with NULL. */
    const struct Route *const *routes; /* Optional: its part of the API. Ends with NULL. */
    const ActType
        *acts; /* Optional: those that come as JSON, and so pass split and prepare by. Ends with {0}. */

    /* Whether a message in the hospital holds the later ones of its key. If not they run, and one that
     * ends as done closes the earlier cases of its key. */
    bool holds_key;

    /* Whether all that a message does is to be delivered, so that a flow with no `to` would drop it. */
    bool needs_destination;

    /* Optional: how many bytes of messages share a transaction, for a kind that writes much for each byte. */
    int64_t batch_bytes;

    /* Whether it calls work_take_number. */
    bool numbers_files;

    /* Optional: the topics that it sends bundles to. An endpoint with {topic} becomes one for each. */
    Strs (*topics)(const void *settings);

    /* Optional: how archives and workbooks are taken apart for split, if not by its settings' one layout. */
    Unpacking (*unpacking)(const void *settings);

    /* Emits the file's parts; the same ones each time. An error refuses the whole file, parts and all. */
    void (*split)(const void *settings, const Message *file, Splitter *splitter, Problems *problems);

    /* For a kind with no split, whose arrivals are one message each: that message's key, and whether
     * prepare can do without its body. */
    Str (*key_of)(const void *settings, const char *name);
    bool (*ignores_body)(const void *settings);

    void (*prepare)(const void *settings, Message *message, Arena *arena);
    void (*apply)(Work *work, Message *const *messages, size_t n);

    /* Optional, for a kind whose work waits on its cases: hears of messages that have just become cases, with
     * whatever `value` prepare left, or none. A case that is retried or edited comes here or to apply again.
     */
    void (*cases_opened)(Work *work, Message *const *messages, size_t n);

    /* Optional: hears that a person has discarded the case with this id, in that transaction. */
    void (*case_discarded)(Work *work, int64_t id);

    /* Optional: the job. It runs between arrivals, for marks that are due. compute reads a snapshot, and
     * its plan is published only if none of those keys was marked again meanwhile. */
    void *(*compute)(Work *work, Mark *marks, size_t n);
    void (*publish)(Work *work, const void *plan);

    /* Optional: runs in a write transaction as a hub starts, to mark what changed settings bear on. */
    void (*enrol)(Work *work);

    /* Optional: called now and then between the flow's tasks. If a file that the settings name has changed,
     * it reads that again and returns true, and enrol runs once more. */
    bool (*renew)(const void *settings);

    /* Optional: for `check`. Fails if such a file is wrong, even though a hub could go on without it. */
    bool (*check)(const void *settings, GError **error);

    /* Optional: runs in the transaction that restores a backup, for all flows of the kind. */
    void (*restored)(Tx *tx);

    /* Optional: the text for `report_to`, once each message of the arrival has run. Reads a snapshot. */
    void (*report)(Work *work, const Arrival *arrival, GString *text);

    /* Optional: for `find`, how things stand with a message key, in sentences; or NULL. */
    const char *(*describe)(Work *work, Str key);

    /* Optional: those of these old, finished messages that its tables still point to. `retention` spares
     * them, with their bodies and references. It never touches the kind's own tables, or bodies that only
     * they have. */
    Ints (*needs)(Tx *tx, const Ints *messages);

    /* Optional: removes a little that is old from those tables, in a write transaction. Returns whether to go
     * on. */
    bool (*prune)(Work *work, Pruning *pruning);
} FlowKind;

/* For apply and publish. */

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

/* Has the job look at `key` once it has been left alone for `quiet`. */
void work_mark(Work *work, Str key, int64_t quiet);

/* The same within `delay`, however often it is marked meanwhile. */
void work_mark_within(Work *work, Str key, int64_t delay);

/* The same for a deadline, which `run` does not bring forward. */
void work_remind(Work *work, Str key, int64_t delay);

/* Opens a hospital case for something that a job cannot do, in place of any that a job opened for that key.
 * Takes the arrival, key, context, body, problems and references. A retry runs it like any message. */
void work_open_case(Work *work, const Message *message);

/* Closes what work_open_case opened for `key`. */
void work_close_case(Work *work, Str key, const char *reason);

/* Queues the cases of `key` again, since what they waited for has come. That applies nothing anyway. */
void work_retry_cases(Work *work, Str key);

/* An alert stays up until it is ended. Raising it again changes only its text. While one whose subject starts
 * with "setting " is up, `run` exits 1. */
void work_raise_alert(Work *work, const char *subject, const char *text);
void work_end_alert(Work *work, const char *subject);

/* For report: how an arrival's messages ended. */

typedef struct {
    MessageState state;
    Str key, context;
    const char *note;
    Problems problems;
} Outcome;

/* Calls `visit` for each in order. An outcome lasts only for its call. */
void work_visit_outcomes(Work *work, int64_t arrival, void (*visit)(const Outcome *outcome, void *user),
                         void *user);

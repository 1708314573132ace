/* A flow kind: the hooks by which the engine runs it. */
#pragma once

#include "base/command.h"
#include "engine/flow/work.h"
#include "format/archive/unpack.h"

struct Route;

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
    const char *partner; /* Whose it is; or NULL. */
} Arrival;

/* One pass of `retention` over a flow's own tables. */
typedef struct {
    int64_t before;   /* What is from before this time is old. */
    int64_t place[2]; /* How far it has got, in the kind's own terms. It starts as zeros. */
} Pruning;

/* How its arrivals become messages, where split alone does not say. */
typedef struct {
    /* The kinds of data that a side's `sends` may name, and those that it means by default: NULL for all.
     * With more than one, the flow calls message_check_sends. */
    const char *const *kinds, *const *default_kinds;

    /* The acts that come as JSON, and so pass split and prepare by. Ends with {0}. */
    const ActType *acts;

    /* How archives and workbooks are taken apart for split, if not by its settings' one layout. */
    Unpacking (*unpacking)(const void *settings);

    /* How many bytes of messages share a transaction, for a kind that writes much for each byte. */
    int64_t batch_bytes;

    /* For a kind with no split, whose arrivals are one message each: that message's key, which it must give,
     * and whether prepare can do without its body. */
    Str (*key_of)(const void *settings, const char *name);
    bool (*ignores_body)(const void *settings);
} KindInputs;

/* What its cases in the hospital mean to it. */
typedef struct {
    /* Whether a case holds the later messages of its key. If not they run, and one that ends as done closes
     * the earlier cases of its key. */
    bool hold_keys;

    /* Hears of messages that have just become cases, with whatever `value` prepare left, or none. A case that
     * is retried or edited comes here or to apply again. */
    void (*opened)(Work *work, Message *const *messages, size_t n);

    /* Hears that a person has discarded the case with this id, in that transaction. It also hears of one that
     * a retry has made a case for its sender's rights, since that holds nothing either. */
    void (*discarded)(Work *work, int64_t id);
} KindCases;

/* Its job, which runs between arrivals for the marks that are due. compute reads a snapshot, and its plan is
 * published only if none of those keys was marked again meanwhile. */
typedef struct {
    void *(*compute)(Work *work, Mark *marks, size_t n);
    void (*publish)(Work *work, const void *plan);

    /* Optional: the one mark that a message with this key bears on. The job may then have other marks while
     * that message's arrival is half applied. */
    Str (*mark_of)(Str key);
} KindJob;

/* Whose its outputs are. Unless they are a record's, a side that has `to` must say what it `takes`. */
typedef enum { OWNED_BY_NOBODY, OWNED_BY_SENDER, OWNED_WITH_RECORD } OutputOwnership;

/* What it sends. */
typedef struct {
    OutputOwnership ownership;
    const char *const *attributes; /* Those that `takes` may name, beside `name` and `partner`; or NULL. */

    bool need_destination; /* Sending is all that it does, so a flow with no `to` would drop its messages. */
    bool numbered;         /* It calls work_take_number. */
    bool many_keys;        /* An output may have several keys, which are then those of its causes. */

    /* The values that they have for OUTPUT_TOPIC. An endpoint with {topic} becomes one for each. */
    Strs (*topics)(const void *settings);

    /* Fails if one of the receiver's `to`, as it is written, does not suit what it gets from that sender. */
    bool (*check_destination)(const Side *sender, const Side *receiver, const Node *endpoint, GError **error);

    /* The text for `report_to`, once each message of the arrival has run. Reads a snapshot. */
    void (*report)(Work *work, const Arrival *arrival, GString *text);
} KindOutputs;

/* The care of its own tables, which the scripts in its schema/ make. */
typedef struct {
    /* Runs in a write transaction as a hub starts, to mark what changed settings bear on. */
    void (*enrol)(Work *work);

    /* For `find`: how things stand with a message key, in sentences; or NULL. */
    const char *(*describe)(Work *work, Str key);

    /* For `find`: the owner of the record that such a key names. NULL if it has none. */
    const char *(*owner)(Work *work, Str key);

    /* Those of these old, finished messages that the tables still point to. `retention` spares them, with
     * their bodies and references. It never touches the kind's own tables, or bodies that only they have. */
    Ints (*needs)(Tx *tx, const Ints *messages);

    /* Removes a little that is old, in a write transaction. Returns whether to go on. */
    bool (*prune)(Work *work, Pruning *pruning);

    /* Runs in the transaction that restores a backup, for all flows of the kind. */
    void (*restored)(Tx *tx);
} KindTables;

/* What a flow keeps in memory while a hub runs, such as a file that it rereads, or a cache. Its settings
 * never change. Other hooks reach the state by work_lock_state; these are called with that lock held. */
typedef struct {
    /* Makes it as the configuration is read. It ends with the arena. */
    void *(*open)(const void *settings, Arena *arena);

    /* Called now and then between the flow's tasks. If it returns true, for a file that has changed, enrol
     * runs once more. */
    bool (*renew)(void *state);

    /* For `check`. Fails if such a file is wrong, even though a hub could go on without it. */
    bool (*check)(const void *state, GError **error);
} KindState;

typedef struct {
    const char *name;
    const Shape *settings;
    const Command *const *commands;    /* Optional. Ends with NULL. */
    const struct Route *const *routes; /* Optional: its part of the API. Ends with NULL. */

    /* split and prepare get the settings of the sender's side.
     *
     * split emits the file's parts; the same ones each time. An error refuses the whole file, parts and all.
     */
    void (*split)(const void *settings, const Message *file, Splitter *splitter, Problems *problems);
    void (*prepare)(const void *settings, Message *message, Arena *arena);
    void (*apply)(Work *work, Message *const *messages, size_t n);

    /* A kind fills in only what it needs of these. */
    KindInputs inputs;
    KindCases cases;
    KindJob job;
    KindOutputs outputs;
    KindTables tables;
    KindState state;
} FlowKind;

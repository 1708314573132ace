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
} Arrival;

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

    /* Whether an output may have several keys, which are then those of its causes. */
    bool many_keys;

    /* Optional: the values that its outputs have for OUTPUT_TOPIC. An endpoint with {topic} becomes one for
     * each. */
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

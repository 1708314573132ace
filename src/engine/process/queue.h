/* A flow's messages in the store, in the order of their arrivals and then of their ids.
 *
 * Where a kind holds keys:
 * 1. A message is held if an earlier one of its partner and its key is held or in the hospital. An empty key
 * holds nothing.
 * 2. Whatever takes away a key's first such message calls queue_release, so none stays held for no cause. */
#pragma once

#include "engine/intake/origin.h"
#include "engine/tables/body.h"

/* Spelled as in the index messages_stuck, which a query must repeat to use it. */
#define IS_STUCK "state IN ('hospital', 'held')"

/* Spelled as in the index messages_by_cause. It keeps a planner from the index on all states. */
#define IS_A_CASE "unindexed_text(state) = 'hospital'"

/* Of a stuck message: it is no case for its sender's rights. */
#define IS_ABOUT_DATA "COALESCE(code, '') NOT IN ('" CODE_NOT_YOURS "', '" CODE_NOT_ALLOWED "')"

/* Values of a message's `consent`. */
#define CONSENT_ASKED "1"
#define CONSENT_GIVEN "2"

enum { QUEUE_BATCH = 256 };

/* A waiting message, in hand. */
typedef struct {
    Message message; /* Its body is NULL if it is too big to have come along. */
    Str stored_key;
    int64_t body, size, arrival_size, crashes;
    bool whole;
    bool was_case; /* It has been retried or edited. */
    int64_t parts, parts_hash;

    Hub *hub; /* These three are for message_produce. */
    Draft *product;
    GError *error;
    int64_t saved_product; /* Its body, once a transaction has saved it. */
} QueueEntry;

typedef LIST_OF(QueueEntry) QueueEntries;

static inline QueueEntry *queue_entry_of(const Message *message)
{
    return (QueueEntry *)message;
}

/* The first waiting messages, of this arrival and later ones. With 0 they are the flow's first. */
QueueEntries queue_head(Tx *tx, const Flow *flow, int64_t arrival, size_t max);

/* Reads its body, if that did not come along. */
bool queue_read_body(Hub *hub, QueueEntry *entry, Arena *arena, GError **error);

/* Sets the format of a message whose body has been read, before its flow sees it. */
void queue_settle_format(const Flow *flow, Message *message, Arena *arena);

/* Whether a message is still waiting, just as it was read. */
bool queue_is_unchanged(Tx *tx, const QueueEntry *entry);

/* A part with its context in the stored form. */
typedef struct {
    Str key, context, body;
} PackedPart;

/* Adds a waiting message with the arrival and the partner of `whole`, and returns its id. */
int64_t queue_add(Tx *tx, const char *flow, const Message *whole, const PackedPart *part);

/* Saves a message's state, note, problems and references. */
void queue_record(Tx *tx, const Message *message);

/* Sends a message that is still as it was read to the hospital, for a cause that is not in its data. */
bool queue_refuse(Hub *hub, const QueueEntry *entry, const ProblemDef *def, const char *cause,
                  GError **error);

/* Lets some of a key's held messages wait again. As they run they release the rest. */
void queue_release(Tx *tx, const char *flow, const char *partner, Str key);

/* Closes the cases of its key that came before a message: its sender's, a job's, and if it is ours, any
 * partner's. */
void queue_close_cases(Tx *tx, const char *flow, const Message *message);

/* The ids of an arrival's messages, in order. Of each state it gives the first `max`. */
Ints queue_of_arrival(Tx *tx, const char *flow, int64_t arrival, int64_t max);

/* Group commit: whatever threads ask to write while one sync is under way shares the next.
 *
 * There is no timer and no thread of its own. The caller at the head of the queue runs the queue in one
 * transaction, and then hands over to the next. */
#pragma once

#include "store/db.h"

/* Does no I/O but the store's. It may run on another caller's thread, and again after a rollback, so it
 * sets its results afresh each time. What the transaction's arena holds ends with the transaction. */
typedef void WriteFn(Tx *tx, void *arg);

typedef struct Committer Committer;

Committer *committer_new(const char *url);
void committer_free(Committer *committer);

/* Returns once the write is durable. One that fails does not undo its neighbours. For a moment after the
 * store has failed, every write fails at once with the same ERROR_STORE. */
bool committer_write(Committer *committer, WriteFn *write, void *arg, GError **error);

/* Whether the store takes writes. The second tries one only if the last failed. */
bool committer_probe(Committer *committer, GError **error);
bool committer_check(Committer *committer, GError **error);

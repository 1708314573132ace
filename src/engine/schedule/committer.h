/* Group commit: whatever threads ask to write while one sync is under way shares the next. There is no
 * timer: the committer's thread starts a transaction as soon as anything is queued. */
#pragma once

#include "store/db.h"

/* Does no I/O but the store's. It runs on the committer's thread, and again after a rollback, so it sets its
 * results afresh each time. What the transaction's arena holds ends with the transaction. */
typedef void WriteFn(Tx *tx, void *arg);

typedef struct Write Write;
struct Write {
    WriteFn *run;
    void *arg;
    void (*done)(Write *write); /* On the committer's thread, so it only wakes another. */
    GError *error;              /* For done to take. */
    Write *next;
};

typedef struct Committer Committer;

Committer *committer_new(const char *url);
void committer_free(Committer *committer);

/* Calls `done` once the write is durable, or has failed. One that fails does not undo its neighbours. For a
 * moment after the store has failed, every write fails at once with the same ERROR_STORE. */
void committer_post(Committer *committer, Write *write);

/* The same, waiting for it. */
bool committer_write(Committer *committer, WriteFn *run, void *arg, GError **error);

/* Hears each name that a transaction announced, once that is durable. It runs on the committer's thread. */
typedef void CommitListener(void *user, const char *name);

void committer_listen(Committer *committer, CommitListener *listener, void *user);

/* Once this returns, the listener with this `user` is not running and is not called again. */
void committer_unlisten(Committer *committer, const void *user);

/* Whether the store takes writes. The second tries one only if the last failed. */
bool committer_probe(Committer *committer, GError **error);
bool committer_check(Committer *committer, GError **error);

/* A configuration at work on its store.
 *
 * The promises that the engine keeps, and where. docs/guarantees.md has their limits and their tests.
 *
 *  1. An arrival is synced before its source hears of it.                          source.c, arrival.c
 *  2. A message's changes, deliveries and "done" commit together, and one that
 *     fails or crashes harms no other.                                    batch.c, committer.c, trial.c
 *  3. Reading one source item twice makes one arrival.                             source.c, arrival.c
 *  4. Delivery is at least once, with the same id, name and bytes.                 sender.c
 *  5. Messages of one key run in order, and so do deliveries.                      queue.c, delivery.c
 *  6. A passing fault is retried for ever; bad data goes to the hospital.          attempt.c, batch.c
 *  7. A person can repair what is there, and the original is kept.                 ops/repair.c
 *  8. Every message and delivery is in exactly one state.                          schema.c
 *  9. One indexed search finds all that touched a reference.                       reference.c
 * 10. Write transactions are short.                                   body.c, split.c, retention.c
 * 11. A store that is away or full stops the work, and spoils none of it.          committer.c, worker.c */
#pragma once

#include "config/config.h"
#include "engine/schedule/committer.h"
#include "store/migrate.h"

#include <pthread.h>
#include <stdatomic.h>

typedef struct Hub {
    const Config *config;
    Arena *arena;
    Schema schema;
    Committer *committer;
    Db *db; /* For the thread that made the hub. */

    int64_t node;    /* Tells this process from every other. */
    const char *tag; /* Tells this store from every other. Set by hub_enrol. */
    bool present;
    atomic_bool enrolled, stopping;
    atomic_int n_requests; /* That the server has in hand for it. */
    pthread_mutex_t trial;
} Hub;

/* Does no I/O. */
Hub *hub_new(const Config *config);
void hub_free(Hub *hub);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Hub, hub_free)

/* Makes or upgrades the store. */
bool hub_open(Hub *hub, GError **error);

/* Opens the store and records the flows and endpoints in it, as a process must before it does their work. */
bool hub_enrol(Hub *hub, GError **error);

/* Enrols a hub in the place of one on the same store whose workers have stopped, and takes over its claims.
 */
bool hub_succeed(Hub *hub, Hub *former, GError **error);

/* Shows other processes that this one is at work, until the hub is freed or loses its connection. Call it
 * now and then to mend that. */
bool hub_attend(Hub *hub, GError **error);

/* Fails if another process is at work, and otherwise keeps any from starting. */
bool hub_exclude_others(Hub *hub, GError **error);

static inline bool hub_write(Hub *hub, WriteFn *write, void *arg, GError **error)
{
    return committer_write(hub->committer, write, arg, error);
}

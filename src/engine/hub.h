/* A configuration at work on its store.
 *
 * The promises that the engine keeps, and where. docs/guarantees.md has their limits and their tests.
 *
 *  1. An arrival is synced before its source hears of it.                   intake/look.c, arrival.c
 *  2. A message's changes, deliveries and "done" commit together, and one
 *     that fails or crashes harms no other.                                 process/batch.c, trial.c
 *  3. Reading one source item twice makes one arrival.                      intake/batch.c, arrival.c
 *  4. Delivery is at least once, with the same id, name and bytes.          deliver/sender.c
 *  5. Messages of one key run in order, and so do deliveries.               queue.c, delivery.c
 *  6. A passing fault is retried for ever; bad data goes to the hospital.   attempt.c, process/batch.c
 *  7. A person can repair what is there, and the original is kept.          hospital/repair.c
 *  8. Every message and delivery is in exactly one state.                   tables/schema/
 *  9. One indexed search finds all that touched a reference.                trace/reference.c
 * 10. Write transactions are short.                                         body.c, split.c, bulk.c
 * 11. A store that is away or full stops the work, and spoils none of it.   schedule/committer.c */
#pragma once

#include "config/config.h"
#include "engine/schedule/runtime.h"
#include "store/migrate.h"

#include <stdatomic.h>

typedef struct Hub {
    const Config *config;
    Arena *arena;
    Schema schema;
    Runtime *runtime;
    atomic_bool enrolled;
    atomic_int n_users; /* Requests and workers. After a reload it must last until they have all ended. */

    /* How it stood with the store's current configuration, when it last looked. For the main thread. */
    int64_t serial;
    char *superseded; /* NULL if it is that. Otherwise the flows that differ, in words. */
} Hub;

/* Neither does any I/O. The second is for a reload: it shares the former hub's connections and claims. */
Hub *hub_new(const Config *config);
Hub *hub_new_after(const Config *config, const Hub *former);
void hub_free(Hub *hub);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Hub, hub_free)

/* Makes or upgrades the store. An upgrade is refused while a hub is at work on it. */
bool hub_open(Hub *hub, GError **error);

/* Opens the store and joins its nodes, as a process must before it does any flow's work. Its configuration
 * becomes the current one, unless that was superseded, another node is up, and it is not to `take_over`. */
bool hub_enrol(Hub *hub, bool take_over, GError **error);

/* Enrols a hub that was made after `former`. Its configuration becomes the current one, and that is audited.
 */
bool hub_succeed(Hub *hub, const Hub *former, GError **error);

/* For a hub that serves, about once a second: shows other nodes that it is up, follows the current
 * configuration and keeps its own alerts. Returns true if its flows' `is_current` may have changed. */
bool hub_attend(Hub *hub);

/* The transaction has one of the process's few connections until it is committed. */
static inline Tx *hub_read(Hub *hub, ReadKind kind, Arena *arena)
{
    return db_pool_read(hub->runtime->readers, kind, arena);
}

static inline bool hub_write(Hub *hub, WriteFn *write, void *arg, GError **error)
{
    return committer_write(hub->runtime->committer, write, arg, error);
}

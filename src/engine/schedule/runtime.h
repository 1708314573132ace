/* What a process has once, however often its configuration is reloaded: above all, its connections to the
 * store. There are never more than `store_connections`: one writes, one holds the claims, and the rest read.
 */
#pragma once

#include "engine/schedule/committer.h"
#include "store/claims.h"
#include "store/pool.h"

typedef struct NodeState NodeState;
typedef struct TrialGate TrialGate;

typedef struct {
    Arena *arena;
    const char *store_name; /* Without any password. */
    Committer *committer;
    Claims *claims;
    DbPool *readers;

    int64_t node_id; /* Tells this process from every other. */
    NodeState *node;
    const char *tag; /* Tells this store from every other. NULL until a hub has been enrolled. */
    TrialGate *trial_gate;
    int n_hubs; /* That share it. They are made and freed on one thread. */
} Runtime;

/* Does no I/O. */
Runtime *runtime_new(const char *store, int64_t n_connections);
void runtime_free(Runtime *runtime);

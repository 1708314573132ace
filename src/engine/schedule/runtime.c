#include "engine/schedule/runtime.h"

#include "engine/process/trial.h"
#include "engine/schedule/node.h"

#include <sodium.h>

Runtime *runtime_new(const char *store, int64_t n_connections)
{
    if (sodium_init() < 0)
        g_error("libsodium cannot start");
    Arena *arena = arena_new();
    Runtime *runtime = arena_make(arena, Runtime, 1);
    *runtime = (Runtime){.arena = arena,
                         .store_name = db_name(store, arena),
                         .committer = committer_new(store),
                         .claims = claims_new(store),
                         .readers = db_pool_new(store, (size_t)n_connections - 2),
                         .node_id = (int64_t)randombytes_random() + 1,
                         .trial_gate = trial_gate_new(arena)};
    runtime->node = node_state_new(runtime);
    return runtime;
}

void runtime_free(Runtime *runtime)
{
    committer_free(runtime->committer);
    db_pool_free(runtime->readers);
    claims_free(runtime->claims);
    arena_free(runtime->arena);
}

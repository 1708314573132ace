#include "engine/flow/runtime.h"

#include "config/config.h"

#include <pthread.h>

struct FlowRuntime {
    const KindState *hooks;
    pthread_mutex_t lock; /* For `state`. */
    void *state;
};

static void runtime_clear(void *runtime)
{
    pthread_mutex_destroy(&((FlowRuntime *)runtime)->lock);
}

FlowRuntime *flow_runtime_new(const FlowKind *kind, const void *settings, Arena *arena)
{
    FlowRuntime *runtime = arena_make(arena, FlowRuntime, 1);
    runtime->hooks = &kind->state;
    pthread_mutex_init(&runtime->lock, NULL);
    if (kind->state.open)
        runtime->state = kind->state.open(settings, arena);
    return arena_own(arena, runtime, runtime_clear);
}

bool flow_runtime_renew(FlowRuntime *runtime)
{
    if (!runtime->hooks->renew)
        return false;
    pthread_mutex_lock(&runtime->lock);
    bool changed = runtime->hooks->renew(runtime->state);
    pthread_mutex_unlock(&runtime->lock);
    return changed;
}

bool flow_runtime_check(FlowRuntime *runtime, GError **error)
{
    if (!runtime->hooks->check)
        return true;
    pthread_mutex_lock(&runtime->lock);
    bool sound = runtime->hooks->check(runtime->state, error);
    pthread_mutex_unlock(&runtime->lock);
    return sound;
}

void *work_lock_state(Work *work)
{
    FlowRuntime *runtime = work->owner->runtime;
    pthread_mutex_lock(&runtime->lock);
    return runtime->state;
}

void work_unlock_state(Work *work)
{
    pthread_mutex_unlock(&work->owner->runtime->lock);
}

/* What changes in a flow while a hub runs, as against its settings. Any thread may use it. */
#pragma once

#include "engine/flow/kind.h"

typedef struct FlowRuntime FlowRuntime;

/* It ends with the arena. */
FlowRuntime *flow_runtime_new(const FlowKind *kind, const void *settings, Arena *arena);

/* Each runs that hook of the kind's state, if it has one. */
bool flow_runtime_renew(FlowRuntime *runtime);
bool flow_runtime_check(FlowRuntime *runtime, GError **error);

/* A side's `takes`: which outputs it gets, by their attributes. */
#pragma once

#include "engine/flow.h"

typedef struct Takes Takes;

const Takes *takes_read(const Node *node, const FlowKind *kind, Arena *arena, GError **error);

bool takes_fit(const Takes *takes, const Output *output);

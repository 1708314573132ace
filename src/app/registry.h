/* Everything that the program has. A new flow kind, connector or command is one row in registry.c. */
#pragma once

#include "engine/flow.h"

/* Each ends with NULL. */
extern const FlowKind *const flow_kinds[];
extern const Command *const commands[]; /* Besides those that the flow kinds bring. */

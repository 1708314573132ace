/* Everything that the program has. A new flow kind, connector, route or command is one row in registry.c. */
#pragma once

#include "config/load.h"
#include "http/route.h"

/* Each ends with an empty row. */
extern const FlowKind *const flow_kinds[];
extern const Plugin connectors[];

#define PROGRAM_REGISTRY (&(const Registry){.flow_kinds = flow_kinds, .connectors = connectors})

typedef LIST_OF(const Command *) Commands;

/* The hub's own, and those that the flow kinds bring. */
const Route *const *all_routes(Arena *arena);
Commands all_commands(Arena *arena);

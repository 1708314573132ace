/* The air flow: manifests in, FHL messages out. docs/air.md is its manual.
 *
 * The files here are the rules, from values to values, and the one-shot commands. hub/ puts the same rules
 * to work on the store. */
#pragma once

#include "engine/flow.h"

extern const FlowKind air_flow;
extern const Command convert_command;

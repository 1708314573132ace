/* The relay: passes each file on, as it is or as JSON Lines. */
#pragma once

#include "engine/flow.h"

extern const FlowKind relay_flow;

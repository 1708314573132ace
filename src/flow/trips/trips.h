/* Trips and their orders, as files for a warehouse system. */
#pragma once

#include "engine/flow.h"

extern const FlowKind trips_flow;

extern const Command trips_render_command, trips_log_command, trips_resend_command;

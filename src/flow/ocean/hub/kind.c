#include "flow/ocean/ocean.h"
#include "flow/ocean/rules.h"
const FlowKind ocean_flow = {.name = "ocean",
                             .settings = &ocean_rules_shape,
                             .commands = (const Command *const[]){&ocean_reconcile_command, NULL}};

#include "app/registry.h"

#include "format/commands.h"

const FlowKind *const flow_kinds[] = {
    NULL,
};

const Command *const commands[] = {
    &layout_show_command,
    NULL,
};

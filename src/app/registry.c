#include "app/registry.h"

#include "flow/air/air.h"
#include "flow/air/commands.h"
#include "format/commands.h"

const FlowKind *const flow_kinds[] = {
    NULL,
};

const Command *const commands[] = {
    &air_check_command, &air_fhl_command, &convert_command, &layout_show_command, NULL,
};

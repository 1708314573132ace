#include "format/records/layout/commands.h"

#include "base/builtin.h"

static ExitStatus show_layout(const Call *call, GError **error)
{
    return exit_fine_if(builtin_yaml_print("layouts", call->operands[0], error));
}

const Command layout_show_command = {
    .name = "layout show",
    .operands = "NAME",
    .summary = "Print a built-in layout, to start a partner's from",
    .example = "crossdock layout show air > partner.yaml\n"
               "crossdock air check manifest.txt --layout partner.yaml",
    .run = show_layout,
};

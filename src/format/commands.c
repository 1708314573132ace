#include "format/commands.h"

#include "base/file.h"
#include "format/layout.h"

#include <unistd.h>

static ExitStatus show_layout(const Call *call, GError **error)
{
    Str text = layout_builtin(call->operands[0]);
    if (!text.p)
        fail(error, ERROR_SETUP, "There is no built-in layout %s. The built-in layouts are: %s.",
             call->operands[0], layout_builtin_names(call->arena));
    else if (!file_write_all(STDOUT_FILENO, text))
        fail_errno(error, ERROR_SETUP, "Cannot write to standard output");
    else
        return EXIT_FINE;
    return EXIT_WRONG;
}

const Command layout_show_command = {
    .name = "layout show",
    .operands = "NAME",
    .summary = "Print a built-in layout, to start a partner's from",
    .example = "crossdock layout show air > partner.yaml\n"
               "crossdock air check manifest.txt --layout partner.yaml",
    .run = show_layout,
};

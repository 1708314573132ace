/* From a command's arguments to its Call. */
#pragma once

#include "base/command.h"

/* `args` follow the command's name, and end with NULL. */
bool call_parse(const Command *command, char **args, Call *call, GError **error);

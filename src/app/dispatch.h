/* From a command line to the command that it names. */
#pragma once

#include "base/command.h"

/* `args` follow the program's name, and end with NULL. */
ExitStatus dispatch(char **args, Arena *arena);

/* `--help`, written from the commands' own declarations. */
#pragma once

#include "base/command.h"

#include <stdio.h>

typedef LIST_OF(const Command *) Commands;

/* Lists the commands whose names start with `prefix`. */
void help_overview(FILE *out, const Commands *all, const char *prefix);

void help_command(const Command *command, Arena *arena);

/* fhl_version is --fhl-version. */
const char *flag_name(const Field *field, Arena *arena);

/* The command's own flags, and then its settings. */
GPtrArray *command_fields(const Command *command);

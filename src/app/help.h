/* `--help`, written from the commands' own declarations. */
#pragma once

#include "app/registry.h"

#include <stdio.h>

/* Lists the commands whose names start with `prefix`. */
void help_overview(FILE *out, const Commands *all, const char *prefix);

void help_command(const Command *command, Arena *arena);

/* fhl_version is --fhl-version. */
const char *flag_name(const Field *field, Arena *arena);

/* The command's own flags, and then its settings. */
GPtrArray *command_fields(const Command *command);

/* What follows its name, with a space before it: " SIZE". */
const char *field_placeholder(const Field *field, Arena *arena);

/* With its default. */
const char *field_help(const Field *field, Arena *arena);

typedef struct {
    const char *term, *text;
} Option;

typedef LIST_OF(Option) Options;

/* All but --help. */
Options command_options(const Command *command, Arena *arena);

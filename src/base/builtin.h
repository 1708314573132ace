/* The files of data/ that are built into the program. */
#pragma once

#include "base/arena.h"
#include "base/error.h"

/* Such as "layouts/air.yaml". `p` is NULL if there is none. */
Str builtin_file(const char *path);

/* The sorted names in a folder, such as "layouts". */
Strs builtin_list(const char *folder, Arena *arena);

/* FOLDER/NAME.yaml, for a setting that takes a built-in name or a path. `p` is NULL if there is none. */
Str builtin_yaml(const char *folder, const char *name);

/* For messages: "order, woin, woout". */
const char *builtin_yaml_names(const char *folder, Arena *arena);

/* To standard output. */
bool builtin_yaml_print(const char *folder, const char *name, GError **error);

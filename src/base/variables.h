/* Environment variables in a setting's value. `${NAME}` is the variable, and `$${` is a literal `${`. What a
 * variable holds is put in as it is, and not searched for more. */
#pragma once

#include "base/arena.h"
#include "base/error.h"

/* NULL if a variable is not set, or is written wrongly. The error quotes nothing but its name. */
const char *variables_fill(const char *text, Arena *arena, GError **error);

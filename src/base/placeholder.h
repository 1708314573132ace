/* A placeholder is a word in braces, such as {name}, for which something is put into a setting's text. */
#pragma once

#include "base/yaml.h"

/* Refuses a scalar that has any but those `known`, which are spelled with their braces. `known` may be NULL.
 */
bool placeholders_check(const Node *node, const char *const *known, Arena *arena, GError **error);

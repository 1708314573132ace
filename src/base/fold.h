/* Names and codes are compared without case, and however their accents are composed. */
#pragma once

#include "base/arena.h"

/* Composed, and in upper case. */
const char *name_folded(Str name, Arena *arena);

/* The same, and with variants such as full-width letters made plain. */
const char *code_folded(Str code, Arena *arena);

/* Whether they fold alike. */
bool names_equal(const char *a, const char *b);

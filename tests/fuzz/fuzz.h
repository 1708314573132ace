/* A fuzz target is a file fuzz_NAME.c with the first two functions. It runs from the top of the source, under
 * libFuzzer in `make fuzz`, and over its samples and cases/NAME in `make test`. */
#pragma once

#include "base/problem.h"
#include "base/shape.h"

#include <stdlib.h>

/* Runs once. What it returns is given to each fuzz_try. */
const void *fuzz_prepare(Arena *lasting);

/* A sanitizer sees any look past the end of `bytes`. */
void fuzz_try(const void *prepared, Str bytes, Arena *arena);

#define require(condition)                                                                                   \
    ((condition) ? (void)0                                                                                   \
                 : (g_printerr("%s:%d: %s does not hold\n", __FILE__, __LINE__, #condition), abort()))

/* Shows both if they differ. */
void require_same(Str a, Str b);

/* As a person would see them, which must be in UTF-8. */
Str problems_shown(const Problems *problems, Arena *arena);

const void *settings_of(const Shape *shape, const char *yaml, Arena *arena);

Str sample_of(const char *path, Arena *arena);

/* libFuzzer's name for one try. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

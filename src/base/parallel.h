/* Work that splits, on every core. */
#pragma once

#include <stddef.h>

/* How many workers there may be. */
size_t parallel_width(void);

/* Calls `run` for each i below n, and returns when all have. Calls with one `worker` never overlap. */
void parallel_for(size_t n, void (*run)(void *user, size_t i, size_t worker), void *user);

/* Threads for work that blocks. They are made as they are needed. */
#pragma once

#include <stdbool.h>

typedef struct Pool Pool;

Pool *pool_new(void);

/* Returns false once the pool is stopping. */
bool pool_run(Pool *pool, void (*work)(void *arg), void *arg);

/* Finishes what it was given. */
void pool_stop(Pool *pool);
void pool_free(Pool *pool);

/* For work that one thread must cut up and put together in order, and that any core can do in between. */
#pragma once

#include "base/arena.h"

typedef struct Conveyor Conveyor;

/* Calls with one `worker`, which is below parallel_width, never overlap. Its threads start only once two
 * items wait, so small work costs none. */
Conveyor *conveyor_new(void (*work)(void *user, void *item, size_t worker), void *user);

/* All items have been taken. */
void conveyor_free(Conveyor *self);

/* Returns whether it is now full, so that one must be taken before the next is put. */
bool conveyor_put(Conveyor *self, void *item);

/* The oldest item, once it is done; or NULL if there is none. The caller works while it waits. */
void *conveyor_take(Conveyor *self);

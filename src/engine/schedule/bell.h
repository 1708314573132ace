/* Wakes one thread. A ring that nobody waits for is kept for the next wait. */
#pragma once

#include "base/arena.h"

typedef struct Bell Bell;

Bell *bell_new(Arena *arena);
void bell_ring(Bell *bell);

/* Waits for a ring, or until the steady clock reads `until`. */
void bell_wait(Bell *bell, int64_t until);

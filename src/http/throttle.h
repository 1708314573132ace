/* Slows the guessing of passwords, and bounds what hashing them costs. Each node counts for itself.
 *
 * Tries are counted for a name at an address, and more loosely for the name alone. So a guesser at one
 * address locks nobody out who is elsewhere, and many addresses gain little. */
#pragma once

#include "base/arena.h"

typedef struct Throttle Throttle;

Throttle *throttle_new(Arena *arena);

/* Counts a try, and waits for a turn to hash. Returns false if it may not be made now. */
bool throttle_enter(Throttle *throttle, const char *name, const char *address);

/* A right password takes its try back. */
void throttle_leave(Throttle *throttle, const char *name, const char *address, bool right);

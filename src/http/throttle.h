/* Slows the guessing of passwords, and bounds what hashing them costs. Each node counts for itself.
 *
 * Tries are counted for a name at an address, and more loosely for the name alone. So a guesser at one
 * address locks nobody out who is elsewhere, and many addresses gain little. */
#pragma once

#include "http/signin.h"

typedef struct Throttle Throttle;

Throttle *throttle_new(Arena *arena);

/* A device may send its password with every poll, so the last right one for each name is remembered, as a
 * keyed digest, for as long as the account has the same hash. */
PasswordCheck throttle_try(Throttle *self, const Account *account, const char *name, const char *password,
                           const char *address);

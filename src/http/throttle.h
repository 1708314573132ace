/* Slows the guessing of passwords. Each node counts for itself.
 *
 * Tries are counted for a name at an address, and more loosely for the name alone. So a guesser at one
 * address locks nobody out who is elsewhere, and many addresses gain little. */
#pragma once

#include "http/signin.h"

typedef struct Throttle Throttle;

Throttle *throttle_new(Arena *arena);

typedef struct {
    const char *name, *password, *address;
    Account account; /* As it was when the try began. */
    PasswordCheck verdict;
} PasswordTry;

/* Gives the verdict where that needs no hashing. Otherwise it is PASSWORD_PENDING if the caller `can_hash`,
 * and else PASSWORD_BUSY. A try counts as wrong from here on, so that many at once gain nothing. */
PasswordCheck throttle_admit(Throttle *self, const PasswordTry *try, bool can_hash);

/* For a pending try that proved right. A device may send its password with every poll, so the last right one
 * for each name is remembered, as a keyed digest, for as long as the account has the same hash. */
void throttle_note_right(Throttle *self, const PasswordTry *try);

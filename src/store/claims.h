/* All the claims of one process, on one connection that its threads share.
 *
 * A claim gives one process, of all that use the store, the right to a named piece of work. It ends when it
 * is released or the connection is lost, and never by a clock. Within the process it keeps nobody out. */
#pragma once

#include "store/db.h"

typedef struct Claims Claims;

Claims *claims_new(const char *url);
void claims_free(Claims *claims);

/* How many are held now. */
size_t claims_count(const Claims *claims);

/* How often this process has found that it lost them all. It does not ask the store. */
size_t claims_count_losses(const Claims *claims);

typedef struct {
    Claims *claims;
    const char *name;
    int64_t session; /* Names the connection on which it was taken; 0 while it is not held. */
} StoreClaim;

/* Does not wait for another process that has it: the claim is then still not held. */
bool claim_try(StoreClaim *claim, GError **error);
void claim_release(StoreClaim *claim);

/* As far as this process knows. */
static inline bool claim_is_held(const StoreClaim *claim)
{
    return claim->session != 0;
}

/* Fails the transaction with ERROR_STORE if the claim has been lost, and says whether it was. Call it first,
 * and all that the transaction reads is from a moment when the claim held. */
bool claim_guard(const StoreClaim *claim, Tx *tx);
